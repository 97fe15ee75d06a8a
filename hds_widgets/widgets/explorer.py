"""The explorer: controls over tabs of linked panels."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from inspect import signature
from os import PathLike
from typing import Any

import numpy as np
from ipywidgets import DOMWidget

from ..analysis import sentences
from ..analysis.causes import as_cause, as_competing, judged
from ..analysis.copied_code import code
from ..analysis.groups import Groups
from ..analysis.settings import default_score, scored
from ..charts.overview import overview
from ..data.cohort import Cohort
from ..data.errors import DataError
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

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    over that of those still at risk. A useless marker gives 1.

    The attributes below are traits, but for the last four. Each can be set, linked and observed, and
    given as a keyword.

    Parameters
    ----------
    data : Cohort, DataFrame or file, optional
        What to explore. Whatever is missing, even the data, is chosen in a set-up step.
    **arguments
        Any of the explorer's traits. With a table or a file, also the arguments of ``Cohort`` (of
        ``Cohort.from_visits`` if there is a ``visit``) and of ``read_table``; ``time`` then names a
        column.

    Attributes
    ----------
    estimator : str
        "smooth", the default; the dissertation's "nonparametric", "graphical", "cox", "local_cox",
        "risk_set" or "partial_likelihood"; or the name of your own ``HDSEstimator``.
    marker_bandwidth, time_bandwidth : float
        Half-widths. Setting "auto" follows the automatic choice until a number is set.
    time, marker_value : float
        The cursor, and the centre of the strip.
    kernel : {"epanechnikov", "box", "biweight"}
        The shape of the weights in the time window.
    bias_correction : bool
        False gives the estimators as the dissertation prints them. The default has no printed form,
        so that moves from it to "nonparametric".
    nearest : bool
        Use as many nearest neighbours as the bandwidths hold on average.
    score : {"apparent", "cross-validated"}
        How several markers are combined; by default the second with under 20 events a marker.
    shuffle : bool
        Deal the score out at random.
    seed : int
        Fixes the shuffle and the bands.
    competing_value : list
        The statuses that compete with the event, or [] if none does. None leaves them as the cohort
        has them.
    cause : str
        The cause that every tab takes as the event. A status value also selects it.
    band : {"pointwise", "simultaneous", "noise", "none"}
        "noise" is the permutation envelope, which sampling weights rule out.
    show_events, show_baseline : bool
        Overlay the events behind a smoothed curve, and the curve of baseline values alone.
    show_causes : bool
        Overlay the other causes' curves, at their automatic bandwidths.
    definition : str
        For the Cases and controls tab: "cumulative/dynamic", "incident/dynamic", "interval/dynamic"
        or "incident/static". The threshold there is ``marker_value``.
    second_time : float
        The landmark of the third definition, or the horizon of the fourth.
    controls : {"non_cases", "event_free"}
        Whether those who have had a competing event are controls for cases by a time.
    measure : str
        "auc", "hds", "slope", "brier", or the name of your own ``Estimator``.
    rule : {"likelihood", "schoenfeld"}
        The score on the heat map of bandwidths.
    compared : pair of lists
        The new markers and the old, in the Compare tab.
    compared_groups : pair of values
        The new group and the old; by default the two with most events.
    refit : bool
        Whether the Cox score is fitted again in each group, or is the whole cohort's.
    coefficient : int
        The position of the marker whose β(t) is drawn.
    curve : Curve
        HDS(t) for the present traits.
    information : MutualInformation
        Fitted for the present traits.
    group_curves : dict
        HDS(t) in each group, by the values of ``group``.
    group_ratio : Curve
        The ratio between the compared groups.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> explorer = hw.Explorer(hw.datasets.pbc())
    >>> explorer.estimator = "cox"
    >>> explorer.curve.title
    'Cox (apparent)'
    >>> explorer.close()
    """

    def __init__(self, data: Any = None, **arguments: Any) -> None:
        super().__init__()
        self.observe(lambda _: self.picture_is_old(), list(TRAITS))
        try:
            if isinstance(data, Cohort):
                self._open_part(data, data, list(data.marker_names), [], **arguments)
            else:
                self._begin(data, arguments)
        except BaseException:
            self.close()
            raise

    def _begin(self, data: Any, arguments: dict[str, Any]) -> None:
        """With a table, ``time`` names a column and not the cursor, and ``competing_value`` is the cohort's."""
        traits = {
            name: arguments.pop(name)
            for name in set(arguments) & TRAITS - {"time", "competing_value"}
        }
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
        def set_up() -> SetUp:
            competing = self.competing_value
            answer = {} if competing is None else {"competing_value": list(competing)}
            if arguments.get("event") is not None and arguments.get("event_value") is None:
                answer["event_value"] = list(cohort.statuses.causes[0])  # as in a 0/1 column
            return SetUp(source, arguments | answer, self._open_table)

        self._open(cohort, set_up, traits)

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
        if self._attached and cohort.statuses == self.cohort.statuses:
            traits = {"competing_value": self.competing_value, "cause": self.cause, **traits}
        # A model that cannot be fitted must fail while the present view is still there.
        competing = as_competing(cohort, traits.get("competing_value"))
        whole = judged(cohort, competing)
        shown = judged(cohort, competing, as_cause(whole, traits.get("cause", whole.cause)))
        score(scored(shown, traits.get("score", default_score(shown))))
        earlier = self.children[1:]
        self._detach()
        self._attach(cohort, **traits)
        with self.redraws.batch():
            self.tabs = Tabs(self, chooser)
            self.children = [self.sheet, Controls(self), self.tabs]
        close_all(earlier)
        self.picture_is_old()

    @property
    def curve(self) -> Curve:
        """HDS(t) for the present traits."""
        return self.view.hds.curve()

    @property
    def information(self) -> MutualInformation:
        """The fitted mutual information for the present traits."""
        return self.view.information()

    @property
    def group_curves(self) -> dict[Hashable, Curve]:
        """HDS(t) in each group, with its interval."""
        found = Groups(self.scene)
        return {group.value: found.results(group).with_interval() for group in found.usable}

    @property
    def group_ratio(self) -> Curve:
        """The ratio between the compared groups, with its interval."""
        return Groups(self.scene).ratio_with_interval()

    def code(self) -> str:
        """Python that reproduces ``curve`` and ``information``, any groups, and a drawn band.

        Returns
        -------
        str
            The code.
        """
        return code(self.scene)

    def panel(self, *names: str) -> PanelGroup:
        """More panels that follow this explorer, for another cell.

        Parameters
        ----------
        *names : str
            Any of the names that ``panels`` takes, such as "roc".

        Returns
        -------
        PanelGroup
            A widget.
        """
        group = PanelGroup()
        self.spares = [*getattr(self, "spares", []), group]
        group.show_panels(self, names)
        return group

    def picture(self) -> Sheet | None:
        return overview(self.scene) if self._attached else None

    def caption(self) -> str:
        scene = self.scene
        words = [sentences.settings_in_words(scene)]
        with suppress(DataError):  # the picture says why there is no estimate
            words.insert(0, sentences.sentence(scene.view, scene.time))
        return " ".join(words)

    def close(self) -> None:
        """Release every child widget and stop background work."""
        self._detach()
        super().close()

    def __repr__(self) -> str:
        summary = self._judged.summary() if hasattr(self, "cohort") else "no cohort yet"
        return f"<Explorer: {summary}>"


def explore(data: Any = None, **arguments: Any) -> Explorer:
    """Open the explorer: linked plots of HDS(t), hazards and information, live under sliders.

    Parameters
    ----------
    data : Cohort, DataFrame or file, optional
        What to explore. Whatever is missing, even the data, is chosen in a set-up step.
    **arguments
        Any of the explorer's traits. With a table or a file, also the arguments of ``Cohort`` (of
        ``Cohort.from_visits`` if there is a ``visit``) and of ``read_table``; ``time`` then names a
        column.

    Returns
    -------
    Explorer
        The widget. A notebook shows it.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> table = hw.datasets.table("veteran")
    >>> explorer = hw.explore(table, time="time", event="status", markers=["karno"])
    >>> explorer
    <Explorer: 137 subjects · 128 events>
    >>> explorer.close()
    """
    return Explorer(data, **arguments)
