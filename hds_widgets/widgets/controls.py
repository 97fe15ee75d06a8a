"""The heading, the few controls that are always in view, and the rest behind More."""

from collections.abc import Sequence
from functools import partial
from html import escape
from typing import Any

import ipywidgets

from ..analysis.causes import has_causes
from ..analysis.design_text import columns_used
from ..analysis.scene import SCORES, Scene
from ..analysis.view import View
from ..charts.explanations import SCORE_MEANINGS
from ..core.bandwidths import Nearest, Normalised
from ..core.formatting import capitalised
from ..core.kernels import KERNELS
from ..data.errors import counted, listing
from ..drawing.style import time_label
from ..inference.permutation import permutation_refusal
from ..measures.catalog import applicable, hds_estimators
from ..survival.score import describe_score, score_kind
from .auto_button import AutoButton
from .causes import CauseControls, is_askable
from .panel import Panel
from .parts import Menu, explained, row, set_class, styled, switch, title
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
KERNEL_OPTIONS = [(name.capitalize(), name) for name in KERNELS]
SWITCHES: dict[str, tuple[str, str, tuple[Any, Any] | None]] = {
    "score": ("Cross-validate", "Score each subject with a model fitted to the others", SCORES),
    "shuffle": ("Shuffle", "Shuffle the marker, to see what pure noise looks like", None),
    "show_events": ("Events", "", None),
    "show_baseline": ("Baseline", "Overlay the curve of each subject's first values", None),
    "bias_correction": (
        "Uncorrected",
        "The estimators without their bias correction, which read signal in noise",
        (True, False),
    ),
    "nearest": ("Nearest neighbours", "Give each window the same count, not the same width", None),
}
MAIN = ("estimator", "marker_bandwidth", "time_bandwidth", "time")
NAMES = (*MAIN, *SWITCHES, "band", "kernel", "cause")
EXPLANATION = (
    "A bandwidth says how far an estimate borrows from subjects with similar scores, or from nearby "
    "times: a wider one gives a smoother curve, and a narrower one more detail and more noise. The "
    "tick on each slider is the automatic choice, to which Auto returns."
)


