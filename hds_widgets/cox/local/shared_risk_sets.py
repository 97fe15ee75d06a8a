"""Risk sets that runs of events share, so that a local Cox fit makes one pass over the rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np

from ...core.risk_sets import RiskSets
from ...core.stable_sums import StableSums
from ...data.arrays import Floats, Ints, chunks, divide, run_starts, running_sum

_PIECE_CELLS = 500_000
_KEPT_CELLS = 4_000_000
_LARGEST_PREDICTOR = 300.0
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Runs:
    """Runs of events, each meeting the risk set of its middle one.

    Row i is at risk in the runs ``enters[i] <= run < leaves[i]``.
    """

    first_event: Ints
    enters: Ints
    leaves: Ints

    def __len__(self) -> int:
        return len(self.first_event)

    @classmethod
    def of(cls, sets: RiskSets, most: int, outliers: Ints | None = None) -> "Runs":
        """In each run, about the same share of the risk set enters or leaves.

        The rows ``outliers`` enter and leave exactly between two runs.
        """
        first, end = sets.span
        count, time = len(sets.event_rows), sets.time_of_event
        moves = np.bincount(end, sets.rows.weight, len(sets.times) + 1)[1:]
        if not sets.rows.is_baseline:
            moves += np.bincount(first, sets.rows.weight, len(sets.times) + 1)[1:]
        tied_share = (sets.events / sets.at_risk)[time] / sets.tied[time]
        others = (np.maximum(moves - sets.events, 0) / sets.at_risk)[time]
        # Beyond this, one event's turnover would only take runs from the others.
        turnover = np.minimum(tied_share + others * np.append(time[1:] > time[:-1], True), 0.1)
        # The first events go singly too: under a steep slope, they take most of the risk with them.
        rulers = running_sum(turnover)[:-1], np.log1p(np.arange(count))
        position = sum(
            share * divide(ruler, ruler[-1], 0)
            for share, ruler in zip((0.65, 0.35), rulers, strict=True)
        )
        first_event = run_starts(np.floor(np.asarray(position) * most + 0.4142))
        if outliers is not None:
            cuts = np.searchsorted(time, [first[outliers], end[outliers] - 1, end[outliers]])
            first_event = np.union1d(first_event, cuts[cuts < count])
        middle = (first_event + np.append(first_event[1:], count) - 1) // 2
        enters, leaves = (np.searchsorted(time[middle], side) for side in (first, end))
        # Tied events leave in an order that is even in their markers, as Efron's method has them do.
        turn = time + np.arange(count) * _GOLDEN % 1 * (sets.tied[time] > 1)
        own_turn = np.empty(count, dtype=int)
        own_turn[np.argsort(turn, kind="stable")] = np.arange(count)
        leaves[sets.event_rows] = np.searchsorted(middle, own_turn, side="right")
        return cls(first_event, np.minimum(enters, leaves), leaves)


@dataclass(frozen=True)
class _Piece:
    """Some rows. ``changes`` maps their relative risks to the ``slots`` of the spans' table."""

    rows: slice
    slots: Ints | slice
    last_run: int
    changes: Any


