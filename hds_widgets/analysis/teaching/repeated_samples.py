"""Repeated samples from a scenario: the numbers behind the sampling lab."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...core.formatting import number
from ...core.risk_sets import risk_sets
from ...cox.fit import cox_fit
from ...data import simulation
from ...data.arrays import Bools, Floats, divide
from ...data.cohort import Cohort
from ...data.errors import DataError
from ...data.progress import Progress
from ...drawing.style import round_ticks
from ...hazard.strips.bandwidth_selection import blind_bandwidths
from ...inference.bootstrap import bootstrap
from ...measures.catalog import hds_estimators
from ...measures.estimator import Estimator
from ...measures.incident_auc import IncidentAUC
from ...survival.score import score
from ..settings import configured

SCENARIOS = {
    "normal": "Effect that fades",
    "proportional": "Proportional hazards",
    "time_varying": "Effect that grows",
    "u_shaped": "U-shaped marker",
    "noise": "Pure noise",
}
_KINDS = {
    "proportional": simulation.ProportionalHazards,
    "time_varying": simulation.TimeVaryingEffect,
    "u_shaped": simulation.UShaped,
    "noise": simulation.Noise,
}
REPLICATES = 60


@dataclass(frozen=True)
class Draw:
    """One sample, and its curves; they are NaN if ``failure`` says why."""

    time: Floats
    marker: Floats
    event: Bools
    hds: Floats
    lower: Floats
    upper: Floats
    auc: Floats
    failure: str = ""


@dataclass(frozen=True)
class Experiment:
    scenario: str
    correlation: float
    n: int
    censoring: float
    estimator: str
    smoothing: float
    resample: bool = False

    @cached_property
    def law(self) -> simulation.Scenario:
        if self.scenario == "normal":
            return simulation.BivariateNormal(
                self.correlation, log_time=True, censoring=self.censoring
            )
        return _KINDS[self.scenario](censoring=self.censoring)

    @cached_property
    def times(self) -> Floats:
        """Round ones, at which a slider can stop."""
        first, last = self.law.quantile([0.04, 0.8])
        return round_ticks(first, last, 70).round(9)

    @cached_property
    def truths(self) -> tuple[Floats, Floats]:
        """HDS, and the AUC of what the samples rank by: the marker, or the Cox score of several."""
        large = self.law.sample(5000)
        weights = cox_fit(large).coefficients if len(large.marker_names) > 1 else [1]
        return self.law.hds(self.times), self.law.incident_auc(self.times, weights)

    @property
    def _kind(self) -> type[Estimator]:
        return hds_estimators()[self.estimator]

    @cached_property
    def _bandwidths(self) -> dict[str, float]:
        """Fixed for all draws, so that the slider alone decides the smoothing."""
        marker, time = (
            self.smoothing * 0.7 * width for width in blind_bandwidths(self.law.sample(500))
        )
        return {
            "marker_bandwidth": marker,
            "time_bandwidth": time * self._kind.window_factor,
        }

    def _estimator(self) -> Estimator:
        return configured(self._kind, **self._bandwidths)

    def _estimator_for(self, cohort: Cohort) -> Estimator:
        """The surface's interval rests on its own choice, so there the slider multiplies that."""
        if not self._kind.follows_the_marker:
            return self._estimator()
        chosen = self._kind().automatic_bandwidths(cohort)
        return self._kind(**{name: self.smoothing * width for name, width in chosen.items()})

    def bandwidth_text(self) -> str:
        """Empty if the estimator has none."""
        if self._kind.follows_the_marker:
            return "automatic"
        used = self._estimator().get_params()
        widths = [
            f"{name.split('_')[0]} ± {number(used[name], 2)}"
            for name in self._bandwidths
            if name in used
        ]
        return ", ".join(widths)

    def draw(self, seed: int, with_interval: bool = True, check: Progress = False) -> Draw:
        try:
            cohort = self.law.sample(self.n, seed)
            curve = self._estimator_for(cohort).fit(cohort).curve(self.times)
            if with_interval and self.resample and not curve.interval:
                curve = bootstrap(
                    self._estimator(),
                    cohort,
                    self.times,
                    replicates=REPLICATES,
                    workers=1,
                    progress=check,
                )
            auc = (
                IncidentAUC("mean_rank", self._bandwidths["time_bandwidth"])
                .fit(cohort)
                .values(self.times)
            )
        except DataError as error:
            nothing, unknown = np.empty(0), np.full(len(self.times), np.nan)
            return Draw(
                nothing, nothing, nothing > 0, unknown, unknown, unknown, unknown, str(error)
            )
        return Draw(
            cohort.rows.stop,
            score(cohort),
            risk_sets(cohort).is_event,
            curve.estimate,
            curve.lower,
            curve.upper,
            auc,
        )


@dataclass
class Pile:
    experiment: Experiment
    draws: list[Draw] = field(default_factory=list)

    def values(self, name: str) -> Floats:
        """One line a draw."""
        return np.array([getattr(draw, name) for draw in self.draws]).reshape(
            -1, len(self.experiment.times)
        )

    def mean(self, name: str) -> Floats:
        values = self.values(name)
        return divide(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))

    def _covered(self) -> tuple[Floats, Floats]:
        truth, lower, upper = self.experiment.truths[0], self.values("lower"), self.values("upper")
        return ((lower <= truth + 1e-9) & (truth - 1e-9 <= upper)).sum(axis=0), np.isfinite(
            lower
        ).sum(axis=0)

    def coverage(self) -> Floats:
        return divide(*self._covered())

    def sentence(self, time: float) -> str:
        at = int(np.abs(self.experiment.times - time).argmin())
        truth, values = self.experiment.truths[0][at], self.values("hds")[:, at]
        text = f"At time {number(self.experiment.times[at])} the true HDS is {truth:.2f}."
        values = values[np.isfinite(values)]
        if len(values) < 2:
            one = "".join(f" One sample estimates it as {value:.2f}." for value in values)
            return f"{text}{one} Draw more samples to see the bias and the spread."
        # From the rounded figures, so that the sentence adds up.
        bias = f"{round(float(values.mean()), 2) - round(float(truth), 2):+z.2f}".replace("-", "−")
        error = np.sqrt(np.mean((values - truth) ** 2))
        text += (
            f" The {len(values)} estimates average {values.mean():.2f} (bias {bias}), with a spread "
            f"(SD) of {values.std(ddof=1):.2f} and a typical error of {error:.2f}."
        )
        covered, given = (counts[at] for counts in self._covered())
        return text + f" Coverage: {covered} of {given} intervals hold the truth." * bool(given)
