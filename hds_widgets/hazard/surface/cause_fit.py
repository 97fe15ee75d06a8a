"""One cause's fitted hazard on its life table, and how the errors of that fit reach a measure."""

from functools import cached_property

import numpy as np

from ...core.cache import cached
from ...data.arrays import Floats, divide
from .basis import basis
from .life_table import LifeTable
from .likelihood import hazard_factor, maximise, precision
from .sandwich import residual_terms, score_variance, subject_sums
from .smoothing import automatic_fit

Slopes = tuple[Floats, Floats]


class CauseFit:
    """The posterior mode, for coefficients whose priors have the standard deviations ``spread``.

    Attributes
    ----------
    effect
        The log hazard ratio by period and level, which all strata share.
    hazard
        By period, stratum and level, against everyone's cumulative hazard.
    """

    def __init__(self, table: LifeTable, spread: Floats) -> None:
        self.table, self.design, self._spread = table, basis(table), spread
        self.mode = maximise(table, self.design, spread, automatic_fit(table)[1])
        self.effect = self.design.effect(self.mode.coefficients)
        counted = divide(table.spans, table.lengths[:, None], 0)
        self._level, self._ratio = (
            hazard_factor(self.mode.baseline) * counted,
            hazard_factor(self.effect),
        )
        self.hazard = self.mode.hazard * counted[..., None]

    def cumulative(self, elapsed: Floats) -> Floats:
        """The cumulative hazard by stratum and level, for each line of ``LifeTable.elapsed``."""
        lines = elapsed @ self.hazard.reshape(len(self.hazard), -1)
        return lines.reshape(len(elapsed), *self.hazard.shape[1:])

    def elapsed_before(self, times: Floats) -> Floats:
        """``LifeTable.elapsed`` for those whom another cause takes at these times."""
        return self.table.elapsed(self.table.cumulative_steps(times, before=True))

    def slopes(
        self,
        elapsed: Floats,
        by_cumulative: Floats,
        blend: Floats | None = None,
        by_log_hazard: Floats | None = None,
    ) -> Slopes:
        """A measure's derivatives by the coefficients and by the baseline, with one line a time.

        Those given are by time, stratum and level: by the cumulative hazard that has ``elapsed``,
        and by the log hazard that is this ``blend`` of the periods' own.
        """
        design, (times, strata, levels) = self.design, by_cumulative.shape
        passed = elapsed[..., None] * self._level
        by_cell = passed @ by_cumulative
        by_cell *= self._ratio
        by_coefficient = design.over_cells(by_cell)
        over_levels = (by_cumulative.reshape(-1, levels) @ self._ratio.T).reshape(times, strata, -1)
        by_baseline = passed * over_levels.swapaxes(1, 2)
        if blend is not None and by_log_hazard is not None:
            by_coefficient += blend @ design.along * (by_log_hazard.sum(axis=1) @ design.shapes)
            by_baseline += blend[..., None] * by_log_hazard.sum(axis=2)[:, None]
        by_baseline *= self.table.is_live
        centres = self.mode.centres.reshape(-1, len(design))
        return by_coefficient - by_baseline.reshape(times, -1) @ centres, by_baseline

    def errors(self, slopes: Slopes) -> list[Floats]:
        """The delta method: one line a time, and one column for each independent source of error."""
        of_baseline = slopes[1] / np.sqrt(self.mode.baseline_information)
        return [slopes[0] @ self.root, of_baseline.reshape(len(of_baseline), -1)]

    def subject_errors(self, slopes: Slopes) -> Floats:
        """Each subject's part (columns) in the error of the measure with these slopes."""
        mode, table, half = self.mode, self.table, self._spread[:, None] * self._whitening
        moved = slopes[0] @ half @ half.T
        by_period = slopes[1] / mode.baseline_information - np.tensordot(
            moved, mode.centres, (1, 2)
        )
        by_cell = self.design.effect(moved[:, None])[:, :, None] + by_period[..., None]
        terms = residual_terms(table, mode)
        return subject_sums(table, *(by_cell * (term / table.design_effect) for term in terms))

    @cached_property
    def _whitening(self) -> Floats:
        return np.linalg.inv(np.linalg.cholesky(precision(self.mode.information, self._spread))).T

    @cached_property
    def root(self) -> Floats:
        """Times its transpose, the coefficients' posterior covariance: a sandwich under weights."""
        spread, root = self._spread, self._whitening
        if self.table.sets.rows.sampling_weight is not None:
            root = (
                root @ root.T @ np.linalg.cholesky(precision(_score_variance(self.table), spread))
            )
        return spread[:, None] * root


@cached
def _score_variance(table: LifeTable) -> Floats:
    """That of the automatic fit serves for any bandwidths, so that a slider reads no rows."""
    return score_variance(table, basis(table), automatic_fit(table)[1])


@cached
def automatic_cause_fit(table: LifeTable) -> CauseFit:
    return CauseFit(table, automatic_fit(table)[0])
