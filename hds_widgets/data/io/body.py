"""The rows below the header, as a stream that pandas can be trusted with.

pandas fills a short line with blanks, drops leading zeros and forgets which line a row was on.
So blocks of lines are screened on their way to it, and the few that are not plain are checked
row by row.
"""

import csv
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import StringIO, TextIOBase
from itertools import chain, islice
from typing import IO

from ..errors import DataError
from .layout import Layout, Row, is_comment
from .screen import screen
from .separators import SPACE, split

BLOCK = 2**18  # characters; small enough to be screened in the processor's cache


def lines_from_the_top(text: IO[str]) -> Iterator[str]:
    """The lines after any byte-order mark."""
    text.seek(0)
    if text.read(1) != "\ufeff":
        text.seek(0)
    return iter(text.readline, "")


class Body(TextIOBase):
    """What has been read so far is described by ``skipped``, ``ragged`` and ``leading_zeros``."""

    def __init__(self, text: IO[str], separator: str, layout: Layout) -> None:
        self._text, self._separator, self._layout = text, separator, layout
        self._screener = ThreadPoolExecutor(1)
        self._width = len(layout.names)
        self._is_simple = len(separator.encode()) == 1 and separator != SPACE
        self.separator = separator if self._is_simple else "\t"
        self.skipped: list[int] = []
        self.ragged: list[int] = []
        self.leading_zeros: set[int] = set()
        self._number = layout.start
        # How comments, empty rows and repeated headers can begin.
        self._prefixes = {"#", '"#', '""', "\ufeff"}
        for row in layout.headers:
            self._prefixes |= {separator.join(row[:2]), f'"{row[0]}"{separator}'}
        list(islice(split(lines_from_the_top(text), separator), layout.start))
        first = self._next_block()
        self.is_empty = not first
        self._ahead: Callable[[], str] = lambda: first

    def read(self, size: int | None = -1, /) -> str:
        block, self._ahead = self._ahead(), self._next_block
        if len(block) >= BLOCK:  # a thread screens the next block while pandas parses this one
            self._ahead = self._screener.submit(self._next_block).result
        return block

    def close(self) -> None:
        self._screener.shutdown()
        super().close()

    def _next_block(self) -> str:
        while block := self._text.read(BLOCK) + self._text.readline():
            if "\0" in block:
                raise UnicodeError
            if not block.endswith("\n"):
                block = block.rstrip("\x1a").removesuffix("\n") + "\n"  # DOS marks the end so
            if self._is_simple and (count := self._screened(block)):
                self._number += count
                return block
            if block := self._checked(block):
                self._screened(block)
                return block
        return ""

    def _screened(self, block: str) -> int:
        """The number of rows, if the block is plain."""
        count, zeros = screen(block.encode(), self.separator, self._width, self._prefixes)
        self.leading_zeros |= zeros
        return count

    def _checked(self, block: str) -> str:
        """The block's rows of data, written plainly."""
        block = block.replace("\ufeff", "")  # where files were joined end to end
        lines, plain = StringIO(block), StringIO()
        writer = csv.writer(plain, delimiter=self.separator, lineterminator="\n")
        # A quoted cell may run on past the end of the block.
        rows = split(chain(lines, iter(self._text.readline, "")), self._separator, strict=True)
        try:
            while lines.tell() < len(block):
                self._number += 1
                row = next(rows)
                if self._is_data(row):
                    writer.writerow(row if len(row) == self._width else self._fitted(row))
                else:
                    self.skipped.append(self._number)
        except csv.Error as error:
            raise DataError(
                f"Line {self._number} has a stray or unclosed quotation mark ({error}). Remove or double it."
            ) from error
        return plain.getvalue()

    def _is_data(self, row: Row) -> bool:
        return any(row) and row not in self._layout.headers and not is_comment(row, self._width)

    def _fitted(self, row: Row) -> Row:
        layout = self._layout
        # An extra cell can push a value into an empty column of remarks.
        spare = layout.needed if len(row) > layout.usual else self._width
        if len(row) < layout.needed or any(row[spare:]):
            self.ragged.append(self._number)
        return (row + [""] * self._width)[: self._width]
