"""Accepting the kinds of table that people have."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas frame from one, a polars frame, a structured array, a file, or a pair (X, y)."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, str | PathLike):
        from .reading import read_table

        return read_table(table)
    if isinstance(table, tuple) and len(table) == 2:
        markers, outcome = (as_frame(part) for part in table)
        if len(markers) != len(outcome):
            raise ValueError(
                f"The markers have {len(markers):,} rows and the outcome {len(outcome):,}. "
                "Give both for the same subjects."
            )
        return pd.concat([markers, outcome.set_axis(markers.index)], axis=1)
    if isinstance(table, dict) or (isinstance(table, np.ndarray) and table.dtype.names):
        return pd.DataFrame(table)
    if hasattr(table, "to_pandas"):
        return table.to_pandas()
    raise TypeError(
        f"Expected a table, not {type(table).__name__}. Give a DataFrame or the path of a file."
    )
