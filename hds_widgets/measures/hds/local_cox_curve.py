"""From a local Cox model and the markers it applies to, to HDS(t) and its standard error."""

from dataclasses import dataclass

import numpy as np

from ...core.cache import cached
from ...core.risk_sets import risk_sets
from ...cox.local.fit import LocalCox
from ...cox.local.likelihood import overall_beta
from ...cox.local.shared_risk_sets import Runs
from ...cox.local.thinning import sample_of_markers, sample_of_risk_sets
from ...cox.partial_likelihood import partial_likelihood
from ...data.arrays import Floats, Ints, chunks, divide
from ...data.cohort import Cohort
from ..estimator import DIVERGES, NO_EVENTS, Estimate
from .cox import LARGEST_PREDICTOR


@dataclass(frozen=True)
class Population:
    """Weighted, standardised markers (columns), and their rows' times unless they are baseline."""

    x: Floats
    weight: Floats
    spans: tuple[Floats, Floats] | None

    @classmethod
    def of(
        cls, cohort: Cohort, chosen: Ints | slice = slice(None), weight: Floats | None = None
    ) -> "Population":
        rows = cohort.rows
        return cls(
            partial_likelihood(cohort).x[:, chosen],
            rows.weight if weight is None else weight,
            None if rows.is_baseline else (rows.start[chosen], rows.stop[chosen]),
        )


@cached
def sampled_population(cohort: Cohort) -> Population:
    rows, predictor = (
        cohort.rows,
        np.clip(overall_beta(cohort) @ partial_likelihood(cohort).x, -100, 100),
    )
    if rows.is_baseline:
        return Population.of(cohort, *sample_of_markers(rows, predictor))
    return Population.of(
        cohort, *sample_of_risk_sets(rows, predictor, Runs.of(risk_sets(cohort), 64))
    )


def hds_under(model: LocalCox, population: Population, times: Floats, with_se: bool) -> Estimate:
    local = model.coefficients(times, with_se)
    beta, x, spans = np.nan_to_num(local.beta), population.x, population.spans
    # With r the relative risk and S the survival: sums of r^k S with 1 and x, and of r^k S².
    sums, squares = np.zeros((3, len(times), 1 + len(x))), np.zeros((5, len(times)))
    cumulative = model.cumulative_hazard(times) if spans is None else None
    for part in chunks(x.shape[1], max(40_000 // max(len(times), len(model.knots)), 128)):
        if cumulative is not None:
            survival = np.exp(-np.minimum(cumulative(x[:, part]), 300))
        elif spans is not None:
            survival = (
                (spans[0][part] < times[:, None]) & (times[:, None] <= spans[1][part])
            ) * 1.0
        risk = np.exp(np.clip(beta @ x[:, part], -LARGEST_PREDICTOR, LARGEST_PREDICTOR))
        survival *= survival > 1e-130
        term, columns = (
            survival * population.weight[part],
            np.vstack([np.ones(part.stop - part.start), x[:, part]]).T,
        )
        for power in range(5 if with_se else 3):
            if power:
                term *= risk
            if power < 3:
                sums[power] += term @ columns
            if with_se:
                squares[power] += np.vecdot(term, survival)
    total, moment = sums[..., 0], sums[..., 1:]
    hds = divide(total[2] * total[0], total[1] ** 2)
    reasons = {NO_EVENTS: model.has_no_events(times), DIVERGES: np.isnan(local.beta[:, 0])}
    if not with_se:
        return Estimate(hds, None, reasons)
    jacobian = divide([[1], [-2], [1]], total)  # of log HDS
    by_beta = jacobian[1][:, None] * moment[1] + 2 * jacobian[2][:, None] * moment[2]
    variance = np.einsum("tp,tpq,tq->t", by_beta, local.covariance, by_beta)
    variance += sum(jacobian[j] * jacobian[k] * squares[j + k] for j in range(3) for k in range(3))
    return Estimate(hds, hds * np.sqrt(np.maximum(variance, 0)), reasons)
