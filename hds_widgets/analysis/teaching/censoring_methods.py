"""The numbers behind the lesson on censoring as missing verification."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import ascii_letters

import numpy as np

from ...core.formatting import number
from ...core.risk_sets import risk_sets
from ...data.arrays import Bools, Floats, divide
from ...data.cohort import Cohort, require_cohort
from ...data.errors import DataError, counted, listing
from ...data.simulation import BinaryMarker
from ...measures.cases_and_controls import Horizon
from ...measures.horizon.classification import METHODS, classification
from ...survival.score import marker_axis, score

MOST_SUBJECTS = 30
SIMULATED, SIMULATED_HORIZON = 100_000, 8


def require_small_and_binary(cohort: Cohort) -> None:
    require_cohort(cohort)
    rows = cohort.rows
    if cohort.n_subjects > MOST_SUBJECTS:
        raise DataError(
            f"The lab draws every subject, and has room for {MOST_SUBJECTS}, not "
            f"{cohort.n_subjects:,}. Take a subset, or use hw.classification."
        )
    if len(cohort.marker_names) > 1 or len(marker_axis(cohort)) != 2:
        raise DataError("The lab needs one marker with two values, such as 0 and 1. Give it one.")
    if cohort.has_design or not rows.is_baseline or rows.stop[0] <= 0:
        raise DataError(
            "The lab needs plain follow-up from time 0, with no visits, late entry, competing "
            "causes, weights or strata. Use hw.classification for other cohorts."
        )


@dataclass(frozen=True)
class Weighting:
    """What each row counts for at a horizon, by one of the methods that weight subjects."""

    cohort: Cohort
    horizon: float
    method: str

    @cached_property
    def positive(self) -> Bools:
        return score(self.cohort) > score(self.cohort).min()

    @cached_property
    def letters(self) -> list[str]:
        """In the order of time. Real names would be saved with the notebook."""
        return list(ascii_letters.swapcase()[: self.cohort.n_subjects])

    @cached_property
    def is_control(self) -> Bools:
        return self.cohort.rows.stop > self.horizon

    @cached_property
    def is_unknown(self) -> Bools:
        return risk_sets(self.cohort).is_censored & ~self.is_control

    @cached_property
    def weights(self) -> Floats:
        if self.method == "complete_case":
            return 1.0 * ~self.is_unknown
        return Horizon(self.cohort, self.method == "conditional_weights").factors(self.horizon)

    def heirs(self, row: int) -> list[str]:
        """Those who take over a censored row's weight."""
        stop = self.cohort.rows.stop
        takes = (stop > stop[row]) & (self.method != "complete_case")
        takes &= (self.positive == self.positive[row]) | (self.method == "overall_weights")
        return [self.letters[one] for one in np.flatnonzero(takes)]

    def about(self, row: int) -> str:
        if not self.is_unknown[row]:
            return f"counts {self.weights[row]:.2f}"
        return f"weight passed to {counted(len(self.heirs(row)), 'other')}"

    def accuracy(self) -> str:
        """Both fractions, with the sums of weights behind them."""
        fractions = []
        for name, whom, own in (
            ("Sensitivity (TPF)", "cases", ~self.is_control),
            ("False positive fraction (FPF)", "controls", self.is_control),
        ):
            part, whole = self.weights[own & self.positive].sum(), self.weights[own].sum()
            sums = f"{part:.2f} / {whole:.2f} = {divide(part, whole):.3f}"
            fractions.append(f"{name}: {sums if whole else f'no {whom}'}.")
        return " ".join(fractions)

    def balance(self) -> str:
        """Whether the weights still add up to the number of subjects, and if not, why."""
        unknown, count = np.flatnonzero(self.is_unknown), self.cohort.n_subjects
        total = f"The weights add up to {number(self.weights.sum(), 4)}"
        if not len(unknown):
            return "Nobody has been censored yet, so everyone counts 1."
        if self.method == "complete_case":
            return f"{total}, not {count}: the censored are dropped."
        if heirless := [self.letters[row] for row in unknown.tolist() if not self.heirs(row)]:
            alike = " with the same marker" * (self.method == "conditional_weights")
            return (
                f"{total}, not {count}: nobody{alike} outlasts {listing(heirless, 3)}, so that "
                "weight is lost and the FPF cannot be trusted."
            )
        last = int(unknown[-1])
        return (
            f"{total}. The last to pass one on was {self.letters[last]}, at "
            f"{number(self.cohort.rows.stop[last], 4)}, to {counted(len(self.heirs(last)), 'subject')}."
        )


def fractions(cohort: Cohort, horizon: float) -> Floats:
    """One line a method: TPF, then FPF. They are NaN where the method gives none."""
    found = np.full((len(METHODS), 2), np.nan)
    for line, method in zip(found, METHODS, strict=True):
        try:
            result = classification(cohort, horizon, method=method)
        except DataError:
            continue
        line[:] = result.tpf, result.fpf
    return found


@lru_cache(maxsize=16)
def simulated(dependence: float) -> tuple[Floats, Floats]:
    """The true fractions, and each method's in a large sample."""
    scenario = BinaryMarker(censoring=0.35, censoring_by_marker=dependence)
    truth = np.array(scenario.classification(SIMULATED_HORIZON, 0.5))
    return truth, fractions(scenario.sample(SIMULATED), SIMULATED_HORIZON)
