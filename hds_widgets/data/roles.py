"""Which column of a user's table plays which part."""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .columns import as_values
from .errors import Answers, DataError, Doubt, listing
from .wording import field, say

MarkerSpec = str | Sequence[Hashable]

CLOSING = "closing="
"""The name of the column that a single closing date makes."""
DOUBTS = ("times", "status", "lost_rows", "summary_rows", "late_events")
DESIGN = ("weight", "strata", "group")


@dataclass(frozen=True)
class Roles:
    """The arguments of ``Cohort`` and ``Cohort.from_visits`` that say how to read the table."""

    time: Any
    event: Hashable | None
    markers: MarkerSpec
    event_value: object = None
    start: Hashable | None = None
    visit: Hashable | None = None
    subject: Hashable | None = None
    origin: Hashable | None = None
    closing: Any = None
    log: Sequence[Hashable] = ()
    missing: Mapping[Hashable, object] = dataclasses.field(default_factory=dict)
    allow: str | Sequence[str] = ()
    time_unit: str = ""
    competing_value: object = None
    weight: Hashable | None = None
    strata: Any = None
    group: Any = None
    interpolate: bool = False

    def __post_init__(self) -> None:
        if self.time is None or not self.times:
            raise DataError(f"Name the column of follow-up times as {field('time')}.")
        if self.event is None and self.closing is None:
            raise DataError(
                f"Name the status column as {field('event')}. If there is only an event date, "
                "blank for those who have not had it, give the date on which follow-up closed as "
                f"{field('closing')}."
            )
        if self.closing is None and self.event in self.times:
            raise DataError(
                f"Column {self.event!r} cannot be both time and status. If it is blank for those "
                "who have not had the event, give the end of their follow-up as "
                f"{field('closing')}."
            )
        if (
            self.status is None
            and self.competing_value is not None
            and as_values(self.competing_value)
        ):
            raise DataError(
                f"{field('competing_value')} names values of a status column. Give it as "
                f"{field('event')}."
            )
        if isinstance(self.weight, list | pd.Index):
            raise DataError(
                f"{field('weight')} names one column. Add the weights to the table first."
            )
        for role in DESIGN:
            if isinstance(getattr(self, role), np.ndarray | pd.Series | pd.Categorical):
                raise DataError(f"{field(role)} names a column. Add the values to the table first.")
            for name in self.columns_of(role):
                if name in (*self.times, self.event):
                    raise DataError(
                        f"Column {name!r} is the outcome, so it cannot be {field(role)} too. Choose "
                        "something that was known at the start."
                    )
        if not isinstance(self.missing, Mapping):
            raise DataError(
                say(
                    "Give missing= the codes of each column, as in {'status': [9]}.",
                    f"List the codes of each column under {field('missing')}.",
                )
            )
        if unknown := [name for name in as_values(self.allow) if name not in DOUBTS]:
            raise DataError(
                say(
                    f"allow= takes {listing(map(repr, DOUBTS))}; not {unknown[0]!r}.",
                    f"There is no doubt {unknown[0]!r} to overrule. Take it back with its ✕.",
                )
            )

    @property
    def times(self) -> list[Hashable]:
        """The time columns, in order of preference. A tuple is one label, as in pandas."""
        return list(self.time) if isinstance(self.time, list | pd.Index) else [self.time]

    @property
    def status(self) -> Hashable | None:
        """The status column; None where having an event date is the status."""
        return None if self.event in self.times else self.event

    @property
    def identifier(self) -> Hashable | None:
        return None if self.subject is False else self.subject

    def columns_of(self, role: str) -> list[Hashable]:
        """Those that "weight", "strata" or "group" names."""
        given = getattr(self, role)
        if given is None:
            return []
        return list(given) if isinstance(given, list | pd.Index) else [given]

    def for_table(self, frame: pd.DataFrame) -> "Roles":
        """With a tuple of strata or groups as a list, unless it is the label of one column."""
        given = {role: getattr(self, role) for role in ("strata", "group")}
        lists: dict[str, Any] = {
            role: list(names)
            for role, names in given.items()
            if isinstance(names, tuple) and names not in frame.columns
        }
        return replace(self, **lists)

    @property
    def design_columns(self) -> list[Hashable]:
        """Those of the weights, strata and groups. Unlike the outcome, they may be markers too."""
        return [name for role in DESIGN for name in self.columns_of(role)]

    def outcome_columns(self, frame: pd.DataFrame) -> list[Hashable]:
        """The columns that say who was followed, for how long, and with what outcome."""
        closing = self.closing if self.closes_by_column(frame) else None
        names = [self.status, self.start, self.visit, self.identifier, self.origin, closing]
        return [*self.times, *(name for name in names if name is not None)]

    def closes_by_column(self, frame: pd.DataFrame) -> bool:
        return isinstance(self.closing, Hashable) and self.closing in frame.columns

    def allows(self, doubt: str) -> bool:
        return doubt in as_values(self.allow)

    def doubt(
        self,
        problem: str,
        *,
        allow: tuple[str, str] | None = None,
        codes: tuple[Hashable, list[Any]] | None = None,
        others: Answers | None = None,
    ) -> Doubt:
        """An error that ends with the ways to settle it.

        ``allow`` is the doubt's name, and in words what overruling it does; ``codes`` are a column
        and those of its values that may mean missing; ``others`` are answers that ``problem`` gives.
        """
        answers: Answers = {}
        if codes is not None:
            name, values = codes
            if name == CLOSING:
                return Doubt(
                    say(
                        f"closing={self.closing!r} is neither a column of the table nor a time of the "
                        "same kind as the others. Give a whole date, such as '2021-12-31', for dates.",
                        f"{field('closing')}, {self.closing!r}, is neither a column of the table nor a "
                        "time of the same kind as the others. Give a whole date, such as 2021-12-31, for "
                        "dates.",
                    )
                )
            label = "Treat them as missing"
            if self.status is None and name == self.times[0]:
                label = "Count them as having no event"
                problem += (
                    " If they had the event on an unknown date, name a status column as "
                    f"{field('event')}."
                )
            known = as_values(self.missing.get(name, []))
            answers[label] = {"missing": {**self.missing, name: known + values}}
        if allow is not None:
            answers[allow[1]] = {"allow": [*as_values(self.allow), allow[0]]}
        # The form has a button for each.
        remedies = [
            say(f" To {label[0].lower()}{label[1:]}, give {name}={value!r}.", "")
            for label, arguments in answers.items()
            for name, value in arguments.items()
        ]
        return Doubt(problem + "".join(remedies), {**(others or {}), **answers})
