"""Twenty subjects to drag about, with the estimates following."""

from functools import partial
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
from traitlets import Int

from ...charts.toy_cohort import EXPLANATIONS, estimates, people
from ...data.arrays import Ints
from ..bqplot_renderer import Axes, Plot
from ..card import Card
from ..parts import grid, row, styled, switch
from ..sliders import Coupling
from .lesson_widget import LessonWidget

PLOTS = ("Twenty subjects to drag", "HDS of the toy cohort", "AUC of the toy cohort")
START = pd.DataFrame(
    {
        "time": [0.5, 0.9, 1.4, 1.8, 2.2, 2.7, 3.1, 3.5, 4.0, 4.4, 4.9, 5.4, 5.9, 6.4, 7.0, 7.5, 8.1, 8.6, 9.2, 9.7],
        "event": np.array([1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1, 0, 0, 0], dtype=bool),
        "marker": [9.0, 7.4, 8.2, 4.6, 5.8, 8.6, 6.6, 3.0, 4.0, 7.0, 5.4, 6.2, 2.4, 3.6, 5.0, 1.4, 3.4, 4.4, 2.0, 1.0],
    }
)  # fmt: skip


class ToyCohort(LessonWidget):
    """A lesson on the measures: twenty subjects to drag about, with the curves following.

    A double-click censors a subject. Buttons put the markers in perfect order, or shuffle them.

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
        self.frame, self._deals = START.copy(), 0
        self.people, self.hds, self.auc = self.cards = [
            Card(Plot(label), hint="drag one" * (label == PLOTS[0]), explanation=words)
            for label, words in zip(PLOTS, EXPLANATIONS, strict=True)
        ]
        self.verdict, layer = Card().as_sentence(), self.people.plots[0].layer
        layer.gesture = "point"
        layer.observe(self._dragged, "pointer")
        layer.on_msg(self._received)
        scale = {"min": 0.1, "max": 9.9, "step": None, "readout_format": ",.1f", **styled("grow")}
        self._couplings = {
            name: Coupling(
                ipywidgets.FloatSlider(description=name.capitalize(), **scale),
                START.loc[0, name],
                partial(self._edited, name),
            )
            for name in ("time", "marker")
        }
        self._event = switch("Had the event")
        self._event.observe(lambda change: self._edited("event", change["new"]), "value")
        moves = {
            "Perfect order": self._order,
            "Shuffle markers": self._shuffle,
            "Reset": self.reset,
        }
        buttons = [ipywidgets.Button(description=label) for label in moves]
        for button, move in zip(buttons, moves.values(), strict=True):
            button.on_click(lambda _, move=move: move())
        chooser = self.control(
            "subject", ipywidgets.Dropdown(options=range(1, len(START) + 1), description="Subject")
        )
        sliders = (coupling.slider for coupling in self._couplings.values())
        controls = row(chooser, *sliders, self._event, *buttons, kind="controls")
        cards = grid(self.people, self.hds, self.verdict, self.auc).add_class("hds-toy")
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
        """Put every subject back."""
        with self.lock:
            self.frame, self._deals = START.copy(), 0
            self.redraw(frozenset({"frame"}))

    def _order(self) -> None:
        """The earlier a subject's time, the higher their marker."""
        self._deal(self.frame["time"].rank(method="first", ascending=False).to_numpy(int) - 1)

    def _shuffle(self) -> None:
        """The deals come in a fixed series, so that a class sees the same ones."""
        self._deals += 1
        self._deal(np.random.default_rng(self._deals).permutation(len(self.frame)))

    def _deal(self, ranks: Ints) -> None:
        with self.lock:
            self.frame["marker"] = np.sort(self.frame["marker"])[ranks]
            self.redraw(frozenset({"frame"}))

    def redraw(self, changed: frozenset[str]) -> None:
        frame, chosen = self.frame, self.subject - 1
        for name, coupling in self._couplings.items():
            coupling.show(float(frame.loc[chosen, name]))
        self._event.value = bool(frame.loc[chosen, "event"])
        self.people.draw(people(frame, chosen))
        hds, auc, words = estimates(frame)
        self.hds.draw(hds, Axes.GROW)
        self.auc.draw(auc)
        self.verdict.draw(words)
        self.picture_is_old()

    def _edited(self, name: str, value: float | bool) -> None:
        if value != self.frame.loc[self.subject - 1, name]:
            self.change(self.subject, **{name: value})

    def _dragged(self, change: Any) -> None:
        *place, index = change["new"][:3]
        if change["new"][3:]:  # a click, which only chooses
            self.subject = int(index) + 1
        else:
            time, marker = np.clip(np.round(place, 1), 0.1, 9.9)
            self.change(int(index) + 1, time=time, marker=marker)

    def _received(self, _: Any, content: dict[str, int], buffers: Any) -> None:
        if "toggled" in content:
            self._toggled(int(content["toggled"]))

    def _toggled(self, row: int) -> None:
        if row >= 0:
            self.change(row + 1, event=not self.frame.loc[row, "event"])
