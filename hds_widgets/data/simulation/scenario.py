"""What every scenario shares: sampling, and true values by quadrature."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..cohort import Cohort

MAX_SUBJECTS = 20_000_000


def uniform_nodes(low: float, high: float, count: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return low + (high - low) * (nodes + 1) / 2, weights / 2


def normal_nodes(count: int) -> tuple[Floats, Floats]:
    nodes = np.linspace(-8, 8, count)
    weights = np.exp(-(nodes**2) / 2)
    return nodes, weights / weights.sum()


def product_nodes(
    first: tuple[Floats, Floats], second: tuple[Floats, Floats]
) -> tuple[Floats, Floats]:
    nodes = np.array(np.meshgrid(first[0], second[0], indexing="ij")).reshape(2, -1)
    return nodes, np.outer(first[1], second[1]).ravel()


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The base of the scenarios: a joint law of markers and time, whose true measures are known.

    The true values come from quadrature, not from simulation.

    Parameters
    ----------
    censoring : float, default 0.25
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> law = hw.scenarios.ProportionalHazards()
    >>> law.hds([0.1, 0.5, 1]).round(3)
    array([1.66 , 1.416, 1.308])
    >>> hw.CoxHDS().fit(law.sample(2000)).values([0.1, 0.5, 1]).round(1)
    array([1.6, 1.4, 1.3])
    """

    censoring: float = 0.25
    censoring_by_marker: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.censoring <= 0.95:
            raise ValueError(f"censoring is {self.censoring!r}. Give a share from 0 to 0.95.")

    def sample(self, n: int = 500, seed: int = 0) -> Cohort:
        """Draw a cohort.

        Parameters
        ----------
        n : int, default 500
            The number of subjects.
        seed : int, default 0
            Fixes the random numbers, so that the result can be repeated.

        Returns
        -------
        Cohort
            Censored as the scenario says.
        """
        frame = self.frame(n, seed)
        markers = [name for name in frame if name.startswith("marker")]
        cohort = Cohort(
            frame, time="time", markers=markers, name=self.name, allow="times", **self._status
        )
        return cohort.derive(source=f"hw.scenarios.{self!r}.sample({n}, seed={seed})")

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
            With the uncensored ``true_time``.
        """
        if not 2 <= n <= MAX_SUBJECTS:
            raise ValueError(f"n is {n!r}. Give between 2 and {MAX_SUBJECTS:,} subjects.")
        random = np.random.default_rng(seed)
        markers = self._markers(random, n)
        time = self._time(markers, random.exponential(size=n))
        nodes, weights = self._law
        centre = weights @ nodes[0]
        standardised = (markers[0] - centre) / np.sqrt(weights @ (nodes[0] - centre) ** 2)
        exposure = random.exponential(size=n) * np.exp(-self.censoring_by_marker * standardised)
        lost = self._censoring_time(exposure) if self.censoring else np.inf
        names = ["marker"] if len(markers) == 1 else ["marker1", "marker2"]
        outcome = {"time": np.minimum(time, lost), "event": time <= lost, "true_time": time}
        return pd.DataFrame({**outcome, **dict(zip(names, markers, strict=True))})

    def survival(self, times: ArrayLike) -> Floats:
        """The true S(t) of the whole population: the share that is free of every cause.

        Parameters
        ----------
        times : array-like of float
            The times.

        Returns
        -------
        array of float
            One value a time.
        """
        return self._survivors(times)[1].sum(axis=1)

    def incidence(self, times: ArrayLike) -> Floats:
        """The true cumulative incidence of the event, which is 1 − S(t) if nothing competes.

        Parameters
        ----------
        times : array-like of float
            The times.

        Returns
        -------
        array of float
            One value a time.
        """
        return self._cases(times).sum(axis=1)

    def hds(self, times: ArrayLike) -> Floats:
        """The true HDS(t).

        Parameters
        ----------
        times : array-like of float
            The times.

        Returns
        -------
        array of float
            One value a time.
        """
        hazard, share = self._survivors(times)
        return (
            (share * hazard**2).sum(axis=1) * share.sum(axis=1) / (share * hazard).sum(axis=1) ** 2
        )

    def incident_auc(self, times: ArrayLike, coefficients: ArrayLike | None = None) -> Floats:
        """The true incident/dynamic AUC of the hazard itself as the score.

        Parameters
        ----------
        times : array-like of float
            The times.
        coefficients : array-like of float, optional
            One a marker. The score is then this sum of the markers, and not the hazard.

        Returns
        -------
        array of float
            One value a time.
        """
        hazard, share = self._survivors(times)
        ranked = hazard if coefficients is None else np.asarray(coefficients) @ self._law[0]
        order = np.argsort(np.broadcast_to(ranked, hazard.shape), axis=1)
        hazard, share = np.take_along_axis(hazard, order, 1), np.take_along_axis(share, order, 1)
        below = np.cumsum(share, axis=1) - share / 2
        return (
            (share * hazard * below).sum(axis=1) / (share * hazard).sum(axis=1) / share.sum(axis=1)
        )

    def classification(
        self, horizon: float, threshold: float, controls: str = "non_cases"
    ) -> tuple[float, float]:
        """The true accuracy of the first marker as a test.

        Parameters
        ----------
        horizon : float
            Cases have the event by this time.
        threshold : float
            Positive means above this.
        controls : {"non_cases", "event_free"}, default "non_cases"
            Whether those who have had a competing event are controls, or are left out.

        Returns
        -------
        pair of float
            The true and the false positive fraction.
        """
        marker = self._law[0][0]
        positive = np.where(np.isclose(marker, threshold), 0.5, marker > threshold)
        return (
            float(np.average(positive, weights=self._cases([horizon])[0])),
            float(np.average(positive, weights=self._controls([horizon], controls)[0])),
        )

    def cumulative_auc(self, times: ArrayLike, controls: str = "non_cases") -> Floats:
        """The true cumulative/dynamic AUC of a single marker.

        Parameters
        ----------
        times : array-like of float
            The times.
        controls : {"non_cases", "event_free"}, default "non_cases"
            Whether those who have had a competing event are controls, or are left out.

        Returns
        -------
        array of float
            One value a time.
        """
        cases, others = self._cases(times), self._controls(times, controls)
        below = np.cumsum(others, axis=1) - others / 2
        return (cases * below).sum(axis=1) / cases.sum(axis=1) / others.sum(axis=1)

    def information(self, until: float = np.inf) -> float:
        """The true mutual information of the markers and the event time.

        With competing causes, it is the part that the events of this cause carry. The parts add up
        to the information about the time and the cause together.

        Parameters
        ----------
        until : float, default inf
            Follow-up ends here for everyone.

        Returns
        -------
        float
            In nats.
        """
        reached = 1.0 if until == np.inf else 1 - self.survival([until])[0]
        shares, weights = uniform_nodes(0, reached, 96)
        hazard, share = self._survivors(self.quantile(shares))
        ratio = np.maximum(
            hazard * (share.sum(axis=1) / (share * hazard).sum(axis=1))[:, None], 1e-300
        )
        divergence = (share * ratio * np.log(ratio)).sum(axis=1) / share.sum(axis=1)
        return float(reached * weights @ (divergence * self._part_of_events(hazard, share)))

    def quantile(self, shares: ArrayLike) -> Floats:
        """The times by which some shares of the population have had an event of any cause.

        Parameters
        ----------
        shares : array-like of float
            Between 0 and 1.

        Returns
        -------
        array of float
            One time a share.
        """
        target = 1 - np.atleast_1d(np.asarray(shares, dtype=float))
        nodes = self._law[0]
        ends = [self._time(nodes, np.full(nodes.shape[1], -np.log(value))) for value in target]
        low, high = np.min(ends, axis=1), np.max(ends, axis=1)
        for _ in range(45):
            middle = (low + high) / 2
            early = self.survival(middle) > target
            low, high = np.where(early, middle, low), np.where(early, high, middle)
        return (low + high) / 2

    @property
    def name(self) -> str:
        raise NotImplementedError

    @property
    def _law(self) -> tuple[Floats, Floats]:
        """Quadrature for the markers: nodes (one line a marker) and weights."""
        raise NotImplementedError

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        raise NotImplementedError

    def _hazards(self, markers: Floats, times: Floats) -> tuple[Floats, Floats]:
        """The event's hazard, and the cumulative hazard of every cause; ``times`` is a column."""
        raise NotImplementedError

    def _time(self, markers: Floats, exposure: Floats) -> Floats:
        """When each subject's cumulative hazard reaches ``exposure``."""
        raise NotImplementedError

    def _survivors(self, times: ArrayLike) -> tuple[Floats, Floats]:
        nodes, weights = self._law
        hazard, cumulative = self._hazards(nodes, np.asarray(times, dtype=float).reshape(-1, 1))
        return np.broadcast_to(hazard, cumulative.shape), weights * np.exp(-cumulative)

    def _cases(self, times: ArrayLike) -> Floats:
        """At each node, the share of the population that has had the event: one line a time."""
        return self._law[1] - self._survivors(times)[1]

    def _controls(self, times: ArrayLike, controls: str) -> Floats:
        if controls not in ("non_cases", "event_free"):
            raise ValueError(f"controls is {controls!r}. Give 'non_cases' or 'event_free'.")
        return self._survivors(times)[1]

    def _part_of_events(self, hazard: Floats, survivors: Floats) -> Floats | float:
        """Of the events of every cause at each time, the share that is of this cause."""
        return 1.0

    @property
    def _status(self) -> dict[str, Any]:
        """The arguments by which ``Cohort`` reads the status in ``frame``."""
        return {"event": "event"}

    def _censoring_time(self, exposure: Floats) -> Floats:
        return exposure / self._censoring_rate

    @cached_property
    def _censoring_rate(self) -> float:
        from scipy.optimize import brentq

        waits, weights = np.polynomial.laguerre.laggauss(32)
        nodes, shares = self._law
        times = np.array([self._time(nodes, np.full(len(shares), wait)) for wait in waits])
        return float(
            brentq(
                lambda rate: weights @ -np.expm1(-rate * times) @ shares - self.censoring, 0, 1e6
            )
        )
