"""Errors and warnings about the user's data."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

Answers = dict[str, dict[str, Any]]


class DataError(ValueError):
    """The data cannot be used as given. The message names the cause and the remedy."""


class FitError(DataError):
    """A model has no finite estimate on these data; ``marker`` numbers the one to blame."""

    marker = 0


class Doubt(DataError):
    """The cohort is probably not what the user thinks.

    ``answers`` maps each thing that the user might mean, in words, to the arguments that say so.
    """

    def __init__(self, message: str, answers: Answers | None = None) -> None:
        super().__init__(message)
        self.answers = answers or {}


class DataWarning(UserWarning):
    """Part of the data was left out, or deserves a second look."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, separated by commas."""
    shown = [str(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def counted(number: int, noun: str) -> str:
    """'1 row' or '2 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
