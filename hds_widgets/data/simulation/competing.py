"""Scenarios in which follow-up ends by the first of two causes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Floats
from .scenario import Scenario, normal_nodes


@dataclass(frozen=True)
class _TwoCauses(Scenario):
    """A standard normal marker, and for each cause a hazard that is constant in time."""

    CAUSES: ClassVar[tuple[str, str]]
    cause: str = field(kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cause not in self.CAUSES:
            raise ValueError(f"cause is {self.cause!r}. Give one of {self.CAUSES}.")
        if not 0 < (rate := self._second_rate) < np.inf:
            raise ValueError(f"{self.CAUSES[1]}_rate is {rate!r}. Give a number above 0.")

    def for_cause(self, cause: str) -> Self:
        """The same scenario with another cause as the event.

        Parameters
        ----------
        cause : str
            Its name.

        Returns
        -------
        Scenario
            It draws the same subjects, and its true values are for that cause.
        """
        return replace(self, cause=cause)

    def frame(self, n: int = 500, seed: int = 0) -> pd.DataFrame:
        """Draw the same subjects as a table.

        Parameters
        ----------
        n : int, default 500
            The number of subjects.
        seed : int, default 0
            Fixes the random numbers, so that the result can be repeated.

        Returns
        -------
        DataFrame
            ``status`` is a cause's name or "censored". ``true_time`` and ``true_cause`` are
            uncensored.
        """
        frame = super().frame(n, seed)
        rates = self._rates(frame["marker"].to_numpy())
        is_first = np.random.default_rng([seed, 1]).random(n) < rates[0] / rates.sum(axis=0)
        frame.insert(3, "true_cause", np.where(is_first, *self.CAUSES))
        frame.insert(1, "status", frame["true_cause"].where(frame.pop("event"), "censored"))
        return frame

    @property
    def _effects(self) -> tuple[float, float]:
        raise NotImplementedError

    @property
    def _second_rate(self) -> float:
        raise NotImplementedError

    def _rates(self, marker: Floats) -> Floats:
        """The cause-specific hazards: one line a cause."""
        return np.array([[1.0], [self._second_rate]]) * np.exp(np.outer(self._effects, marker))

    @property
    def _status(self) -> dict[str, Any]:
        others = [cause for cause in self.CAUSES if cause != self.cause]
        return {"event": "status", "event_value": self.cause, "competing_value": others}

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        nodes, weights = normal_nodes(801)
        return nodes[None], weights

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return random.normal(size=(1, n))

    def _hazards(self, markers: Floats, times: Floats) -> tuple[Floats, Floats]:
        rates = self._rates(markers[0])
        return rates[self.CAUSES.index(self.cause)], rates.sum(axis=0) * times

    def _time(self, markers: Floats, exposure: Floats) -> Floats:
        return exposure / self._rates(markers[0]).sum(axis=0)

    @cached_property
    def _total_rate(self) -> Floats:
        return self._rates(self._law[0][0]).sum(axis=0)

    def _cases(self, times: ArrayLike) -> Floats:
        return super()._cases(times) * self._survivors(times)[0] / self._total_rate

    def _controls(self, times: ArrayLike, controls: str) -> Floats:
        if controls == "non_cases":
            return self._law[1] - self._cases(times)
        return super()._controls(times, controls)

    def _part_of_events(self, hazard: Floats, survivors: Floats) -> Floats:
        return (survivors * hazard).sum(axis=1) / (survivors @ self._total_rate)


@dataclass(frozen=True)
class CompetingRisks(_TwoCauses):
    """A scenario in which most subjects meet a competing cause before they can have the event.

    Parameters
    ----------
    effect : float, default 0.7
        The event's log hazard ratio for one standard deviation of the marker.
    competing_effect : float, default 0.5
        The same for the competing cause.
    competing_rate : float, default 3.0
        The hazard of the competing cause at the mean marker, where that of the event is 1.
    censoring : float, default 0.25
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.
    cause : {"event", "competing"}, default "event"
        The cause that the true values are for, and that a sample has as its event.

    Notes
    -----
    The marker is standard normal, and the cause-specific hazards are

        λ₁(t|m) = exp(effect · m)
        λ₂(t|m) = competing_rate · exp(competing_effect · m)

    HDS, the incident AUC and the information are cause-specific. ``incidence``, ``cumulative_auc``
    and ``classification`` rest on the cumulative incidence.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> law = hw.scenarios.CompetingRisks()
    >>> law.sample().causes
    ('event', 'competing')
    >>> law.incidence([0.5]).round(2), law.for_cause("competing").incidence([0.5]).round(2)
    (array([0.21]), array([0.62]))
    """

    CAUSES = ("event", "competing")
    effect: float = 0.7
    competing_effect: float = 0.5
    competing_rate: float = 3.0
    cause: str = field(default="event", kw_only=True)

    @property
    def name(self) -> str:
        return "Competing risks"

    @property
    def _effects(self) -> tuple[float, float]:
        return self.effect, self.competing_effect

    @property
    def _second_rate(self) -> float:
        return self.competing_rate


@dataclass(frozen=True)
class EventSeverity(_TwoCauses):
    """A scenario in which the first event is severe or mild, and the marker predicts severe ones.

    Parameters
    ----------
    severe_effect : float, default 1.0
        The log hazard ratio of a severe event for one standard deviation of the marker.
    mild_effect : float, default 0.2
        The same for a mild event.
    mild_rate : float, default 2.0
        The hazard of a mild event at the mean marker, where that of a severe one is 1.
    censoring : float, default 0.25
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.
    cause : {"severe", "mild"}, default "severe"
        The cause that the true values are for, and that a sample has as its event.

    Notes
    -----
    Each severity is a cause, with an HDS of its own. The marker is standard normal, and the
    cause-specific hazards are

        λ_severe(t|m) = exp(severe_effect · m)
        λ_mild(t|m) = mild_rate · exp(mild_effect · m)

    Examples
    --------
    >>> import hds_widgets as hw
    >>> law = hw.scenarios.EventSeverity()
    >>> law.hds([0.1]).round(2), law.for_cause("mild").hds([0.1]).round(2)
    (array([2.19]), array([1.04]))
    """

    CAUSES = ("severe", "mild")
    severe_effect: float = 1.0
    mild_effect: float = 0.2
    mild_rate: float = 2.0
    cause: str = field(default="severe", kw_only=True)

    @property
    def name(self) -> str:
        return "Mild and severe events"

    @property
    def _effects(self) -> tuple[float, float]:
        return self.severe_effect, self.mild_effect

    @property
    def _second_rate(self) -> float:
        return self.mild_rate
