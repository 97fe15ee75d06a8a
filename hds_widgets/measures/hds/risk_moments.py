"""HDS(t) under a Cox model, from the moments of the relative risk (Liang 2015, §2.2.2 and §2.3)."""

import numpy as np

from ...data.arrays import Floats, divide


class RiskMoments:
    """Sums over the rows of r^k S for k = 0, 1 and 2 (lines), at each time (columns).

    Here r is a row's relative risk, and S its chance of being at risk.
    """

    def __init__(self, sums: Floats) -> None:
        self.hds = divide(sums[0] * sums[2], sums[1] ** 2)
        self._jacobian = divide([[1], [-2], [1]], sums)

    def gradient(self, derivatives: Floats) -> Floats:
        """The derivative of log HDS, from those of the three sums; leading axes are kept."""
        gradient: Floats = (self._jacobian * derivatives).sum(axis=-2)
        return gradient

    def standard_error(self, model_variance: Floats, squares: Floats) -> Floats:
        """From the variance of log HDS that is due to the model, and that of sampling the markers.

        ``squares`` are the sums of r^k S² for k = 0 to 4.
        """
        products = squares[np.add.outer(range(3), range(3))]
        sampling = np.einsum("jt,jkt,kt->t", self._jacobian, products, self._jacobian)
        return self.hds * np.sqrt(np.maximum(model_variance + sampling, 0))


def survival(cumulative_hazard: Floats) -> Floats:
    """Exactly zero where it is so small that its square would slow the processor down."""
    chance = np.minimum(cumulative_hazard, 300)
    np.exp(np.negative(chance, out=chance), out=chance)
    chance *= chance > 1e-130
    return chance