class Controls(Panel):
    """All the controls, or only those of the traits named. ``tools`` go beside the heading."""

    def __init__(
        self, state: State, only: Sequence[str] | None = None, tools: Sequence[Any] = ()
    ) -> None:
        if not set(NAMES) >= set(only or ()):
            raise ValueError(f"Choose controls from {', '.join(NAMES)}.")
        super().__init__(state, "controls", SETTINGS | {"models"})
        self.remove_class("hds-card")
        cohort = state.cohort
        shown = set(NAMES if only is None else only)
        shown -= {"show_baseline"} if not cohort.has_updates else set()
        main, others = self._main_controls(), self._other_controls()
        self.spares += [*main.values(), *others.values()]
        rescale = ipywidgets.Button(description="Rescale", tooltip="Fit the axes to the curves")
        rescale.on_click(lambda _: state.redraws.request("rescale"))
        rest = [control for name, control in others.items() if name in shown]
        rest += [rescale] * (only is None)
        self.causes, asked, beside = None, [], []
        # Panels that wait for the answer need the question, whichever controls were asked for.
        judged = state.view.original
        is_wanted = only is None or ("cause" in shown and has_causes(judged))
        if is_askable(cohort) and (is_wanted or not judged.statuses.is_settled):
            self.causes = CauseControls(state)
            asked, beside = [self.causes], [self.causes.bar]
            rest.append(self.causes.opener)
        first = [control for name, control in main.items() if name in shown]
        self.rest = row(*rest, kind="rest")
        if only is None:
            self.more = ipywidgets.ToggleButton(description="More", **styled("more"))
            self.more.observe(
                lambda _: set_class(self.rest, "hidden", not self.more.value), "value"
            )
            self.rest.add_class("hds-hidden")
            first.append(self.more)
        else:
            # In a board, whatever moves a panel is in the bar, and the heading keeps to one line.
            self.rest.children = [*beside, *rest]
            first += [self.rest] * bool(self.rest.children)
            beside = [rescale]
            self.spares.append(self.rest)
            self.add_class("hds-brief")
        if shown & {"marker_bandwidth", "time_bandwidth"}:
            self.tools.value = explained(EXPLANATION)
        bar = [row(*first, self.tools, kind="main"), *[self.rest] * (only is None)]
        self.children = [
            row(self.heading, *beside, *tools, kind="title"),
            *asked,
            ipywidgets.VBox(bar, **styled("bar")),
        ]

    def _main_controls(self) -> dict[str, ipywidgets.DOMWidget]:
        state, sliders = self.state, self.state.sliders
        self.estimator = Menu("Estimator", partial(setattr, state, "estimator"))
        sliders.time.description = time_label(state.cohort.time_unit)
        self.play = ipywidgets.Play(max=10**9, interval=120, tooltip="Sweep through time")
        self.play.observe(self._advance, "value")
        groups = {
            "estimator": [self.estimator],
            "marker_bandwidth": [sliders.marker_bandwidth],
            "time_bandwidth": [sliders.time_bandwidth, AutoButton(state)],
            "time": [sliders.time, self.play],
        }
        return {
            name: ipywidgets.HBox(group, **styled("controls", f"for-{name}"))
            for name, group in groups.items()
        }

    def _other_controls(self) -> dict[str, ipywidgets.DOMWidget]:
        cohort = self.state.cohort
        bands = [one for one in BANDS if one[1] != "noise" or not permutation_refusal(cohort)]
        controls = {
            name: self.state.bind(name, switch(label, tooltip), values)
            for name, (label, tooltip, values) in SWITCHES.items()
        }
        for name, options in (("band", bands), ("kernel", KERNEL_OPTIONS)):
            menu = ipywidgets.Dropdown(options=options, description=name.capitalize())
            controls[name] = self.state.bind(name, menu)
        self.cross_validate = controls["score"]
        self.events, self.band = controls["show_events"], controls["band"]
        return controls

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        view, kinds = scene.view, hds_estimators()
        if self.causes is not None and changed & {"opened", *CAUSES}:
            self.causes.show(view.original)
        if changed & {"opened", "estimator", *CAUSES}:
            offered = {name: kinds[name].label for name in applicable(view.original)}
            self.estimator.offer(offered, view.settings.estimator)
        self.heading.value = _heading(view)
        has_no_fit = len(view.original.marker_names) == 1 and scene.models is None
        set_class(self.cross_validate, "hidden", has_no_fit)
        self._label_bandwidths(view)
        has_events = hasattr(view.estimator(), "event_values")
        self.events.disabled = not has_events
        others = [kind.label for kind in kinds.values() if hasattr(kind, "event_values")]
        only = "" if has_events else f" ({', '.join(others)} only)"
        self.events.tooltip = f"Show the events whose mean is the curve{only}"

    def _label_bandwidths(self, view: View) -> None:
        estimator, unit = view.estimator(), view.original.time_unit
        labels = {
            "marker_bandwidth": ("Marker bandwidth", "", "subjects"),
            "time_bandwidth": ("Time bandwidth", unit, "events"),
        }
        for (name, (label, units, noun)), width in zip(labels.items(), view.widths(), strict=True):
            slider, used = getattr(self.state.sliders, name), name in estimator.bandwidths
            units = f"{width.count:,} {noun}" if isinstance(width, Nearest) else units
            units = "ranks" if isinstance(width, Normalised) else units
            units = units if used else "not in HDS"
            slider.description = label + f" ({units})" * bool(units)
            slider.tooltip = (
                "Half-width; the tick is the automatic choice"
                if used
                else f"{estimator.label} ignores it; strips and information use it"
            )
            set_class(slider, "ignored", not used)

    def fade(self) -> None:
        pass

    def _advance(self, _: Any) -> None:
        slider = self.state.sliders.time
        later = self.state.time + (slider.max - slider.min) / PLAY_STEPS
        self.state.time = as_shown(slider, later if later <= slider.max else slider.min)


def _heading(view: View) -> str:
    cohort = view.original
    left_out = cohort.audit.rows_left_out
    lost = f" · {counted(left_out, 'row')} left out" if left_out else ""
    used = f"{describe_score(view.cohort)} · {columns_used(cohort)}"
    details = [capitalised(used), f"Markers: {listing(cohort.marker_names, 30)}"]
    details += [SCORE_MEANINGS[kind]] if (kind := score_kind(view.cohort)) in SCORE_MEANINGS else []
    tooltip = escape("\n".join(details))
    return (
        f'<span title="{tooltip}">{title(cohort.summary())}{lost} '
        f'<span class="hds-used">{escape(used)}</span></span>'
    )
