"""A view with its cursors and overlays: everything that a picture of it needs."""

from dataclasses import dataclass, replace

import numpy as np

from ..inference.parallel import Progress
from ..measures.curve import Curve
from .view import View

BANDS = ("pointwise", "simultaneous", "noise", "none")


@dataclass(frozen=True)
class Scene:
    view: View
    time: float
    marker_value: float
    band: str = "pointwise"
    show_events: bool = False
    show_baseline: bool = False
    definition: str = "cumulative/dynamic"
    second_time: float = 0.0
    measure: str = "auc"

    def compute_band(self, progress: Progress = False) -> None:
        """Do the resampling, if any, that the chosen band needs."""
        if self.band == "noise":
            self.view.null(progress=progress)
        elif self.band == "simultaneous" or (
            self.band == "pointwise" and not self.view.curve().interval
        ):
            self.view.band(progress=progress)

    def banded_curve(self) -> Curve:
        """The curve with the chosen band if it is known, and otherwise with none."""
        view, curve = self.view, self.view.curve()
        if self.band == "pointwise":
            return curve if curve.interval else view.known("band") or curve
        if self.band == "simultaneous" and view.known("band"):
            return view.band().simultaneous()
        if self.band == "noise" and view.known("null"):
            return view.null().envelope
        unknown = np.full(len(curve), np.nan)
        return replace(curve, lower=unknown, upper=unknown, interval="")
