"""HDS(t) under a Cox model, from the moments of the relative risk (Liang 2015, §2.2.2 and §2.3)."""

import numpy as np

from ...core.risk_sets import FEWEST_AT_RISK, risk_sets
from ...core.strata import case_shares
from ...data.arrays import Bools, Floats, divide
from ...data.cohort import Cohort


class RiskMoments:
    """From the sums over the rows of r^k S: by k = 0, 1 and 2, then by stratum, then by time.

    Here r is a row's relative risk, and S its chance of being at risk. Each stratum's HDS counts by
    its share of the cases.
    """

    def __init__(self, cohort: Cohort, times: Floats, sums: Floats) -> None:
        within = divide(sums[0] * sums[2], sums[1] ** 2)
        shares, events = case_shares(cohort).at(times)
        # With late entry, a stratum may be empty for a while.
        known = np.isfinite(within)
        shares, within = shares.T * known, np.where(known, within, 0)
        shares = divide(shares, shares.sum(axis=0))
        self.hds: Floats = (shares * within).sum(axis=0)
        relative = divide(within, self.hds)
        self._jacobian = divide([[[1]], [[-2]], [[1]]], sums, 0) * (shares * relative)
        self._share_variance = divide((shares * (relative - 1) ** 2).sum(axis=0), events)

    def gradient(self, derivatives: Floats) -> Floats:
        """The derivative of log HDS through each stratum, from those of the three sums.

        Leading axes are kept.
        """
        gradient: Floats = (self._jacobian * derivatives).sum(axis=-3)
        return gradient

    def influence(self, stratum: int, risk: Floats, chance: Floats) -> Floats:
        """The derivative of log HDS at each time (lines) by the weights of some of a stratum's rows."""
        none, once, twice = self._jacobian[:, stratum, :, None]
        influence: Floats = chance * (none + risk * (once + risk * twice))
        return influence

    def sampling_variance(self, squares: Floats) -> Floats:
        """That of log HDS from sampling the markers. ``squares`` sum r^k S² for k = 0 to 4."""
        products = squares[np.add.outer(range(3), range(3))]
        variance: Floats = np.einsum("jst,jkst,kst->t", self._jacobian, products, self._jacobian)
        return variance

    def standard_error(self, variance: Floats) -> Floats:
        """From the variance of log HDS, had the strata's shares been known."""
        return self.hds * np.sqrt(np.maximum(variance + self._share_variance, 0))


def has_thin_strata(cohort: Cohort, times: Floats) -> Bools:
    """Where the cases' strata have few at risk. Among n subjects, HDS - 1 loses about 1/n or more."""
    if cohort.rows.stratum is None:
        return np.zeros(len(times), dtype=bool)
    shares, loss = case_shares(cohort).at(times)[0], np.zeros(len(times))
    for number, (_, sets) in risk_sets(cohort).by_stratum().items():
        loss += divide(shares[:, number], sets.effective_size(times), 0)
    return loss > 1 / FEWEST_AT_RISK
