"""The numbers behind the pictures of cases and controls."""

from dataclasses import dataclass

import numpy as np

from ..analysis.cases_and_controls import Definition
from ..analysis.scene import Scene
from ..core.cache import cached
from ..core.kernels import KERNELS
from ..core.risk_sets import risk_sets
from ..data.arrays import Floats, Ints, divide
from ..data.cohort import Cohort
from ..measures.horizon.roc import ROC
from ..survival.score import score
from . import geometry

NEITHER, CENSORED, CONTROL, CASE = range(4)


@dataclass(frozen=True)
class Roles:
    """Some subjects: their last time, the marker that they are judged by, and their role."""

    subject: Ints
    time: Floats
    marker: Floats
    role: Ints


@cached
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
    stop, event = rows.stop[last], risk_sets(definition.cohort).is_event[last]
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
