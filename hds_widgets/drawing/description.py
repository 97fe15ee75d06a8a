"""What a picture is made of. A description is plain data: it computes nothing and draws nothing.

``matplotlib_renderer`` puts one on paper, and ``widgets.bqplot_renderer`` on the screen.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np

from ..core.risk_sets import RiskSets
from ..data.arrays import Floats, Ints
from .style import BLUE, GREY, Range
from .table import Table

NOTHING: Floats = np.empty(0)


@dataclass(frozen=True)
class Axis:
    """Without ``limits``, which the screen needs, matplotlib chooses them.

    An upright axis may have ``names`` for the heights 0, 1, 2 and so on, in place of numbers, and on
    paper ``readings`` opposite them.
    Where the screen has no room for its label, it has the ``brief`` one.
    """

    label: str
    limits: Range | None = None
    log: bool = False
    numbered: bool = True
    names: tuple[str, ...] = ()
    brief: str = ""
    readings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    """One with a ``label`` is in the key. A figure has room for a ``long_label`` instead."""

    label: str = ""
    long_label: str = ""
    colour: str = BLUE
    opacity: float = 1


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """NaN leaves a gap. ``width`` is in pixels, and ``dashes`` is "solid" or in ``style.DASHES``.

    With ``dots``, paper marks each value by a ``shape``, as for ``Points``.
    """

    x: Floats
    y: Floats
    _: KW_ONLY
    width: float = 2.5
    dashes: str = "solid"
    dots: bool = False
    shape: str = "dot"


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """An interval around a line. A limit may be infinite, or NaN where there is no interval.

    ``long_label`` says which interval it is, and on paper goes into the footnote.
    """

    x: Floats
    lower: Floats
    upper: Floats
    _: KW_ONLY
    opacity: float = 0.2


@dataclass(frozen=True, eq=False)
class Area(Mark):
    """A filled polygon."""

    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """Those beyond the axes become arrowheads on the edge.

    ``subject`` numbers them, so that pointing at one lights it up in every plot. ``shape`` is "dot",
    "ring", "cross", "square", "diamond" or "triangle". Any ``texts`` are written to their right.
    """

    x: Floats
    y: Floats
    subject: Ints | int = -1
    _: KW_ONLY
    shape: str = "dot"
    radius: float = 2.8
    texts: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Segments(Mark):
    """Straight lines from (x0, y0) to (x1, y1). On the screen they are always grey."""

    x0: Floats
    y0: Floats
    x1: Floats
    y1: Floats
    subject: Ints | int = -1
    _: KW_ONLY
    width: float = 1


@dataclass(frozen=True, eq=False)
class Image(Mark):
    """Cells that fill ``x`` and ``y``, the lowest line first, with a ``shade`` up to 1 or NaN.

    A heat map has a ``scale``, which says what some shades stand for: on paper it gets a colour
    bar, headed by ``long_label``. On the screen, negative shades are blue, and ``low_label`` is the
    key's entry for the lowest shade.
    """

    shade: Floats
    x: Range
    y: Range
    _: KW_ONLY
    scale: tuple[tuple[float, str], ...] = ()
    low_label: str = ""


@dataclass(frozen=True, eq=False)
class Cursor(Mark):
    """A time, and the half-width of a window around it. On the screen, a slider places it."""

    time: float
    reach: float = 0


@dataclass(frozen=True, eq=False)
class Strip(Mark):
    """A range of heights, or a threshold if they are equal. On the screen, a slider places it."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class RunningTotal:
    """For the cursor on an axis that is not time: where each time lies, and what to write there.

    ``positions`` and the lines of ``totals`` (an estimate, then any limits) begin before ``times``.
    """

    times: Floats
    positions: Floats
    totals: Floats
    decimals: int


