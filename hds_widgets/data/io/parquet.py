"""Parquet files."""

from collections.abc import Iterator
from typing import IO

import pandas as pd


def growing_size(stream: IO[bytes]) -> Iterator[int]:
    """Ever closer lower bounds on the unpacked size, found without holding the table.

    The sizes that the file states are not enough, since it stores a repeated value only once.
    """
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream)
    about = file.metadata
    yield sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    size, varying = 0, []
    for field in file.schema_arrow:
        try:
            size += about.num_rows * max(field.type.bit_width // 8, 1)
        except ValueError:  # text and lists have no fixed width
            varying.append(field.name)
    yield size
    for batch in file.iter_batches(1024, columns=varying) if varying else ():
        size += batch.nbytes
        yield size


def read_parquet(stream: IO[bytes]) -> pd.DataFrame:
    """A named index becomes a column, unless it is one already."""
    frame = pd.read_parquet(stream)
    if not any(frame.index.names):
        return frame
    frame.index.names = [f"{name} (index)" if name in frame else name for name in frame.index.names]
    frame = frame.reset_index()
    copies = [
        name
        for name in frame.columns
        if (first := str(name).removesuffix(" (index)")) != name
        and first in frame
        and frame[name].equals(frame[first])
    ]
    return frame.drop(columns=copies)
