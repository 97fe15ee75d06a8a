"""What separates a text file's cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from .numerals import is_value

SPACE, ALIGNED = " ", r"\s{2,}"
# Spaces also occur inside cells, so they must fit much better than the others to be chosen.
_WEIGHTS = {"\t": 1, ";": 1, "|": 1, ",": 1, SPACE: 0.3, ALIGNED: 0.35}
_AFTER_QUOTE = re.compile(r'(?<=") +(?=[,;|\t\n]|$)')


def split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """The stripped cells of each row. Takes no more lines than the rows asked for need."""
    rows: Iterable[list[str]]
    if separator == SPACE:
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    if len(separator) > 1:
        rows = (re.split(separator, line.strip(" \n")) for line in lines)
    else:
        lines = (_AFTER_QUOTE.sub("", line) if '" ' in line else line for line in lines)
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    for row in rows:
        cells = list(map(str.strip, row))
        if separator == SPACE and cells[:1] == ["#"]:
            cells[:2] = [" ".join(cells[:2])]
        yield cells


def _fit(lines: list[str], separator: str) -> float:
    """High if lines split alike, into numbers and dates, below a line of as many names."""
    try:
        rows = [row for row in split(lines, separator) if any(row)]
    except csv.Error:
        return 0
    rows = [row for row in rows if not row[0].startswith("# ")] or rows
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    values = {
        at: sum(map(is_value, row[:20] + row[20:][-5:])) / min(width, 25)
        for at, row in enumerate(rows)
        if len(row) == width
    }
    first = next((at for at, share in values.items() if share), 0)
    named = 1 if first - 1 in values else 0.3
    return _WEIGHTS[separator] * named * (sum(values.values()) + 0.02 * count) / len(rows)


def find_separator(lines: list[str], given: str | None) -> str:
    if given is not None:
        return {r"\s+": SPACE, r"\t": "\t"}.get(given, given)
    if declared := re.match(r'"?sep=(.)"?$', lines[0] if lines else ""):
        return declared[1]
    return max(_WEIGHTS, key=lambda separator: _fit(lines, separator))
