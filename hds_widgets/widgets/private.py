"""What may name a subject reaches the browser on request, and is never a widget's state.

nbclient stores every state that a widget sends, buffers included, and JupyterLab's "Save Widget
State" stores every attribute of every model. Neither stores a custom message.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from traitlets import Any as AnyTrait
from traitlets import Unicode

from .assets import bundled
from .scripts import Channel, Script

BUTTON = "jupyter-widgets jupyter-button widget-button"
UPLOAD_BYTES = 200_000_000


class PrivateHTML(Script):
    """Like ``ipywidgets.HTML``. A press of a ``button`` in it calls ``pressed`` with its label."""

    _esm = bundled("private.js")
    value: Any = Unicode()
    CLASSES: tuple[str, ...] = ()
    SHOWN: tuple[str, ...] = ("value",)
    """The traits that ``answer`` depends on."""

    def __init__(self, pressed: Callable[[str], None] | None = None, **traits: Any) -> None:
        self._pressed = pressed
        super().__init__(Channel(self.answer), ["hds-private", *self.CLASSES], **traits)
        self.observe(lambda _: self.channel.answer_again(), list(self.SHOWN))
        self.on_msg(lambda _, content, buffers: self.receive(content["values"], buffers))

    def answer(self, question: int) -> str:
        return str(self.value)

    def receive(self, values: list[str], buffers: list[memoryview]) -> None:
        if self._pressed is not None:
            self._pressed(values[0])


def button(label: str, tooltip: str = "") -> str:
    text = escape(label)
    return f'<button class="{BUTTON}" value="{text}" title="{escape(tooltip)}">{text}</button>'


def _labelled(description: str, tag: str, rest: str) -> str:
    text = escape(description)
    return f'<span class="widget-label">{text}</span><{tag} aria-label="{text}" {rest}'


class PrivateMenu(PrivateHTML):
    """A menu of texts, which is there only if it has something to choose."""

    options: Any = AnyTrait(())
    CLASSES = "widget-dropdown", "widget-inline-hbox"
    SHOWN = "value", "options"

    def __init__(self, description: str, **traits: Any) -> None:
        self._description = description
        super().__init__(**traits)

    def answer(self, question: int) -> str:
        if len({*self.options, self.value} - {""}) < 2:
            return ""
        items = "".join(
            f'<option value="{escape(one)}"{" selected" * (one == self.value)}>{escape(one)}</option>'
            for one in dict.fromkeys(["", *self.options, self.value])
        )
        return _labelled(self._description, "select", f">{items}</select>")

    def receive(self, values: list[str], buffers: list[memoryview]) -> None:
        (self.value,) = values


class PrivateText(PrivateHTML):
    """Like ``ipywidgets.Combobox``: the text counts once it is entered, or the box is left.

    ``again`` is called with a text that is entered unchanged.
    """

    options: Any = AnyTrait(())
    CLASSES = "widget-text", "widget-inline-hbox"
    SHOWN = "value", "options"

    def __init__(
        self,
        description: str,
        placeholder: str,
        again: Callable[[str], None] | None = None,
        **traits: Any,
    ) -> None:
        self._description, self._placeholder = description, placeholder
        super().__init__(again, **traits)

    def answer(self, question: int) -> str:
        name = f"hds-options-{self.model_id}"
        items = "".join(f'<option value="{escape(option)}">' for option in self.options)
        return _labelled(
            self._description,
            "input",
            f'type="text" placeholder="{escape(self._placeholder)}" value="{escape(self.value)}" '
            f'list="{name}"><datalist id="{name}">{items}</datalist>',
        )

    def receive(self, values: list[str], buffers: list[memoryview]) -> None:
        if values == [self.value]:
            super().receive(values, buffers)
        else:
            (self.value,) = values


class PrivateUpload(PrivateHTML):
    """Calls ``uploaded`` with a file's name and content, or ``failed`` with the reason.

    ``ipywidgets.FileUpload`` would keep the whole file in its state.
    """

    value = Unicode("Upload")

    def __init__(
        self,
        suffixes: Iterable[str],
        uploaded: Callable[[str, bytearray], None],
        failed: Callable[[str], None],
    ) -> None:
        self._suffixes, self._uploaded, self._failed = ",".join(suffixes), uploaded, failed
        self._content = bytearray()
        super().__init__()

    def answer(self, question: int) -> str:
        return (
            f'<label class="{BUTTON} widget-upload" title="A copy is saved beside the notebook">'
            f'{self.value}<input type="file" accept="{self._suffixes}" data-limit="{UPLOAD_BYTES}">'
            "</label>"
        )

    def receive(self, values: list[str], buffers: list[memoryview]) -> None:
        """A file comes in pieces, each with the size of the whole and its own place in it."""
        name, size, place = values[0], int(values[1]), int(values[2])
        content, self._content = self._content if place else bytearray(), bytearray()
        if size > UPLOAD_BYTES or not buffers or place != len(content):
            fault = (
                f"is over {UPLOAD_BYTES // 10**6} MB" if size > UPLOAD_BYTES else "did not arrive"
            )
            self.value = "Upload"
            self._failed(
                f"{name} {fault}. Copy it into the notebook's folder, and type its name under “File”."
            )
            return
        content += buffers[0]
        if len(content) < size:
            self._content, self.value = content, f"{len(content) / size:.0%}"
        else:
            self.value = "Upload"
            self._uploaded(name, content)
