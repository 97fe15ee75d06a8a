"""The tick boxes for the values of the status column."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from ...data.columns import as_values, column
from ...data.errors import counted
from ...data.file_notes import value_labels
from ...data.status import status_counts, status_key, status_spellings
from ...data.wording import FIELDS
from .ticks import MOST_SHOWN, Ticks

NONE_COMPETE = "None of these"


class StatusTicks:
    def __init__(self) -> None:
        self.events = Ticks(FIELDS["event_value"], "(tick the values that mean it)")
        self.competing = Ticks(FIELDS["competing_value"], "(after which the event cannot happen)")

    def changes(self, field: Ticks) -> dict[str, Any]:
        if field is self.events:
            return {"event_value": list(field.value) or None}
        # "None of these" and a status exclude each other, and the later tick holds.
        if list(field.value[-1:]) == [None]:
            return {"competing_value": []}
        return {"competing_value": [one for one in field.value if one is not None] or None}

    def clear(self) -> None:
        self.events.options = self.competing.options = []

    def show(
        self, frame: pd.DataFrame, name: Hashable, arguments: dict[str, Any]
    ) -> dict[str, Any]:
        """Returns the given values as the column has them, without those that it lacks."""
        cells = column(frame, name, "status")
        counts = status_counts(cells)
        # Text is compared in lower case, but shown as the file spells it.
        words: dict[Any, str] = status_spellings(cells.unique())
        twin: dict[object, object] = {}
        # A labelled column may hold either the codes or the labels.
        for code, label in value_labels(frame, name).items():
            pair = status_key(code), status_key(label)
            words |= dict.fromkeys(pair, f"{pair[0]} = {label}")
            twin |= {pair[0]: pair[1], pair[1]: pair[0]}

        def wanted(argument: str) -> list[Any]:
            keys = map(status_key, as_values(arguments.get(argument, [])))
            both = (one for key in keys for one in (key, twin.get(key)))
            return list(dict.fromkeys(one for one in both if one in counts))

        events = wanted("event_value")
        competing = [value for value in wanted("competing_value") if value not in events]
        commonest = sorted(counts, key=counts.__getitem__, reverse=True)[:MOST_SHOWN]
        shown = {*commonest, *events, *competing}
        options = [
            (f"{words.get(value, value)} ({counted(count, 'row')})", value)
            for value, count in counts.items()
            if value in shown
        ]
        others = [(label, value) for label, value in options if value not in events]
        is_none = not as_values(arguments.get("competing_value"))
        is_asked = competing or (events and len(others) > 1)
        self.events.options, self.events.value = options, events
        self.competing.options = [*others, (NONE_COMPETE, None)] if is_asked else []
        self.competing.value = [None] if is_none else competing
        return {
            "event_value": events or None,
            "competing_value": [] if is_none else competing or None,
        }
