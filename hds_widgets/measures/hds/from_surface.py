"""What the measures share that set a fitted hazard or risk of the cases against the controls'."""

import numpy as np

from ...core.advice import USE
from ...core.bandwidths import Bandwidth
from ...data.arrays import Bools, Floats
from ...data.cohort import Cohort
from ...hazard.surface.fit import surface_for
from ..estimator import Estimator
from ..scales import LOG
from ..strip_estimator import FEWEST_EVENTS


class SurfaceRatio(Estimator):
    """A ratio of the cases' mean to the controls', from the surface that ``SmoothHDS`` fits."""

    reference = 1.0
    contrast = "ratio"
    scale = LOG
    follows_the_marker = True
    within_strata = True
    marker_bandwidth: Bandwidth
    time_bandwidth: Bandwidth

    def _fit(self, cohort: Cohort) -> None:
        self._surface = surface = surface_for(cohort, self.marker_bandwidth, self.time_bandwidth)
        self.marker_bandwidth_, self.time_bandwidth_ = surface.marker_width, surface.time_width

    def caution_note(self) -> str:
        """The optimism that is taken off is a large-sample figure."""
        markers, events = len(self.cohort_.marker_names), self._surface.table.total_events
        is_crowded = markers > 1 and events < FEWEST_EVENTS * markers
        crowded = f"too few events for so many markers{USE}cross_validated()" * is_crowded
        return "; ".join(filter(None, [super().caution_note(), crowded]))

    def _too_few_events(self, times: Floats) -> dict[str, Bools]:
        # One case that outweighs its risk set has no residual, and the design effect misses it.
        table = self._surface.table
        few = min(table.total_events, table.sets.events.sum()) < FEWEST_EVENTS
        return {"too few events": np.full(len(times), few)}

    def _strata_ended(self, times: Floats) -> dict[str, Bools]:
        """A stratum's hazard is unknown, and taken as zero, once its last subject has left alive."""
        return {
            "follow-up has ended in some strata": times > self._surface.table.sets.strata_end.min()
        }

    def _less_optimism(self, ratio: Floats) -> Floats:
        """It takes no ratio below 1."""
        log = np.log(ratio)
        return np.exp(log - log.clip(0, self._surface.optimism))
