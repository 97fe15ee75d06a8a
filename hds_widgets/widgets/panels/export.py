"""Buttons for the page to send, the report, figures, tables and the code of the present view."""

from collections.abc import Callable
from typing import Any

from ipywidgets import HTML, Box, Button, Dropdown, VBox, Widget
from traitlets import Unicode, observe

from ...analysis import copied_code
from ...analysis.groups import has_groups
from ...analysis.scene import Scene
from ...charts.catalog import FIGURE_FORMATS, OF_GROUPS, PICTURES, TABLE_FORMATS
from ...charts.scene_tables import tables_for
from ...charts.tables import table_bytes
from ..assets import bundled
from ..panel import Panel, in_words, logged
from ..parts import Busy, Menu, problem, row, styled, switch
from ..redraws import Changed
from ..scripts import Channel, Script
from ..state import State

Make = Callable[[Scene, str], tuple[str, bytes]]
"""From a scene and a format to a file's name, without its ending, and its content."""

FORMAT_NAMES = {"tex": "LaTeX", "docx": "Word"}
PURPOSES = {
    "To send": "The page lets someone with no Python move the sliders, offline or on a phone. The "
    "report is for reading, with tables and methods.",
    "Figure": "Any plot as it stands, for a paper or slides.",
    "Table": "CSV has every number. The others are set for a paper, at round times and the cursor's.",
    "Code": "Gives the same numbers and figure in a script.",
}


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


def _part(name: str, *controls: Widget) -> Box:
    """A name and what it is for, beside or above its controls."""
    purpose = HTML(f'<b>{name}</b><div class="hds-soft">{PURPOSES[name]}</div>')
    return Box([purpose, VBox(controls)], **styled("export-part"))


class ExportPanel(Panel):
    def __init__(self, state: State, name: str, watches: Changed) -> None:
        super().__init__(state, name, watches)
        self.add_class("hds-wide").add_class("hds-export")
        absent = OF_GROUPS * (not has_groups(state.cohort))
        figures = [(one.label, name) for name, one in PICTURES.items() if name not in absent]
        self.figure = Dropdown(options=figures, description="Figure")
        self.table = Menu("Table", lambda _: None)
        self.row_level = switch("Include subjects' own values")
        self.courier = Courier()
        self.redraws_on(self.figure)
        self.sent, drawn, tabulated = (Busy("export-status") for _ in range(3))
        self.page = self._button(self._page, "html", self.sent, "Interactive page")
        self.page.button_style = "primary"
        report = self._button(self._report, "html", self.sent, "HTML report")
        images = (self._button(self._figure, format, drawn) for format in FIGURE_FORMATS)
        tables = (self._button(self._table, format, tabulated) for format in TABLE_FORMATS)
        self.children = [
            self.heading,
            _part("To send", row(self.page, report, self.row_level), self.sent),
            _part("Figure", row(self.figure, row(*images)), drawn),
            _part("Table", row(self.table, row(*tables)), tabulated),
            _part("Code", self.courier),
        ]

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        tables = {name: one.label for name, one in tables_for(scene).items()}
        self.table.offer(tables, self.table.value if self.table.value in tables else "hds")
        figure = copied_code.figure_code(scene, self.figure.value)
        self.courier.text = copied_code.code(scene) + figure

    def _button(self, make: Make, format: str, status: Busy, label: str = "") -> Button:
        def deliver(button: Button) -> None:
            button.disabled = True
            status.say("Working…")
            try:
                with status.doing("Working"):
                    name, content = make(self.state.scene, format)
                self.courier.download(f"{name}.{format}", content)
                status.say(f"{name}.{format} is in your downloads.")
            except Exception as error:
                status.value = problem(in_words(logged(error), self.state.view.original))
            except KeyboardInterrupt:
                status.say("Interrupted.")
            button.disabled = False
            self.state.redraws.request("results", self)

        button = Button(description=label or FORMAT_NAMES.get(format, format.upper()))
        button.on_click(deliver)
        return button

    def _figure(self, scene: Scene, format: str) -> tuple[str, bytes]:
        from ...charts.export import figure
        from ...drawing.matplotlib_renderer import figure_bytes

        return self.figure.value, figure_bytes(figure(scene, self.figure.value), format)

    def _table(self, scene: Scene, format: str) -> tuple[str, bytes]:
        return self.table.value, table_bytes(scene, format, self.table.value)

    def _report(self, scene: Scene, format: str) -> tuple[str, bytes]:
        from ...charts.report import report_html

        return "report", report_html(scene, self.row_level.value).encode()

    def _page(self, scene: Scene, format: str) -> tuple[str, bytes]:
        from ...charts.sharing.page import page_html

        return "page", page_html(scene, self.row_level.value).encode()
