"""The divergences: each is the cases' mean of (r**power - 1) / power, r being the hazard ratio.

The power 0 stands for the limit, log r.
"""

import numpy as np

from ...data.arrays import Floats, divide

DIVERGENCES = {
    "kl": (0.0, "Information (nats)"),
    "hellinger": (-0.5, "Hellinger divergence"),
    "chi_squared": (1.0, "χ² divergence"),
}
_TOTAL_VARIATION = (
    "Total variation cannot be estimated soundly: |r - 1| has a corner at 1, so the noise in the "
    "ratio r counts as signal in full, and no correction from the counts removes it."
)


def divergence_named(name: str) -> tuple[float, str]:
    """Its power, and its name in a sentence."""
    if name not in DIVERGENCES:
        reason = (
            _TOTAL_VARIATION if name == "total_variation" else f"There is no divergence {name!r}."
        )
        raise ValueError(f"{reason} Choose from {', '.join(DIVERGENCES)}.")
    return DIVERGENCES[name]


def term(ratios: Floats, power: float) -> Floats:
    """What a case with each hazard ratio adds."""
    return (ratios**power - 1) / power if power else np.log(ratios)


def term_from_counts(inside: Floats, overall: Floats, share: Floats, power: float) -> Floats:
    """``term`` without the bias of a noisy ratio, from the events in a box and in its whole window.

    The case itself is not counted, and the box is expected to hold a ``share`` of the others. ψ takes
    the place of the logarithm (Kraskov, Stögbauer and Grassberger), and a ratio of gamma functions
    that of a power.
    """
    from scipy.special import poch

    if not power:
        return _digamma(inside + 1) - _digamma(overall + 1) - np.log(share)
    top, bottom = (poch(count + 1 - power, power) for count in (inside, overall))
    return (divide(top, bottom * share**power, 1) - 1) / power


def _digamma(values: Floats) -> Floats:
    """ψ. From 64 on, two terms of its series are right to nine decimals, and far quicker."""
    from scipy.special import digamma

    middle, few = values - 0.5, np.flatnonzero(values < 64)
    result = np.log(middle) + 1 / 24 / middle**2
    result[few] = digamma(values[few])
    return result
