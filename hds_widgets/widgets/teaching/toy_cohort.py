"""Twenty subjects to drag about, with the estimates following."""

from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
from traitlets import Int

from ...charts.toy_cohort import estimates, people
from ..bqplot_renderer import Plot
from ..card import Card
from ..parts import grid, row, styled, switch
from .lesson_widget import LessonWidget

START = pd.DataFrame(
    {
        "time": [0.5, 0.9, 1.4, 1.8, 2.2, 2.7, 3.1, 3.5, 4.0, 4.4, 4.9, 5.4, 5.9, 6.4, 7.0, 7.5, 8.1, 8.6, 9.2, 9.7],
        "event": np.array([1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1, 0, 0, 0], dtype=bool),
        "marker": [9.0, 7.4, 8.2, 4.6, 5.8, 8.6, 6.6, 3.0, 4.0, 7.0, 5.4, 6.2, 2.4, 3.6, 5.0, 1.4, 3.4, 4.4, 2.0, 1.0],
    }
)  # fmt: skip


class ToyCohort(LessonWidget):
    """A lesson on the measures: twenty subjects to drag about, with the curves following.

    A double-click censors a subject.

    Parameters
    ----------
    **traits
        Starting values for any of the traits.

    Attributes
    ----------
    subject : int
        From 1 to 20: the one that the sliders move; a trait.
    frame : DataFrame
        The table as it stands.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> toy = hw.ToyCohort()
    >>> toy.change(3, event=False)
    >>> len(toy.frame)
    20
    >>> toy.close()
    """

    name = "Toy cohort"
    subject = Int(1, min=1, max=len(START))

    def __init__(self, **traits: Any) -> None:
        super().__init__()
        self.frame, self._showing = START.copy(), False
        plot = Plot("Twenty subjects to drag", 416)
        self.people = Card(plot, hint="drag one; double-click to censor")
        self.hds = Card(Plot("HDS of the toy cohort", 196))
        self.auc = Card(Plot("AUC of the toy cohort", 196))
        self.cards, self.verdict = [self.people, self.hds, self.auc], Card().as_sentence()
        layer = plot.layer
        layer.gesture = "point"
        layer.observe(self._dragged, "pointer")
        layer.on_msg(self._received)
        scale = {"min": 0.1, "max": 9.9, "step": 0.1, "readout_format": ".1f", **styled("grow")}
        self._fields: dict[str, Any] = {
            name: ipywidgets.FloatSlider(description=name.capitalize(), **scale)
            for name in ("time", "marker")
        }
        self._fields["event"] = switch("Had the event")
        for name, control in self._fields.items():
            control.observe(lambda change, name=name: self._edited(name, change["new"]), "value")
        reset = ipywidgets.Button(description="Reset")
        reset.on_click(lambda _: self.reset())
        chooser = self.control(
            "subject", ipywidgets.Dropdown(options=range(1, len(START) + 1), description="Subject")
        )
        controls = row(chooser, *self._fields.values(), reset, kind="controls")
        cards = grid(self.people, ipywidgets.VBox([self.hds, self.auc]), self.verdict)
        self.begin(["subject"], traits, controls, cards)

    def change(self, subject: int, **values: float | bool) -> None:
        """Move or censor one subject.

        Parameters
        ----------
        subject : int
            From 1 to 20.
        **values
            Any of ``time``, ``marker`` and ``event``.
        """
        with self.lock:
            for name, value in values.items():
                self.frame.loc[subject - 1, name] = value
            self.subject = subject
            self.redraw(frozenset({"frame"}))

    def reset(self) -> None:
        with self.lock:
            self.frame = START.copy()
            self.redraw(frozenset({"frame"}))

    def redraw(self, changed: frozenset[str]) -> None:
        frame, chosen = self.frame, self.subject - 1
        self._showing = True
        for name, control in self._fields.items():
            control.value = frame.loc[chosen, name].item()
        self._showing = False
        self.people.draw(people(frame, chosen))
        hds, auc, words = estimates(frame)
        self.hds.draw(hds)
        self.auc.draw(auc)
        self.verdict.draw(words)

    def _edited(self, name: str, value: float | bool) -> None:
        if (
            not self._showing
            and abs(float(value) - float(self.frame.loc[self.subject - 1, name])) > 1e-6
        ):
            self.change(self.subject, **{name: value})

    def _dragged(self, change: Any) -> None:
        time, marker = np.clip(np.round(change["new"][:2], 1), 0.1, 9.9)
        self.change(int(change["new"][2]) + 1, time=time, marker=marker)

    def _received(self, _: Any, content: dict[str, int], buffers: Any) -> None:
        if "toggled" in content:
            self._toggled(int(content["toggled"]))

    def _toggled(self, row: int) -> None:
        if row >= 0:
            self.change(row + 1, event=not self.frame.loc[row, "event"])
