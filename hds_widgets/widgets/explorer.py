"""The explorer: controls over tabs of linked panels."""

import warnings
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from inspect import signature
from os import PathLike
from typing import Any

import numpy as np
from ipywidgets import Button, DOMWidget
from traitlets import TraitError

from ..analysis import scorecards, sentences
from ..analysis.causes import as_cause, as_competing, judged
from ..analysis.copied_code import changed_settings, code, present_settings, shown_curve
from ..analysis.groups import Groups
from ..analysis.models import columns_named
from ..analysis.scene import default_second_time, default_time, high_marker
from ..analysis.settings import default_score, scored
from ..charts.overview import overview
from ..data.caller import warn
from ..data.cohort import Cohort
from ..data.columns import as_values
from ..data.errors import DataError, DataWarning, listing
from ..data.frames import with_columns
from ..data.io import OPTIONS
from ..data.literals import Code
from ..data.notebook import in_notebook
from ..data.progress import shows_progress
from ..data.recipe import Source, is_complete
from ..drawing.description import Sheet
from ..inference.scorecard.card import Scorecard
from ..inference.scorecard.models import names_columns
from ..measures.curve import Curve
from ..measures.information.mutual_information import MutualInformation
from ..survival.score import score
from .board import PanelGroup
from .controls import Controls
from .keeping.call_site import CallSite
from .keeping.carried import carried
from .keeping.keeper import Keeper
from .keeping.origin import Origin
from .panels.data import MarkerChoice
from .parts import close_all, styled
from .setup.step import SetUp
from .sliders import as_shown
from .snapshot import Root
from .state import TRAITS, State
from .tabs import Tabs


