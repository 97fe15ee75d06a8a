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
# A little under the 10 MiB that the server's socket takes in one message.
UPLOAD_BYTES = 10_000_000


class PrivateHTML(Script):
    """Like ``ipywidgets.HTML``. A press of a ``button`` in it calls ``pressed`` with its label."""

    _esm = bundled("private.js")
    value: Any = Unicode()
    CLASSES: tuple[str, ...] = ()

    def __init__(self, pressed: Callable[[str], None] | None = None, **traits: Any) -> None:
        self._pressed = pressed
        super().__init__(Channel(self.answer), ["hds-private", *self.CLASSES], **traits)
        self.observe(lambda _: self.channel.answer_again(), ["value", "options"])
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


class PrivateList(PrivateHTML):
    """Like ``ipywidgets.SelectMultiple``, with (label, value) pairs as its ``options``."""

    value = AnyTrait(())
    options: Any = AnyTrait(())
    CLASSES = "widget-select", "widget-select-multiple", "widget-inline-hbox"

    def __init__(self, description: str, hint: str, **traits: Any) -> None:
        self._description, self._hint = description, hint
        super().__init__(**traits)

    def answer(self, question: int) -> str:
        # The spaces of a label are kept, as in ipywidgets' own lists.
        items = "".join(
            f'<option value="{escape(repr(value))}"{" selected" * (value in self.value)}>'
            f"{escape(label).replace(' ', '&nbsp;')}</option>"
            for label, value in self.options
        )
        rest = f'title="{escape(self._hint)}" multiple>{items}</select>'
        return _labelled(self._description, "select", rest)

    def receive(self, values: list[str], buffers: list[memoryview]) -> None:
        self.value = [value for _, value in self.options if repr(value) in values]


class PrivateText(PrivateHTML):
    """Like ``ipywidgets.Combobox``: the text counts once it is entered, or the box is left."""

    CLASSES = "widget-text", "widget-inline-hbox"

    def __init__(
        self, description: str, placeholder: str, options: Iterable[str] = (), **traits: Any
    ) -> None:
        self._description, self._placeholder = description, placeholder
        self._items = "".join(f'<option value="{escape(option)}">' for option in options)
        super().__init__(**traits)

    def answer(self, question: int) -> str:
        name = f"hds-options-{self.model_id}"
        return _labelled(
            self._description,
            "input",
            f'type="text" placeholder="{escape(self._placeholder)}" value="{escape(self.value)}" '
            f'list="{name}"><datalist id="{name}">{self._items}</datalist>',
        )

    def receive(self, values: list[str], buffers: list[memoryview]) -> None:
        (self.value,) = values


class PrivateUpload(PrivateHTML):
    """Calls ``uploaded`` with a file's name and content, or None for the content of a large one.

    ``ipywidgets.FileUpload`` would keep the whole file in its state.
    """

    def __init__(
        self, suffixes: Iterable[str], uploaded: Callable[[str, bytes | None], None]
    ) -> None:
        self._uploaded = uploaded
        super().__init__(
            value=f'<label class="{BUTTON} widget-upload" title="For files up to '
            f'{UPLOAD_BYTES // 10**6} MB; open larger ones by path">Upload<input type="file" '
            f'accept="{",".join(suffixes)}" data-limit="{UPLOAD_BYTES}"></label>'
        )

    def receive(self, values: list[str], buffers: list[memoryview]) -> None:
        self._uploaded(values[0], bytes(buffers[0]) if buffers else None)
