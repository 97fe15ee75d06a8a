"""The canvas that lies over every plot: points, cursor, strip and images."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from traitlets import Bool, Bytes, Dict, Float, Int, List, Unicode, observe

from ..data.arrays import Floats
from .assets import module
from .private import Answering


def dot(colour: str, radius: float = 2.8, hollow: bool = False) -> dict[str, Any]:
    """A point style; an empty colour is the theme's ink."""
    return {"colour": colour, "radius": radius, "hollow": hollow}


def rgb(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[1:])), dtype=float)


class Layer(Answering):
    """``js/canvas/frame.js`` documents the traits. ``names`` stays here: a hover asks for one."""

    _esm = module("layer.js")

    margin: List[Any] = List().tag(sync=True)
    domain: List[Any] = List([0, 1, 0, 1]).tag(sync=True)
    label = Unicode().tag(sync=True)
    message = Unicode().tag(sync=True)
    points = Bytes().tag(sync=True)
    styles: List[Any] = List().tag(sync=True)
    segments = Bytes().tag(sync=True)
    names: Dict[str, str] = Dict()
    has_names = Bool().tag(sync=True)
    image = Bytes().tag(sync=True)
    image_box: List[Any] = List().tag(sync=True)
    footnotes: List[Any] = List().tag(sync=True)
    fades: List[Any] = List().tag(sync=True)
    time_limits: List[Any] = List().tag(sync=True)
    warp: List[Any] = List().tag(sync=True)
    decimals = Int(2).tag(sync=True)
    value_limits: List[Any] = List().tag(sync=True)
    reach_limits: List[Any] = List().tag(sync=True)
    fixed_reach: List[Any] = List().tag(sync=True)
    gesture = Unicode().tag(sync=True)
    time = Float().tag(sync=True)
    time_reach = Float().tag(sync=True)
    value = Float().tag(sync=True)
    value_reach = Float().tag(sync=True)
    pointer: List[Any] = List().tag(sync=True)
    hovered = Int(-1).tag(sync=True)
    shown = Bool().tag(sync=True)

    def answer(self, question: int) -> str:
        return self.names.get(str(question), "")

    @observe("names")
    def _renamed(self, _: Any) -> None:
        self.has_names = bool(self.names)
        self.channel.answer_again()

    def announce_updates(self) -> None:
        """Have the browser hurry along the messages that follow; ``layer.js`` says how."""
        self.send({})

    def show_points(
        self, x: ArrayLike, y: ArrayLike, style: ArrayLike = 0, subject: ArrayLike = -1
    ) -> None:
        """Call again after the domain changes: positions are sent as shares of it."""
        self.points = _pack(*self._shares(x, y), style, subject)

    def show_segments(
        self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, subject: ArrayLike = -1
    ) -> None:
        self.segments = _pack(*self._shares(x0, y0), *self._shares(x1, y1), subject)

    def show_image(self, colours: Floats, opacity: Floats, extent: tuple[float, ...]) -> None:
        """The lowest line first; ``extent`` is left, right, bottom and top."""
        pixels = np.dstack([colours, 255 * np.nan_to_num(opacity)])[::-1]
        with self.hold_sync():
            self.image_box = [opacity.shape[1], *map(float, extent)]
            self.image = np.nan_to_num(pixels).round().astype(np.uint8).tobytes()

    def _shares(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        left, right, bottom, top = self.domain
        return (np.asarray(x, dtype=float) - left) / (right - left), (
            np.asarray(y, dtype=float) - bottom
        ) / (top - bottom)


def _pack(*fields: ArrayLike) -> bytes:
    records: NDArray[Any] = np.column_stack(np.broadcast_arrays(*fields))
    return records[np.isfinite(records).all(axis=1)].astype("<f4").tobytes()
