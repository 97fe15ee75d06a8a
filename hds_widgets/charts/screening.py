"""The evidence for each of many markers, by the information test and by the Cox test."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..data.arrays import Bools, Ints
from ..drawing.description import Axis, Chart, Points
from ..drawing.style import BLUE, GREY, INK, ORANGE, round_up
from .subjects import evenly

FALSE_DISCOVERY_RATE = 0.05


def discoveries(tested: pd.DataFrame) -> Bools:
    """One line a marker: whether the information test finds it, and whether the Cox test does."""
    return tested[["q_value", "cox_q_value"]].to_numpy() <= FALSE_DISCOVERY_RATE


def evidence(tested: pd.DataFrame, opened: Hashable) -> Chart:
    """Of very many markers, the strongest thousand and a sample of the rest."""
    p_values = tested[["cox_p_value", "p_value"]].fillna(1).clip(lower=1e-300).to_numpy()
    logs = -np.log10(p_values)
    shown = np.union1d(np.argsort(-logs.max(axis=1))[:1000], evenly(len(logs), 2000))
    by_information, by_cox = discoveries(tested)[shown].T

    def points(places: Ints, colour: str, radius: float, **style: Any) -> Points:
        return Points(
            logs[places, 0], logs[places, 1], places, colour=colour, radius=radius, **style
        )

    marks = (
        points(shown[by_information], ORANGE, 5, label="By information"),
        points(shown[by_cox & ~by_information], BLUE, 5, label="By Cox alone"),
        points(
            np.flatnonzero([name == opened for name in tested.index]),
            INK,
            9,
            label="Open",
            shape="ring",
        ),
        points(shown[~by_cox & ~by_information], GREY, 3),
    )
    limits = 0, round_up(1.05 * logs.max(initial=3))
    x, y = Axis("Cox test, −log₁₀ p", limits), Axis("Information test, −log₁₀ p", limits)
    return Chart("Found", x, y, marks)
