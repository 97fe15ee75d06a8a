"""The levels of the marker and the periods of follow-up: runs of values, cut by their ranks."""

from dataclasses import dataclass

import numpy as np

from ...core.binning import Axis
from ...data.arrays import Floats, Ints, run_numbers, run_starts
from ...survival.normal_scores import mid_rank_scores


def blended_rank(scores: Floats) -> Floats:
    """Normal score plus rank, each with unit variance: fine in the crowd and in the tails alike."""
    from scipy.special import erf

    blended: Floats = scores + np.sqrt(3) * erf(scores / np.sqrt(2))
    return blended


@dataclass(frozen=True)
class Bins:
    """Runs of an axis's values: where each begins, its weight, mean value and mean normal score.

    ``length`` counts the axis's values.
    """

    first: Ints
    weight: Floats
    values: Floats
    scores: Floats
    length: int

    @classmethod
    def of(cls, axis: Axis, most: float, inner: slice = slice(None)) -> "Bins":
        """Values outside ``inner`` join the bins at its ends."""
        value_scores = mid_rank_scores(axis.weight)
        first: Ints = np.arange(len(axis))
        if len(axis) > most:
            position = blended_rank(value_scores.clip(*value_scores[inner][[0, -1]]))
            # Rounding about the middle cuts a reversed marker in the same places.
            first = run_starts(np.round(position * (most // 2 / (np.abs(position).max() or 1))))
        weight = np.add.reduceat(axis.weight, first)
        values, scores = (
            np.add.reduceat(axis.weight * line, first) / weight
            for line in (axis.values, value_scores)
        )
        return cls(first, weight, values, scores, len(axis))

    def of_values(self) -> Ints:
        """The bin of each of the axis's values."""
        return run_numbers(self.first, self.length)

    def __len__(self) -> int:
        return len(self.first)