class SharedRiskSets:
    """Sums of w exp(β'x) (1, x, xx') over each run's risk set, for many β at once."""

    def __init__(self, runs: Runs, x: Floats, weight: Floats, rows: Ints | slice) -> None:
        self.count, self.x, self.weight = len(runs), x[:, rows], weight
        self._leaves = runs.leaves[rows]
        self._spans = StableSums(runs.enters[rows], self._leaves, self.count)
        self.cells_a_problem = self._spans.size * (len(x) + 1)
        self._extent = np.maximum(self.x.max(axis=1), -self.x.min(axis=1))
        self._pairs = np.triu_indices(len(x))
        size = _PIECE_CELLS // (100 + len(self._pairs[0]))
        self._pieces = [self._piece(part) for part in chunks(len(weight), size)]

    def _piece(self, rows: slice) -> _Piece:
        from scipy.sparse import csc_array

        terms = (
            np.vstack([np.ones(rows.stop - rows.start), self.x[:, rows]]).T
            * self.weight[rows, None]
        )
        width, ends = terms.shape[1], self._spans.slots[rows]
        slots: Ints | slice
        if ends.shape[1] == 1:
            slots = slice(int(ends.min()), int(ends.max()) + 1)
            place, used = ends - slots.start, slots.stop - slots.start
        else:
            slots, place = np.unique(ends, return_inverse=True)
            terms, used = np.hstack([terms, terms]), len(slots)
        lines = (place[:, :, None] * width + np.arange(width)).astype(np.int32)
        starts = np.arange(len(terms) + 1, dtype=np.int32) * terms.shape[1]
        changes = csc_array((terms.ravel(), lines.ravel(), starts), (used * width, len(terms)))
        return _Piece(rows, slots, int(self._leaves[rows].max()) - 1, changes)

    def risks(self, beta: Floats, earliest: Ints) -> Iterator[tuple[_Piece, Floats]]:
        """Each piece's exp(β'x), rows by problems, up to the last problem that it matters to.

        ``earliest`` is the first run that each problem uses.
        """
        extreme = (np.abs(beta) @ self._extent).max() > _LARGEST_PREDICTOR
        for piece in self._pieces:
            concerned = np.flatnonzero(earliest <= piece.last_run)
            if len(concerned):
                predictor = self.x[:, piece.rows].T @ beta[: concerned[-1] + 1].T
                if extreme:
                    predictor.clip(-_LARGEST_PREDICTOR, _LARGEST_PREDICTOR, out=predictor)
                yield piece, np.exp(predictor, out=predictor)

    def moments(self, beta: Floats, earliest: Ints) -> "Moments":
        fits = len(beta) * len(self.weight) <= _KEPT_CELLS
        kept = list(self.risks(beta, earliest)) if fits else None
        width = len(self.x) + 1
        changes = np.zeros((self._spans.size, width, len(beta)))
        for piece, risk in kept or self.risks(beta, earliest):
            problems = risk.shape[1]
            changes[piece.slots, :, :problems] += (piece.changes @ risk).reshape(
                -1, width, problems
            )
        sums = self._fold(changes)
        total = np.maximum(sums[:, 0], 1e-150)
        return Moments(
            total, sums[:, 1:] / total[:, None], lambda: kept or self.risks(beta, earliest)
        )

    def covariances(self, beta: Floats) -> Floats:
        """The markers' covariance in each run's risk set, under one β."""
        moments, width = self.moments(beta[None], np.zeros(1, dtype=int)), len(self.x)
        changes = np.zeros((self._spans.size, width + 1, width))
        for piece, risk in moments.risks():
            changes[piece.slots] += (piece.changes @ (risk * self.x[:, piece.rows].T)).reshape(
                -1, width + 1, width
            )
        products = self._fold(changes)[:, 1:] / moments.total[:, :, None]
        covariances: Floats = products - moments.mean * moments.mean.transpose(0, 2, 1)
        return covariances

    def information(self, moments: "Moments", emphasis: Floats) -> Floats:
        """The sum over runs of ``emphasis`` (runs by problems) times the markers' covariance."""
        exposure, (one, other) = self._spans.spread(emphasis / moments.total), self._pairs
        products = np.zeros((emphasis.shape[1], len(one)))
        for piece, risk in moments.risks():
            rows, problems = piece.rows, slice(risk.shape[1])
            exposed = reduce(iadd, (exposure[side, problems] for side in self._spans.slots[rows].T))
            exposed *= risk
            x = self.x[:, rows]
            products[problems] += exposed.T @ ((x * self.weight[rows])[one] * x[other]).T
        information = np.empty((len(products), len(self.x), len(self.x)))
        information[:, one, other] = information[:, other, one] = products
        mean = moments.mean.transpose(2, 1, 0)
        information -= (mean * emphasis.T[:, None]) @ mean.transpose(0, 2, 1)
        return information

    def _fold(self, table: Floats) -> Floats:
        sums = self._spans.fold(table.reshape(len(table), -1))
        return sums.reshape(self.count, *table.shape[1:])


@dataclass(frozen=True)
class Moments:
    """The total risk (runs by problems), the mean markers (runs by markers by problems), and the
    relative risks behind them.
    """

    total: Floats
    mean: Floats
    risks: Callable[[], Iterable[tuple[_Piece, Floats]]]
