"""What a file says beyond its cells, kept in ``DataFrame.attrs``: row numbers and value labels.

The index stays 0, 1, 2, … as pandas users expect. The notes are small and plain JSON, because pandas
copies them at every step and writes them into Parquet files.
"""

import json
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Ints


def _fingerprint(frame: pd.DataFrame) -> str:
    sample = frame.iloc[:: 1 + len(frame) // 100].iloc[:, :3].astype(str)
    return f"{len(frame)}:{pd.util.hash_pandas_object(sample).sum()}"


def note_rows(frame: pd.DataFrame, first: int, skipped: Sequence[int] = ()) -> None:
    """Record the file's number for the first row, and the later numbers that hold no row."""
    # One string, since pandas would copy a list element by element.
    gaps = " ".join(map(str, skipped))
    frame.attrs["file_rows"] = {"first": first, "skipped": gaps, "of": _fingerprint(frame)}


def shown_rows(frame: pd.DataFrame) -> pd.Index:
    """Each row as the user's program shows it: the file's number, or else pandas' label."""
    note = frame.attrs.get("file_rows")
    if note is None or note["of"] != _fingerprint(frame):
        return frame.index
    skipped: Ints = np.array(note["skipped"].split(), dtype=int)
    numbers = pd.RangeIndex(note["first"], note["first"] + len(frame) + len(skipped))
    return numbers.difference(skipped)[: len(frame)] if len(skipped) else numbers


def note_labels(frame: pd.DataFrame, labels: Mapping[str, Mapping[Any, str]]) -> None:
    """Record the label of each code, by column."""
    # One string again: a survey can have thousands of labelled columns.
    frame.attrs["value_labels"] = json.dumps(
        [[name, list(pairs.items())] for name, pairs in labels.items()]
    )


def value_labels(frame: pd.DataFrame, name: Hashable) -> dict[Any, str]:
    """The label of each code of a column; empty if the file gave none."""
    noted = json.loads(frame.attrs.get("value_labels", "[]"))
    return next((dict(pairs) for column, pairs in noted if column == name), {})
