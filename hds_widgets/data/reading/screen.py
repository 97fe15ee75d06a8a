"""A quick look at many lines at once, for whatever pandas would misread without a word."""

import numpy as np

_NEWLINE, _QUOTE, _SPACE, _HASH, _ZERO = b'\n" #0'


def screen(lines: bytes, separator: str, width: int) -> tuple[int, set[int]]:
    """The number of rows, or 0 unless all are plain; and the columns with a leading zero.

    Plain lines have ``width`` cells, quotation marks only around whole cells, no padding, and are
    neither empty nor comments. The columns are known only if the first two hold.
    """
    text = np.frombuffer(b"\n" + lines, np.uint8)
    newline = text == _NEWLINE
    edge = newline | (text == ord(separator))
    before = after = edge  # the characters next to a cell's content
    if _QUOTE in lines:
        quote = text == _QUOTE
        outside = ~np.logical_xor.accumulate(quote)
        newline &= outside
        edge &= outside
        neither = ~(edge | quote)
        opens_late = quote[1:] & ~outside[1:] & neither[:-1]
        closes_early = quote[:-1] & outside[:-1] & neither[1:]
        if not outside[-1] or opens_late.any() or closes_early.any():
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

    starts = breaks[:-1] + 1
    first, second = text[starts], text[starts + 1]
    suspect = (np.diff(breaks) == width) | (first == _HASH)
    suspect |= (first == _QUOTE) & ((second == _QUOTE) | (second == _HASH))
    is_padded = False
    if _SPACE in lines:
        space = text == _SPACE
        is_padded = bool((before[:-1] & space[1:]).any() or (space[:-1] & after[1:]).any())
    return 0 if is_padded or suspect.any() else len(starts), set(np.flatnonzero(columns).tolist())
