"""Damped Newton steps on a batch of concave log likelihoods."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Bools, Floats, Ints

MAX_ITERATIONS = 40
STEP_TOLERANCE = 1e-5  # Newton's method squares the error, so this leaves about 1e-10
MAX_STEP = 3.0
FLAT = 1e-9

Evaluation = tuple[Floats, Floats, Floats]
"""The log likelihood, gradient and information of each problem."""


@dataclass(frozen=True)
class Solution:
    """Coefficients of the standardised markers, one row a problem."""

    beta: Floats
    information: Floats
    converged: Bools
    separated: Bools
    """Where the likelihood has levelled off, so that no start would find a maximum."""


def maximise(
    evaluate: Callable[[Floats, Ints], Evaluation],
    mass: Floats,
    start: Floats,
    tolerance: float = STEP_TOLERANCE,
) -> Solution:
    """``evaluate`` gets coefficients and the numbers of their problems; ``mass`` is each one's events."""
    beta = np.array(np.broadcast_to(start, (len(mass), start.shape[-1])))
    information, converged = np.zeros((*beta.shape, beta.shape[1])), np.zeros(len(beta), dtype=bool)
    active, separated = np.flatnonzero(mass > 0), mass <= 0
    best, step = np.full(len(beta), -np.inf), np.zeros_like(beta)
    for _ in range(MAX_ITERATIONS):
        if not len(active):
            break
        likelihood, gradient, curvature = evaluate(beta[active], active)
        rose = likelihood >= best[active] - 1e-9 * mass[active]
        back, ahead = active[~rose], active[rose]
        if len(back):
            step[back] /= 2
            beta[back] -= step[back]
            likelihood, gradient, curvature = likelihood[rose], gradient[rose], curvature[rose]
        best[ahead], information[ahead] = likelihood, curvature
        # A likelihood that rises for ever flattens out: that is how separation shows.
        curved = _exceeds(curvature, FLAT * mass[ahead])
        if not curved.all():
            is_level = np.abs(gradient).max(axis=1) < STEP_TOLERANCE * mass[ahead]
            separated[ahead] = is_level & ~curved
            ahead, gradient, curvature = ahead[curved], gradient[curved], curvature[curved]
        newton, now = np.linalg.solve(curvature, gradient[..., None])[..., 0], beta[ahead]
        length = np.abs(newton).max(axis=1)
        # An outlier inflates a marker's scale, so a large coefficient may double in a step.
        newton /= np.maximum(length / np.abs(now).max(axis=1, initial=MAX_STEP), 1)[:, None]
        step[ahead], beta[ahead], converged[ahead] = newton, now + newton, length < tolerance
        active = np.concatenate([back, ahead[~converged[ahead]]])
    return Solution(beta, information, converged, separated)


def _exceeds(matrices: Floats, floor: Floats) -> Bools:
    """Whether all eigenvalues of each matrix are above its floor."""
    try:  # several times as quick, and usually enough
        np.linalg.cholesky(matrices - floor[:, None, None] * np.eye(matrices.shape[1]))
    except np.linalg.LinAlgError:
        return np.linalg.eigvalsh(matrices)[:, 0] > floor
    return np.ones(len(matrices), dtype=bool)
