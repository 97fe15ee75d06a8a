"""A cohort under a pair of bandwidths, and how much of it is binned to get its strips.

A small cohort counts every row singly. A large one does so only where binning would show.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.bandwidths import Normalised, Width
from ...core.binning import event_axis
from ...core.cache import cached
from ...core.kernels import Kernel
from ...core.risk_sets import risk_sets
from ...core.thresholds import EXACT_SUBJECTS
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ...survival.normal_scores import from_normalised, normalised, to_normalised
from ...survival.score import marker_axis
from .level_strips import LevelStrips
from .singles import Singles, TalliedSingles
from .splits import close_strips, rough_strips

EXACT_ROWS = 20 * EXACT_SUBJECTS
# Up to this many strips times their events, exact strips keep up with a slider.
_QUICK_STEPS, _STEPS_A_STRIP = 900_000, 100


def is_small(cohort: Cohort) -> bool:
    """Whether every row is counted singly."""
    return len(cohort.rows) <= (
        EXACT_ROWS if cohort.n_subjects <= EXACT_SUBJECTS else EXACT_SUBJECTS
    )


@cached
def _everyone_singly(cohort: Cohort) -> Singles:
    sets = risk_sets(cohort)
    kind = TalliedSingles if sets.unweighted and len(cohort.rows) <= EXACT_SUBJECTS else Singles
    return kind(sets, marker_axis(cohort), np.arange(len(cohort.rows)))


@cached
def _latest(cohort: Cohort) -> dict[tuple[object, ...], LevelStrips]:
    return {}


@dataclass(frozen=True)
class Strips:
    """``given`` is the cohort with its marker in the data's units.

    ``rough`` holds the strips of a sketch, which stand in for ``levels``.
    ``narrower`` is a time bandwidth of later use, for which the binning must be fine enough too.
    """

    given: Cohort
    marker_width: Width
    time_width: Width
    kernel: Kernel
    rough: LevelStrips | None = None
    narrower: Width | None = None

    @property
    def cohort(self) -> Cohort:
        """The cohort on whose marker the strips are laid."""
        return normalised(self.given) if self._is_normalised else self.given

    def positions(self, markers: Floats) -> Floats:
        """Where values in the data's units lie on the marker of ``cohort``."""
        return to_normalised(self.given, markers) if self._is_normalised else markers

    def bounds(self, centre: float) -> tuple[int, int]:
        """The marker's distinct values ``low <= i < high`` in the strip around a value."""
        position = self.positions(np.array([centre]))
        low, high = marker_axis(self.cohort).bounds(self.marker_width, position)
        return int(low[0]), int(high[0])

    def edges(self, centre: float) -> tuple[float, float]:
        """The ends of the strip around a marker value, all in the data's units."""
        position = self.positions(np.array([centre]))
        reach = marker_axis(self.cohort).reach(self.marker_width, position)
        ends = np.concatenate([position - reach, position + reach])
        low, high = from_normalised(self.given, ends) if self._is_normalised else ends
        return float(low), float(high)

    def time_reach(self, times: Floats) -> Floats:
        return event_axis(self.cohort).reach(self.time_width, times)

    @property
    def levels(self) -> LevelStrips:
        # Before Python 3.12 a cached property has one lock, at which a sketch must not wait.
        return self.rough or self._true_levels

    @cached_property
    def _true_levels(self) -> LevelStrips:
        """Those of the latest bandwidths are kept for the next caller."""
        found = _latest(self.cohort).get(self._key)
        if found is not None:
            return found
        if is_small(self.cohort):
            return self._keep(self._exact_levels())
        return self._keep(close_strips(self.cohort, self._widths, self.kernel))

    def sketch(self) -> "Strips | None":
        """Rougher strips, if the true ones would not keep up with a slider."""
        if is_small(self.cohort):
            exact = self._exact_levels()
            if exact.count_single_steps() + _STEPS_A_STRIP * len(exact.weight) <= _QUICK_STEPS:
                return None
        return replace(self, rough=rough_strips(self.cohort, self._widths, self.kernel))

    @property
    def _is_normalised(self) -> bool:
        return isinstance(self.marker_width, Normalised)

    @property
    def _widths(self) -> tuple[Width, Width]:
        return self.marker_width, self.narrower or self.time_width

    @property
    def _key(self) -> tuple[object, ...]:
        return (self.marker_width,) if is_small(self.cohort) else (*self._widths, self.kernel)

    def _keep(self, levels: LevelStrips) -> LevelStrips:
        _latest(self.cohort).clear()
        _latest(self.cohort)[self._key] = levels
        return levels

    def _exact_levels(self) -> LevelStrips:
        return LevelStrips(self.cohort, self.marker_width, _everyone_singly(self.cohort))
