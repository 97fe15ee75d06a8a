"""Accepting the kinds of table that people have."""

from collections.abc import Container
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from .errors import DataError


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas frame from one, a polars frame, an array, a file, or a pair (X, y)."""
    if isinstance(table, tuple) and len(table) == 2:
        return _side_by_side({"x": table[0], "y": table[1]})
    return _frame(table, "x")


def with_columns(table: Any, time: Any, event: Any, markers: Any) -> tuple[Any, Any, Any, Any]:
    """The table as a frame, and the columns of its time, status and markers.

    Without a table the three are the values themselves. A pair (X, y) implies its markers and,
    if y is scikit-survival's, its outcome.
    """
    if table is None:
        if any(part is None or isinstance(part, str) for part in (time, event, markers)):
            raise DataError("Give a table, or give time=, event= and markers= as arrays.")
        frame = _side_by_side({"x": markers, "time": time, "event": event})
        return frame, frame.columns[-2], frame.columns[-1], list(frame.columns[:-2])
    if any(isinstance(part, np.ndarray | pd.Series) for part in (time, event)):
        raise DataError(
            "With a table, time= and event= name its columns. To give arrays, leave the table out."
        )
    frame = as_frame(table)
    if isinstance(table, tuple):
        outcome = _frame(table[1], "y")
        if outcome.shape[1] == 2 and [kind.kind == "b" for kind in outcome.dtypes] == [True, False]:
            event = outcome.columns[0] if event is None else event
            time = outcome.columns[1] if time is None else time
        markers = list(frame.columns[: -outcome.shape[1]]) if markers is None else markers
    if isinstance(time, tuple) and time not in frame.columns:
        time = list(time)
    markers = [] if markers is None else markers
    if isinstance(table[0] if isinstance(table, tuple) else table, np.ndarray):
        time, event = _by_position(time), _by_position(event)
        markers = markers if isinstance(markers, str) else list(map(_by_position, markers))
    return frame, time, event, markers


def with_arrays(frame: pd.DataFrame, **parts: Any) -> tuple[pd.DataFrame, list[Any]]:
    """The frame with those of the parts that are arrays as columns, and each part as a column."""
    for role, part in list(parts.items()):
        is_long_list = isinstance(part, list) and len(part) == len(frame)
        if not (isinstance(part, np.ndarray | pd.Series | pd.Categorical) or is_long_list):
            continue
        if np.shape(part) != (len(frame),):
            raise DataError(
                f"{role}= has {np.size(part):,} values. Give one for each of the {len(frame):,} rows."
            )
        if isinstance(part, pd.Series) and not part.index.equals(frame.index):
            raise DataError(
                f"{role}= has another index than the markers, so their rows cannot be matched for "
                "certain. Give it the same index, or give an array in their order."
            )
        frame, parts[role] = frame.copy(deep=False), free_name(role, frame.columns)
        frame[parts[role]] = part
    return frame, list(parts.values())


def free_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _by_position(name: Any) -> Any:
    return f"x{name}" if isinstance(name, int | np.integer) else name


def _frame(table: Any, name: str) -> pd.DataFrame:
    """An array's columns are called ``name`` and their position, as in scikit-learn."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, str | PathLike):
        from .io import read_table

        return read_table(table)
    if isinstance(table, dict) or (isinstance(table, np.ndarray) and table.dtype.names):
        return pd.DataFrame(table)
    if isinstance(table, pd.Series):
        return table.to_frame(name if table.name is None else table.name)
    if isinstance(table, np.ndarray | list) and np.ndim(table) in (1, 2):
        frame = pd.DataFrame(table).infer_objects()
        numbered = isinstance(frame.columns, pd.RangeIndex)
        return frame.add_prefix(name) if numbered else frame
    if hasattr(table, "to_pandas"):
        return _frame(table.to_pandas(), name)
    raise TypeError(
        f"Expected a table, not {type(table).__name__}. Give a DataFrame or the path of a file."
    )


def _side_by_side(parts: dict[str, Any]) -> pd.DataFrame:
    """Parts that have an index are matched by it, and the others by position."""
    frames = [_frame(part, name) for name, part in parts.items()]
    if len({len(frame) for frame in frames}) > 1:
        raise DataError(
            f"The markers and the outcome have {' and '.join(f'{len(f):,}' for f in frames)} rows. "
            "Give them for the same subjects."
        )
    indexed = [isinstance(part, pd.DataFrame | pd.Series) for part in parts.values()]
    index = frames[indexed.index(True) if any(indexed) else 0].index
    return pd.concat(
        [
            _aligned(frame, index) if has_index else frame.set_axis(index)
            for frame, has_index in zip(frames, indexed, strict=True)
        ],
        axis=1,
    )


def _aligned(frame: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    if frame.index.equals(index):
        return frame
    # An index of 0, 1, 2, … may be newly made, and then says nothing about who is who.
    counting = any(one.equals(pd.RangeIndex(len(index))) for one in (frame.index, index))
    if counting or not (index.is_unique and index.isin(frame.index).all()):
        raise DataError(
            "The markers and the outcome have different indexes, so their rows cannot be matched "
            "for certain. If the indexes name the same subjects, give X.join(y). If the rows are "
            "already in the same order, give (X, y.set_axis(X.index))."
        )
    return frame.reindex(index)
