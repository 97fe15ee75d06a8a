"""The explorer: controls over tabs of linked panels."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..data.cohort import Cohort, require_cohort
from ..figures import words
from ..measures.curve import Curve
from ..measures.mutual_information import MutualInformation
from .controls import Controls
from .snapshot import Root
from .state import State
from .tabs import TABS, Tabs

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Explorer(State, Root):
    """Linked plots of HDS(t), subjects, information and hazard strips, live under their sliders.

    Each trait can be set, linked and observed, and given as a keyword.

    Attributes
    ----------
    estimator
        "nonparametric", "graphical", "cox", "local_cox", "risk_set" or "partial_likelihood".
    marker_bandwidth, time_bandwidth
        Half-widths. Setting "auto" follows the automatic choice until a number is set.
    time, marker_value
        The cursor, and the centre of the strip.
    kernel, bias_correction
        As for the estimators.
    nearest
        Use as many nearest neighbours as the bandwidths hold on average.
    score
        "apparent" or "cross-validated"; the second by default with under 20 events a marker.
    shuffle, seed
        Deal the score out at random; the seed also serves the bands.
    band
        "pointwise", "simultaneous", "noise" (the permutation envelope) or "none".
    show_events, show_baseline
        Overlay the events behind a smoothed curve, and the curve of baseline values alone.
    definition, second_time, measure
        For the "Cases and controls" tab: as in ``roc``; its landmark or static horizon; and "auc",
        "slope" or "brier". The threshold there is ``marker_value``.
    """

    def __init__(self, cohort: Cohort, **traits: Any) -> None:
        require_cohort(cohort)
        super().__init__()
        self._attached = False
        try:
            self._open(cohort, **traits)
        except BaseException:
            self.close()
            raise

    def _open(self, cohort: Cohort, **traits: Any) -> None:
        self._attach(cohort, **traits)
        self._attached = True
        builders = {
            name: build
            for name, build in TABS.items()
            if name != "Compare" or len(cohort.marker_names) > 1
        }
        with self.redraws.batch():
            self.tabs = Tabs(self, builders)
            self.children = [self.sheet, Controls(self), self.tabs]

    @property
    def curve(self) -> Curve:
        """HDS(t) for the present traits."""
        return self.view.curve()

    @property
    def information(self) -> MutualInformation:
        """The fitted mutual information for the present traits."""
        return self.view.information()

    def code(self) -> str:
        """Python that reproduces ``curve`` and ``information``, and the band once it is drawn."""
        return words.code(self.view)

    def picture(self) -> "tuple[Callable[[], Figure], str] | None":
        from ..figures.overview import overview

        return lambda: overview(self.scene), words.heading(self.view)

    def close(self) -> None:
        """Release every child widget and stop background work."""
        if getattr(self, "_attached", False):
            self._attached = False
            self._detach()
        super().close()

    def __repr__(self) -> str:
        return f"<Explorer: {self.cohort.summary()}>"


def explore(cohort: Any, **arguments: Any) -> Explorer:
    """Open the explorer on a cohort."""
    return Explorer(cohort, **arguments)
