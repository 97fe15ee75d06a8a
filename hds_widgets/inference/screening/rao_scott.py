"""What sampling weights do to the likelihood ratio of a marker's groups (Rao and Scott).

Under the null it is a sum of χ² variables, each times an eigenvalue of the scores' sandwich variance
over their variance as counts. The first two moments of that sum are enough for a p-value.
"""

from math import prod

import numpy as np

from ...data.arrays import Floats, Ints, divide
from .columns import Columns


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
    """The variance of the scores by period and group; and each period's design effect for noise.

    Rows that take the same course have the same martingale residual, so they are summed first.
    """
    sets, (markers, groups), periods = columns.sets, share.shape[:2], member.shape[2]
    first, end, column, of_row = columns.courses
    cells = ((np.arange(markers)[:, None] * len(first) + of_row) * (groups + 1) + group).ravel()
    shape = markers, len(first), groups + 1
    squared, plain = (
        np.bincount(cells, np.tile(weight, markers), prod(shape)).reshape(shape)[..., :-1]
        for weight in (sets.squared_weight, sets.weight)
    )
    # By marker, column or course, period and group.
    shares = member[..., None] * share.mT[:, :, None]
    expected = np.insert(np.cumsum(shares * hazard[..., None, None], axis=1), 0, 0, axis=1)
    split = expected[:, first] - expected[:, end]
    split[:, column >= 0] += shares[:, column[column >= 0]]
    # A row's score is its residual in its own group, less that residual split among those at risk.
    residual, total = split.sum(axis=3), squared.sum(axis=2)
    mixed = split * total[..., None, None] / 2 - residual[..., None] * squared[:, :, None]
    half = mixed.reshape(*shape[:2], -1).mT @ split.reshape(*shape[:2], -1)
    products = (residual[..., None] * residual[:, :, None]).reshape(*shape[:2], -1)
    own = (products.mT @ squared).reshape(markers, periods, periods, groups).swapaxes(2, 3)
    sandwich = half + half.mT + (own[..., None] * np.eye(groups)[:, None]).reshape(half.shape)
    squares = np.stack([total, plain.sum(axis=2)], axis=1) @ residual**2
    return sandwich, divide(squares[:, 0], squares[:, 1], 0)
