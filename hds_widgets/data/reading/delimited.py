"""Splitting text into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from ..errors import DataError

SEPARATORS = "\t;|, "


def _lines(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(
        StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )


def _regularity(sample: str, separator: str) -> tuple[bool, float, int]:
    """Whether a separator splits lines at all, the share split alike, and into how many cells."""
    try:
        lines = [
            line
            for line in islice(_lines(sample, separator, False), 200)
            if line and not line[0].startswith("#")
        ]
    except csv.Error:
        return False, 0, 0
    if not lines:
        return False, 0, 0
    width, count = Counter(map(len, lines)).most_common(1)[0]
    # Decimal commas split data lines alike too, but leave the true separator inside the cells.
    stronger = SEPARATORS[: SEPARATORS.index(separator)]
    leftovers = sum(any(mark in "".join(line) for mark in stronger) for line in lines) > 0.9 * len(
        lines
    )
    return width > 1, count / len(lines) - 0.5 * (leftovers or separator == " "), width


def split_cells(text: str) -> tuple[list[list[str]], str]:
    """The cells of each line, and the separator."""
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if declared := re.match(r'"?sep=(.)"?[\r\n]', text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max(SEPARATORS, key=lambda mark: _regularity(text[:2_000_000], mark))
    lines: list[list[str]] = []
    try:
        lines.extend(_lines(re.sub(r'(?<=") +(?=[,;|\t\r\n])', "", text), separator, True))
    except csv.Error as error:
        raise DataError(
            f"Line {len(lines) + 1} has a stray or unclosed quotation mark ({error}). Remove or double it."
        ) from error
    return lines, separator
