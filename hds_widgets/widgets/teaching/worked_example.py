"""A handful of subjects, with every step of the arithmetic on show."""

from typing import Any

import ipywidgets
import numpy as np
from traitlets import Enum, Float

from ...analysis.teaching.worked_example import KernelStrips, Model, Source, Subjects
from ...charts import worked_example as charts
from ...core.kernels import KERNELS
from ...drawing.style import round_step
from ..bqplot_renderer import Axes, Plot
from ..card import Card
from ..controls import KERNEL_OPTIONS
from ..parts import grid, row, styled
from ..sliders import resolution
from .lesson_widget import LessonWidget, tie_cursors

OWN_TRAITS = {
    "hds": ["time"],
    "strip": ["time", "marker_value", "kernel"],
    "information": [],
    "incidence": ["time"],
}
HAZARD_TRAITS = {"model": ["hazard_ratio"], "strips": ["marker_bandwidth", "time_bandwidth"]}
FOLLOW_UP = (
    "Each line follows one subject until an event or censoring. Those whose lines reach a time are "
    "at risk at that time."
)
EXPLANATIONS = {
    "hds": "Each bar is the hazard of a subject at risk. HDS is the mean hazard of the next case, "
    "who is likelier to have a long bar, over the mean of all the bars.",
    "strip": "Each event in the strip is spread over time as one bump, whose area is its "
    "Nelson-Aalen step. The bumps add up to the strip's hazard.",
    "information": "Each event is a rectangle, as high as the logarithm of its hazard ratio and as "
    "wide as its drop in the Kaplan-Meier curve. The information is their signed area.",
    "incidence": "The solid line is the share who have had the event. The dashed one treats a "
    "competing event as censoring, as if the event could still follow it.",
}


class WorkedExample(LessonWidget):
    """A few subjects with every step of the arithmetic, to check a calculation by hand.

    It follows the definitions over those at risk, with none of the estimators' corrections, so it
    is for teaching and not for results.

    Parameters
    ----------
    subjects : dict of lists, or DataFrame
        From 2 to 12 lines of ``time``, ``event`` and ``marker``. An event is 1, censoring 0, and a
        competing event 2. A ``subject`` column names them, and with ``start`` gives a subject one
        line for each visit.
    show : {"hds", "strip", "information", "incidence"}, default "hds"
        What is worked out: HDS at one time, one strip's hazard, the mutual information, or the
        cumulative incidence.
    hazards : {"model", "strips"}, default "model"
        Where HDS and the information get each subject's hazard: ``hazard_ratio`` to the power of
        the marker, or the subject's own strip.
    **traits
        Starting values for the traits that this example uses.

    Attributes
    ----------
    time : float
        The cursor; a trait, as are the others.
    hazard_ratio : float
        What one more unit of the marker multiplies the hazard by.
    marker_value, marker_bandwidth : float
        The middle of the strip that is shown, and the half-width of every strip.
    time_bandwidth : float
        The half-width of the time window.
    kernel : {"box", "epanechnikov", "biweight"}
        The shape of the weights in that window.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> four = {"time": [1, 2, 3, 4], "event": [1, 0, 1, 1], "marker": [1, 1, 0, 0]}
    >>> example = hw.WorkedExample(four, hazard_ratio=3, time=0.5)
    >>> example.result
    'HDS 1.25'
    >>> example.close()
    """

    name = "Worked example"
    time = Float(min=0)
    hazard_ratio = Float(2, min=0.1, max=10)
    marker_value = Float()
    marker_bandwidth = Float(1, min=1e-9)
    time_bandwidth = Float(1, min=1e-9)
    kernel = Enum(list(KERNELS), "box")

    def __init__(
        self, subjects: Any, show: str = "hds", hazards: str = "model", **traits: Any
    ) -> None:
        for name, value, options in ("show", show, OWN_TRAITS), ("hazards", hazards, HAZARD_TRAITS):
            if value not in options:
                raise ValueError(f"{name} is {value!r}. Choose from {', '.join(options)}.")
        self._subjects, self._show = Subjects(subjects), show
        super().__init__()
        self._hazards = {"strip": "strips", "incidence": ""}.get(show, hazards)
        shown = [*OWN_TRAITS[show], *HAZARD_TRAITS.get(self._hazards, [])]
        watched = list(dict.fromkeys(shown + ["kernel"] * (self._hazards == "strips")))
        self.cards = [
            Card(Plot("Subjects", narrow=True, ticks=7), explanation=FOLLOW_UP),
            Card(Plot("Worked example", narrow=True, ticks=4), explanation=EXPLANATIONS[show]),
        ]
        self.table, self.verdict = Card().add_class("hds-wide"), Card().as_sentence()
        self.table.children = [self.table.below]
        results = grid(*self.cards, self.verdict, self.table).add_class("hds-worked")
        self.spares: list[ipywidgets.Widget] = [results]
        try:
            controls = self._controls(shown, traits)
            self.begin(watched, traits, row(*controls, kind="controls"), results)
        except BaseException:
            self.close()
            raise

    @property
    def result(self) -> str:
        """The figure that the arithmetic ends in, as the screen gives it."""
        return self._result

    def _controls(self, shown: list[str], given: dict[str, Any]) -> list[ipywidgets.Widget]:
        """Each slider has a range and decimals that suit the table."""
        marker, end = self._subjects.marker, self._subjects.time.max()
        spread = float(np.ptp(marker)) or 1.0
        across, up = round_step(end, 100), round_step(spread, 100)
        ranges = {
            "time": ("Time", across, end, self._subjects.time.min() / 2),
            "hazard_ratio": ("Hazard ratio", 0.1, 10, 2),
            "marker_value": ("Strip at", marker.min(), marker.min() + spread, np.median(marker)),
            "marker_bandwidth": ("Marker bandwidth", up, spread, 20 * up),
            "time_bandwidth": ("Time bandwidth", across, end, 20 * across),
        }
        for name, (*_, usual) in ranges.items():
            setattr(self, name, given.get(name, usual))
        controls = []
        for name in [name for name in ranges if name in shown]:
            label, low, high, _ = ranges[name]
            digits = f",.{max(-round(np.log10(resolution(low, high))), 0)}f"
            look = {"description": label, "readout_format": digits, **styled("grow")}
            controls.append(self.couple(name, ipywidgets.FloatSlider(min=low, max=high, **look)))
        if "time" in shown:
            self.spares += tie_cursors(controls[0], self.cards[: 1 if self._show == "hds" else 2])
        if "kernel" in shown:
            menu = ipywidgets.Dropdown(options=KERNEL_OPTIONS, description="Kernel")
            controls.append(self.control("kernel", menu))
        return controls

    def _working(self) -> charts.Working:
        subjects = self._subjects
        strips = KernelStrips(subjects, self.marker_bandwidth, self.time_bandwidth, self.kernel)
        source: Source = Model(subjects, self.hazard_ratio) if self._hazards == "model" else strips
        match self._show:
            case "strip":
                return charts.strip(strips, self.time, self.marker_value)
            case "information":
                return charts.information(source)
            case "incidence":
                return charts.incidence(subjects, self.time)
        return charts.hds(source, self.time)

    def redraw(self, changed: frozenset[str]) -> None:
        working = self._working()
        for card, chart in zip(self.cards, (working.subjects, working.picture), strict=True):
            card.draw(chart, Axes.GROW)
        self.table.draw(working.table)
        self.verdict.draw(working.result)
        self._result = working.result.lead or working.result.text
