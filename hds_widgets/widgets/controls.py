"""The row of sliders and the row of switches."""

from collections.abc import Sequence
from functools import partial
from html import escape
from typing import Any

import ipywidgets

from ..analysis.causes import has_causes
from ..analysis.scene import SCORES, Scene
from ..core.bandwidths import Nearest, Normalised
from ..data.errors import counted
from ..drawing.style import time_label
from ..inference.permutation import permutation_refusal
from ..measures.catalog import applicable, hds_estimators
from ..survival.score import describe_score
from .auto_button import AutoButton
from .causes import CauseControls, is_askable
from .panel import Panel
from .parts import Menu, row, set_class, switch
from .redraws import CAUSES, SETTINGS, Changed
from .sliders import as_shown
from .state import State

PLAY_STEPS = 100
BANDS = [
    ("95% CI", "pointwise"),
    ("Simultaneous", "simultaneous"),
    ("Noise", "noise"),
    ("None", "none"),
]

SWITCHES: dict[str, tuple[str, str, tuple[Any, Any] | None]] = {
    "bias_correction": (
        "As printed",
        "The dissertation's estimators, which read signal in noise",
        (True, False),
    ),
    "shuffle": ("Shuffle", "Shuffle the marker, to see what pure noise looks like", None),
    "show_events": ("Events", "", None),
    "show_baseline": ("Baseline", "Overlay the curve of each subject's first values", None),
    "score": ("Cross-validate", "Score each subject with a model fitted to the others", SCORES),
}
NAMES = ("estimator", "marker_bandwidth", "time_bandwidth", "time", *SWITCHES, "band", "cause")


class Controls(Panel):
    """All the controls, or only those of the traits named. ``tools`` go beside the heading."""

    def __init__(
        self, state: State, only: Sequence[str] | None = None, tools: Sequence[Any] = ()
    ) -> None:
        if not set(NAMES) >= set(only or ()):
            raise ValueError(f"Choose controls from {', '.join(NAMES)}.")
        super().__init__(state, "controls", SETTINGS)
        cohort, sliders = state.cohort, state.sliders
        self.estimator = Menu("Estimator", partial(setattr, state, "estimator"))
        rescale = ipywidgets.Button(
            description="Rescale", tooltip="Fit the axes to the present curves"
        )
        rescale.on_click(lambda _: state.redraws.request("rescale"))
        sliders.time.description = time_label(cohort.time_unit)
        self.play = ipywidgets.Play(max=10**9, interval=120, tooltip="Sweep through time")
        self.play.observe(self._advance, "value")
        switches = {
            name: state.bind(name, switch(label, tooltip), values)
            for name, (label, tooltip, values) in SWITCHES.items()
        }
        bands = [one for one in BANDS if one[1] != "noise" or not permutation_refusal(cohort)]
        switches["band"] = state.bind(
            "band", ipywidgets.Dropdown(options=bands, description="Band")
        )
        self.events = switches["show_events"]
        groups = {
            "estimator": [self.estimator],
            "marker_bandwidth": [sliders.marker_bandwidth],
            "time_bandwidth": [sliders.time_bandwidth, AutoButton(state)],
            "time": [sliders.time, self.play],
        }
        self.spares += [*switches.values(), *groups.values()]
        shown = set(NAMES if only is None else only)
        shown -= {"show_baseline"} if not cohort.has_updates else set()
        shown -= {"score"} if len(cohort.marker_names) == 1 else set()
        self.children = [
            row(self.heading, *(switches[name] for name in switches if name in shown), *tools),
            row(
                *(control for name, group in groups.items() if name in shown for control in group),
                rescale,
                kind="controls",
            ),
        ]
        self.causes = None
        # Panels that wait for the answer need the question, whichever controls were asked for.
        judged = state.view.original
        is_wanted = only is None or ("cause" in shown and has_causes(judged))
        if is_askable(cohort) and (is_wanted or not judged.statuses.is_settled):
            self.causes = CauseControls(state)
            self.children[-1].children += (self.causes.bar,)
            self.children = [self.causes, *self.children]
            set_class(self, "over-tabs", only is None)

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        view, sliders, kinds = scene.view, self.state.sliders, hds_estimators()
        if self.causes is not None and changed & {"opened", *CAUSES}:
            self.causes.show(view.original)
        if changed & {"opened", "estimator", *CAUSES}:
            offered = {name: kinds[name].label for name in applicable(view.original)}
            self.estimator.offer(offered, view.settings.estimator)
        left_out = view.original.audit.rows_left_out
        lost = f" · {counted(left_out, 'row')} left out" if left_out else ""
        self.heading.value = f"<b>{escape(view.original.summary())}</b>{lost} · {escape(describe_score(view.cohort))}"
        estimator, unit = view.estimator(), view.original.time_unit
        labels = {
            "marker_bandwidth": ("Marker bandwidth", "±", "subjects"),
            "time_bandwidth": ("Time bandwidth", f"± {unit}".strip(), "events"),
        }
        for (name, (label, units, noun)), width in zip(labels.items(), view.widths(), strict=True):
            slider, used = getattr(sliders, name), name in estimator.bandwidths
            units = f"nearest {width.count} {noun}" if isinstance(width, Nearest) else units
            units = "ranks" if isinstance(width, Normalised) else units
            slider.description = f"{label} ({units})" if used else f"{label}: not in this HDS"
            slider.tooltip = (
                "Half-width; the tick is the automatic choice"
                if used
                else f"{estimator.label} ignores it; strips and information use it"
            )
            set_class(slider, "ignored", not used)
        has_events = hasattr(estimator, "event_values")
        self.events.disabled = not has_events
        others = [kind.label for kind in kinds.values() if hasattr(kind, "event_values")]
        only = "" if has_events else f" ({', '.join(others)} only)"
        self.events.tooltip = f"Show the events whose mean is the curve{only}"

    def fade(self) -> None:
        pass

    def _advance(self, _: Any) -> None:
        slider = self.state.sliders.time
        later = self.state.time + (slider.max - slider.min) / PLAY_STEPS
        self.state.time = as_shown(slider, later if later <= slider.max else slider.min)
