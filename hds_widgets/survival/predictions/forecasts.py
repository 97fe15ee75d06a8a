"""Cumulative hazards for a fixed list of lines, in the few forms that models and tables take."""

from collections.abc import Callable

import numpy as np

from ...data.arrays import Floats, Ints

MOST_VALUES = 10_000_000
"""The most predictions that are kept at once."""
VALUES_A_CALL = 2_000_000
"""The most that one call of a model should make."""


class Forecast:
    """One line for each row of the cohort that it was made for. This base holds only a score."""

    kind = "supplied"
    """Where it was fitted: "apparent", "external", or "supplied" if that is not known."""
    fitted_size = 0
    """How many subjects it was fitted on, if that is known."""
    score: Floats | None = None
    """The model's own ranking of the lines, if it has one."""
    refusal = ""
    """Why it gives no risks, if it gives none."""
    end: Floats | float = np.inf
    """The last time that it speaks for: one for all lines, or one for each."""
    times: Floats | None = None
    """The times of a table."""
    for_one_time = False
    is_incidence = False
    """Whether it was given as the chance of the event, and not as one less a survival function."""
    is_additive = False
    """Whether its hazards can be negative. They are judged as they are."""

    def hazard(self, time: float) -> Floats:
        raise NotImplementedError

    def expect(self, times: Floats) -> None:
        """A hint that these times are about to be asked for, in order."""


class ScoreOnly(Forecast):
    def __init__(self, score: Floats, refusal: str) -> None:
        self.score, self.refusal = score, refusal


def step(times: Floats, values: Floats, time: float) -> Floats:
    """The line of ``values`` at the last of ``times`` up to ``time``; zeros before the first."""
    passed = int(np.searchsorted(times, time, "right"))
    return values[passed - 1] if passed else np.zeros(values.shape[1:])


def hazard_of(risks: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return -np.log1p(-np.asarray(risks, dtype=float))


class Proportional(Forecast):
    """A step function for each stratum (the columns of ``baselines``), times a relative risk."""

    def __init__(self, steps: Floats, baselines: Floats, stratum: Ints, log_risk: Floats) -> None:
        self._steps, self._baselines, self._stratum = steps, baselines, stratum
        self._relative = np.exp(np.minimum(log_risk, 300))

    def hazard(self, time: float) -> Floats:
        return step(self._steps, self._baselines, time)[self._stratum] * self._relative


class Tabulated(Forecast):
    """Risks with a line for each time, read as a step function; or one line for an unknown time."""

    def __init__(self, times: Floats | None, risks: Floats) -> None:
        self.times, self._risks, self.for_one_time = times, risks, times is None
        self.end = np.inf if times is None else float(times[-1])

    def hazard(self, time: float) -> Floats:
        if self.times is None:
            return hazard_of(self._risks[0])
        return hazard_of(step(self.times, self._risks, time))


class OnDemand(Forecast):
    """Asks a model for several times at once, since a call may cost far more than a time does."""

    def __init__(self, ask: Callable[[Floats], Floats], lines: int) -> None:
        self._ask, self._room = ask, max(MOST_VALUES // lines, 2)
        self._expected: Floats = np.zeros(0)
        self._known: dict[float, Floats] = {}

    def expect(self, times: Floats) -> None:
        self._expected = times

    def hazard(self, time: float) -> Floats:
        known = self._known
        if time not in known:
            later = [other for other in self._expected if other > time and other not in known]
            times = np.unique([time, *later[: self._room - 1]]).astype(float)
            kept = known if len(known) + len(times) <= self._room else {}
            known = self._known = kept | dict(zip(times.tolist(), self._ask(times), strict=True))
        return known[time]
