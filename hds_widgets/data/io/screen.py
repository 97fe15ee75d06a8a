"""A quick look at many lines at once, for whatever pandas would misread without a word."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools

_NEWLINE, _QUOTE, _ZERO = b'\n"0'


def _odd_so_far(marks: Bools) -> Bools:
    """``np.logical_xor.accumulate``, which is slow, done on 64 marks at a time."""
    bits = np.packbits(marks, bitorder="little")
    words = np.append(bits, np.zeros(-len(bits) % 8, np.uint8)).view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words << shift
    words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> 63)
    return np.unpackbits(words.view(np.uint8), count=len(marks), bitorder="little").view(bool)


def _any_begins(text: NDArray[np.uint8], starts: NDArray[np.intp], prefixes: Iterable[str]) -> bool:
    first = text[starts]
    for prefix in map(str.encode, prefixes):
        left = starts[first == prefix[0]]
        for at in range(1, len(prefix)):
            if len(left):
                left = left[text.take(left + at, mode="clip") == prefix[at]]
        if len(left):
            return True
    return False


def screen(
    lines: bytes, separator: str, width: int, prefixes: Iterable[str]
) -> tuple[int, set[int]]:
    """The number of rows, or 0 unless all are plain; and the columns with a leading zero.

    Plain rows have ``width`` cells and quotation marks only around whole cells; without that the
    columns are not known. They are not empty or padded, and begin with none of ``prefixes``.
    """
    text = np.frombuffer(b"\n" + lines, np.uint8)
    newline = text == _NEWLINE
    edge = newline | (text == ord(separator))
    before = after = edge  # the characters next to a cell's content
    if _QUOTE in lines:
        quote = text == _QUOTE
        inside = _odd_so_far(quote)
        newline &= ~inside
        edge &= ~inside
        bare = ~(inside | edge | quote)
        if inside[-1] or (quote[1:] & bare[:-1]).any() or (quote[:-1] & bare[1:]).any():
            return 0, set()
        before, after = edge.copy(), edge.copy()
        before[1:] |= quote[1:] & edge[:-1]
        after[:-1] |= quote[:-1] & edge[1:]

    edges = np.flatnonzero(edge)
    breaks = edges[::width]
    if len(edges) != (np.count_nonzero(newline) - 1) * width + 1 or not newline[breaks].all():
        return 0, set()

    zeros = np.flatnonzero(before[:-2] & (text[1:-1] == _ZERO) & (text[2:] - _ZERO < 10))
    columns = np.bincount((np.searchsorted(edges, zeros, "right") - 1) % width)

    is_odd = (np.diff(breaks) == width).any() or _any_begins(text, breaks[:-1] + 1, prefixes)
    for blank in (one for one in b" \t" if one in lines and one != ord(separator)):
        space = text == blank
        is_odd |= (before[:-1] & space[1:]).any() or (space[:-1] & after[1:]).any()
    return 0 if is_odd else len(breaks) - 1, set(np.flatnonzero(columns).tolist())
