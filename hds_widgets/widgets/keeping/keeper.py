"""The line above an explorer that says what was kept; ``js/scripts/keeper.js`` explains its messages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ..assets import bundled
from ..scripts import Channel, Script
from .origin import Outcome


class Keeper(Script):
    """It first shows any ``cautions`` about the data. The call quotes cells, so it is in no trait."""

    _esm = bundled("keeper.js")

    def __init__(self, kept_in: Callable[[str | None], Outcome]) -> None:
        self._kept_in = kept_in
        self.cautions: list[str] = []
        self._is_current = False
        super().__init__(Channel(lambda _: " ".join(self.cautions)), ["hds-keeper"])
        self.channel.on_msg(self._received)

    def keep(self) -> None:
        """Ask the browser for the cell's text."""
        self.cautions.clear()
        self.channel.send({})

    def outdate(self) -> None:
        """The settings have changed, so what was last said of them no longer holds."""
        if self._is_current:
            self._is_current = False
            self.channel.send({"outdated": True})

    def _received(self, _: Any, content: dict[str, Any], buffers: Any) -> None:
        if "view" in content:
            outcome = asdict(self._kept_in(content["cell"]))
            self._is_current = True
            self.channel.send({"view": content["view"], "before": content["cell"], **outcome})
