"""What each subject adds to the surface's likelihood: for sampling weights, and for paired contrasts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.cache import cached
from ...data.arrays import Floats, Ints, running_sum
from .basis import Basis
from .life_table import LifeTable
from .likelihood import Expansion


def _tallies(table: LifeTable) -> Iterator[tuple[Ints, Any]]:
    """For each stratum: its subjects' numbers, and a sparse matrix with a line for each of them.

    A row collects one value if it has the event in a cell, and another for the time that it is at
    risk there. So its sum is a few of ``_lines``, and the matrix says which. It includes the
    standard deviation of the subject's weight.
    """
    from scipy.sparse import csr_array

    sets, periods, levels = table.sets, len(table.periods), len(table.levels)
    for rows, clock in zip(sets.strata.values(), table.clocks, strict=True):
        entries, exits = (clock.readings[moments] for moments in clock.sets.span)
        period, cases = np.zeros(len(rows), dtype=int), clock.sets.event_rows
        period[cases], exits[cases] = clock.period_of_event, clock.of_events
        terms: list[tuple[Ints, Floats]] = [(period, sets.is_event[rows] * 1.0)]
        for sign, moments in ((-1.0, entries), (1.0, exits)):
            period = np.minimum(moments.astype(int), periods - 1)
            terms.append((periods + period, sign * (moments - period)))
            terms.append((2 * periods + period, sign * (period > 0)))
        line, amount = map(np.array, zip(*terms, strict=True))
        subjects, subject = np.unique(sets.rows.subject[rows], return_inverse=True)
        used, column = amount != 0, line * levels + table.level_of_row[rows]
        amount *= np.sqrt(sets.squared_weight[rows])
        places = np.broadcast_to(subject, used.shape)[used], column[used]
        shape = len(subjects), 3 * periods * levels
        yield subjects, csr_array((amount[used], places), shape)


@cached
def _kept_tallies(table: LifeTable) -> list[tuple[Ints, Any]]:
    return list(_tallies(table))


def _lines(of_event: Floats, of_period: Floats) -> Floats:
    """The values by period and level, and then what the earlier periods add up to."""
    lines = np.concatenate([of_event, of_period, running_sum(of_period, axis=0)[:-1]])
    return lines.reshape(-1, lines.shape[-1])


def residual_terms(table: LifeTable, at: Expansion) -> tuple[Floats, Floats]:
    """By cell, the score for its log hazard: of a case, and of a row at risk all through it."""
    rise = np.clip(at.hazard * table.event_steps, 1e-300, 500)
    return rise / np.expm1(rise) * (table.events > 0), -at.hazard * table.spans[..., None]


def subject_sums(table: LifeTable, of_event: Floats, of_period: Floats) -> Floats:
    """What each subject (columns) collects of each line of these values by cell.

    It is multiplied by the standard deviation of their weight.
    """
    sums = np.zeros((table.sets.rows.subject.max() + 1, len(of_event)))
    for stratum, (subjects, tally) in enumerate(_kept_tallies(table)):
        own = (np.moveaxis(values[:, :, stratum], 0, -1) for values in (of_event, of_period))
        sums[subjects] += tally @ _lines(*own)
    return sums.T


def score_variance(table: LifeTable, design: Basis, at: Expansion) -> Floats:
    """The sum over the subjects of the square of their terms in ``at.gradient``."""
    terms, variance = residual_terms(table, at), np.zeros((len(design),) * 2)
    columns = design.columns
    for stratum, (_, tally) in enumerate(_tallies(table)):
        centred = columns - at.centres[:, stratum, None]
        lines = _lines(*(values[:, stratum, :, None] * centred for values in terms))
        variance += lines.T @ (tally.T @ tally @ lines)
    return variance / table.design_effect**2
