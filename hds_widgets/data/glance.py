"""A column's values in a few words. They are cells, so they are for the screen alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .arrays import Floats
from .columns import MISSING_WORDS, distinct_text, holds_lists, parse_numbers
from .errors import listing
from .time_scale import holds_dates

FEW_NUMBERS, COMMONEST, LONGEST = 4, 3, 16


@dataclass(frozen=True)
class Glance:
    values: str = ""
    gaps: str = ""

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.values, self.gaps]))


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"


def glance(values: pd.Series) -> Glance:
    """The range, or the commonest values with their counts; and how many are missing."""
    if holds_lists(values):
        return Glance("lists")
    if values.dtype.kind == "M":
        missing = int(values.isna().sum())
        words = f"dates, {_day(values.min())} to {_day(values.max())}"
    else:
        numbers, is_text = parse_numbers(values)
        known = numbers[~np.isnan(numbers)]
        missing = len(values) - len(known) - int(is_text.sum())
        if holds_dates(values):
            words = f"dates, such as {_shortened(str(values.dropna().iloc[0]))}"
        elif len(known) > is_text.sum() and _are_many(known):
            words = f"{_figure(known.min())} to {_figure(known.max())}"
            words += " days" * (values.dtype.kind == "m")
            words += f"; {is_text.sum():,} with text" * bool(is_text.any())
        else:
            words, missing = _commonest(values)
    if missing == len(values):
        return Glance("empty")
    return Glance(words, f"{missing:,} missing" * bool(missing))


def _are_many(numbers: Floats) -> bool:
    """The first few usually settle it."""
    return any(len(pd.unique(part)) > FEW_NUMBERS for part in (numbers[:100], numbers))


def _day(moment: pd.Timestamp) -> str:
    return str(moment)[:10]


def _commonest(values: pd.Series) -> tuple[str, int]:
    rows, words = distinct_text(values)
    counts = pd.Series(np.bincount(rows % len(words), minlength=len(words)), words)
    counts = counts[~words.str.casefold().isin(MISSING_WORDS).to_numpy()]
    shown = (
        f"{_shortened(str(word))} ({count:,})" for word, count in counts.nlargest(COMMONEST).items()
    )
    others = f" and {len(counts) - COMMONEST:,} more" * (len(counts) > COMMONEST)
    return listing(shown) + others, len(values) - int(counts.sum())


def _shortened(word: str) -> str:
    return word.removesuffix(".0") if len(word) <= LONGEST else word[: LONGEST - 1] + "…"
