"""The arithmetic of a handful of subjects, by definition and with no corrections, as on paper.

Every array has one entry for each line of the student's table, in its order.
"""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from ...core.kernels import EDGE, KERNELS
from ...data.arrays import Bools, Floats, divide
from ...data.errors import DataError

MOST_LINES = 12
COLUMNS = ("time", "event", "marker")
OPTIONAL_COLUMNS = ("start", "subject")
WIDEST_MARKERS = 50
"""The largest marker, in size, whose hazard can be squared under any hazard ratio on offer."""


class Subjects:
    """A small table. Its sums are its own, since ``RiskSets`` passes over thin risk sets."""

    def __init__(self, table: Any) -> None:
        frame = _checked(table)
        names = frame.get("subject", ascii_uppercase[: len(frame)])
        self.names = [str(name) for name in names]
        self.time, self.marker = (frame[name].to_numpy(float) for name in ("time", "marker"))
        self.start = np.zeros(len(frame)) + np.asarray(frame.get("start", 0.0))
        self.is_event, self.is_competing = (frame["event"].to_numpy() == code for code in (1, 2))

    def at_risk(self, times: Floats) -> Bools:
        """One line a time."""
        has_begun = (self.start < times[:, None]) | (self.start == 0)
        return has_begun & (times[:, None] <= self.time)

    @property
    def sizes(self) -> Floats:
        """How many are at risk as each line ends."""
        return self.at_risk(self.time).sum(axis=1, dtype=float)

    def event_free(self, competing_counts: bool = True) -> Floats:
        """The Kaplan-Meier curve just before each line ends. A competing event counts, or censors."""
        ends = self.is_event | (self.is_competing & competing_counts)
        times, first, tied = np.unique(self.time[ends], return_index=True, return_counts=True)
        curve = np.append(1.0, np.cumprod(1 - tied / self.sizes[ends][first]))
        return curve[np.searchsorted(times, self.time)]

    def shares_of_events(self, competing_counts: bool = True) -> Floats:
        """The rise in the cumulative incidence that each event brings; NaN for other endings."""
        return np.where(self.is_event, self.event_free(competing_counts) / self.sizes, np.nan)


def _checked(table: Any) -> pd.DataFrame:
    example = 'such as {"time": [1, 2, 3], "event": [1, 0, 1], "marker": [2, 0, 1]}'
    try:
        frame = pd.DataFrame(table).reset_index(drop=True)
    except ValueError:
        raise DataError(f"Give a table or lists of one length, {example}.") from None
    if not set(COLUMNS) <= set(frame) <= {*COLUMNS, *OPTIONAL_COLUMNS}:
        raise DataError(
            f"The columns must be time, event and marker, {example}. Visits add start and subject."
        )
    if not 2 <= len(frame) <= MOST_LINES:
        raise DataError(
            f"A worked example has from 2 to {MOST_LINES} lines, and this has {len(frame):,}. "
            "Use explore for a whole cohort."
        )
    for name in set(frame) - {"subject"}:
        frame[name] = pd.to_numeric(frame[name], errors="coerce").astype(float)
        if not np.isfinite(frame[name]).all():
            raise DataError(f"Every {name} must be a number, and none may be missing.")
    if not frame["event"].isin([0, 1, 2]).all() or not frame["event"].eq(1).any():
        raise DataError(
            "Write 1 for the event, 0 for censoring and 2 for a competing event, with at least one 1."
        )
    if not (frame["time"].gt(start := frame.get("start", 0)) & (start >= 0)).all():
        raise DataError("Every time must come after its start, which is 0 or later.")
    if "subject" in frame:
        lines = frame.assign(start=start).sort_values("time")
        before = lines.groupby(lines["subject"].astype(str))[["time", "event"]].shift()
        if ((lines["start"] < before["time"]) | (before["event"] > 0)).any():
            raise DataError(
                "A subject's lines must not overlap, and only the last can end in an event. "
                "Give each line a start."
            )
    return frame


@dataclass(frozen=True)
class Model:
    """Hazards from a Cox model with a known hazard ratio, in units of the baseline hazard."""

    subjects: Subjects
    hazard_ratio: float

    def hazards(self, times: Floats) -> Floats:
        """One line a time."""
        marker = self.subjects.marker
        if np.abs(marker).max() > WIDEST_MARKERS:
            raise DataError(
                f"The hazard ratio is for one unit of the marker, so rescale the marker to lie "
                f"within ±{WIDEST_MARKERS}."
            )
        return np.tile(self.hazard_ratio**marker, (len(times), 1))


@dataclass(frozen=True)
class KernelStrips:
    """Hazards from each subject's strip: its Nelson-Aalen steps, spread by a kernel."""

    subjects: Subjects
    marker_bandwidth: float
    time_bandwidth: float
    kernel: str

    def members(self, centre: float) -> Bools:
        return np.abs(self.subjects.marker - centre) <= self.marker_bandwidth * EDGE

    def sizes(self, centre: float) -> Floats:
        """How many of the strip are at risk at each of its events; NaN for other lines."""
        subjects, inside = self.subjects, self.members(centre)
        counts = (subjects.at_risk(subjects.time) & inside).sum(axis=1)
        return np.where(inside & subjects.is_event, counts, np.nan)

    def weights(self, times: Floats) -> Floats:
        """The kernel's height over each line's own time, one line a time. Its area is 1."""
        reach = np.full(len(times), self.time_bandwidth)
        return KERNELS[self.kernel].weights(times, self.subjects.time, reach) / self.time_bandwidth

    def hazard(self, centre: float, times: Floats) -> Floats:
        return self.weights(times) @ np.nan_to_num(1 / self.sizes(centre))

    def hazards(self, times: Floats) -> Floats:
        """One line a time."""
        return np.column_stack([self.hazard(centre, times) for centre in self.subjects.marker])


Source = Model | KernelStrips


@dataclass(frozen=True)
class Instant:
    """The hazards at one time, with NaN for those who are not at risk."""

    hazards: Floats

    @classmethod
    def of(cls, source: Source, time: float) -> "Instant":
        times = np.array([time])
        return cls(np.where(source.subjects.at_risk(times), source.hazards(times), np.nan)[0])

    @property
    def at_risk(self) -> int:
        return int(np.isfinite(self.hazards).sum())

    def mean(self, power: int = 1) -> float:
        return float(divide(np.nansum(self.hazards**power), self.at_risk))

    @property
    def ratios(self) -> Floats:
        return divide(self.hazards, self.mean())

    @property
    def hds(self) -> float:
        return float(divide(self.mean(2), self.mean() ** 2))


@dataclass(frozen=True)
class Events:
    """Each event's own hazard, the mean hazard of its risk set, and its width; NaN for other endings."""

    own: Floats
    mean: Floats
    widths: Floats

    @classmethod
    def of(cls, source: Source) -> "Events":
        subjects = source.subjects
        instants = [Instant.of(source, time) for time in subjects.time]
        pairs = [(one.hazards[line], one.mean()) for line, one in enumerate(instants)]
        own, mean = np.where(subjects.is_event, np.transpose(pairs), np.nan)
        return cls(own, mean, subjects.shares_of_events())

    @property
    def log_ratios(self) -> Floats:
        return np.log(self.own / self.mean).round(12)  # equal hazards must give 0, and not 2e-16

    @property
    def information(self) -> float:
        return float(np.nansum(self.log_ratios * self.widths))
