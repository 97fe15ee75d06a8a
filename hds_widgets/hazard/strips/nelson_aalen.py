"""The Nelson-Aalen steps in the strip around every marker value (Liang 2015, equation 4.3).

Neighbouring strips share most of their events, so they are counted together, in blocks.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from ...core.bandwidths import Width
from ...core.cache import cached_last
from ...core.kernels import within
from ...core.thresholds import EXACT_SUBJECTS
from ...data.arrays import Floats, Ints, chunks
from ...data.cohort import Cohort
from ...survival.score import marker_axis
from .binned_cohort import BinnedCohort, binned_cohort
from .strips import Strips

_STRIPS_IN_A_BLOCK = 160


class Block:
    """Strips of the levels ``low <= u < high`` (lines), at the ``columns`` where any has an event.

    ``centres`` are the levels that they lie around. ``at_risk`` is never zero, so that it can divide.
    """

    def __init__(self, binned: BinnedCohort, centres: slice, low: Ints, high: Ints) -> None:
        self.binned, self.centres, self.low, self.high = binned, centres, low, high
        self.columns = binned.cases.columns_in(low[0], high[-1])
        self.times = binned.columns.values[self.columns]
        self.events = self._total(binned.events)
        at_risk, lightest = binned.at_risk.size(low, high, self.columns), binned.lightest_case
        if not binned.columns.exact:
            # On average, half of the other cases of its column have left before a case does.
            at_risk -= binned.half_step[self.columns] * (self.events - lightest)
        self.at_risk = np.maximum(at_risk, lightest, out=at_risk)

    @cached_property
    def steps(self) -> Floats:
        return self.events / self.at_risk

    @cached_property
    def step_variances(self) -> Floats:
        """The sum over events of each one's own step, squared."""
        if self.binned.sets.unweighted:
            return self.steps / self.at_risk
        return self._total(self.binned.squares) / self.at_risk**2

    def survival(self, times: Floats) -> Floats:
        """exp(-Λ) in each strip."""
        return np.exp(self.steps @ -self.binned.columns.passed(times, self.columns))

    def _total(self, values: Floats) -> Floats:
        place = self.columns.searchsorted(np.arange(len(self.binned.columns)))
        return self.binned.cases.moving_sums(values, self.low, self.high, place, len(self.columns))


class AllStrips:
    """The blocks of a strip around each level. They are kept if that takes little memory."""

    def __init__(self, binned: BinnedCohort, reach: Floats) -> None:
        self.binned, centres = binned, binned.levels.values
        self._low, self._high = within(centres, centres, reach)
        is_small = len(centres) * len(binned.columns) <= EXACT_SUBJECTS**2
        self._kept = list(self._counted()) if is_small else None

    def blocks(self) -> Iterable[Block]:
        return self._kept or self._counted()

    def _counted(self) -> Iterator[Block]:
        for centres in chunks(len(self._low), _STRIPS_IN_A_BLOCK):
            yield Block(self.binned, centres, self._low[centres], self._high[centres])


def all_strips(strips: Strips, finest: Width | None = None) -> AllStrips:
    """``finest`` is a narrower time bandwidth of later use, which the bins must suit too."""
    cohort, width = strips.cohort, strips.marker_width
    binned = binned_cohort(cohort, width, finest or strips.time_width, strips.kernel)
    return _all_strips(cohort, binned, width)


@cached_last(1)
def _all_strips(cohort: Cohort, binned: BinnedCohort, width: Width) -> AllStrips:
    return AllStrips(binned, marker_axis(cohort).reach(width, binned.levels.values))
