"""A measure over time, with its uncertainty."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from textwrap import fill
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..core.cache import cached
from ..cox.checks import without_subjects
from ..data.arrays import Bools, Floats
from ..data.errors import listing
from ..data.pairing import require_one_unit
from ..drawing.combining import joint_note, parts_of
from ..drawing.description import AtRisk, Axis, Band, Chart, Line
from ..drawing.frames import Printing, printed_frame, rows_at
from ..drawing.picture import Pictured
from ..drawing.style import Range, linear_range, log_range, padded, time_label
from ..drawing.table import Printable, Table
from ..drawing.table_times import MOST_TIMES, chosen_times, round_times
from .footnotes import footnote

Notes = NDArray[np.object_]


def joint_definition(new: str, old: str, names: tuple[str, str] = ("new", "old")) -> str:
    """What two definitions share, and then what each says alone, such as its cause or its weights."""
    first, second = new.split("; "), old.split("; ")
    shared = [part for part in first if part in second]
    own = [
        f"{name}: {part}"
        for name, parts in zip(names, (first, second), strict=True)
        for part in parts
        if part and part not in shared
    ]
    return "; ".join(filter(None, shared + own))


def with_note(notes: Notes, where: Bools, text: str) -> Notes:
    """A copy with this text added to whatever is noted at some times."""
    notes = notes.astype(object)
    if text:
        notes[where] = [f"{note}; {text}" if note else text for note in notes[where]]
    return notes


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Pictured, Printable):
    """A measure at some times, with its uncertainty. A notebook shows it as a picture.

    An estimator's ``curve``, ``bootstrap`` and ``compare`` return one. It cannot be changed.

    Attributes
    ----------
    times, estimate, se, at_risk : array of float
        One entry a time, in the order asked for.
    lower, upper : array of float
        A pointwise 95% interval; NaN until one has been computed.
    note : array of str
        Why an estimate or its interval is NaN, or why to doubt it. It never names a subject.
    measure, label, definition : str
        What is measured, by which estimator, and who the cases and controls are.
    score : str
        "marker" (used as given), "apparent" (fitted on these rows), "cross-validated", "external"
        (fitted on other subjects), "supplied" (not known to be either) or "shuffled". It ends in
        "recalibrated" if risks were fitted here to such a score.
    reference : float or None
        The value of a useless marker.
    interval : str
        How the interval was made.
    band_lower, band_upper : array of float or None
        The simultaneous band, from the smooth surface or from a bootstrap.
    replicates, failed : int
        After a bootstrap: how many replicates were used, and how many failed.
    cautions : tuple of str
        Reasons to distrust the whole curve. They may name subjects, but not in the ``repr``, which
        a notebook saves.
    unit, markers, risk_table : str, tuple, tuple
        For figures: the measure's unit, the markers' names, and the numbers at risk at any time.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> curve = hw.SmoothHDS().fit(hw.datasets.pbc()).curve([1100, 9000])
    >>> curve.estimate.round(1), curve.note[1], curve.score
    (array([3.6, nan]), 'nobody is at risk', 'apparent')
    """

    times: NDArray[Any]
    estimate: Floats
    se: Floats
    lower: Floats
    upper: Floats
    at_risk: Floats
    note: Notes
    measure: str
    label: str
    definition: str = ""
    score: str = "marker"
    reference: float | None = None
    time_unit: str = ""
    interval: str = ""
    band_lower: Floats | None = None
    band_upper: Floats | None = None
    replicates: int = 0
    failed: int = 0
    cautions: tuple[str, ...] = ()
    unit: str = ""
    markers: tuple[str, ...] = ()
    risk_table: tuple[AtRisk, ...] = ()
    old_markers: tuple[str, ...] = ()
    meaning: str = ""
    has_design: bool = False
    """Whether causes, weights, strata or groups qualify the definition, which a CSV file then has."""
    has_null_limits: bool = False
    """Whether ``lower`` and ``upper`` are a useless marker's range, and no confidence interval."""
    # No field, so that a copy with other numbers does not inherit it.
    _again: ClassVar[Any] = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, np.ndarray):
                value = value.copy()
                value.flags.writeable = False
                object.__setattr__(self, field.name, value)

    def __getstate__(self) -> dict[str, Any]:
        # The way to compute a curve holds the subjects' data, and a saved curve must not.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def repeatable(self, again: Callable[[Floats], "Curve"]) -> Self:
        """Keep the way to compute this curve at other times, which may come after some more."""
        object.__setattr__(self, "_again", again)
        return self

    def part_at(self, times: Floats) -> "Curve | None":
        """Its part at some of its own times; None if it lacks any."""
        if not np.isin(times, self.times).all():
            return None
        order = np.argsort(self.times)
        places = order[np.searchsorted(self.times, times, sorter=order)]
        arrays = {name: one for name, one in vars(self).items() if isinstance(one, np.ndarray)}
        parts: dict[str, Any] = {name: one[places] for name, one in arrays.items()}
        return replace(self, **parts)

    def __len__(self) -> int:
        return len(self.times)

    def to_frame(self, simultaneous: bool = False) -> pd.DataFrame:
        """The curve as a table.

        Parameters
        ----------
        simultaneous : bool, default False
            Give the simultaneous band as ``lower`` and ``upper``.

        Returns
        -------
        DataFrame
            Indexed by time. Its ``attrs`` say what it is.
        """
        curve = self.simultaneous() if simultaneous else self
        names = ("estimate", "se", "lower", "upper", "at_risk", "note")
        frame = pd.DataFrame(
            {name: getattr(curve, name).copy() for name in names},
            index=pd.Index(self.times, name="time", copy=True),
        )
        frame["at_risk"] = frame["at_risk"].round().astype(int)
        described = ("measure", "label", "definition", "score", "interval", "replicates", "failed")
        frame.attrs = {name: getattr(curve, name) for name in (*described, "has_design")}
        return _printing(curve).of(frame)

    def frame_at(self, times: ArrayLike) -> pd.DataFrame:
        """``to_frame`` at any times. Those that the curve lacks are computed, never interpolated."""
        wanted = chosen_times(times)
        if self._again is None or np.isin(wanted, self.times).all():
            return rows_at(self.to_frame(), wanted)
        return self._computed_at(wanted).to_frame().iloc[-len(wanted) :]

    @cached
    def _computed_at(self, times: Floats) -> "Curve":
        # One of its own times shows whether a supplied model has been fitted again since.
        own = np.flatnonzero(np.isfinite(self.estimate))[-1:]
        curve: Curve = self._again(np.append(self.times[own], times))
        if not np.allclose(curve.estimate[: -len(times)][-1:], self.estimate[own], rtol=1e-4):
            raise ValueError(
                "The model or the data behind this curve have changed since it was made, so it "
                "cannot be extended to other times. Make the curve again."
            )
        return curve

    def printed(self, times: ArrayLike | None = None) -> Table:
        if times is None:
            times = times_to_print([self])
        return printed_frame(self.to_frame() if times is None else self.frame_at(times), times)

    def simultaneous(self) -> "Curve":
        """This curve with the simultaneous band in place of the pointwise interval.

        Returns
        -------
        Curve
            A copy.
        """
        if self.band_lower is None or self.band_upper is None:
            raise ValueError("This curve has no simultaneous band. bootstrap() computes one.")
        interval = self.interval.replace("pointwise", "simultaneous").replace(
            "percentile", "normal"
        )
        curve = replace(self, lower=self.band_lower, upper=self.band_upper, interval=interval)
        if (again := self._again) is None:
            return curve
        # A band depends on the times that it spans, so the curve's own stay in it.
        return curve.repeatable(lambda times: again(np.append(self.times, times)).simultaneous())

    @property
    def title(self) -> str:
        return self.label if self.score == "marker" else f"{self.label} ({self.score})"

    @property
    def axis_label(self) -> str:
        return f"{self.measure} ({self.unit})" if self.unit else self.measure

    def chart(self) -> Chart:
        line, band = line_of(self), band_of(self)
        is_ratio = self.reference == 1
        heights = [line.y, np.array([self.reference], float)]
        limits = (log_range if is_ratio else linear_range)(heights, [band.lower, band.upper])
        x = Axis(time_label(self.time_unit), _time_limits(line.x, self.risk_table))
        remarks = [self.score] * (self.score != "marker") + ["model in doubt"] * bool(self.cautions)
        return Chart(
            self.measure, x, Axis(self.axis_label, limits, log=is_ratio), (line, band),
            reference=self.reference, risk_table=self.risk_table,
            footnote="; ".join(filter(None, [self.definition, self.doubts()])),
            qualifier=f"({'; '.join(remarks)})" * bool(remarks),
            particulars=(" + ".join(self.markers), *(one.label for one in self.risk_table[:1])),
        )  # fmt: skip

    def doubts(self) -> str:
        """The notes on the estimates that are drawn, or why none is."""
        known = np.isfinite(self.estimate)
        notes = self.note[known] if known.any() else self.note
        parts = [part for note in notes for part in parts_of(note)]
        return "; ".join(
            part if parts.count(part) == len(notes) else f"at some times, {part}"
            for part in dict.fromkeys(parts)
        )

    @classmethod
    def chart_of(cls, results: Mapping[str, Any], *panel: Any, **choices: Any) -> Chart:
        chart = super().chart_of(in_one_unit(results), *panel, **choices)
        # The names take the place of the estimators in the legend.
        methods = {
            name: f"estimator: {one.label}" * (one.label != one.measure)
            for name, one in results.items()
        }
        return replace(chart, footnote=f"{joint_note(methods)}; {chart.footnote}".strip("; "))

    def __repr__(self) -> str:
        table = self.to_frame().to_string(max_rows=12, float_format="%.4g")
        cautions = [fill(without_subjects(text)) for text in self.cautions]
        lines = [f"{self.measure}: {self.title}", self.definition, *cautions, table]
        return "\n".join(filter(None, lines))


