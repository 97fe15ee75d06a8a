"""What was read, and the choice of markers, for a cohort whose table is not at hand."""

from collections.abc import Callable

import ipywidgets

from ...data.cohort import Cohort
from ...data.errors import DataError
from ..parts import problem, row, styled
from ..private import PrivateHTML
from ..setup.columns import list_box, offer


class MarkerChoice(ipywidgets.VBox):
    """Calls ``go(cohort, markers, log)`` with some of a whole cohort's markers."""

    def __init__(
        self,
        whole: Cohort,
        markers: list[str],
        log: list[str],
        go: Callable[[Cohort, list[str], list[str]], None],
    ) -> None:
        self.markers, self.logged = list_box("Markers"), list_box("Take the logarithm of")
        self.markers.observe(
            lambda change: offer(
                self.logged, [(name, name) for name in change["new"]], self.logged.value or log
            ),
            "value",
        )
        offer(self.markers, [(name, name) for name in whole.marker_names], markers)
        self.go, self.audit = (
            ipywidgets.Button(description="Explore", button_style="primary"),
            PrivateHTML(value=whole._repr_html_(name_rows=True), **styled("grow")),
        )
        super().__init__(
            [row(self.markers, self.logged, kind="controls"), row(self.go, self.audit)]
        )

        def apply(_: object) -> None:
            chosen, logged = list(self.markers.value), list(self.logged.value)
            try:
                go(whole.select(chosen, log=logged), chosen, logged)
            except DataError as error:
                self.audit.value = problem(error)

        self.go.on_click(apply)
