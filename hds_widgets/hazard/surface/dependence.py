"""A test of any dependence between the marker and the hazard. It needs no bandwidth."""

from contextlib import suppress

import numpy as np

from ...core.cache import cached
from ...data.arrays import Floats, divide
from ...data.cohort import Cohort
from ...data.errors import FitError
from .basis import Basis, Part, basis
from .life_table import LifeTable, life_table
from .likelihood import Expansion, expand, maximise, precision
from .sandwich import score_variance

LEVEL = 0.05
# Three nested tests, which are independent, share the level. Most markers are monotone, so the
# slope gets two thirds; the first bends and the first drift get most of the rest.
_GROUPS = (
    (8 / 12, {Part.SLOPE: slice(1)}),
    (3 / 12, {Part.CURVE: slice(2), Part.SLOPE_DRIFT: slice(1)}),
    (1 / 12, {Part.ROUGH: slice(2, 6), Part.SLOPE_DRIFT: slice(1, 2), Part.SHAPE_DRIFT: slice(2)}),
)
_VAGUE = 10.0  # a prior so wide that it only keeps a separating marker's coefficient finite


def _extended(
    table: LifeTable, columns: Basis, fit: Expansion, count: int
) -> tuple[Expansion, float]:
    """The fit of the first ``count`` columns, and the χ² of its gain on a smaller one.

    That is the lesser of the score and likelihood ratio statistics: with few carriers of a marker,
    the first is too large when they die early, and the second when they do not.
    """
    spread = _VAGUE * (np.arange(len(columns)) < count)
    larger, gradient = maximise(table, columns, spread, fit), spread * fit.gradient
    score = gradient @ np.linalg.solve(precision(fit.information, spread), gradient)
    return larger, max(min(score, 2 * (larger.log_likelihood - fit.log_likelihood)), 0)


def _inflation(table: LifeTable, columns: Basis, null: Expansion) -> Floats:
    """Rao and Scott's factor: what each further column adds to the mean of a χ², under weights.

    It is at least 1, which is right for weights that ignore the marker. The sandwich runs low in
    small strata, and just when chance has left a tail of the marker without a heavy subject.
    """
    if table.sets.rows.sampling_weight is None:
        return np.ones(len(columns))
    spread = np.full(len(columns), _VAGUE)
    root = np.linalg.inv(np.linalg.cholesky(precision(null.information, spread)))
    variance = precision(score_variance(table, columns, null), spread)
    return np.maximum(np.diag(root @ variance @ root.T), 1)


def _within_strata(table: LifeTable) -> float:
    """The log-rank test's (n - 1) / n, for the n chances of an event that fit a stratum's level.

    They are many where times are exact, but in a small stratum with grouped times they are few.
    """
    if len(table.strata) == 1:
        return 1.0
    events, steps = table.events.sum(axis=2), np.vecdot(table.events, table.event_steps)
    trials = divide((table.exposure.sum(axis=2) + steps) * events, steps, 0) * table.design_effect
    heaviness = divide(np.vecdot(table.sizes, table.heaviness), table.sizes.sum(axis=1), 1)
    lost = divide(np.vdot(events, 1 / np.maximum(trials / heaviness, 1)), events.sum(), 0)
    return float(1 - lost)


@cached
def dependence_p_value(cohort: Cohort) -> float:
    """The chance of so much dependence if the hazard is the same at every value of the marker.

    A Cox score has chosen its own slope, so that test has a degree of freedom for each marker.
    Out-of-fold scores depend on each other's outcomes, so their markers are tested instead.
    """
    from scipy.special import chdtrc

    if cohort.fitted_from is not None:
        with suppress(FitError):  # the folds can do without a marker that has no finite estimate
            return dependence_p_value(cohort.fitted_from[0])
    table = life_table(cohort)
    design = basis(table)
    groups = [
        np.concatenate([design.of(part)[which] for part, which in members.items()])
        for _, members in _GROUPS
    ]
    used = np.concatenate(groups)
    columns = design.standardised(used)
    fit = maximise(table, columns, np.zeros(len(used)), expand(table, columns))
    # The log-rank test's (n - 1) / n for a small risk set, with one less for each further marker.
    markers, sets = len(cohort.marker_names), table.sets
    finite = np.average(1 - markers / np.maximum(sets.at_risk, markers), weights=sets.events)
    finite *= _within_strata(table)
    inflation = _inflation(table, columns, fit)
    tests, count = [], 0
    for (share, members), group in zip(_GROUPS, groups, strict=True):
        if len(group):
            count += len(group)
            fit, statistic = _extended(table, columns, fit, count)
            statistic /= inflation[count - len(group) : count].mean()
            degrees = markers if Part.SLOPE in members else len(group)
            tests.append((share, chdtrc(degrees, finite * statistic)))
    shares, p_values = np.array(tests).T
    # Šidák's rule, with weights.
    return float(-np.expm1((np.log1p(-p_values.clip(max=1 - 1e-16)) * shares.sum() / shares).max()))
