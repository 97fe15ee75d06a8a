"""Whether a cohort's Cox model can be trusted: its two assumptions, and its outliers.

With sampling weights, a test must fail under two variances: the sandwich, and the model's times the
design effect. The sandwich alone is too small in just the samples that miss a few heavy subjects, and
in case-cohort studies it raises false alarms three times too often.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ..core.advice import USE
from ..core.cache import cached
from ..core.design_effect import design_effect, effective_events
from ..core.resampling import resample
from ..core.risk_sets import risk_sets
from ..data.arrays import Floats, Ints, chunks, divide, run_starts
from ..data.cohort import Cohort
from ..data.errors import DataError, FitError, counted, listing
from .fit import CoxFit, combine, cox_fit
from .partial_likelihood import PartialLikelihood, standardise

# A curve is tested twice, unasked, so a false alarm must be rare.
LEVEL = 0.01
# With fewer events the test of log-linearity raises false alarms several times too often.
FEWEST_EVENTS = 30
# Three cosines can follow a bend, a U or an S; more would cost power.
COSINES = 3
# Ten periods leave little change in time within any one; each needs the usual ten events a marker.
PERIODS, EVENTS_A_COEFFICIENT = 10, 10
# A term with less than this share of information left beside the markers is only rounding error.
REDUNDANT = 1e-7
# "A few" subjects: ten at either end of a marker, and at most one in twenty of a small cohort.
FEW, FEW_SHARE = 10, 0.05
# How far an outlier lies beyond the others, in units of their range. Gross ones are tried alone
# first, so that a merely high value is not named beside a typing error.
OUTLYING = (1.0, 0.25)
# A coefficient that moves by more standard errors than this has left its own 95% interval.
MOVED = 2.0


def schoenfeld_residuals(fit: CoxFit) -> Floats:
    """Each case's standardised markers (columns) less the mean of its risk set."""
    likelihood, sets = fit.likelihood, fit.likelihood.sets
    observed = likelihood.x[:, sets.event_rows]
    # Tied cases share the average of Efron's means.
    expected = sets.over_ties(observed * sets.event_weight - likelihood.residuals(fit.beta))
    return observed - (expected / sets.events)[:, sets.time_of_event]


def trend_statistics(cohort: Cohort, contrasts: Floats) -> Floats:
    """Grambsch and Therneau's χ² against Kaplan-Meier time, for each contrast of the residuals."""
    fit, pooled = cox_fit(cohort), risk_sets(cohort)
    sets = fit.likelihood.sets
    # One clock for all strata, which other causes do not move.
    clock = np.cumprod(1 - pooled.hazard)[np.searchsorted(pooled.times, sets.times)]
    clock -= np.average(clock, weights=sets.events)
    trend = contrasts @ (
        schoenfeld_residuals(fit) @ (sets.event_weight * clock[sets.time_of_event])
    )
    variance = np.vecdot(contrasts @ _trend_covariances(cohort, clock), contrasts).max(axis=0)
    return divide(trend**2, variance * (len(pooled.times) > 1))


def _trend_covariances(cohort: Cohort, clock: Floats) -> Floats:
    """That of the Schoenfeld residuals summed against a centred clock; two, with sampling weights."""
    fit = cox_fit(cohort)
    likelihood, sets = fit.likelihood, fit.likelihood.sets
    if sets.rows.stratum is None and not likelihood.is_sampled:
        spread = float(np.average(clock**2, weights=sets.events))
        return np.linalg.inv(fit.inverse_information)[None] * spread
    # That takes the markers to vary alike in all risk sets, which those of different strata need not.
    shared, own = likelihood.evaluate(np.array([fit.beta] * 2), np.array([clock, clock**2]))[2]
    covariances = [design_effect(cohort) * (own - shared @ fit.inverse_information @ shared)]
    if likelihood.is_sampled:
        residuals = likelihood.score_residuals(fit.beta, clock) - shared @ fit.influence
        covariances.append(likelihood.sandwich(residuals))
    return np.array(covariances)


@cached
def score_ph_p_value(cohort: Cohort) -> float:
    """One test of proportional hazards: of a trend in the effect of the Cox score."""
    from scipy.special import chdtrc

    return float(chdtrc(1, trend_statistics(cohort, cox_fit(cohort).beta[None])[0]))


def _rank_cosines(values: Floats, weight: Floats, terms: Floats) -> None:
    """Fill ``terms`` (lines) with cosines of the mid-rank; zeros for two values, which any line fits."""
    order = np.argsort(values)
    first = run_starts(values[order])
    mass = np.add.reduceat(weight[order], first)
    cosine = np.cos(np.pi * (np.cumsum(mass) - mass / 2) / mass.sum())
    terms[0, order] = cosine.repeat(np.diff(first, append=len(order)))
    for line in range(1, COSINES):  # Chebyshev's recurrence
        terms[line] = 2 * terms[0] * terms[line - 1] - (terms[line - 2] if line > 1 else 1)
    terms *= len(first) > 2


