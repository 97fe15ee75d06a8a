"""A view whose curves are all at the page's times, so that the usual charts and sentences use those."""

from typing import Any

import numpy as np

from ...analysis.results import Results
from ...analysis.settings import Settings
from ...analysis.view import View
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ...data.progress import Progress
from ...inference.bootstrap import bootstrap
from ...measures.curve import Curve
from ...measures.estimator import Estimator


class Tabulated(Results):
    """No value depends on the other times asked for, so one curve serves every cursor."""

    def __init__(self, results: Results, times: Floats) -> None:
        replicates, seed = (results.resampling[name] for name in ("replicates", "seed"))
        super().__init__(results.cohort, results.estimator, replicates, seed)
        self._shared, self._times = results, times
        self._curve: Curve | None = None

    def resample(self, progress: Progress) -> None:
        """Give the curve a bootstrap's interval, unless it has its own."""
        if self.lacks_interval:
            options: dict[str, Any] = self.resampling | {"workers": None, "progress": progress}
            self._curve = bootstrap(self.estimator, self.cohort, self._times, **options)

    @property
    def lacks_interval(self) -> bool:
        return not self.curve().interval and bool(np.isfinite(self.curve().estimate).any())

    def fitted(self) -> Estimator:
        return self._shared.fitted()

    def curve(self) -> Curve:
        self._curve = self._curve or self._shared.at_times(self._times)
        return self._curve

    def estimates(self, times: Floats | None) -> Curve:
        return self._shared.estimates(self._times)


class TabulatedView(View):
    hds: Tabulated

    def __init__(self, given: Cohort, settings: Settings, times: Floats) -> None:
        super().__init__(given, settings)
        self.times = times

    def results(self, estimator: Estimator, cohort: Cohort) -> Tabulated:
        return Tabulated(super().results(estimator, cohort), self.times)