@dataclass(frozen=True, eq=False)
class AtRisk:
    """A line of the table under a time axis: a group, its ``count`` at any times, and its follow-up."""

    label: str
    count: Callable[[Floats], Floats]
    period: Range
    is_weighted: bool = False

    @classmethod
    def of(cls, sets: RiskSets, label: str = "") -> "AtRisk":
        first, last = map(float, sets.period)
        first = first if np.isfinite(first) else float(sets.rows.stop.min(initial=0))
        is_weighted = sets.rows.sampling_weight is not None
        return cls(label, sets.head_count, (first, max(first, last)), is_weighted)

    def round_times(self) -> Floats:
        """From 20 to 200 through the period, among which are the round ticks of an axis over it."""
        first, last = self.period
        power = int(np.floor(np.log10((last - first or 1) / 20)))
        steps = np.arange(np.floor(first / 10.0**power + 1e-9), np.ceil(last / 10.0**power) + 1)
        return np.round(steps * 10.0**power, -power)

    def __reduce__(self) -> tuple[Any, ...]:
        """A saved curve must not tell each subject's time, so it keeps the counts at round times."""
        if isinstance(self.count, partial):
            return AtRisk, (self.label, self.count, self.period, self.is_weighted)
        times = self.round_times()
        count = partial(_looked_up, times, self.count(np.append(times, np.inf)))
        return AtRisk, (self.label, count, (times[0], times[-1]), self.is_weighted)


def _looked_up(known: Floats, counts: Floats, times: Floats) -> Floats:
    """NaN between the known times, and the last count, of nobody, beyond them."""
    place = np.searchsorted(known, times)
    is_known = np.isin(times, known) | (times > known[-1])
    return np.where(is_known, counts[place], np.nan)


@dataclass(frozen=True, eq=False)
class Chart:
    """One pair of axes. The ``marks`` are in the order of the key, and the first lies on top.

    Attributes
    ----------
    title, note, warning, caption, message
        The name, which a lone figure leaves to its user; a remark and an alert beside it; a
        sentence that goes with the chart; and words across it.
    reference, reference_label, diagonal
        The height of a dashed line, and its name on the screen; whether y = x is dashed in, on
        axes that paper makes square.
    at_risk, thin
        For the screen: times with the numbers then at risk, and the stretches that it fades.
    risk_table, footnote
        For paper: the numbers at risk, and what a reader must know that the screen says elsewhere.
    qualifier, particulars
        For one result among others: what follows the name that it is given, such as "(apparent)";
        and facts, such as its markers, of which the first that differs tells it from a namesake.
    """

    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    _: KW_ONLY
    note: str = ""
    warning: str = ""
    caption: str = ""
    message: str = ""
    reference: float | None = None
    reference_label: str = ""
    diagonal: bool = False
    at_risk: tuple[tuple[float, float], ...] = ()
    thin: tuple[Range, ...] = ()
    running: RunningTotal | None = None
    risk_table: tuple[AtRisk, ...] = ()
    footnote: str = ""
    qualifier: str = ""
    particulars: tuple[str, ...] = ()

    @property
    def is_one_series(self) -> bool:
        """Whether it can take another colour, to be one of several."""
        return {mark.colour for mark in self.marks} - {GREY} == {BLUE}


@dataclass(frozen=True)
class Sheet:
    """Several charts under one title."""

    title: str
    charts: tuple[Chart, ...]
    note: str = ""


@dataclass(frozen=True)
class Text:
    """A ``lead`` of a few words goes before the text, in bold."""

    text: str
    warning: str = ""
    lead: str = ""


Description = Chart | Sheet | Text | Table


def charts_in(description: object) -> tuple[Chart, ...]:
    if isinstance(description, Sheet):
        return description.charts
    return (description,) if isinstance(description, Chart) else ()


def no_line(x: Floats, label: str, colour: str = BLUE) -> Line:
    """An entry in the key, on paper too, for a curve that there is not."""
    return Line(x, np.full(len(x), np.nan), label=label, colour=colour)


def bundle(x: Floats, lines: Any, **style: Any) -> Line:
    """Many lines as a long one with gaps, which draws much faster."""
    up = np.reshape(lines, (-1, x.shape[-1]))
    gap = np.full((len(up), 1), np.nan)
    across = np.broadcast_to(x, up.shape)
    return Line(np.hstack([across, across[:, -1:]]).ravel(), np.hstack([up, gap]).ravel(), **style)