def _fits_by_period(fit: CoxFit, periods: int) -> tuple[Floats, Floats]:
    """The coefficients in periods with equally many events, and the event times each one holds."""
    events = fit.likelihood.sets.events
    if periods == 1:
        return fit.beta[None], np.ones((1, len(events)))
    period = (periods * (np.cumsum(events) - events / 2) / events.sum()).astype(int)
    emphasis = (period == np.unique(period)[:, None]) * 1.0
    solution = fit.likelihood.solve(emphasis, fit.beta)
    return solution.beta[solution.converged], emphasis[solution.converged]


def linearity_p_values(cohort: Cohort, values: Floats, periods: int = 1) -> Floats:
    """For each line of values, the score test of adding cosines of their rank; NaN if they add nothing.

    The markers have their own coefficients in each of the ``periods``.
    """
    fit, p_values = cox_fit(cohort), np.full(len(values), np.nan)
    (beta, emphasis), width = _fits_by_period(fit, periods), len(fit.beta)
    # Several tests share the markers' own sums, until their terms are about as many as those.
    for part in chunks(len(values) if len(beta) else 0, width // COSINES + 1):
        x = np.empty((width + COSINES * len(values[part]), len(cohort.rows)))
        x[:width] = fit.likelihood.x
        places = [slice(first, first + COSINES) for first in range(width, len(x), COSINES)]
        for line, place in zip(values[part], places, strict=True):
            _rank_cosines(line, cohort.rows.weight, x[place])
        standardise(x[width:])
        wider, padded = replace(fit.likelihood, x=x), np.pad(beta, [(0, 0), (0, len(x) - width)])
        p_values[part] = list(_score_tests(cohort, wider, padded, emphasis))
    return p_values


def _score_tests(
    cohort: Cohort, wider: PartialLikelihood, beta: Floats, emphasis: Floats
) -> Iterator[float]:
    """The p-value of each set of cosines that follows the markers in a ``wider`` model."""
    from scipy.special import chdtrc

    _, gradient, information = wider.evaluate(beta, emphasis)
    old, new = slice(len(wider.scale)), slice(len(wider.scale), None)
    slopes = np.linalg.solve(information[:, old, old], information[:, old, new]).mT
    covariance = (information[:, new, new] - slopes @ information[:, old, new]).sum(axis=0)
    if wider.is_sampled:
        by_period = zip(map(wider.score_residuals, beta, emphasis), slopes, strict=True)
        sandwich = wider.sandwich(reduce(np.add, (r[new] - s @ r[old] for r, s in by_period)))
    for own in chunks(len(covariance), COSINES):
        variances, axes = np.linalg.eigh(covariance[own, own])
        kept = variances > REDUNDANT * wider.sets.events.sum()
        axes = axes[:, kept]
        scores = gradient[:, new].sum(axis=0)[own] @ axes
        statistic = (scores**2 / variances[kept]).sum() / design_effect(cohort)
        if wider.is_sampled and kept.any():
            robust = np.linalg.pinv(axes.T @ sandwich[own, own] @ axes)
            statistic = min(statistic, scores @ robust @ scores)
        yield float(chdtrc(kept.sum(), statistic)) if kept.any() else np.nan


@cached
def score_linearity_p_value(cohort: Cohort, constant_effect: bool = True) -> float:
    """One test of log-linearity: of a bend in the effect of the Cox score.

    An effect that changes with time also looks bent to a model that holds it constant. Where it
    may change, a bend must therefore show again with the model fitted period by period.
    """
    fit = cox_fit(cohort)
    score = combine(cohort.rows.markers, fit.coefficients)[None]
    p_value = float(linearity_p_values(cohort, score)[0])
    if constant_effect or not p_value < LEVEL:
        return p_value
    periods = int(
        np.clip(effective_events(cohort) // (EVENTS_A_COEFFICIENT * len(fit.beta)), 1, PERIODS)
    )
    return float(np.fmax(p_value, linearity_p_values(cohort, score, periods)[0]))


def _highest(values: Floats, subject: Ints, count: int) -> tuple[Ints, Floats]:
    """The subjects of the ``count`` highest values, and the highest of each, in falling order."""
    rows = np.argpartition(values, -count)[-count:]
    rows = rows[np.argsort(-values[rows])]
    rows = rows[np.sort(np.unique(subject[rows], return_index=True)[1])]
    return subject[rows], values[rows]


def _distances(cohort: Cohort) -> Floats:
    """How far each subject's most extreme marker lies beyond the range of all but a few subjects."""
    rows, size = cohort.rows, cohort.n_subjects
    few = min(FEW, int(FEW_SHARE * size))
    distances = np.zeros(size)
    # Only so many rows at each end can belong to the few subjects there, or to the next.
    most = min((few + 1) * np.bincount(rows.subject).max(), len(rows))
    for values in map(np.ascontiguousarray, rows.markers.T):
        # The lower end is the upper end of the negated marker.
        sides = [_highest(signed, rows.subject, most) for signed in (values, -values)]
        extent = sum(highest[few] for _, highest in sides)
        for subjects, highest in sides if extent > 0 else ():
            np.maximum.at(distances, subjects, (highest - highest[few]) / extent)
    return distances


def _fit_moves_without(cohort: Cohort, subjects: Ints) -> bool:
    fit, weights = cox_fit(cohort), np.ones(cohort.n_subjects)
    weights[subjects] = 0
    try:
        # ``derive`` keeps a cross-validated score as it is, where a resample would fit it again.
        refit = cox_fit(resample(cohort.derive(), weights), start=fit.coefficients)
    except DataError:
        return False
    return bool(
        (np.abs(refit.coefficients - fit.coefficients) > MOVED * refit.standard_errors).any()
    )


@cached
def influential_subjects(cohort: Cohort) -> Ints:
    """The few subjects with outlying markers, furthest first, if the fit moves without them.

    They are sought by their markers, not their share of the information: a far too low value in
    an early case has next to none, and still drags the coefficient.
    """
    distances, tried = _distances(cohort), 0
    for limit in OUTLYING:
        outliers = np.flatnonzero(distances > limit)
        if len(outliers) > tried and _fit_moves_without(cohort, outliers):
            return outliers[np.argsort(-distances[outliers], kind="stable")]
        tried = len(outliers)
    return np.array([], dtype=int)


@dataclass(frozen=True)
class Caution:
    """What is wrong with a Cox model, and the ``advantage`` there of an estimator without one.

    ``instead`` names that estimator. There is none where the model is itself what is judged.
    """

    brief: str
    detail: str
    advantage: str
    subjects: str = ""
    instead: str = ""

    def sentence(self, name_subjects: bool) -> str:
        named = f" (labelled {self.subjects})" if name_subjects and self.subjects else ""
        return f"The Cox model {self.brief}{named}: {self.detail}."


def in_brief(found: Sequence[Caution]) -> str:
    """A few words that name no subject, for a result's note."""
    if not found:
        return ""
    faults, instead = " and ".join(one.brief for one in found), found[0].instead
    return f"the Cox model {faults}" + f"{USE}{instead}" * bool(instead)


def without_subjects(sentence: str) -> str:
    """A caution's sentence as it would be with no subjects named."""
    return re.sub(r" \(labelled .*\):", ":", sentence, flags=re.DOTALL)


def outlier_cautions(cohort: Cohort) -> list[Caution]:
    """One caution if the fit rests on a few subjects, or none."""
    try:
        labels = cohort.subject_labels[influential_subjects(cohort)]
    except FitError:  # a cross-validated score may exist where the overall fit does not
        return []
    if labels.empty:
        return []
    return [
        Caution(
            f"rests on {counted(len(labels), 'outlying subject')}",
            f"a refit without outliers moves a coefficient by over {MOVED:g} standard errors",
            "hardly moves for a few outliers",
            listing(labels, FEW),
        )
    ]


def score_cautions(cohort: Cohort) -> list[Caution]:
    """Outliers that spoil the Cox score of several markers spoil every measure of that score."""
    fitted = cohort.fitted_from[0] if cohort.fitted_from else cohort
    return outlier_cautions(fitted) if len(fitted.marker_names) > 1 else []


def with_alternative(cohort: Cohort, own: Iterable[Caution], instead: str) -> list[Caution]:
    """Those of the score, and then an estimator's ``own``, which another estimator would avoid."""
    found = score_cautions(cohort)
    return found + [replace(one, instead=instead) for one in own if not (found and one.subjects)]


def _failure(assumption: str, p_value: float, meaning: str) -> list[Caution]:
    if not p_value < LEVEL:
        return []
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return [Caution(f"fails a test of {assumption}", f"{meaning} ({shown})", "does not assume it")]


@cached
def cautions(cohort: Cohort, constant_effect: bool) -> tuple[Caution, ...]:
    """What speaks against a Cox model of the cohort, whose effect may or may not be constant."""
    try:
        cox_fit(cohort)
    except FitError:  # a local fit may exist where the overall one does not
        return ()
    found = outlier_cautions(cohort)
    if effective_events(cohort) >= FEWEST_EVENTS:
        found += _failure(
            "log-linearity",
            score_linearity_p_value(cohort, constant_effect),
            "a bend in the score's effect fits the data better",
        )
        if constant_effect:
            found += _failure(
                "proportional hazards",
                score_ph_p_value(cohort),
                "the score's effect changes with time",
            )
    return tuple(found)
