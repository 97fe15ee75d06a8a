"""A cohort under a pair of bandwidths: where its strips lie."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.bandwidths import Normalised, Width
from ...core.binning import event_axis
from ...core.kernels import Kernel
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ...survival.normal_scores import from_normalised, normalised, to_normalised
from ...survival.score import marker_axis
from .strata import Stratum, strata_of


@dataclass(frozen=True)
class Strips:
    """``given`` is the cohort with its marker in the data's units."""

    given: Cohort
    marker_width: Width
    time_width: Width
    kernel: Kernel

    @property
    def cohort(self) -> Cohort:
        """The cohort on whose marker the strips are laid."""
        return normalised(self.given) if self._is_normalised else self.given

    def by_stratum(self) -> list[tuple[Stratum, "Strips"]]:
        """The same strips in each stratum that has an event. Neighbours are counted within it."""
        marker = self.marker_width
        width = float(marker) if isinstance(marker, Normalised) else marker
        return [
            (stratum, replace(self, given=stratum.cohort, marker_width=width))
            for stratum in strata_of(self.cohort)
        ]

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
    def _is_normalised(self) -> bool:
        return isinstance(self.marker_width, Normalised)
