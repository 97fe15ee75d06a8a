"""A cohort with its subjects drawn again."""

from dataclasses import replace

import numpy as np

from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..data.errors import DataError


def resample(cohort: Cohort, weights: Floats) -> Cohort:
    """A weight for each of ``subject_labels``, not of the table. One drawn twice stays one row."""
    if cohort.fitted_from is not None:
        parent, recipe = cohort.fitted_from
        return recipe(resample(parent, weights))
    weight = cohort.rows.weight * weights[cohort.rows.subject]
    rows = replace(cohort.rows, weight=weight).take(np.flatnonzero(weight))
    if not rows.n_events:
        raise DataError("The resample holds no event.")
    return cohort.derive(rows=rows)
