"""The controls of causes: which is judged, and which statuses compete."""

from collections.abc import Callable
from html import escape

import ipywidgets

from ..analysis.causes import competing_statuses, has_causes, other_statuses
from ..data.causes import Key
from ..data.cohort import Cohort
from ..data.errors import DataError
from .parts import Menu, problem, row, set_class, styled, switch
from .private import BUTTON, PrivateHTML
from .state import State

QUESTION = "Which of these endings rule the event out, as death from another cause would?"
NONE = "none"


def is_askable(cohort: Cohort) -> bool:
    """Whether there is any choice of competing statuses to make."""
    return len(other_statuses(cohort)) > 1 or has_causes(cohort)


class CauseControls(ipywidgets.VBox):
    """The statuses may be free text, so they are shown privately, and are in no trait that is sent.

    They show by themselves while nobody has said which compete. The ``opener`` shows them again,
    and the ``bar`` has the choice of cause.
    """

    def __init__(self, state: State) -> None:
        self._state, self._keys = state, other_statuses(state.cohort)
        self.cause = Menu("Cause", self._choose)
        tooltip = "Overlay the HDS curve of every cause"
        self.overlay = state.bind("show_causes", switch("All causes", tooltip))
        self.opener = ipywidgets.ToggleButton(description="Competing…", tooltip=QUESTION)
        self.opener.observe(lambda _: self.show(state.view.original), "value")
        self.bar = row(self.cause, self.overlay, kind="causes")
        self.statuses = PrivateHTML(self._pressed, **styled("statuses"))
        self.problem = PrivateHTML()
        super().__init__([self.statuses, self.problem])

    def show(self, cohort: Cohort) -> None:
        statuses, competing = cohort.statuses, competing_statuses(cohort)
        self.cause.offer({name: name for name in cohort.causes}, cohort.cause)
        set_class(self.bar, "hidden", not has_causes(cohort))
        buttons = [
            _toggle(str(number), statuses.name_of(key), key in competing)
            for number, key in enumerate(self._keys)
        ]
        buttons.append(_toggle(NONE, "None of them", statuses.is_settled and not competing))
        words = QUESTION
        if statuses.is_settled:
            words = f"Competing with {cohort.causes[0]}:"
        else:
            self.opener.value = True
        self.opener.disabled = not statuses.is_settled
        self.statuses.value = f"{escape(words)}{''.join(buttons)}" * self.opener.value
        self.problem.value = ""

    def _choose(self, cause: str) -> None:
        self._attempt(lambda: setattr(self._state, "cause", cause))

    def _pressed(self, value: str) -> None:
        chosen: list[Key] = []
        if value != NONE:
            key, before = self._keys[int(value)], competing_statuses(self._state.view.original)
            chosen = [one for one in before if one != key] if key in before else [*before, key]
        self._attempt(lambda: setattr(self._state, "competing_value", chosen))

    def _attempt(self, change: Callable[[], None]) -> None:
        try:
            change()
        except DataError as error:
            self.show(self._state.view.original)
            self.problem.value = problem(error)


def _toggle(value: str, label: str, pressed: bool) -> str:
    state = str(pressed).lower()
    return (
        f'<button class="{BUTTON}" value="{value}" aria-pressed="{state}">{escape(label)}</button>'
    )
