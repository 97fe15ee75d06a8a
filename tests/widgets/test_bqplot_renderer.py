from dataclasses import replace

import bqplot
import ipywidgets
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hds_widgets.drawing.description import Table, Text
from hds_widgets.widgets.bqplot_renderer import Axes, Plot
from hds_widgets.widgets.card import Card
from hds_widgets.widgets.parts import close_all

from ..charts.made_up import CHART, HOSTILE, LINE


@pytest.fixture
def card():
    made = Card(Plot("Made up"))
    made.draw(CHART)
    yield made
    close_all([made])


def limits(card):
    scale = card.plots[0].figure.axes[1].scale
    return scale.min, scale.max


def test_a_chart(card):
    figure, layer = card.plots[0].figure, card.plots[0].layer
    reference, area, band, line = figure.marks
    assert isinstance(figure.axes[1].scale, bqplot.LogScale) and limits(card) == (1, 100)
    assert_array_equal([line.x, line.y], [LINE.x, LINE.y])
    assert (line.line_style, line.colors) == ("dashed", ["var(--hds-ink)"])
    assert_array_equal([reference.x, reference.y], [[0, 10], [1.5, 1.5]])
    assert area.fill == band.fill == "inside" and area.y.tolist() == [2, 2, 3]
    assert 0 < band.y.min() < 1 and 100 < band.y.max() < np.inf and 3 not in band.x
    points = np.frombuffer(layer.points, "<f4").reshape(-1, 4)
    assert_allclose(points, [[0.1, 0, 0, 7], [0.2, 0.5, 0, 8], [0.3, 1.5, 0, 9]])
    assert_allclose(np.frombuffer(layer.segments, "<f4"), [0.1, 0, 0.4, 0.5, 7])
    blue, _, orange, blank = np.frombuffer(layer.image, np.uint8).reshape(4, 4).tolist()
    assert (blue, orange, blank[3]) == ([31, 131, 201, 240], [213, 94, 0, 240], 0)
    assert layer.image_box == [2, 6, 10, 1, 2]
    assert (layer.footnotes, layer.fades) == ([[0, "1,200"], [5, "3"]], [[5, 10]])
    assert layer.message == "A message"
    assert [stroke["name"][:1] for stroke in layer.strokes] == [[], [HOSTILE], ["CI"]]
    assert ">Event<" in card.heading.value and ">CI<" not in card.heading.value


def test_too_many_lines_to_name_in_place_get_a_key(card):
    card.draw(replace(CHART, marks=tuple(replace(LINE) for _ in range(8))))
    assert card.plots[0].layer.strokes == [] and card.below.value.count("&lt;b&gt;$") == 8


def test_only_what_has_changed_is_sent(card, monkeypatch):
    sent, marks = [], card.plots[0].figure.marks
    monkeypatch.setattr(
        ipywidgets.Widget, "_send", lambda widget, data, **_: sent.append((widget, *data["state"]))
    )
    card.draw(replace(CHART, marks=tuple(map(replace, CHART.marks))))
    assert sent == []
    card.draw(replace(CHART, marks=(replace(LINE, y=LINE.y + 1), *CHART.marks[1:])))
    assert sent == [(marks[-1], "y"), (card.plots[0].layer,)]  # the line's course, as bytes
    assert card.plots[0].figure.marks == marks


@pytest.mark.parametrize(
    ("axes", "needed", "expected"),
    [
        (Axes.HOLD, (2, 500), (1, 100)),
        (Axes.REFIT, (2, 500), (2, 500)),
        (Axes.GROW, (2, 500), (1, 500)),
        (Axes.GROW, (1, 11), (1, 100)),
        (Axes.GROW, (1, 9), (1, 9)),
    ],
)
def test_axes_hold_or_move_as_told(card, axes, needed, expected):
    card.draw(replace(CHART, y=replace(CHART.y, limits=needed)), axes)
    assert limits(card) == expected


def test_a_curve_beyond_a_held_axis_says_so(card):
    card.draw(replace(CHART, marks=(replace(LINE, y=LINE.y * 100),)), Axes.HOLD)
    assert "off the scale" in card.plots[0].layer.message


def test_a_failure_leaves_nothing_stale(card):
    card.fail("Name", "No fit")
    figure, layer = card.plots[0].figure, card.plots[0].layer
    assert [len(mark.y) for mark in figure.marks[1:]] == [0, 0, 0]
    assert layer.points == layer.segments == layer.image == b""
    assert (layer.message, card.heading.value) == ("No fit", "<b>Name</b>")


@pytest.mark.parametrize(
    "block", [Text(HOSTILE, HOSTILE), Table(HOSTILE, (("a", "b"), (HOSTILE, "1")))]
)
def test_users_text_stays_text(block):
    card = Card()
    card.draw(block)
    assert (card.heading.value + card.below.value).count("&lt;b&gt;$") == 2
    close_all([card])
