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
from ...data.arrays import Floats, Ints, chunks, run_starts
from ...data.cohort import Cohort
from ...survival.score import marker_axis
from .binned_cohort import BinnedCohort, binned_cohort
from .sampled_risk_sets import with_typical_case
from .strips import Strips

# More strips to a block would share fewer events, and fewer cells would leave only overheads.
_STRIPS_IN_A_BLOCK, _CELLS_IN_A_BLOCK = 160, 60_000


class Block:
    """Strips of the levels ``low <= u < high`` (lines), at the ``columns`` where any has an event.

    ``centres`` are the levels that they lie around. ``at_risk`` is never zero, so that it can divide.
    """

    def __init__(self, binned: BinnedCohort, centres: Ints, low: Ints, high: Ints) -> None:
        self.binned, self.centres, self.low, self.high = binned, centres, low, high
        self.columns = binned.cases.columns_in(low[0], high[-1])
        self.times = binned.columns.values[self.columns]
        self.events = binned.tidied(self._total(binned.events))
        at_risk, lightest = binned.at_risk.size(low, high, self.columns), binned.lightest_case
        if not binned.columns.exact:
            # On average, half of the other cases of its column have left before a case does.
            at_risk -= binned.half_step[self.columns] * (self.events - lightest)
        self.at_risk = np.maximum(at_risk, lightest, out=at_risk)

    @cached_property
    def steps(self) -> Floats:
        return self.events / self.at_risk

    @cached_property
    def squares(self) -> Floats:
        """``events`` with each weight squared."""
        return self.events if self.binned.sets.unweighted else self._total(self.binned.squares)

    @cached_property
    def squared_at_risk(self) -> Floats:
        return self.binned.squared_at_risk.size(self.low, self.high, self.columns)

    @cached_property
    def corrected_at_risk(self) -> Floats:
        """``at_risk``, changed so as to offset the noise that sampling weights put in it."""
        if not self.binned.is_sampled:
            return self.at_risk
        sums = self.at_risk, self.squared_at_risk, self.events, self.squares
        return with_typical_case(*sums, self.binned.lightest_case)

    @cached_property
    def corrected_steps(self) -> Floats:
        return self.events / self.corrected_at_risk

    @cached_property
    def own_products(self) -> Floats:
        """The sum over events of each one's step times its own corrected step."""
        steps = self.steps if self.binned.sets.unweighted else self.squares / self.at_risk
        return steps / self.corrected_at_risk

    def survival(self, times: Floats) -> Floats:
        """The chance of being free of every cause in each strip: exp(-Λ), summed over them."""
        survival: Floats = np.exp(-(self.steps @ self.binned.passed(times)[self.columns]))
        if self.binned.competing is not None:
            others = Block(self.binned.competing, self.centres, self.low, self.high)
            survival *= others.survival(times)
        return survival

    def _total(self, values: Floats) -> Floats:
        place = self.columns.searchsorted(np.arange(len(self.binned.columns)))
        return self.binned.cases.moving_sums(values, self.low, self.high, place, len(self.columns))


class AllStrips:
    """The blocks of a strip around each of these levels. They are kept if that takes little memory."""

    def __init__(self, binned: BinnedCohort, centres: Ints, reach: Floats) -> None:
        self.binned, self._centres, values = binned, centres, binned.levels.values
        self._low, self._high = within(values, values[centres], reach)
        is_small = len(centres) * len(binned.columns) <= EXACT_SUBJECTS**2
        self._kept = list(self._counted()) if is_small else None

    def blocks(self) -> Iterable[Block]:
        return self._kept or self._counted()

    def _counted(self) -> Iterator[Block]:
        size = max(_STRIPS_IN_A_BLOCK, _CELLS_IN_A_BLOCK // len(self.binned.columns))
        for part in chunks(len(self._centres), size):
            yield Block(self.binned, self._centres[part], self._low[part], self._high[part])


def all_strips(strips: Strips, finest: Width | None = None, of_cases: bool = False) -> AllStrips:
    """The strips around every level, or only around those ``of_cases``.

    ``finest`` is a narrower time bandwidth of later use, which the bins must suit too.
    """
    cohort, width = strips.cohort, strips.marker_width
    binned = binned_cohort(cohort, width, finest or strips.time_width, strips.kernel)
    return _all_strips(cohort, binned, width, of_cases)


@cached_last(1)
def _all_strips(cohort: Cohort, binned: BinnedCohort, width: Width, of_cases: bool) -> AllStrips:
    line = binned.cases.line
    centres = line[run_starts(line)] if of_cases else np.arange(len(binned.levels))
    return AllStrips(
        binned, centres, marker_axis(cohort).reach(width, binned.levels.values[centres])
    )
