"""The design-based variance of the surface's score, for a cohort with sampling weights."""

import numpy as np

from ...data.arrays import Floats, Ints, running_sum
from .life_table import LifeTable
from .likelihood import Expansion


def score_variance(table: LifeTable, columns: Floats, at: Expansion) -> Floats:
    """The sum over the subjects of the square of their terms in ``at.gradient``.

    A row's term is a cell's centred columns if it has the event there, less what it was expected to
    collect while at risk. So it is a few lines of one small table, and a sparse matrix says which.
    """
    from scipy.sparse import csr_array

    sets, (periods, levels, count) = table.sets, columns.shape
    hazard = np.exp(at.log_hazard)
    rise = np.clip(hazard * table.event_steps, 1e-300, 500)
    case_terms = rise / np.expm1(rise) * (table.events > 0)
    expected = hazard * table.spans[..., None]

    variance = np.zeros((count, count))
    for stratum, (rows, clock) in enumerate(zip(sets.strata.values(), table.clocks, strict=True)):
        centred, level = columns - at.centres[:, stratum, None], table.level_of_row[rows]
        collected = running_sum(expected[:, stratum, :, None] * centred, axis=0)[:-1]
        lines = np.concatenate([centred, collected]).reshape(-1, count)
        entries, exits = (clock.readings[moments] for moments in clock.sets.span)
        period, cases = np.zeros(len(rows), dtype=int), clock.sets.event_rows
        period[cases], exits[cases] = clock.period_of_event, clock.of_events
        terms: list[tuple[Ints, Floats]] = [
            (period, sets.is_event[rows] * case_terms[period, stratum, level])
        ]
        for sign, moments in ((1.0, entries), (-1.0, exits)):
            period = np.minimum(moments.astype(int), periods - 1)
            terms.append((period, sign * (moments - period) * expected[period, stratum, level]))
            terms.append((periods + period, sign * (period > 0)))
        line, amount = map(np.array, zip(*terms, strict=True))
        used, subject = amount != 0, np.unique(sets.rows.subject[rows], return_inverse=True)[1]
        places = np.broadcast_to(subject, used.shape)[used], (line * levels + level)[used]
        amount *= np.sqrt(sets.squared_weight[rows])
        by_subject = csr_array((amount[used], places), (len(rows), len(lines)))
        variance += lines.T @ (by_subject.T @ by_subject @ lines)
    return variance / table.design_effect**2