class Explorer(State, Root):
    """Linked plots of HDS(t), subjects, information and hazard strips, live under their sliders.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    over that of those still at risk. A useless marker gives 1.

    The attributes below are traits, but for the last five. Each can be set, linked and observed, and
    given as a keyword.

    Parameters
    ----------
    data : Cohort, DataFrame or file, optional
        What to explore. Whatever is missing, even the data, is chosen in a set-up step.
    **arguments
        Any of the explorer's traits. With a table or a file, also the arguments of ``Cohort`` (of
        ``Cohort.from_visits`` if there is a ``visit``) and of ``read_table``; ``time`` then names a
        column, and ``cursor`` gives the trait. With a cohort, also the ``markers`` and ``log`` of its
        ``select``. ``tab`` is the title of the tab to open on.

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
        False gives the uncorrected estimators. The default has no uncorrected form, so that moves
        from it to "nonparametric".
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
        The new markers and the old, which the Compare tab judges unless there are ``models``.
    models : dict
        For the Compare tab: from names to whatever ``scorecard`` takes as a model. They find their
        columns in the table that is explored; with a cohort, give its table as ``model_data``.
    validation : str or dict
        Your word for where the models were fitted, as in ``scorecard``.
    against : str
        The model that the others are contrasted with; by default the first.
    compared_measure : str
        The scorecard's measure that is drawn over time, such as "hds", "auc" or "brier"; or
        "markers", for the HDS of each marker alone.
    show_contrast : bool
        Draw that measure's paired contrasts.
    compared_groups : pair of values
        The new group and the old; by default the two with most events.
    refit : bool
        Whether the Cox score is fitted again in each group, or is the whole cohort's.
    coefficient : int
        The position of the marker whose β(t) is drawn.
    curve : Curve
        HDS(t) for the present traits, with the interval that ``band`` names.
    information : MutualInformation
        Fitted for the present traits.
    group_curves : dict
        HDS(t) in each group, by the values of ``group``.
    group_ratio : Curve
        The ratio between the compared groups.
    scorecard : Scorecard
        That of the Compare tab, at the cursor.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> explorer = hw.Explorer(hw.datasets.pbc())
    >>> explorer.estimator = "cox"
    >>> explorer.curve.title
    'Cox (apparent)'
    >>> explorer.close()
    """

    @shows_progress("Opening")
    def __init__(self, data: Any = None, **arguments: Any) -> None:
        super().__init__()
        self.observe(lambda _: self.picture_is_old(), list(TRAITS))
        self._chosen_score: str | None = None
        self._origin = Origin(CallSite.of_caller(data, explore, Explorer), data, arguments)
        self.keeper = Keeper(lambda cell: self._origin.kept_in(cell, *self._settings_to_keep()))
        self.observe(lambda _: self.keeper.outdate(), list(TRAITS))
        self.sheet.children += (self.keeper,)
        try:
            if isinstance(data, Cohort):
                self._begin_cohort(data, **arguments)
            else:
                self._begin(data, arguments)
        except BaseException:
            self.close()
            raise

    def _begin_cohort(
        self, whole: Cohort, markers: Any = None, log: Any = None, **traits: Any
    ) -> None:
        if "time" in traits and "cursor" in traits:
            raise TypeError("With a cohort, time= and cursor= are the same setting. Give one.")
        chosen = list(whole.marker_names) if markers is None else as_values(markers)
        logged = [] if log is None else as_values(log)
        cohort = whole if markers is None and log is None else whole.select(chosen, logged)
        self._open_part(whole, cohort, chosen, logged, **traits)

    def _begin(self, data: Any, arguments: dict[str, Any]) -> None:
        """With a table, ``time`` names a column and not the cursor, and ``competing_value`` is the cohort's."""
        settings = {"cursor", "tab", "model_data", *TRAITS} - {"time", "competing_value"}
        traits = {name: arguments.pop(name) for name in list(arguments) if name in settings}
        reading = {name: arguments.pop(name) for name in OPTIONS if name in arguments}
        known = {*signature(Cohort).parameters, *signature(Cohort.from_visits).parameters}
        if unknown := set(arguments) - known:
            choices = sorted({*known, *OPTIONS, *settings} - {"frame"})
            raise TypeError(f"There is no argument {sorted(unknown)}. Choose from {choices}.")
        if isinstance(data, tuple | np.ndarray) or np.ndim(arguments.get("event", "")) == 1:
            given = map(arguments.get, ("time", "event", "markers"))
            data, time, event, markers = with_columns(data, *given)
            self._origin.implied = {
                "time": time,
                "event": event,
                "markers": markers if len(markers) else None,
            }
            arguments |= self._origin.implied
        has_columns = isinstance(models := traits.get("models"), Mapping) and any(
            map(names_columns, models.values())
        )
        if data is None or not is_complete({"markers": has_columns or None} | arguments):
            # The set-up step reads a file itself, so that it can show what is wrong with it.
            is_file = data is None or isinstance(data, str | PathLike)
            source = data if is_file else self._origin.source(data)
            go = self._then_kept(partial(self._open_table, **traits))
            self.setup = SetUp(source, arguments, go, reading)
            self.children = [self.sheet, self.setup]
            return
        with warnings.catch_warnings(record=True) as caught:
            source = self._origin.source(data, **reading)
            of_file = len(caught)
            if "markers" not in arguments:
                arguments["markers"] = columns_named(models, source.frame)
            cohort = source.cohort(**arguments)
        self._open_table(cohort, source, arguments, **traits)
        for at, one in enumerate(caught):
            if not (in_notebook() and one.category is DataWarning):
                warn(one.message)
            elif at < of_file or not cohort.audit.rows_left_out:  # which the heading counts
                self.keeper.cautions.append(str(one.message).removesuffix(" See cohort.audit."))

    def _then_kept(self, go: Callable[..., None]) -> Callable[..., None]:
        def finish(*choices: Any) -> None:
            go(*choices)
            self.keeper.keep()

        return finish

    def _open_table(
        self, cohort: Cohort, source: Source, arguments: dict[str, Any], **traits: Any
    ) -> None:
        def set_up() -> SetUp:
            competing = self.competing_value
            answer = {} if competing is None else {"competing_value": list(competing)}
            if arguments.get("event") is not None and arguments.get("event_value") is None:
                answer["event_value"] = list(cohort.statuses.causes[0])  # as in a 0/1 column

            def go(new: Cohort, *choices: Any) -> None:
                # The form's answer holds, unless the buttons have given another since it was opened.
                is_later = self.competing_value != competing and new.statuses == cohort.statuses
                self._open_table(
                    new, *choices, competing_value=self.competing_value if is_later else None
                )

            return SetUp(source, arguments | answer, self._then_kept(go))

        # A column with codes for missing is safe only as the cohort has read it.
        coded = source.frame.columns.intersection(list(cohort.roles.missing))
        self._table = replace(source, frame=source.frame.drop(columns=coded))
        self._open(cohort, set_up, traits)
        self._origin.choose(arguments, source)

    def _open_part(
        self, whole: Cohort, cohort: Cohort, markers: list[str], log: list[str], **traits: Any
    ) -> None:
        def go(*choices: Any) -> None:
            self._open_part(whole, *choices, competing_value=self.competing_value)

        self._open(cohort, lambda: MarkerChoice(whole, markers, log, self._then_kept(go)), traits)
        is_whole = tuple(markers) == whole.marker_names
        self._origin.choose({"markers": None if is_whole else markers, "log": log or None})

    def _open(
        self, cohort: Cohort, chooser: Callable[[], DOMWidget], traits: dict[str, Any]
    ) -> None:
        tab = traits.pop("tab", None)
        if "cursor" in traits:
            traits["time"] = traits.pop("cursor")
        competing = as_competing(cohort, traits.get("competing_value"))
        whole = judged(cohort, competing)
        if self._attached:
            # It outlasts a spell with one marker, which has no use for it.
            self._chosen_score = self.score if self._score_is_chosen else self._chosen_score
            traits = carried(self.scene, whole, self._chosen_score) | traits
        # A model that cannot be fitted must fail while the present view is still there.
        shown = judged(cohort, competing, as_cause(whole, traits.get("cause", whole.cause)))
        score(scored(shown, traits.get("score", default_score(shown))))
        earlier = self.children[1:]
        self._detach()
        self._attach(cohort, **traits)
        keep = Button(
            description="Keep settings",
            tooltip="Write the present settings into the cell, so that running it gives this screen",
            **styled("keep"),
        )
        keep.on_click(lambda _: self.keeper.keep())
        with self.redraws.batch():
            self.tabs = Tabs(self, chooser)
            self.children = [self.sheet, Controls(self, tools=[keep]), self.tabs]
            if tab is not None:
                self._show_tab(tab)
        close_all(earlier)
        self.picture_is_old()

    def _show_tab(self, title: str) -> None:
        if title not in (titles := list(self.tabs.titles)):
            raise TraitError(f"tab is {title!r}. Choose from {listing(map(repr, titles), 10)}.")
        self.tabs.selected_index = titles.index(title)

    def _settings_to_keep(self) -> tuple[dict[str, Any], list[str]]:
        """All of them, and the names of those that are not what they would be by themselves."""
        scene, sliders = self.scene, self.sliders
        cohort = scene.view.original
        second_time = default_second_time(cohort, self.definition, self.time)
        changed = changed_settings(
            scene,
            time=default_time(cohort),
            second_time=as_shown(sliders.second_time, second_time),
            marker_value=as_shown(sliders.marker_value, high_marker(scored(cohort, self.score))),
        )
        tab = self.tabs.titles[self.tabs.selected_index]
        has_results = tab not in (self.tabs.titles[0], "Export", "Data")
        settings = present_settings(scene) | {"tab": tab}
        if self._model_data is not None and self.models is not None:
            changed["model_data"] = Code(self.models.data_code, self._model_data)
        return settings | changed, [*changed, *["tab"] * has_results]

    def call(self) -> str:
        """The call of ``explore`` that opens this explorer again, as "Keep settings" writes it.

        Returns
        -------
        str
            The code.
        """
        return self._origin.call(*self._settings_to_keep())

    @property
    def curve(self) -> Curve:
        """HDS(t) for the present traits, with the interval on the screen, which may need a bootstrap."""
        return shown_curve(self.scene)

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

    @property
    def scorecard(self) -> Scorecard:
        """The Compare tab's scorecard, at the cursor."""
        return scorecards.scorecard(self.scene)

    def code(self) -> str:
        """Python that reproduces ``curve``, ``information``, ``scorecard`` and any groups, and prints the curve.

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
        column, and ``cursor`` gives the trait. With a cohort, also the ``markers`` and ``log`` of its
        ``select``. ``tab`` is the title of the tab to open on.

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
