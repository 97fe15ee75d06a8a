"""The numbers behind the pictures of cases and controls."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats, Ints, divide
from ..data.cohort import Cohort, per_cohort
from ..measures.brier_score import BrierScore
from ..measures.cumulative_auc import CumulativeAUC
from ..measures.curve import Curve
from ..measures.discrimination_slope import DiscriminationSlope
from ..measures.incident_auc import IncidentAUC
from ..measures.roc import ROC, auc_estimator, roc_of
from ..survival.kernels import KERNELS
from ..survival.score import score, score_alone
from . import geometry
from .scene import Scene
from .view import baseline_of

MEASURES = {"auc": "AUC", "slope": "Discrimination slope", "brier": "Brier score"}
NEITHER, CENSORED, CONTROL, CASE = range(4)


@per_cohort
def _latest(cohort: Cohort) -> dict[tuple[object, ...], "Definition"]:
    return {}


class Definition:
    """One definition of cases and controls on one cohort; it outlives the bandwidths and cursors."""

    def __init__(self, cohort: Cohort, name: str, second_time: float | None) -> None:
        self.name, self.second_time = name, second_time
        self.is_incident = name.startswith("incident")
        self.landmark = second_time if name == "interval/dynamic" else None
        self.uses_first_values = name == "cumulative/dynamic" and cohort.has_updates
        self.cohort = baseline_of(score_alone(cohort)) if self.uses_first_values else cohort
        static = second_time if name == "incident/static" else None
        self.fitted: CumulativeAUC | IncidentAUC = auc_estimator(name, self.landmark, static).fit(
            self.cohort
        )
        self.curves: dict[str, list[Curve]] = {}
        self._roc: tuple[float, ROC] | None = None

    @classmethod
    def of(cls, scene: Scene) -> "Definition":
        cohort = scene.view.cohort
        second_time = (
            scene.second_time
            if scene.definition in ("interval/dynamic", "incident/static")
            else None
        )
        latest, key = _latest(cohort), (scene.definition, second_time)
        found = latest.get(key) or cls(cohort, *key)
        latest.clear()
        latest[key] = found
        return found

    def roc(self, time: float) -> ROC:
        if self._roc is None or self._roc[0] != time:
            self._roc = time, roc_of(self.fitted, time)
        return self._roc[1]

    def over_time(self, measure: str) -> list[Curve]:
        """The measure, followed by its null model if it has one. Incident cases have only an AUC."""
        measure = "auc" if self.is_incident else measure
        if measure not in self.curves:
            if measure == "brier":
                brier = BrierScore(landmark=self.landmark).fit(self.cohort)
                self.curves[measure] = [brier.curve(), brier.null_curve()]
            else:
                fitted = (
                    self.fitted
                    if measure == "auc"
                    else DiscriminationSlope(landmark=self.landmark).fit(self.cohort)
                )
                self.curves[measure] = [fitted.curve()]
        return self.curves[measure]


@dataclass(frozen=True)
class Roles:
    """Some subjects: their last time, the marker that they are judged by, and their role."""

    subject: Ints
    time: Floats
    marker: Floats
    role: Ints


@per_cohort
def _sample(cohort: Cohort) -> tuple[Ints, Ints, Ints]:
    """The rows of the subjects that are drawn, and each one's first and last row."""
    rows, drawn = cohort.rows, geometry.evenly(cohort.n_subjects)
    return (
        np.flatnonzero(np.isin(rows.subject, drawn)),
        rows.first_of_subject()[drawn],
        rows.last_of_subject()[drawn],
    )


def roles(scene: Scene) -> Roles:
    """Incident cases are shown as the events within a quarter of a time bandwidth of the cursor."""
    definition, time = Definition.of(scene), scene.time
    rows, values = definition.cohort.rows, score(definition.cohort)
    members, first, last = _sample(definition.cohort)
    moment = time if definition.is_incident else definition.landmark
    judged = first.copy()
    if moment is not None:
        begun = members[
            rows.start[members] < moment
            if definition.is_incident
            else rows.start[members] <= moment
        ]
        judged[np.searchsorted(rows.subject[first], rows.subject[begun])] = begun
    stop, event = rows.stop[last], rows.event[last]
    if definition.is_incident:
        role = np.where(stop > (definition.second_time or time), CONTROL, NEITHER)
        role[event & (np.abs(stop - time) <= scene.view.settings.time_bandwidth / 4)] = CASE
    else:
        role = np.where(stop > time, CONTROL, np.where(event, CASE, CENSORED))
        role[stop <= (-np.inf if moment is None else moment)] = NEITHER
    if moment is not None:
        role[rows.start[first] > moment] = NEITHER
    return Roles(rows.subject[last], stop, values[judged], role)


def densities(curve: ROC, domain: geometry.Range) -> tuple[Floats, Floats]:
    """A grid of marker values, and smoothed densities of the controls and the cases, peaking at 1."""
    grid, groups = np.linspace(*domain, 121), curve.groups
    nearest = np.clip(
        ((groups.values - domain[0]) / (grid[1] - grid[0])).round(), 0, len(grid) - 1
    ).astype(int)
    smoother = KERNELS["biweight"].weights(
        grid, grid, np.full(len(grid), 0.1 * (domain[1] - domain[0]))
    )
    shapes = np.array(
        [
            smoother @ np.bincount(nearest, mass, len(grid)) / mass.sum()
            for mass in (groups.controls, groups.cases)
        ]
    )
    return grid, divide(shapes, shapes.max(), 0)


def corners(curve: ROC, most: int = 600) -> Ints:
    """Enough points of an ROC curve to draw it."""
    length = 2 - curve.tpf - curve.fpf
    return (
        np.unique(np.searchsorted(length, np.linspace(0, 2, most)).clip(0, len(length) - 1))
        if len(length) > most
        else np.arange(len(length))
    )
