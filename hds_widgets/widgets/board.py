"""Some of the explorer's panels by themselves, under some of its controls."""

from collections.abc import Sequence
from typing import Any

from ..analysis import sentences
from ..data.cohort import Cohort, require_cohort
from ..data.progress import shows_progress
from ..drawing.description import Sheet, charts_in
from ..measures.cases_and_controls import CONTROLS
from .controls import Controls
from .panel import Panel
from .panels.catalog import panels_named
from .parts import grid
from .snapshot import Root
from .state import TRAITS, State

USUAL_CONTROLS = ("estimator", "marker_bandwidth", "time_bandwidth", "time", "cause")


class PanelGroup(Root):
    """Panels that follow a state."""

    def show_panels(self, state: State, names: Sequence[str], *above: Panel) -> None:
        with state.redraws.batch():
            self.panels = panels_named(state, *names)
        self._state = state
        state.observe(lambda _: self.picture_is_old(), list(TRAITS))
        self.children = [self.sheet, *above, grid(*self.panels)]
        if not any(panel.plots for panel in self.panels):  # no canvas will say that it is shown
            self.observe(lambda _: state.redraws.go_live(), "_view_count")

    def picture(self) -> Sheet | None:
        # Described again, since a panel need not be redrawn when its cursor or threshold moves.
        scene, changed = self._state.scene, frozenset({"rescale"})
        charts = [one for panel in self.panels for one in charts_in(panel.prepare(scene, changed))]
        return Sheet(self._state.cohort.summary(), tuple(charts)) if charts else None

    def caption(self) -> str:
        return sentences.settings_in_words(self._state.scene)

    def close(self) -> None:
        for panel in getattr(self, "panels", []):
            panel.visible = False
        # The sliders and links belong to the state, which may have other panels.
        self.children = [self.sheet] if self.comm else []
        super().close()

    def __repr__(self) -> str:
        return f"<Panels: {self._state.cohort.summary()}>"


class Board(State, PanelGroup):
    """Panels with a state of their own. It has the explorer's traits."""

    def __init__(
        self, cohort: Cohort, names: Sequence[str], controls: Sequence[str], /, **traits: Any
    ) -> None:
        require_cohort(cohort)
        super().__init__()
        try:
            self._attach(cohort, **traits)
            with self.redraws.batch():
                self.show_panels(self, names, Controls(self, controls))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._detach()
        Root.close(self)


@shows_progress("Opening")
def panels(
    cohort: Cohort, *names: str, controls: Sequence[str] = USUAL_CONTROLS, **traits: Any
) -> Board:
    """Some of the explorer's panels alone, two to a row, under some of its controls.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    *names : str
        Any of "hds", "subjects", "information", "strips" and "sentence", or "overview" for the
        first four; "hazard", "cumulative_hazard" and "hazard_map"; "kaplan_meier"; "definition",
        "roles", "distributions", "roc" and "measure"; "robustness" and "answer", which say whether
        a conclusion survives other choices; "cross_validation", "fan",
        "information_grid", "patil" and "verdict"; "scorecard", "models", "calibration" and
        "net_benefit"; "markers" and "ratio"; "groups" and
        "group_ratio"; "hazard_ratios", "coefficient", "schoenfeld" and "martingale"; and
        "hds_steps" and "information_steps", which build those measures up from single events.
    controls : list of str
        Any of "estimator", "marker_bandwidth", "time_bandwidth", "time", "bias_correction",
        "shuffle", "show_events", "show_baseline", "score", "band", "kernel", "nearest" and "cause".
        By default the first four, and the last where causes compete. A single "non_cases" or "event_free" is the trait
        of the same name.
    **traits
        Any of the explorer's traits, such as ``estimator="cox"`` or ``time=365``.

    Returns
    -------
    Board
        A widget with the explorer's traits. A notebook shows it.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> board = hw.panels(hw.datasets.pbc(), "hds", "strips", controls=["time_bandwidth"])
    >>> board.time_bandwidth = 400
    >>> board.close()
    """
    if isinstance(controls, str) and controls in CONTROLS:
        controls, traits = USUAL_CONTROLS, {**traits, "controls": controls}
    return Board(cohort, names or ("hds",), controls, **traits)
