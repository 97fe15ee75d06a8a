"""Buttons for figures, tables, the report and the code of the present view."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets
from traitlets import Unicode, observe

from ...analysis import sentences
from ...analysis.scene import Scene
from ...charts.catalog import FIGURE_FORMATS, FIGURES, TABLE_FORMATS
from ...charts.tables import TABLES, table_bytes
from ...data.errors import DataError
from ..assets import module
from ..panel import Panel
from ..parts import problem, row, switch
from ..private import Answering
from ..state import TRAITS, State


class Courier(Answering):
    """Shows ``text`` with a button that copies it, and hands files to the browser."""

    _esm = module("courier.js")
    text = Unicode()  # it quotes the file's path, and cells such as the event value

    def answer(self, question: int) -> str:
        return self.text

    @observe("text")
    def _rewritten(self, _: Any) -> None:
        self.channel.answer_again()

    def download(self, name: str, content: bytes) -> None:
        self.send({"name": name}, [content])


class ExportPanel(Panel):
    watches = TRAITS

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.add_class("hds-wide").add_class("hds-setup")
        self.figure = ipywidgets.Dropdown(
            options=[(label, name) for name, label in FIGURES.items()], description="Figure"
        )
        self.table = ipywidgets.Dropdown(
            options=[(label, name) for name, (label, _) in TABLES.items()], description="Table"
        )
        self.row_level = switch("Include subjects' own values")
        self.courier = Courier()
        self.redraws_on(self.figure)
        self.children = [
            row(
                self.figure,
                *(self._button(format.upper(), self._figure, format) for format in FIGURE_FORMATS),
            ),
            row(
                self.table,
                *(
                    self._button("LaTeX" if format == "tex" else "CSV", self._table, format)
                    for format in TABLE_FORMATS
                ),
            ),
            row(self._button("HTML report", self._report, "html"), self.row_level, self.heading),
            self.courier,
        ]
        state.redraws.add(self)

    def show(self, scene: Scene, changed: frozenset[str]) -> None:
        self.courier.text = sentences.code(scene.view) + sentences.figure_code(
            scene, self.figure.value
        )

    def _button(
        self, label: str, make: Callable[[Scene, str], tuple[str, bytes]], format: str
    ) -> ipywidgets.Button:
        def deliver(button: ipywidgets.Button) -> None:
            button.disabled, self.heading.value = True, "Working…"
            try:
                name, content = make(self.state.scene, format)
                self.courier.download(f"{name}.{format}", content)
                self.heading.value = escape(f"{name}.{format} is in your downloads.")
            except Exception as error:
                self.heading.value = problem(
                    error if isinstance(error, DataError) else f"{type(error).__name__}: {error}"
                )
            button.disabled = False
            self.state.redraws.request("results", self)

        button = ipywidgets.Button(description=label)
        button.on_click(deliver)
        return button

    def _figure(self, scene: Scene, format: str) -> tuple[str, bytes]:
        from ...charts.export import figure, figure_bytes

        return self.figure.value, figure_bytes(figure(scene, self.figure.value), format)

    def _table(self, scene: Scene, format: str) -> tuple[str, bytes]:
        return self.table.value, table_bytes(TABLES[self.table.value][1](scene), format)

    def _report(self, scene: Scene, format: str) -> tuple[str, bytes]:
        from ...charts.report import report_html

        return "report", report_html(scene, self.row_level.value).encode()
