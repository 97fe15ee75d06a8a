"""The models of a scorecard, ready to be judged at any times."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...core.formatting import time_in_words
from ...core.risk_sets import risk_sets
from ...data.arrays import Floats, Ints, divide
from ...data.cohort import Cohort, require_cohort
from ...data.errors import DataError
from ...data.pairing import pair_subjects
from ...measures.curve import Curve
from ...measures.horizon.estimator import HorizonEstimator
from ...survival.predictions.matching import checked_data
from ...survival.score import score_kind, shuffled
from ..contrasts import paired_contrast
from ..cross_validation import cross_validated
from .judged import JudgedModel
from .measures import MEASURES
from .models import as_validation, model_cohort, require_models


@dataclass(frozen=True)
class Scores:
    """The models' curves of one measure, and at each time the correlations of their errors."""

    measure: str
    threshold: float
    curves: dict[str, Curve]
    correlations: Floats

    def has_contrast(self, new: str, old: str) -> bool:
        return {new, old} <= set(self.curves) and not MEASURES[self.measure].is_yardstick

    def contrast(self, new: str, old: str) -> tuple[Curve, Floats]:
        """With its p-values."""
        first, second = (list(self.curves).index(name) for name in (new, old))
        return paired_contrast(
            MEASURES[self.measure], self.curves[new], self.curves[old], (new, old),
            self.correlations[:, first, second],
        )  # fmt: skip

    def against(self, old: str | None, names: Iterable[str]) -> list[Curve | None]:
        """Each one's contrast with that model, if it has one."""
        return [
            self.contrast(new, old)[0] if old is not None and self.has_contrast(new, old) else None
            for new in names
        ]


def moment(cohort: Cohort, time: float) -> str:
    """Such as "1,825 days"."""
    return time_in_words(time, cohort.time_unit, 6)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """An error says which model it is about."""
    try:
        yield
    except DataError as error:
        raise DataError(f"Model {name!r}: {error}") from error
    except TypeError as error:
        raise TypeError(f"Model {name!r}: {error}") from error


class Lineup:
    """The arguments are ``scorecard``'s. One probability a subject is a risk by ``horizon``.

    Without a horizon it is only a score, so a cursor that moves cannot change what it means.
    """

    def __init__(
        self,
        cohort: Cohort,
        models: Mapping[str, Any],
        *,
        data: Any = None,
        folds: int | None = None,
        seed: int = 0,
        validation: str | Mapping[str, str] | None = None,
        censoring: str = "conditional",
        horizon: float | None = None,
    ) -> None:
        require_cohort(cohort)
        require_models(models)
        validation = as_validation(models, validation)
        if censoring not in HorizonEstimator.CENSORING:
            raise ValueError(f"censoring is {censoring!r}. Choose conditional or marginal.")
        if cohort.statuses.question:
            raise DataError(cohort.statuses.question)
        table = None if data is None else checked_data(cohort, data)
        self.cohort, self.censoring = cohort, censoring
        self.models: dict[str, JudgedModel] = {}
        self._pairings: dict[str, Ints] = {}
        for key, model in models.items():
            with naming(name := str(key)):
                own = model_cohort(cohort, model, table, horizon)
                own = own if folds is None else cross_validated(own, folds, seed)
                self._pairings[name] = _pairing(own, cohort)
                self.models[name] = JudgedModel(own, censoring, _vouched(own, key, validation))

    def shuffled(self, seed: int) -> "Lineup":
        noise = {name: shuffled(model.cohort, seed) for name, model in self.models.items()}
        return Lineup(self.cohort, noise, censoring=self.censoring)

    def design_remarks(self, measure: str) -> list[str]:
        """How causes, weights and strata enter a measure, and the censoring if it is weighted for."""
        is_weighted = measure == "auc" or MEASURES[measure].statistic is not None
        remarks = self.cohort.design_remarks(within_strata=not is_weighted)
        subject = "the AUC and measures of risk" if is_weighted else "C, HDS and the information"
        of_strata = ("within strata", "across strata")
        remarks = [f"{subject} are {one}" if one.startswith(of_strata) else one for one in remarks]
        among = " among those with a similar score" * (self.censoring == "conditional")
        return (
            remarks
            + [f"censoring weights are estimated{among or ' for everyone alike'}"] * is_weighted
        )

    def design(self, measures: Iterable[str]) -> str:
        return "; ".join(
            dict.fromkeys(text for one in measures for text in self.design_remarks(one))
        )

    def curves(
        self, measure: str, times: Floats | None, threshold: float = np.nan
    ) -> dict[str, Curve]:
        """Those of the models for which the measure makes sense."""
        found = {}
        for name, model in self.models.items():
            with naming(name):
                if not model.lacks(measure):
                    at = model.default_times(measure) if times is None else times
                    again = partial(model.curve, measure, threshold=threshold)
                    found[name] = again(at).repeatable(again)
        return found

    def risks(self, time: float) -> dict[str, Floats]:
        """Those of the models whose risks can be judged at this time."""
        found = {}
        for name, model in self.models.items():
            with naming(name):
                if not model.lacks("brier") and np.isfinite(
                    model.reach(np.array([time])).estimate[0]
                ):
                    found[name] = model.risks(time)
        return found

    def calibrations(self, time: float) -> dict[str, Floats]:
        fits = {name: self.models[name].calibration(time) for name in self.risks(time)}
        return {name: fit for name, fit in fits.items() if fit is not None}

    def scores(self, measure: str, times: Floats, threshold: float = np.nan) -> Scores:
        times = np.array([np.nan]) if measure == "harrell_c" else times
        curves = self.curves(measure, times, threshold)
        correlations = np.zeros((len(times), len(curves), len(curves)))
        is_contrasted = len(curves) > 1 and not MEASURES[measure].is_yardstick
        for at, time in enumerate(times.tolist() * is_contrasted):
            errors = np.zeros((len(curves), self.cohort.n_subjects))
            for line, (name, curve) in zip(errors, curves.items(), strict=True):
                if np.isfinite(curve.se[at]):
                    own = self.models[name].errors(measure, time, threshold)
                    line[:] = own[self._pairings[name]]
            products = errors @ errors.T
            sizes = np.sqrt(np.diag(products))
            correlations[at] = divide(products, np.outer(sizes, sizes), 0).clip(-1, 1)
        return Scores(measure, threshold, curves, correlations)


def _pairing(own: Cohort, cohort: Cohort) -> Ints:
    pairing = pair_subjects(own, cohort)
    events = [risk_sets(one).is_event[one.rows.last_of_subject()] for one in (own, cohort)]
    designs = [one.derive(n_screened=0).design_remarks(True) for one in (own, cohort)]
    if not np.array_equal(events[0][pairing], events[1]) or designs[0] != designs[1]:
        raise DataError("Its event, causes or strata are not the cohort's. Build both alike.")
    if (own.rows.origin, own.landmark_time) != (cohort.rows.origin, cohort.landmark_time):
        raise DataError("Its follow-up begins at another time than the cohort's. Build both alike.")
    return pairing


def _vouched(own: Cohort, name: str, validation: str | Mapping[str, str] | None) -> str:
    """The user's word counts only where the model itself cannot tell."""
    kind = score_kind(own)
    if not isinstance(validation, Mapping):
        return (validation or "") * (kind == "supplied")
    word = validation.get(name) or ""
    if word and kind not in ("supplied", "marker", word):
        raise DataError(f"It is known to be {kind}, and not {word}. Take it out of validation=.")
    return word
