"""The estimators that have set a ``name``. Each is checked as its class is defined."""

import inspect
from typing import Any

NAMED: list[Any] = []


def register(kind: Any) -> None:
    """One that is defined again in its own module, as by a cell run again, replaces the earlier."""
    called = kind.__name__
    if not hasattr(kind, "label"):
        raise TypeError(f'{called} has a name but no label. Add label = "..." for the menus.')
    for argument in inspect.signature(kind).parameters.values():
        if argument.default is argument.empty:
            raise TypeError(
                f"The explorer makes {called} without arguments. Give {argument.name} a default."
            )
    # Two may share a name if they are for different cases, as the AUCs are.
    rivals = [
        other
        for other in NAMED
        if other.name == kind.name and {other.cases, kind.cases} != {"incident", "cumulative"}
    ]
    for other in rivals:
        if other.__module__ != kind.__module__:
            raise TypeError(f"The name {kind.name!r} is {other.__name__}'s. Give {called} another.")
    NAMED[:] = [*(other for other in NAMED if other not in rivals), kind]
