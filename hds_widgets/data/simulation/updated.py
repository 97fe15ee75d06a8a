"""A scenario whose marker is measured at visits."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..cohort import Cohort
from .scenario import MAX_SUBJECTS, Scenario, product_nodes, uniform_nodes


@dataclass(frozen=True)
class UpdatedMarker(Scenario):
    """A scenario in which the marker changes, and is measured at regular visits.

    Parameters
    ----------
    effect : float, default 0.8
        The log hazard ratio of one unit of the marker.
    censoring : float, default 0.0
        The share of the subjects who are censored.
    censoring_by_marker : float, default 0.0
        The log hazard ratio of censoring for one standard deviation of the first marker. Unless it
        is 0, the share censored is approximate.

    Notes
    -----
    As in Liang (2015), M(t) = 2 + a₁ + a₂t, with a₁ uniform on (−1, 1) and a₂ on (−0.25,
    0.25). It is seen every 0.05, follow-up ends at 4, and

        λ(t|M) = 0.5 exp(effect · M(t))

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.scenarios.UpdatedMarker().sample(50).has_updates
    True
    """

    effect: float = 0.8
    censoring: float = field(default=0.0, kw_only=True)
    VISITS: ClassVar[Floats] = np.arange(81) / 20

    @property
    def name(self) -> str:
        return "Updated marker"

    def sample(self, n: int = 500, seed: int = 0) -> Cohort:
        cohort = Cohort.from_visits(
            self.frame(n, seed), subject="subject", visit="visit", time="time", event="event",
            markers=["marker"], name=self.name,
        )  # fmt: skip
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
            One row a visit.
        """
        if n > MAX_SUBJECTS // 40:
            raise ValueError(f"n is {n!r}. Give at most {MAX_SUBJECTS // 40:,} subjects.")
        people = super().frame(n, seed)
        people["event"] &= people["time"] < self.VISITS[-1]
        counts = np.searchsorted(self.VISITS, people["time"])
        rows = people.loc[people.index.repeat(counts)].rename_axis("subject").reset_index()
        rows["visit"] = self.VISITS[rows.groupby("subject").cumcount()]
        rows["marker"] = rows.pop("marker1") + rows.pop("marker2") * rows["visit"]
        return rows

    def information(self, until: float = np.inf) -> float:
        return super().information(min(until, self.VISITS[-1] * (1 - 1e-9)))

    @cached_property
    def _law(self) -> tuple[Floats, Floats]:
        return product_nodes(uniform_nodes(1, 3, 24), uniform_nodes(-0.25, 0.25, 13))

    def _markers(self, random: np.random.Generator, n: int) -> Floats:
        return np.array([random.uniform(1, 3, n), random.uniform(-0.25, 0.25, n)])

    def _steps(self, markers: Floats) -> tuple[Floats, Floats]:
        """The hazard after each visit, and the cumulative hazard at it: one line a visit."""
        rates = 0.5 * np.exp(self.effect * (markers[0] + markers[1] * self.VISITS[:, None]))
        return rates, (np.cumsum(rates, axis=0) - rates) / 20

    def _hazards(self, markers: Floats, times: Floats) -> tuple[Floats, Floats]:
        rates, reached = self._steps(markers)
        visit = np.maximum(np.searchsorted(self.VISITS, times[:, 0]) - 1, 0)
        return rates[visit], reached[visit] + rates[visit] * (times - self.VISITS[visit, None])

    def _time(self, markers: Floats, exposure: Floats) -> Floats:
        rates, reached = self._steps(markers)
        own = (reached <= exposure).sum(axis=0) - 1, np.arange(len(exposure))
        return np.minimum(
            self.VISITS[own[0]] + (exposure - reached[own]) / rates[own], self.VISITS[-1]
        )
