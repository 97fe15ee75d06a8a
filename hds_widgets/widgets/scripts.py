"""How a script of ``js/scripts`` is put on the page, and how Python talks to it.

anywidget gives each of its models two seconds to load, and after that drops every message to it for
good. A busy laptop or a reload gets there. So an anywidget here only carries a script, and is never
sent anything once it is made. All that changes goes through a ``Channel``, which is a plain widget.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import anywidget
import ipywidgets
from traitlets import Instance


class Channel(ipywidgets.Widget):
    """It holds a script's traits, sends it messages, and answers its questions (``channel.js``)."""

    def __init__(self, answer: Callable[[int], str] = lambda _: "", **traits: Any) -> None:
        super().__init__(**traits)
        self._answer = answer
        self._question: int | None = None
        self.on_msg(self._asked)

    def _asked(self, _: Any, content: dict[str, int], buffers: Any) -> None:
        if "question" in content:
            self._question = content["question"]
            self.answer_again()

    def answer_again(self) -> None:
        """Bring the latest answer up to date. Nothing is sent until a browser has asked."""
        if (question := self._question) is not None:
            self.send({"question": question, "answer": self._answer(question)})


class Script(anywidget.AnyWidget):
    """A subclass sets ``_esm``. Its CSS classes are fixed when it is made."""

    channel = Instance(Channel).tag(sync=True, **ipywidgets.widget_serialization)

    def __init__(self, channel: Channel, classes: Sequence[str] = (), **traits: Any) -> None:
        traits["_dom_classes"] = [*classes, *traits.get("_dom_classes", ())]
        super().__init__(channel=channel, **traits)
