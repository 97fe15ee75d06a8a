"""Risks from Cox models that are fitted here, to the cohort's markers: one model for each cause."""

import numpy as np

from ...core.cache import cached
from ...core.competing import any_cause
from ...core.risk_sets import risk_sets
from ...core.thresholds import EXACT_SUBJECTS, INCIDENCE_KNOTS
from ...cox.cause_hazards import CauseHazard, competing_hazards
from ...cox.fit import cox_fit
from ...data.arrays import Bools, Floats, accumulate_lines, chunks, divide
from ...data.cohort import Cohort
from ..score import score_kind
from .risks import STALE, Predictions

FLAT = "follow-up has ended in some strata, whose predicted risks no longer rise"
FLATTERED = "each stratum's baseline is fitted to few subjects, which flatters the predictions"
# Each further baseline explains about one over the number of subjects of the variation, by chance.
MOST_BY_CHANCE = 0.02
# A few rows at every time stay in the processor's cache; all rows at one time do not.
VALUES_AT_ONCE = 60_000


class CoxPredictions(Predictions):
    """One less the survival of a Cox model, with each stratum's own baseline."""

    fitted_here = True

    def __init__(self, cohort: Cohort, coefficients: Floats | None = None) -> None:
        self._sets = risk_sets(cohort)
        coefficients = cox_fit(cohort).coefficients if coefficients is None else coefficients
        self._hazard = CauseHazard(cohort, coefficients)
        self._relative = self._hazard.relative_risk(cohort.rows.markers)
        kind = score_kind(cohort, fits_model=True)
        is_plain = cohort.provenance in ("marker", "shuffled")
        self.kind = kind if is_plain else f"{kind}, recalibrated"

    def _of_rows(self, by_stratum: Floats, rows: slice = slice(None)) -> Floats:
        """From a line for each stratum to one for each row, or one that they all share."""
        return by_stratum if len(by_stratum) == 1 else by_stratum.take(self._sets.stratum[rows], 0)

    def risks(self, time: float) -> Floats:
        baseline = self._hazard.cumulative(np.array([time]))[:, 0]
        negative = self._of_rows(-baseline) * self._relative
        return np.negative(np.expm1(negative, out=negative), out=negative)

    def moments(self, times: Floats, weight: Floats) -> Floats:
        baseline, sums = -self._hazard.cumulative(times), np.zeros((2, len(times)))
        for part in chunks(len(weight), VALUES_AT_ONCE // len(times)):
            negative = self._relative[part, None] * self._of_rows(baseline, part)
            sums[0] -= weight[part] @ np.expm1(negative, out=negative)
            sums[1] += weight[part] @ np.square(negative, out=negative)
        return sums

    def remarks(self, times: Floats) -> dict[str, Bools]:
        sets = self._sets
        if sets.rows.stratum is None:
            return {}
        weight = np.array([sets.weight[members].sum() for members in sets.strata.values()])
        ended = sets.strata_end < times[:, None]
        by_chance = (len(weight) - 1) / sets.effective_number()
        return {
            FLAT: ended @ weight > STALE * weight.sum(),
            FLATTERED: np.full(len(times), by_chance > MOST_BY_CHANCE),
        }


class CauseSpecificPredictions(CoxPredictions):
    """The cumulative incidence ∫ S(u−) dΛ₁(u), from a Cox model of each cause.

    A step of the hazards takes a share 1 − exp(−ΔΛ) of those who are left, and the causes divide it
    in proportion. So the incidences and the survival add up to 1, and none is negative.

    The models are those of ``fitted``, by default the cohort itself, and run from its origin.
    ``across_strata`` gives everyone the strata's mean baselines, so that only the markers count.
    """

    def __init__(
        self,
        cohort: Cohort,
        fitted: Cohort | None = None,
        across_strata: bool = False,
        coefficients: Floats | None = None,
    ) -> None:
        fitted, rows = fitted or cohort, cohort.rows
        super().__init__(fitted, coefficients)
        self._causes = [self._hazard, *competing_hazards(fitted)]
        self._risk_ratios = np.array([one.relative_risk(rows.markers) for one in self._causes])
        by_stratum = np.bincount(self._sets.stratum, self._sets.weight)
        self._mixture = by_stratum[None] / by_stratum.sum() if across_strata else None
        self._sets, since = risk_sets(cohort), cohort.landmark_time
        self._knots = np.append(-np.inf if since is None else since, _knots(fitted, since))
        self._at_knots = self._baselines(self._knots)
        self._reached = np.zeros((len(self._knots), len(rows)))
        steps = np.diff(self._at_knots)
        for part in chunks(len(rows), VALUES_AT_ONCE // len(self._knots)):
            self._reached[1:, part] = self._rises(self._at_knots[..., :-1], steps, part).T
        accumulate_lines(self._reached)

    def _baselines(self, times: Floats) -> Floats:
        """By cause, stratum and time, counted from the first knot."""
        at = np.append(self._knots[0], np.maximum(times, self._knots[0]))
        lines = np.array([one.cumulative(at) for one in self._causes])
        lines = lines[..., 1:] - lines[..., :1]
        return lines if self._mixture is None else self._mixture @ lines

    def _rises(self, before: Floats, steps: Floats, rows: slice) -> Floats:
        """What these steps of the baselines (columns) add to each row's incidence."""
        ratios = self._risk_ratios[:, rows, None]
        spent, taken = (
            [ratio * self._of_rows(line, rows) for ratio, line in zip(ratios, lines, strict=True)]
            for lines in (before, steps)
        )
        total = sum(taken[1:], taken[0])
        return np.exp(-sum(spent[1:], spent[0])) * -np.expm1(-total) * divide(taken[0], total, 0)

    def risks(self, time: float) -> Floats:
        knot = max(int(np.searchsorted(self._knots, time, "right")) - 1, 0)
        before, risks = self._at_knots[..., knot, None], self._reached[knot].copy()
        steps = self._baselines(np.array([time])) - before
        for part in chunks(len(risks) if steps.any() else 0, VALUES_AT_ONCE):
            risks[part] += self._rises(before, steps, part)[:, 0]
        return np.minimum(risks, 1, out=risks)

    def moments(self, times: Floats, weight: Floats) -> Floats:
        return Predictions.moments(self, times, weight)


def _knots(cohort: Cohort, since: float | None) -> Floats:
    """The times of the events of any cause, or in a large cohort some of them."""
    times = risk_sets(any_cause(cohort)).times
    times = times if since is None else times[times > since]
    if cohort.n_subjects <= EXACT_SUBJECTS or len(times) <= INCIDENCE_KNOTS:
        return times
    # Closer at both ends, where the hazards' ratio can change most from one event to the next.
    shares = np.sin(np.linspace(0, np.pi / 2, INCIDENCE_KNOTS + 1)[1:]) ** 2
    return np.unique(times[(shares * (len(times) - 1)).astype(int)])


@cached
def cox_predictions(cohort: Cohort) -> CoxPredictions:
    return (CauseSpecificPredictions if cohort.rows.has_competing else CoxPredictions)(cohort)
