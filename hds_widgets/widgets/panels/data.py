"""What was read, and the choice of markers, for a cohort whose table is not at hand."""

from collections.abc import Callable

import ipywidgets
import pandas as pd

from ...data.cohort import Cohort
from ...data.errors import DataError
from ...data.wording import field, for_the_form
from ..parts import Busy, problem, styled
from ..setup.check import Check
from ..setup.columns import marker_ticks
from ..setup.layout import CHECK, MARKERS, step
from ..setup.ticks import glances


class MarkerChoice(ipywidgets.VBox):
    """Calls ``go(cohort, markers, log)`` with some of a whole cohort's markers."""

    def __init__(
        self,
        whole: Cohort,
        markers: list[str],
        log: list[str],
        go: Callable[[Cohort, list[str], list[str]], None],
    ) -> None:
        self._whole, names = whole, list(whole.marker_names)
        self.markers, self.check = marker_ticks(), Check()
        self.audit, self.go = self.check.audit, self.check.go
        self.markers.offer(names, glances(pd.DataFrame(whole.rows.markers, columns=names)))
        self.markers.value, self.markers.logged = markers, log
        self._busy = Busy()
        steps = step(1, MARKERS, self.markers), step(2, CHECK, self.check)
        super().__init__([*steps, self._busy], **styled("setup", "form"))
        self.markers.observe(lambda _: self._try(), ["value", "logged"])
        self.go.on_click(lambda _: self._try(go))
        self._try()

    def _try(self, go: Callable[[Cohort, list[str], list[str]], None] | None = None) -> None:
        chosen = list(self.markers.value)
        logged = [name for name in self.markers.logged if name in chosen]
        with for_the_form(), self._busy.doing("Opening" if go else "Checking the markers"):
            if not chosen:
                self.check.show(f"Still to choose: {field('markers')}.")
                return
            try:
                cohort = self._whole.select(chosen, log=logged)
                if go is None:
                    self.check.show("", cohort)
                else:
                    go(cohort, chosen, logged)
            except DataError as error:
                self.check.show(problem(error))
