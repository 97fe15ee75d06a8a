"""Matching the subjects of two cohorts, or finding that they are different people."""

import numpy as np
import pandas as pd

from .arrays import Floats, Ints
from .cohort import Cohort, require_cohort
from .errors import DataError, counted, listing
from .rows import CENSORED

_BEYOND_CHANCE = 1e-6
_IF_UNRELATED = " If they have nobody in common, give compare() paired=False."


def require_one_unit(new: str, old: str) -> None:
    """A cohort that names no unit may have either."""
    if new and old and new.casefold().removesuffix("s") != old.casefold().removesuffix("s"):
        raise DataError(
            f"One cohort's times are in {new} and the other's in {old}. Convert one, and build "
            "both with the same time_unit=."
        )


def _outcomes(cohort: Cohort) -> Floats:
    """Each subject's last time, and whether it ended in any cause, whichever of them is judged."""
    rows, last = cohort.rows, cohort.rows.last_of_subject()
    return np.column_stack([rows.stop[last], rows.cause[last] != CENSORED])


def _weights(cohort: Cohort) -> Floats:
    """Each subject's share of the sampling weights."""
    weights = cohort.rows.weight[cohort.rows.last_of_subject()]
    return weights / weights.sum()


def pair_subjects(new: Cohort, old: Cohort, same_outcomes: bool = True) -> Ints:
    """For each subject of ``old``, its number in ``new``; refuses cohorts of different subjects."""
    require_cohort(new)
    require_cohort(old)
    require_one_unit(new.time_unit, old.time_unit)
    pairing: Ints = new.subject_labels.get_indexer(old.subject_labels)
    if new.n_subjects != old.n_subjects or (pairing < 0).any():
        alone = new.subject_labels.symmetric_difference(old.subject_labels, sort=False)
        raise DataError(
            f"The cohorts must hold the same subjects, but only one holds {counted(len(alone), 'subject')} "
            f"({listing(alone)}). Missing markers are the usual cause: build one cohort with every "
            "marker and take both from it with cohort.select([...]), or drop incomplete rows first."
            + _IF_UNRELATED
        )
    differs = (_outcomes(new)[pairing] != _outcomes(old)).any(axis=1)
    if same_outcomes and differs.any():
        raise DataError(
            "The cohorts must hold the same subjects, but the time or status differs for "
            f"{listing(old.subject_labels[differs])}. Build both from one table, or name the "
            "column that identifies subjects as subject=. If these are two outcomes of the same "
            "subjects, give compare() paired=True." + _IF_UNRELATED
        )
    if not np.allclose(_weights(new)[pairing], _weights(old), rtol=1e-6, atol=0):
        raise DataError(
            "The cohorts hold the same subjects with different sampling weights, so they stand for "
            "different populations. Build both with the same weight=."
        )
    return pairing


def find_pairing(new: Cohort, old: Cohort, paired: bool | None = None) -> Ints | None:
    """``pair_subjects``, or None for cohorts that have nobody in common. ``paired`` overrules."""
    if paired not in (None, True, False):
        raise ValueError(f"paired is {paired!r}. Give True, False, or None to let the data decide.")
    require_cohort(new)
    require_cohort(old)
    require_one_unit(new.time_unit, old.time_unit)
    if paired or (paired is None and _share_subjects(new, old)):
        return pair_subjects(new, old, same_outcomes=not paired)
    return None


def _share_subjects(new: Cohort, old: Cohort) -> bool:
    """Unrelated tables reuse identifiers such as 0, 1, 2, so the subjects' own values must agree."""
    place = new.subject_labels.get_indexer(old.subject_labels)
    both, outcomes = place >= 0, (_outcomes(new), _outcomes(old))
    if both.any() and np.array_equal(outcomes[0][place[both]], outcomes[1][both]):
        return True
    names = [name for name in new.marker_names if name in old.marker_names]
    markers = _first_markers(new, names), _first_markers(old, names)
    records = _numbered(*map(np.hstack, zip(outcomes, markers, strict=True)))
    if not both.any():
        return np.array_equal(np.sort(records[0]), np.sort(records[1]))
    return _recur(*sorted(records, key=len)) or any(
        _agree(first[place[both]], second[both])
        for first, second in (_numbered(*outcomes), _numbered(*markers))
    )


def _first_markers(cohort: Cohort, names: list[str]) -> Floats:
    columns = [cohort.marker_names.index(name) for name in names]
    return cohort.rows.markers[cohort.rows.first_of_subject()][:, columns]


def _numbered(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """A number for each line of two tables, the same for lines that are equal."""
    codes = np.zeros(len(first) + len(second), dtype=int)
    for column in np.vstack([first, second]).T:
        codes = pd.factorize(codes * len(codes) + pd.factorize(column)[0])[0]
    return codes[: len(first)], codes[len(first) :]


def _beyond_chance(count: int, trials: int, chance: float) -> bool:
    from scipy.special import bdtrc

    return bool(count and bdtrc(count - 1, trials, chance) < _BEYOND_CHANCE)


def _agree(first: Ints, second: Ints) -> bool:
    """Whether subjects with the same identifier have the same values too often for strangers."""
    chance = np.bincount(first, minlength=second.max() + 1)[second].mean() / len(first)
    return _beyond_chance(int((first == second).sum()), len(first), chance)


def _recur(smaller: Ints, larger: Ints) -> bool:
    """Whether most of one cohort is in the other under new numbers, as after ``reset_index``."""
    # Good and Turing's chance that a stranger ties with someone. The cohorts may be of different
    # populations, so the matches must be over halfway from that to all.
    chance = float((np.bincount(larger)[larger] > 1).mean())
    return _beyond_chance(int(np.isin(smaller, larger).sum()), len(smaller), (1 + chance) / 2)
