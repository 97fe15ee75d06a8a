"""The button that returns to the automatic bandwidths; ``js/scripts/auto.js`` explains its messages."""

from __future__ import annotations

from typing import Any

from traitlets import Dict

from .assets import bundled
from .scripts import Channel, Script
from .state import BANDWIDTHS, State


class AutoButton(Script):
    _esm = bundled("auto.js")
    sliders: Dict[str, str] = Dict().tag(sync=True)

    def __init__(self, state: State) -> None:
        super().__init__(
            Channel(),
            ["hds-auto"],
            sliders={name: getattr(state.sliders, name).model_id for name in BANDWIDTHS},
        )
        self._state = state
        self.channel.on_msg(self._received)

    def _received(self, _: Any, content: dict[str, list[str]], buffers: Any) -> None:
        if "reset" not in content:
            self.channel.send({})
            return
        with self._state.redraws.batch():
            for name in self.sliders.keys() & content["reset"]:
                setattr(self._state, name, "auto")
