"""What sampling weights do to the likelihood ratio of a marker's groups (Rao and Scott).

Under the null it is a sum of χ² variables, each times an eigenvalue of the scores' sandwich variance
over their variance as counts. The first two moments of that sum are enough for a p-value.
"""

import numpy as np

from ...data.arrays import Floats, Ints, chunks, divide
from .columns import Columns

_BLOCK_VALUES = 1_000_000


def design_moments(
    columns: Columns, group: Ints, share: Floats, hazard: Floats, variance: Floats, member: Floats
) -> tuple[Floats, Floats, Floats]:
    """For each marker: ``GroupFits``' ``null_mean``, ``multiple`` and ``freedom``.

    ``share`` is each group's of those at risk, by marker, group and column. ``hazard`` and
    ``variance`` are those of each column's events, and ``member`` puts columns in periods.
    """
    markers, groups, periods = *share.shape[:2], member.shape[2]
    # By marker, period, group and column.
    spread = (member * variance[..., None]).transpose(0, 2, 1)[:, :, None] * share[:, None]
    as_counts = spread.sum(axis=3)[..., None] * np.eye(groups) - spread @ share[:, None].mT
    values, vectors = np.linalg.eigh(as_counts)
    kept = values > 1e-9 * variance.sum(axis=1)[:, None, None]
    root = vectors * np.sqrt(divide(kept, values, 0))[:, :, None]
    sandwich, of_noise = _sandwich(columns, group, share, hazard, member)
    blocks = sandwich.reshape(markers, periods, groups, periods, groups).transpose(0, 1, 3, 2, 4)
    effects = root.mT[:, :, None] @ blocks @ root[:, None]
    means = np.einsum("mppgg->mp", effects)
    freedom = divide(means.sum(axis=1) ** 2, np.square(effects).sum(axis=(1, 2, 3, 4)), 0)
    # A few carriers who all stay well have tiny residuals, which would make anything significant.
    total = np.maximum(means.sum(axis=1), np.vecdot(of_noise, kept.sum(axis=2)))
    return means, divide(total, freedom, 1), freedom


def _sandwich(
    columns: Columns, group: Ints, share: Floats, hazard: Floats, member: Floats
) -> tuple[Floats, Floats]:
    """The variance of the scores by period and group; and each period's design effect for noise."""
    sets, (markers, groups), periods = columns.sets, share.shape[:2], member.shape[2]
    # By marker, column, period and group.
    shares = member[..., None] * share.mT[:, :, None]
    expected = np.insert(np.cumsum(shares * hazard[..., None, None], axis=1), 0, 0, axis=1)
    column = np.zeros(len(sets.weight), dtype=int)
    column[sets.event_rows] = columns.of_event
    sandwich = np.zeros((markers, periods * groups, periods * groups))
    squares = np.zeros((markers, 2, periods))
    for part in chunks(len(column), _BLOCK_VALUES // (markers * periods * groups)):
        cases, own = np.flatnonzero(sets.is_event[part]), group[:, part, None]
        # Each row's martingale residual, split among the groups by their shares of those at risk.
        split = expected[:, columns.first[part]] - expected[:, columns.end[part]]
        split[:, cases] += shares[:, column[part][cases]]
        split *= (own < groups)[..., None]
        residual = split.sum(axis=3)
        scores = residual[..., None] * (own == np.arange(groups))[:, :, None] - split
        scores = scores.reshape(markers, -1, periods * groups)
        sandwich += (scores.mT * sets.squared_weight[part]) @ scores
        squares += np.array([sets.squared_weight[part], sets.weight[part]]) @ residual**2
    return sandwich, divide(squares[:, 0], squares[:, 1], 0)
