"""Follow-up in which the event's hazard ignores the markers, while everything else is as it was."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..core.censoring import Censoring
from ..core.risk_sets import risk_sets
from ..data.arrays import Bools, Floats, Ints
from ..data.cohort import Cohort
from ..data.errors import FitError
from ..data.rows import CENSORED, EVENT, Rows
from ..survival.censoring_model import censoring_model
from ..survival.score import score, with_score


def _first_below(curve: Floats, times: Floats, levels: Floats) -> Floats:
    """When a falling step curve first goes below each level; inf if it never does."""
    return np.append(times, np.inf)[np.searchsorted(-curve, -levels, side="right")]


def _predictor(cohort: Cohort, ended: Bools) -> Floats:
    """The marker, or the several markers' own model of one way for follow-up to end."""
    if len(cohort.marker_names) > 1 and ended.any():
        with suppress(FitError):
            return score(cohort.derive(rows=replace(cohort.rows, cause=ended * EVENT)))
    return score(cohort)


def _exit_curves(cohort: Cohort, ended: Bools) -> Censoring:
    """Kaplan-Meier curves of one way to leave among similar subjects, as if it were censoring."""
    recoded = cohort.derive(rows=replace(cohort.rows, cause=np.where(ended, CENSORED, EVENT)))
    return censoring_model(with_score(recoded, _predictor(cohort, ended), "exit", "marker"), True)


@dataclass(frozen=True)
class OutcomeShuffle:
    """Draws rows in which the event's hazard depends on the stratum alone.

    Censoring and each competing cause still depend on the markers as they did. A plain shuffle would
    cut those ties too, and so test more than the event's own hazard.
    """

    cohort: Cohort
    exits: dict[int, Censoring]
    """By ``Rows.cause``, the last winning a tie. Empty with updated markers or late entry."""

    @classmethod
    def of(cls, cohort: Cohort) -> OutcomeShuffle:
        ending = risk_sets(cohort).ending
        others = [CENSORED, *np.unique(ending[ending > EVENT])[::-1].tolist()]
        others = others if cohort.rows.is_baseline else []
        return cls(cohort, {code: _exit_curves(cohort, ending == code) for code in others})

    def __call__(self, random: np.random.Generator) -> Rows:
        return self._permuted(random) if self.exits else self._reassigned(random)

    def _permuted(self, random: np.random.Generator) -> Rows:
        """Fill in each subject's unseen times, then permute the event times alone.

        Any cause-specific hazards are those of the first of some independent times, so this assumes
        nothing about how the causes are related.
        """
        rows, sets = self.cohort.rows, risk_sets(self.cohort)
        luck, event_time, last = 1 - random.random(len(rows)), rows.stop.copy(), rows.stop.copy()
        for members, own in sets.by_stratum().values():
            stop, free = rows.stop[members], np.append(1.0, np.cumprod(1 - own.hazard))
            levels = free[np.searchsorted(own.times, stop, side="right")] * luck[members]
            later = _first_below(free[1:], own.times, levels)
            event_time[members] = random.permutation(np.where(own.is_event, stop, later))
            last[members] = stop[-1]
        stop, cause = last, np.full(len(rows), CENSORED)
        for code, curves in self.exits.items():
            # Those who are not cases have spent their luck on an event time.
            if len(self.exits) > 1:
                luck = 1 - random.random(len(rows))
            drawn = np.empty(len(rows))
            for members, curve in zip(curves.members, curves.curves, strict=True):
                levels = curve[:-1] * luck[members]
                drawn[members] = _first_below(curve[1:], rows.stop[members], levels)
            drawn = np.where(sets.ending == code, rows.stop, drawn)
            stop, cause = np.minimum(stop, drawn), np.where(drawn <= stop, code, cause)
        return replace(
            rows,
            stop=np.minimum(event_time, stop),
            cause=np.where(event_time <= stop, EVENT, cause),
        ).canonical()

    def _reassigned(self, random: np.random.Generator) -> Rows:
        """Give each event to a row drawn from its risk set; everyone's follow-up stays as it is."""
        rows, sets = self.cohort.rows, risk_sets(self.cohort)
        times, chosen = rows.stop[sets.event_rows], sets.event_rows.copy()
        for number, (members, among) in sets.by_stratum().items():
            own = sets.stratum[sets.event_rows] == number
            chosen[own] = members[_draw_at_risk(among.rows, times[own], random)]
        # Cut the chosen rows at their new events.
        row, stop = np.concatenate([chosen, np.arange(len(rows))]), np.append(times, rows.stop)
        cause = np.append(np.full(len(chosen), EVENT), sets.ending * sets.is_competing)
        order = np.lexsort((cause != EVENT, stop, row))
        row, stop, cause = row[order], stop[order], cause[order]
        start = np.where(np.append(False, row[1:] == row[:-1]), np.roll(stop, 1), rows.start[row])
        order = np.lexsort((sets.stratum[row], cause, cause == CENSORED, stop))
        pieces = replace(rows.take(row), start=start, stop=stop, cause=cause)
        return pieces.take(order[(start < stop)[order]])


def _draw_at_risk(rows: Rows, times: Floats, random: np.random.Generator) -> Ints:
    """A different row at risk for each time, by rejection among the rows that end no earlier."""
    first = np.searchsorted(rows.stop, times)
    # No row that ends after this one can have started in time.
    end = np.searchsorted(np.minimum.accumulate(rows.start[::-1])[::-1], times)
    tie = np.unique(times, return_inverse=True)[1]
    chosen = np.full(len(times), -1)
    while len(pending := np.flatnonzero(chosen < 0)):
        tries = random.integers(first[pending], end[pending], (16, len(pending)))
        fits = rows.start[tries] < times[pending]
        chosen[pending] = np.where(
            fits.any(axis=0), tries[fits.argmax(axis=0), np.arange(len(pending))], -1
        )
        unique = np.unique(tie * (len(rows) + 1) + chosen, return_index=True)[1]
        chosen[np.setdiff1d(np.arange(len(times)), unique, assume_unique=True)] = -1
    return chosen
