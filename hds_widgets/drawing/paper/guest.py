"""A panel in a user's own figure. Its axes shrink to make room, as they would for a colour bar."""

from typing import Any

import numpy as np
from matplotlib.gridspec import GridSpec, SubplotSpec
from matplotlib.transforms import Bbox

from ...data.arrays import Floats
from ...data.caller import warn
from .layout import Figure, has_engine
from .panel import PAD, Panel

SMALLEST = 20


class _Slot(SubplotSpec):
    """The user's place for the axes, less what their words need beyond the gaps that are there.

    So it holds whatever the user then does with the margins, by ``tight_layout`` or by hand.
    ``needs`` is the room at the left, below, at the right and above.
    """

    def __init__(self, given: SubplotSpec) -> None:
        super().__init__(given.get_gridspec(), given.num1, given.num2)
        self.needs: Floats = np.zeros(4)
        self.neighbours: list[_Slot] = [self]

    def cell(self, figure: Any) -> Bbox:
        """With its share of the gaps, in points."""
        home, grid = super().get_position(figure), self.get_gridspec()
        bottoms, tops, lefts, rights = grid.get_grid_positions(figure)
        across = lefts[1] - rights[0] if len(lefts) > 1 else 0
        down = bottoms[0] - tops[1] if len(tops) > 1 else 0
        outer = Bbox.unit() if isinstance(grid, GridSpec) else grid[:, :].get_position(figure)
        corners = (
            outer.x0 if self.is_first_col() else home.x0 - 0.85 * across,
            outer.y0 if self.is_last_row() else home.y0 - 0.7 * down,
            outer.x1 if self.is_last_col() else home.x1 + 0.15 * across,
            outer.y1 if self.is_first_row() else home.y1 + 0.3 * down,
        )
        return Bbox(np.reshape(corners, (2, 2)) * _size(figure))

    def get_position(self, figure: Any) -> Bbox:
        home, cell = super().get_position(figure).get_points() * _size(figure), self.cell(figure)
        needs = self.needs.copy()
        needs[1::2] = np.max([one.needs[1::2] for one in self.neighbours], axis=0)
        high = np.minimum(home[1], cell.max - needs[2:])
        low = np.minimum(np.maximum(home[0], cell.min + needs[:2]), high - SMALLEST)
        return Bbox(np.array([low, high]) / _size(figure))


def _size(figure: Any) -> Floats:
    return 72 * np.array(figure.bbox.size) / figure.dpi


def settle(panel: Panel) -> None:
    """Fit a panel's words to its figure, and its axes to them."""
    ax: Any = panel.ax
    figure, given = ax.figure, ax.get_subplotspec()
    if isinstance(figure, Figure) and panel in figure.panels:
        figure.arrange()
        return
    if given is None:  # placed by hand, and so left there
        wide, tall = ax.get_position().size * _size(figure)
        left = panel.across(wide + 40, tall).before
        panel.down(wide + left, left, wide)
        return
    slot = given if isinstance(given, _Slot) else _Slot(given)
    cell = slot.cell(figure)
    for _ in range(2):
        tall = slot.get_position(figure).height * _size(figure)[1]
        slot.needs[::2] = np.add(sides := panel.across(cell.width - 2 * PAD, tall), PAD)
        x0, x1 = slot.get_position(figure).intervalx * _size(figure)[0]
        above, below = panel.down(cell.x1 - PAD - x0 + sides.before, sides.before, x1 - x0)
        later_title = 2.2 * panel.font.get_size_in_points() * (not ax.get_title())
        slot.needs[1::2] = below + PAD, above + later_title
    if cell.height - slot.needs[1::2].sum() < SMALLEST:
        warn(
            "These axes have too little room for the legend, the numbers at risk and the footnote. "
            "Make the figure taller, or give note=False."
        )
    if has_engine(figure):
        return
    ax.set_subplotspec(slot)
    # Neighbours keep a common top and bottom.
    row = [one for one in figure.axes if _is_beside(one.get_subplotspec(), slot)]
    for one in row:
        one.get_subplotspec().neighbours = [other.get_subplotspec() for other in row]
        one.set_subplotspec(one.get_subplotspec())


def _is_beside(other: object, slot: _Slot) -> bool:
    if not isinstance(other, _Slot):
        return False
    return other.get_gridspec() is slot.get_gridspec() and other.rowspan == slot.rowspan
