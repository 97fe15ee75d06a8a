"""The explorer: controls over tabs of linked panels."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from os import PathLike
from typing import Any

import numpy as np
from ipywidgets import DOMWidget

from ..analysis import sentences
from ..analysis.settings import default_score, scored
from ..charts.overview import overview
from ..data.cohort import Cohort
from ..data.frames import with_columns
from ..data.io import OPTIONS
from ..data.recipe import Source, is_complete
from ..drawing.description import Sheet
from ..measures.curve import Curve
from ..measures.information.mutual_information import MutualInformation
from ..survival.score import score
from .board import PanelGroup
from .controls import Controls
from .panels.data import MarkerChoice
from .parts import close_all
from .setup.step import SetUp
from .snapshot import Root
from .state import TRAITS, State
from .tabs import Tabs


class Explorer(State, Root):
    """Linked plots of HDS(t), subjects, information and hazard strips, live under their sliders.

    Each trait can be set, linked and observed, and given as a keyword.

    Attributes
    ----------
    estimator
        "smooth", the default; or the dissertation's "nonparametric", "graphical", "cox",
        "local_cox", "risk_set" or "partial_likelihood".
    marker_bandwidth, time_bandwidth
        Half-widths. Setting "auto" follows the automatic choice until a number is set.
    time, marker_value
        The cursor, and the centre of the strip.
    kernel, bias_correction
        As for the estimators. The default has no printed form, so turning the correction off moves
        from it to "nonparametric".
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
    rule, compared, coefficient
        The score on the heat map; two tuples of marker names; the number of the marker in β(t).
    """

    def __init__(self, data: Any = None, **arguments: Any) -> None:
        super().__init__()
        try:
            if isinstance(data, Cohort):
                self._open_part(data, data, list(data.marker_names), [], **arguments)
            else:
                self._begin(data, arguments)
        except BaseException:
            self.close()
            raise

    def _begin(self, data: Any, arguments: dict[str, Any]) -> None:
        """With a table, ``time`` names a column and not the cursor."""
        traits = {name: arguments.pop(name) for name in set(arguments) & TRAITS - {"time"}}
        reading = {name: arguments.pop(name) for name in OPTIONS if name in arguments}
        known = {*signature(Cohort).parameters, *signature(Cohort.from_visits).parameters}
        if unknown := set(arguments) - known:
            choices = sorted({*known, *OPTIONS, *TRAITS} - {"frame"})
            raise TypeError(f"There is no argument {sorted(unknown)}. Choose from {choices}.")
        if isinstance(data, tuple | np.ndarray) or np.ndim(arguments.get("event", "")) == 1:
            given = map(arguments.get, ("time", "event", "markers"))
            data, time, event, markers = with_columns(data, *given)
            arguments |= {
                "time": time,
                "event": event,
                "markers": markers if len(markers) else None,
            }
        complete = data is not None and is_complete(arguments)
        # The set-up step reads a file itself, so that it can show what is wrong with it.
        if data is not None and (complete or not isinstance(data, str | PathLike)):
            data = Source.of(data, **reading)
        if complete:
            self._open_table(data.cohort(**arguments), data, arguments, **traits)
        else:
            self.setup = SetUp(data, arguments, partial(self._open_table, **traits), reading)
            self.children = [self.sheet, self.setup]

    def _open_table(
        self, cohort: Cohort, source: Source, arguments: dict[str, Any], **traits: Any
    ) -> None:
        self._open(cohort, lambda: SetUp(source, arguments, self._open_table), traits)

    def _open_part(
        self, whole: Cohort, cohort: Cohort, markers: list[str], log: list[str], **traits: Any
    ) -> None:
        self._open(
            cohort,
            lambda: MarkerChoice(whole, markers, log, partial(self._open_part, whole)),
            traits,
        )

    def _open(
        self, cohort: Cohort, chooser: Callable[[], DOMWidget], traits: dict[str, Any]
    ) -> None:
        # A model that cannot be fitted must fail while the present view is still there.
        score(scored(cohort, traits.get("score", default_score(cohort))))
        earlier = self.children[1:]
        self._detach()
        self._attach(cohort, **traits)
        with self.redraws.batch():
            self.tabs = Tabs(self, chooser)
            self.children = [self.sheet, Controls(self), self.tabs]
        close_all(earlier)

    @property
    def curve(self) -> Curve:
        """HDS(t) for the present traits."""
        return self.view.hds.curve()

    @property
    def information(self) -> MutualInformation:
        """The fitted mutual information for the present traits."""
        return self.view.information()

    def code(self) -> str:
        """Python that reproduces ``curve`` and ``information``, and the band once it is drawn."""
        return sentences.code(self.view)

    def panel(self, *names: str) -> PanelGroup:
        """More panels that follow this explorer, for another cell; ``panels`` lists the names."""
        group = PanelGroup()
        self.spares = [*getattr(self, "spares", []), group]
        group.show_panels(self, names)
        return group

    def picture(self) -> Sheet | None:
        return overview(self.scene) if self._attached else None

    def close(self) -> None:
        """Release every child widget and stop background work."""
        self._detach()
        super().close()

    def __repr__(self) -> str:
        return (
            f"<Explorer: {self.cohort.summary() if hasattr(self, 'cohort') else 'no cohort yet'}>"
        )


def explore(data: Any = None, **arguments: Any) -> Explorer:
    """Open the explorer on a cohort, with any of ``Explorer``'s traits as keywords.

    Or give a DataFrame or a file with the arguments of ``Cohort`` (of ``Cohort.from_visits`` if
    there is a ``visit``) and of ``read_table``. Whatever is missing, even the data, is chosen in a
    set-up step.
    """
    return Explorer(data, **arguments)
