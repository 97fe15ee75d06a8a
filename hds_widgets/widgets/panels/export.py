"""Buttons for figures, tables, the report and the code of the present view."""

from collections.abc import Callable
from html import escape
from typing import Any

from ipywidgets import Button, Dropdown
from traitlets import Unicode, observe

from ...analysis import copied_code
from ...analysis.groups import has_groups
from ...analysis.scene import Scene
from ...charts.catalog import FIGURE_FORMATS, OF_GROUPS, PICTURES, TABLE_FORMATS
from ...charts.scene_tables import tables_for
from ...charts.tables import table_bytes
from ..assets import bundled
from ..panel import Panel, in_words, logged
from ..parts import Menu, problem, row, switch
from ..redraws import Changed
from ..scripts import Channel, Script
from ..state import State

BUTTONS = {"tex": "LaTeX", "html": "HTML report"}


class Courier(Script):
    """Shows ``text`` with a button that copies it, and hands files to the browser."""

    _esm = bundled("courier.js")
    text = Unicode()  # it quotes the file's path, and cells such as the event value

    def __init__(self) -> None:
        super().__init__(Channel(lambda _: self.text))

    @observe("text")
    def _rewritten(self, _: Any) -> None:
        self.channel.answer_again()

    def download(self, name: str, content: bytes) -> None:
        self.channel.send({"name": name}, [content])


class ExportPanel(Panel):
    def __init__(self, state: State, name: str, watches: Changed) -> None:
        super().__init__(state, name, watches)
        self.add_class("hds-wide").add_class("hds-setup")
        absent = OF_GROUPS * (not has_groups(state.cohort))
        figures = [(one.label, name) for name, one in PICTURES.items() if name not in absent]
        self.figure = Dropdown(options=figures, description="Figure")
        self.table = Menu("Table", lambda _: None)
        self.row_level = switch("Include subjects' own values")
        self.courier = Courier()
        self.redraws_on(self.figure)
        self.children = [
            row(self.figure, *(self._button(self._figure, format) for format in FIGURE_FORMATS)),
            row(self.table, *(self._button(self._table, format) for format in TABLE_FORMATS)),
            row(self._button(self._report, "html"), self.row_level, self.heading),
            self.courier,
        ]

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        tables = {name: label for name, (label, _) in tables_for(scene).items()}
        self.table.offer(tables, self.table.value if self.table.value in tables else "hds")
        figure = copied_code.figure_code(scene, self.figure.value)
        self.courier.text = copied_code.code(scene) + figure

    def _button(self, make: Callable[[Scene, str], tuple[str, bytes]], format: str) -> Button:
        def deliver(button: Button) -> None:
            button.disabled, self.heading.value = True, "Working…"
            try:
                name, content = make(self.state.scene, format)
                self.courier.download(f"{name}.{format}", content)
                self.heading.value = escape(f"{name}.{format} is in your downloads.")
            except Exception as error:
                self.heading.value = problem(in_words(logged(error), self.state.view.original))
            button.disabled = False
            self.state.redraws.request("results", self)

        button = Button(description=BUTTONS.get(format, format.upper()))
        button.on_click(deliver)
        return button

    def _figure(self, scene: Scene, format: str) -> tuple[str, bytes]:
        from ...charts.export import figure
        from ...drawing.matplotlib_renderer import figure_bytes

        return self.figure.value, figure_bytes(figure(scene, self.figure.value), format)

    def _table(self, scene: Scene, format: str) -> tuple[str, bytes]:
        return self.table.value, table_bytes(tables_for(scene)[self.table.value][1](scene), format)

    def _report(self, scene: Scene, format: str) -> tuple[str, bytes]:
        from ...charts.report import report_html

        return "report", report_html(scene, self.row_level.value).encode()