def times_to_print(curves: list[Curve]) -> Floats | None:
    """Round times at which all have estimates; None if they are to be printed at their own."""
    if all(len(one) <= MOST_TIMES for one in curves) or any(one._again is None for one in curves):
        return None
    known = [one.times[np.isfinite(one.estimate)] for one in curves]
    firsts, lasts = np.array(
        [(times.min(), times.max()) for times in known if len(times)]
        or [(curves[0].times.min(), curves[0].times.max())]
    ).T
    is_shared = firsts.max() < lasts.min()
    return round_times(*((firsts.max(), lasts.min()) if is_shared else (firsts.min(), lasts.max())))


def _printing(curve: Curve) -> Printing:
    sets = dict.fromkeys(filter(None, [curve.markers, curve.old_markers]))
    markers = "; against ".join(listing(names, 12) for names in sets)
    # The package's own estimators repeat their cautions, in brief, in every estimate's note.
    are_all_noted = all(curve.note[np.isfinite(curve.estimate)])
    note = footnote(
        curve.meaning, curve.definition, curve.interval or "none were computed", curve.score,
        markers and f"Markers: {markers}",
        f"Estimator: {curve.label}" * (curve.label != curve.measure),
        *map(without_subjects, curve.cautions * (not are_all_noted)),
    )  # fmt: skip
    words = {"time": time_label(curve.time_unit), "estimate": curve.measure.replace("(t)", "")}
    limits = "95% range for a useless marker" if curve.has_null_limits else "95% CI"
    return Printing(
        curve.measure,
        note,
        words,
        ["se"],
        naming=["time"],
        limits=limits,
        are_limits_apart=curve.has_null_limits,
    )


def in_one_unit(curves: Mapping[str, Curve]) -> dict[str, Curve]:
    units = [curve.time_unit for curve in curves.values() if curve.time_unit] or [""]
    for unit in units:
        require_one_unit(units[0], unit)
    return {name: replace(curve, time_unit=units[0]) for name, curve in curves.items()}


def _time_limits(times: Floats, table: tuple[AtRisk, ...]) -> Range:
    """From the start of follow-up, unless that is far away."""
    first, last = padded(times[0], times[-1], 0.03) if len(times) else (0.0, 1.0)
    start = min((line.period[0] for line in table), default=first)
    return (start if first - (last - first) < start <= times.min(initial=last) else first), last


def line_of(curve: Curve) -> Line:
    order = np.argsort(curve.times)
    times, estimate = curve.times[order].astype(float), curve.estimate[order]
    doubt = f"{curve.title}: model in doubt" if curve.cautions else ""
    return Line(times, estimate, label=curve.title, long_label=doubt, dots=len(curve) <= 12)


def band_of(curve: Curve) -> Band:
    order = np.argsort(curve.times)
    times = curve.times[order].astype(float)
    return Band(times, curve.lower[order], curve.upper[order], long_label=curve.interval)
