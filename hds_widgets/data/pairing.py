"""Matching the subjects of two cohorts."""

import numpy as np

from .arrays import Floats, Ints
from .cohort import Cohort
from .errors import DataError, counted, listing


def _outcomes(cohort: Cohort) -> Floats:
    """Each subject's last time and status."""
    rows, last = cohort.rows, cohort.rows.last_of_subject()
    return np.column_stack([rows.stop[last], rows.cause[last]])


def pair_subjects(new: Cohort, old: Cohort) -> Ints:
    """For each subject of ``old``, its number in ``new``; refuses cohorts of different subjects."""
    pairing: Ints = new.subject_labels.get_indexer(old.subject_labels)
    if new.n_subjects != old.n_subjects or (pairing < 0).any():
        alone = new.subject_labels.symmetric_difference(old.subject_labels, sort=False)
        raise DataError(
            f"The cohorts must hold the same subjects, but only one holds {counted(len(alone), 'subject')} "
            f"({listing(alone)}). Missing markers are the usual cause: build one cohort with every "
            "marker and take both from it with cohort.select([...]), or drop incomplete rows first."
        )
    differs = (_outcomes(new)[pairing] != _outcomes(old)).any(axis=1)
    if differs.any():
        raise DataError(
            "The cohorts must hold the same subjects, but the time or status differs for "
            f"{listing(old.subject_labels[differs])}. Build both from one table, or name the "
            "column that identifies subjects as subject=."
        )
    return pairing
