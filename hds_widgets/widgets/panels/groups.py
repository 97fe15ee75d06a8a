"""The panels that compare groups."""

from contextlib import suppress

from ...analysis.groups import Groups
from ...analysis.scene import Scene
from ...data.errors import DataError
from ..panel import Panel, time_plot
from ..parts import Menu, set_class, switch
from ..redraws import SLIDERS, Changed
from ..state import State


def groups_panel(state: State, name: str, watches: Changed) -> Panel:
    tooltip = "Fit the Cox score again in each group, rather than judge the whole cohort's"
    controls = []
    if len(state.cohort.marker_names) > 1:
        controls.append(state.bind("refit", switch("Refit the score in each group", tooltip)))
    return Panel(state, name, watches, time_plot(state, "HDS of each group"), controls=controls)


class GroupRatioPanel(Panel):
    """Choosing the group that the other menu has swaps the two."""

    def __init__(self, state: State, name: str, watches: Changed) -> None:
        self.new = Menu("Group", lambda place: self._choose(0, place))
        self.old = Menu("against", lambda place: self._choose(1, place))
        self._values: list[object] = []
        self._places = [0, 1]
        plot = time_plot(state, "Ratio of two groups")
        super().__init__(state, name, watches, plot, controls=[self.new, self.old])

    def update_controls(self, scene: Scene, changed: Changed) -> None:
        if changed <= SLIDERS | {"results"}:
            return
        labels, self._places = {}, [0, 1]
        with suppress(DataError):  # the plot says why there are no groups, or no pair
            found = Groups(scene)
            self._values = [group.value for group in found.usable]
            labels = {place: group.label for place, group in enumerate(found.usable)}
            self._places = [found.usable.index(group) for group in found.pair()]
        for menu, place in zip((self.new, self.old), self._places, strict=True):
            set_class(menu, "hidden", len(labels) < 2)
            if len(labels) > 1:
                menu.offer(labels, place)

    def _choose(self, side: int, place: int) -> None:
        places = self._places[::-1] if place == self._places[1 - side] else self._places[:]
        places[side] = place
        self.state.compared_groups = [self._values[one] for one in places]
