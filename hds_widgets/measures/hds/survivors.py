"""The survivors that Cox models predict, and the error that those models bring into HDS(t)."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...cox.cause_hazards import FittedHazard, HazardGradient
from ...cox.partial_likelihood import partial_likelihood
from ...data.arrays import Floats, Ints, chunks
from ...data.cohort import Cohort
from ...data.progress import steps
from .risk_moments import RiskMoments

# A sandwich holds each row's influence at each time: this many numbers at once, or 32 MB.
INFLUENCE_CELLS = 4_000_000


class Piece(NamedTuple):
    """Some rows of one stratum (columns), at each time (lines)."""

    stratum: int
    rows: Ints
    risk: Floats
    """The relative risk of the event; it has no lines if it is constant."""
    chance: Floats
    """That of being at risk."""


class Survivors:
    """A cohort's rows under the Cox models of some of the causes that remove them."""

    def __init__(self, cohort: Cohort, hazards: list[FittedHazard]) -> None:
        self._likelihood, self._hazards = partial_likelihood(cohort), hazards
        self._sets = self._likelihood.sets
        self._strata = max(self._sets.strata) + 1
        self.risks = np.ones((1 + len(hazards), len(cohort.rows)))
        """A line of ones, and then the rows' relative risks under each model."""
        for line, hazard in zip(self.risks[1:], hazards, strict=True):
            line[:] = hazard.relative_risk(cohort.rows.markers)

    def times_a_pass(self, most: int) -> int:
        fitting = INFLUENCE_CELLS // len(self._sets.rows)
        return min(most, fitting) if self._likelihood.is_sampled else most

    def cumulative_hazards(self, times: Floats, size: int) -> Iterator[tuple[int, Ints, Floats]]:
        """A stratum, at most ``size`` of its rows, and the sum of their hazards by each time."""
        baselines = np.zeros((self._strata, len(times), len(self._hazards)))
        for number, hazard in enumerate(self._hazards):
            baselines[..., number] = hazard.cumulative(times)
        for stratum, members in self._sets.strata.items():
            for part in steps(chunks(len(members), size)):
                rows = members[part]
                yield stratum, rows, np.dot(baselines[stratum], self.risks[1:].take(rows, axis=1))

    def factors(self, rows: Ints) -> Floats:
        """What gradients need the moments multiplied by: each of ``risks`` times 1 and each marker."""
        x = np.vstack([np.ones(len(rows)), self._likelihood.x.take(rows, axis=1)])
        return (self.risks.take(rows, axis=1)[:, None] * x).reshape(-1, len(rows))

    def empty_sums(self, times: Floats, with_se: bool) -> tuple[Floats, Floats]:
        """Room for the sums of r^k S, by each of ``factors`` if ``with_se``, and for those of r^k S²."""
        factors = len(self.risks) * (1 + len(self._likelihood.x)) if with_se else 1
        shape = self._strata, len(times)
        return np.zeros((factors, 3, *shape)), np.zeros((5, *shape))

    def gradients(
        self, times: Floats, moments: RiskMoments, sums: Floats
    ) -> tuple[Floats, list[HazardGradient]]:
        """That of log HDS by the coefficients in r, and by each model through the survivors."""
        plain, *by_model = np.split(sums, len(self.risks))
        by_beta = moments.gradient(np.arange(3)[:, None, None] * plain[1:]).sum(axis=1)
        return by_beta, [
            hazard.gradient(times, -moments.gradient(products))
            for hazard, products in zip(self._hazards, by_model, strict=True)
        ]

    def influence(
        self,
        times: Floats,
        moments: RiskMoments,
        pieces: Iterable[Piece],
        gradients: list[HazardGradient],
    ) -> Floats:
        """That of each row's weight (columns) on log HDS: as a survivor, and through the models."""
        influence = np.empty((len(times), len(self._sets.rows)))
        for stratum, rows, risk, chance in pieces:
            influence[:, rows] = moments.influence(stratum, risk, chance)
        for gradient in gradients:
            influence += gradient.influence(self._sets.rows.subject)
        return influence


def survival(cumulative_hazard: Floats) -> Floats:
    """Exactly zero where it is so small that its square would slow the processor down."""
    chance = np.minimum(cumulative_hazard, 300, out=cumulative_hazard)
    np.exp(np.negative(chance, out=chance), out=chance)
    chance *= chance > 1e-130
    return chance
