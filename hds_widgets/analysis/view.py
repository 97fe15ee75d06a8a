"""A cohort under one choice of settings: the estimators that those settings stand for."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.bandwidths import Bandwidth, Nearest, Normalised, Width
from ..core.binning import Axis, time_axis
from ..core.cache import cached
from ..core.time_grid import default_times
from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..data.progress import Progress
from ..hazard.marker_time_table import marker_time_table
from ..hazard.strips.bandwidth_selection import strips_for
from ..hazard.strips.strips import Strips
from ..hazard.surface.fit import Surface, surface_for
from ..inference.bootstrap import summarize
from ..inference.sensitivity import information_like
from ..measures.estimator import BANDWIDTHS, Estimator
from ..measures.hds.nonparametric import NonparametricHDS
from ..measures.hds.smooth import SmoothHDS
from ..measures.information.mutual_information import MutualInformation
from ..survival.normal_scores import normalised
from .causes import judged
from .results import Results, results
from .settings import Kind, Settings, analysed, configured

LARGE_ROWS = 5000
"""Above this, resampling takes fewer replicates, and a first fit is expected to be slow."""


class View:
    """``given`` is the user's cohort, and ``original`` the same with the chosen cause as its event.

    ``cohort`` is the one analysed: scored, and maybe shuffled.
    """

    def __init__(self, given: Cohort, settings: Settings) -> None:
        self.given, self.settings = given, settings
        self.original = original = judged(given, settings.competing_value, settings.cause)
        self.cohort = analysed(original, settings)
        self.times: Floats = default_times(original)
        self.replicates = 500 if len(original.rows) <= LARGE_ROWS else 200

    @property
    @cached
    def hds(self) -> Results:
        """The results of the estimator in use."""
        return self.results(self.estimator(), self.cohort)

    def results(self, estimator: Estimator, cohort: Cohort) -> Results:
        return results(cohort, estimator, self.replicates, self.settings.seed)

    @cached
    def widths(self) -> tuple[Width, Width]:
        marker, time = self.settings.marker_bandwidth, self.settings.time_bandwidth
        if not self.settings.nearest:
            return marker, time
        cohort = normalised(self.cohort) if isinstance(marker, Normalised) else self.cohort
        levels, times = marker_time_table(cohort).levels, time_axis(self.cohort)
        return _as_nearest(levels, marker), _as_nearest(times, time)

    def configure(self, kind: type[Kind], **overrides: Any) -> Kind:
        """An estimator with those of the view's settings that it takes."""
        widths: dict[str, Bandwidth] = dict(zip(BANDWIDTHS, self.widths(), strict=True))
        if kind.follows_the_marker:  # so that other markers, and shuffles, get their own choice
            chosen = kind().automatic_bandwidths(self.cohort)
            widths |= {name: "auto" for name in chosen if widths[name] == chosen[name]}
        shared = {"kernel": self.settings.kernel, "bias_correction": self.settings.bias_correction}
        return configured(kind, **{**widths, **shared, **overrides})

    def estimator(self, **overrides: Any) -> Estimator:
        return self.configure(self.settings.kind, **overrides)

    def smoother(self) -> Estimator:
        """The estimator in use if it is made from strips, and otherwise the one behind the hazards."""
        if self.hds.estimator.uses_strips:
            return self.estimator()
        return self.configure(NonparametricHDS if self.settings.uses_strips else SmoothHDS)

    @cached
    def surface(self) -> Surface:
        return surface_for(self.cohort, *self.widths())

    @cached
    def strips(self) -> Strips:
        return strips_for(self.cohort, *self.widths(), self.settings.kernel)

    @cached
    def information(self) -> MutualInformation:
        return information_like(self.smoother()).fit(self.cohort)

    @cached
    def information_interval(self, *, progress: Progress = False) -> pd.DataFrame:
        fitted = self.information()
        if fitted.uses_strips:
            return summarize(fitted, self.cohort, progress=progress, **self.hds.resampling)
        whole = fitted.total()
        line = np.concatenate([whole.estimate, whole.se, whole.lower, whole.upper])
        return pd.DataFrame(
            [line, line / fitted.support_],
            ["information", "extrapolated"],
            ["estimate", "se", "lower", "upper"],
        )


def _as_nearest(axis: Axis, half_width: float) -> Nearest:
    """As many neighbours as a window of this half-width holds on average."""
    held = axis.running_total(axis.weight, axis.values + half_width) - axis.running_total(
        axis.weight, axis.values - half_width
    )
    return Nearest(max(round(np.average(held, weights=axis.weight)), 2))
