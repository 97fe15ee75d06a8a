"""Time at risk, counted in everyone's cumulative hazard, for all of a cohort's rows or a stratum's."""

import numpy as np

from ...core.risk_sets import RiskSets
from ...data.arrays import Floats, Ints, divide


class Clock:
    """It takes one unit for each period, and moves only at the event times of ``sets``.

    At each of those it catches up with everyone's cumulative hazard. So a stratum's rows count only
    as far as they meet one of its cases, as in a stratified Cox model. Counting them all the time
    would overstate an effect in small strata.

    ``period``, ``passed`` and ``step`` are for each event time: its period, how far everyone's
    cumulative hazard has then risen within that, and how much of that rise is at the time itself.

    Attributes
    ----------
    spans
        The cumulative hazard that each period's unit stands for.
    readings
        Before each event time, and after the last.
    of_events
        When each case leaves. It does not survive its own step.
    """

    def __init__(
        self, sets: RiskSets, periods: int, period: Ints, passed: Floats, step: Floats
    ) -> None:
        self.sets, self.period_of_event = sets, period[sets.time_of_event]
        self.spans = np.zeros(periods)
        last = np.diff(period, append=periods) > 0
        self.spans[period[last]] = passed[last]
        after, before = (
            period + divide(rise, self.spans[period], 0).clip(0, 1)
            for rise in (passed, passed - step)
        )
        self.readings: Floats = np.append(0.0, after)
        self.readings[-1] = periods
        self.of_events = before[sets.time_of_event]

    def exposure(self, group: Ints, groups: int) -> Floats:
        """The rises that were survived, by period (lines) and by the rows' ``group``."""
        shares = self.sets.exposure(group, groups, self.readings, self.of_events)
        return np.multiply(shares.T, self.spans[:, None], order="C")
