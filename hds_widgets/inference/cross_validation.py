"""Cox scores that were not fitted on the subjects they are judged on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.design_effect import effective_events
from ..core.folds import deal_folds
from ..core.resampling import resample
from ..core.risk_sets import risk_sets
from ..cox.fit import combine, cox_fit
from ..data.arrays import Bools, Floats, Ints
from ..data.cohort import Cohort, require_cohort
from ..data.errors import DataError, FitError
from ..data.progress import shows_progress
from ..survival.predictions import CauseSpecificPredictions, Predictions, SuppliedPredictions
from ..survival.predictions.risks import as_supplied
from ..survival.score import with_score

# Each fitted coefficient inflates an apparent log HDS by about one over the number of events.
TOLERABLE_OPTIMISM = 0.05


def is_overfitted(cohort: Cohort) -> bool:
    """Whether there are under 20 events a coefficient, so that noise would look predictive."""
    width = len(cohort.marker_names)
    return width > 1 and width / effective_events(cohort) > TOLERABLE_OPTIMISM


@shows_progress("Cross-validation")
def cross_validated(cohort: Cohort, folds: int = 10, seed: int = 0) -> Cohort:
    """The cohort with each subject's Cox score taken from a model fitted to other subjects.

    A score that is judged on the subjects it was fitted to looks better than it is. This one does
    not. A single marker is not fitted, so its cohort is returned as it is.

    Parameters
    ----------
    cohort : Cohort
        The subjects, their follow-up and their markers.
    folds : int, default 10
        The number of folds. Events and strata are spread evenly among them.
    seed : int, default 0
        Fixes the folds.

    Returns
    -------
    Cohort
        With the score as its only marker, and the same causes, weights, strata and groups.
        ``bootstrap`` repeats the whole procedure.

    Notes
    -----
    With β and the mean marker m̄ taken from the other folds, a subject's score is

        β′(m − m̄)

    With strata, one part of m − m̄ is the gap between the stratum's mean marker and the cohort's.
    That part is multiplied by the folds' average β. Otherwise two like subjects of one stratum would
    get different scores merely for being in different folds.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.CumulativeAUC().fit(hw.cross_validated(pbc)).values([1100]).round(2)
    array([0.89])
    """
    require_cohort(cohort)
    if len(cohort.marker_names) == 1:
        return cohort
    if not 2 <= folds <= min(cohort.n_subjects, 1000):
        raise ValueError(f"folds is {folds!r}. Give from 2 to {min(cohort.n_subjects, 1000)}.")
    recipe = _Folds(deal_folds(cohort, folds, seed))
    source = cohort.source and f"hw.cross_validated({cohort.source}, folds={folds}, seed={seed})"
    return recipe(cohort).derive(fitted_from=(cohort, recipe), source=source)


@dataclass(frozen=True, eq=False)
class _Folds:
    """Called with the cohort or a resample of it, it gives that one's cross-validated score."""

    of_subject: Ints

    def splits(self, cohort: Cohort) -> Iterator[tuple[Bools, Cohort]]:
        """For each fold: which rows it holds, and the cohort without them."""
        fold = self.of_subject[cohort.rows.subject]
        for number in np.unique(fold):
            yield fold == number, resample(cohort, (self.of_subject != number).astype(float))

    def __call__(self, cohort: Cohort) -> Cohort:
        rows, gaps = cohort.rows, _stratum_gaps(cohort)
        fits: list[Floats] = []
        markers, values = rows.markers - gaps, np.empty(len(rows))
        for held, training in self.splits(cohort):
            fits.append(_coefficients(training, fits[-1] if fits else None))
            weight = rows.weight * ~held
            centre = weight @ markers / weight.sum()
            values[held] = combine(markers[held] - centre, fits[-1])
        values += combine(gaps, np.mean(fits, axis=0))
        scored = with_score(cohort, values, "Cox score (cross-validated)", "cross-validated")
        return scored.derive(fitted_from=(cohort, self))


def out_of_fold_risks(validated: Cohort) -> SuppliedPredictions:
    """The risks behind a result of ``cross_validated``, with baselines from the other folds too.

    A Cox model fitted to its score would mend the very overfitting that calibration has to show.
    """
    assert validated.fitted_from is not None
    cohort, folds = validated.fitted_from
    assert isinstance(folds, _Folds)
    models: list[tuple[Bools, Predictions]] = []
    for held, training in folds.splits(cohort):
        own = cohort.derive(rows=cohort.rows.take(held))
        if not risk_sets(own).strata.keys() <= risk_sets(training).strata.keys():
            raise DataError(
                "A stratum is so small that one fold holds all of it, which leaves no baseline "
                "hazard to predict it from. Merge the smallest strata."
            )
        coefficients = _coefficients(training)
        models.append((held, CauseSpecificPredictions(own, training, coefficients=coefficients)))
    return as_supplied(cohort, models, validated.provenance)


def _stratum_gaps(cohort: Cohort) -> Floats:
    """For each row, the mean markers of its stratum less those of the cohort."""
    rows, gaps = cohort.rows, np.zeros_like(cohort.rows.markers)
    if rows.stratum is not None:
        centred = rows.markers - np.average(rows.markers, axis=0, weights=rows.weight)
        for members in risk_sets(cohort).strata.values():
            gaps[members] = np.average(centred[members], axis=0, weights=rows.weight[members])
    return gaps


def _coefficients(training: Cohort, start: Floats | None = None) -> Floats:
    """A marker that cannot be estimated without the held-out fold counts for nothing there."""
    try:
        return cox_fit(training, start=start).coefficients
    except FitError as error:
        names = training.marker_names
        if len(names) == 1:
            return np.zeros(1)
        rows = replace(
            training.rows, markers=np.delete(training.rows.markers, error.marker, axis=1)
        )
        rest = training.derive(
            rows=rows, marker_names=names[: error.marker] + names[error.marker + 1 :]
        )
        return np.insert(_coefficients(rest), error.marker, 0)
