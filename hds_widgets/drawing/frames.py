"""A DataFrame as a printed table: a result's own, which says how in its ``attrs``, or any other."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field
from inspect import signature
from itertools import groupby
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_bool_dtype, is_float_dtype, is_integer_dtype

from ..core.formatting import DASH, decimals_for, fixed, number, p_value
from ..data.arrays import Floats
from ..data.errors import listing
from .table import Printable, Table, estimates, noted, sentences
from .table_times import MOST_TIMES, chosen_times, round_times

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 500, 60, 10_000
ESTIMATES = ("estimate", "hazard_ratio", "difference", "observed")
COUNTS = ("at_risk", "subjects", "events")
HEADERS = {
    "estimate": "Estimate", "se": "SE", "p_value": "p", "q_value": "q", "at_risk": "At risk",
    "subjects": "Subjects", "events": "Events", "time": "Time", "marker": "Marker", "note": "Note",
    "measure": "Measure", "model": "Model", "group": "Group", "score": "Score", "hds": "HDS",
    "hazard_ratio": "Hazard ratio", "difference": "Difference", "coefficient": "Coefficient",
    "marker_bandwidth": "Marker bandwidth", "time_bandwidth": "Time bandwidth",
    "patil": "Patil's criterion", "log_ratio": "Log ratio",
}  # fmt: skip


@dataclass
class Printing:
    """How a frame is printed. It is kept in ``attrs`` as a dict, which any file format can hold.

    Attributes
    ----------
    title, note
        Those of the table.
    words
        For the names of the columns and of the index.
    labels
        Words for the index's labels.
    naming, heading
        In a long frame, the columns that name the rows; and a format of columns for a heading.
    omitted
        Columns that only a CSV file has, unless the user has picked among the ``columns``.
    limits, are_limits_apart
        What ``lower`` and ``upper`` are, and whether they have a column of their own.
    are_rows_alike
        Whether all rows are in one unit, and so get the same decimals.
    dashes
        By column, why a value is missing.
    top, spread
        How many rows are printed: the first, if they are ranked; or else evenly spread.
    """

    title: str = ""
    note: str = ""
    words: dict[str, str] = field(default_factory=dict)
    omitted: Sequence[str] = ()
    _: KW_ONLY
    naming: Sequence[str] = ()
    heading: str = ""
    limits: str = "95% CI"
    are_limits_apart: bool = False
    are_rows_alike: bool = True
    dashes: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    top: int | None = None
    spread: int | None = None
    columns: Sequence[str] = ()

    def of(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame itself, which now says how it is printed."""
        lists = {"naming": self.naming, "omitted": self.omitted, "columns": map(str, frame.columns)}
        frame.attrs["printing"] = asdict(self) | {name: list(one) for name, one in lists.items()}
        return frame


def printed(result: Any, times: ArrayLike | None = None, **choices: Any) -> Table:
    """A result says how it is printed with ``printed``, or else through its ``to_frame()``."""
    own = signature(result.printed).parameters if isinstance(result, Printable) else {}
    if unknown := sorted(choices.keys() - own.keys()):
        raise TypeError(
            f"A {type(result).__name__} has no choice {listing(unknown)}. Choose its rows with "
            "times=. The explorer's settings go with a cohort."
        )
    if isinstance(result, Printable):
        return result.printed(times, **choices)
    return printed_frame(result if isinstance(result, pd.DataFrame) else result.to_frame(), times)


def printed_frame(frame: pd.DataFrame, times: ArrayLike | None = None) -> Table:
    """A column named ``note`` becomes footnotes, and ``lower`` and ``upper`` join their estimate."""
    is_ours = "printing" in frame.attrs
    # Nothing says that the limits in a user's own frame are those of a 95% interval.
    how = Printing(**frame.attrs.get("printing", {"limits": "lower to upper"}))
    is_whole = set(how.columns) <= set(map(str, frame.columns))
    frame = _named(frame, how, is_whole)
    frame, selection = _chosen_rows(frame, how, times)
    frame = frame.drop(columns=list(how.omitted) * is_whole, errors="ignore")
    require_printable(len(frame), frame.shape[1] + frame.index.nlevels)
    columns = _columns(frame, how, HEADERS | how.words)
    labels = _labels(frame, how, HEADERS | how.words)
    if not labels and not columns:
        raise ValueError("The table has no columns. Give one that has some.")
    headings: list[str] = []
    if len(labels) > 1 and columns and _are_headings(labels[0][2], bool(how.heading) and is_whole):
        _, name, cells = labels.pop(0)
        is_named = name and frame.index.get_level_values(0).dtype.kind in "iufb"
        headings = [f"{name}: {cell}" if is_named else cell for cell in cells]
    over, header, body = zip(*labels, *columns, strict=True)
    lines = [header]
    for place, row in enumerate(zip(*body, strict=True)):
        if headings and (not place or headings[place] != headings[place - 1]):
            lines.append((headings[place],))
        lines.append(row)
    definition = "" if is_ours else str(frame.attrs.get("definition", ""))
    note = sentences(selection, how.note, definition)
    return Table(how.title, tuple(lines), note, labels=len(labels) or 1, over=over * any(over))


def _named(frame: pd.DataFrame, how: Printing, is_whole: bool) -> pd.DataFrame:
    """A long frame, with the columns that name its rows as the index."""
    names = [name for name in how.naming if name in frame.columns]
    blank = [name for name in names if frame[name].isna().all()]
    levels: list[Any] = [name for name in names if name not in blank]
    if how.heading and is_whole:
        headings = [how.heading.format(**row) for row in frame.to_dict("records")]
        levels.insert(0, pd.Index(headings, dtype=object))
    if not levels:
        return frame
    keeps_index = frame.index.names != [None]
    return frame.drop(columns=blank).set_index(levels, append=keeps_index)


def require_printable(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise ValueError(
            f"The table has {rows:,} rows and {columns:,} columns, and a printed one may have up to "
            f"{MAX_ROWS} and {MAX_COLUMNS}, with {MAX_CELLS:,} cells. Choose some, or save it as .csv."
        )


def rows_at(frame: pd.DataFrame, times: ArrayLike) -> pd.DataFrame:
    """A frame cannot be computed again, so it must have these times."""
    is_long = "time" in frame.attrs.get("printing", {}).get("naming", ()) and "time" in frame
    if not is_long and "time" not in frame.index.names:
        raise ValueError("The rows of this table are not times. Leave out times=.")
    own = pd.Index(frame["time"]) if is_long else frame.index.get_level_values("time")
    wanted = chosen_times(times)
    if absent := [number(time, 6) for time in wanted if time not in own]:
        raise ValueError(
            f"This result has no value at {listing(absent)}, and none is interpolated. Compute it "
            "at the times that you want, as in curve([365, 730])."
        )
    if is_long or frame.index.nlevels > 1:
        return frame[own.isin(wanted)]
    return frame.iloc[[int(np.argmax(own == time)) for time in wanted]]


def _chosen_rows(
    frame: pd.DataFrame, how: Printing, times: ArrayLike | None
) -> tuple[pd.DataFrame, str]:
    """With a sentence that says so if any are left out unasked."""
    if times is not None:
        return rows_at(frame, times), ""
    if how.top is not None and len(frame) > how.top:
        return frame.iloc[: how.top], f"The first {how.top} of {len(frame):,} are shown"
    if how.spread is not None and len(frame) > how.spread:
        rows = np.linspace(0, len(frame) - 1, how.spread).round().astype(int)
        return frame.iloc[rows], f"{how.spread} of the {len(frame):,} rows are shown"
    if how.title and "time" in frame.index.names and not how.heading:
        own = frame.index.get_level_values("time").unique().dropna().to_numpy(float)
        if len(own) > MOST_TIMES:
            nearest = np.abs(own[:, None] - round_times(own.min(), own.max())).argmin(axis=0)
            few = np.unique(own[nearest])
            return rows_at(frame, few), f"{len(few)} of the {len(own):,} times are shown"
    return frame, ""


_Column = tuple[str, str, list[str]]
"""What is over it, its header and its cells."""


def _labels(frame: pd.DataFrame, how: Printing, words: Mapping[str, str]) -> list[_Column]:
    index = frame.index
    if index.names == [None] and index.equals(
        pd.RangeIndex(len(index))
    ):  # it only numbers the rows
        return []

    def cells(level: int) -> list[str]:
        labels = index.get_level_values(level)
        if index.names[level] == "time" and labels.dtype.kind in "iuf":
            return ["" if pd.isna(time) else number(float(time), 6) for time in labels]
        values = labels.to_numpy() if is_float_dtype(labels) else None
        if values is not None and (decimals := _decimals_given(values, 4)) is not None:
            return ["" if np.isnan(value) else fixed(value, decimals) for value in values]
        return [how.labels.get(str(label), _text(label)) for label in labels]

    return [
        ("", "" if name is None else words.get(name, str(name)), cells(level))
        for level, name in enumerate(index.names)
    ]


def _are_headings(labels: list[str], is_meant: bool) -> bool:
    """Equal labels must stand together, and some must repeat unless they are meant as headings."""
    runs = len(list(groupby(labels)))
    return runs == len(set(labels)) and (is_meant or runs < len(labels))


def _columns(frame: pd.DataFrame, how: Printing, words: Mapping[str, str]) -> list[_Column]:
    names = list(frame.columns)

    def is_there(name: str) -> bool:
        return names.count(name) == 1 and frame[name].dtype.kind in "iuf"

    leading = next(filter(is_there, ESTIMATES), None)
    has_limits = leading is not None and is_there("lower") and is_there("upper")
    has_notes = names.count("note") == 1 and bool(how.title) and len(names) > 1
    taken = ["lower", "upper"] * has_limits + ["note"] * has_notes
    columns: list[_Column] = []
    for place, name in enumerate(names):
        if name in taken:
            continue
        *above, last = name if isinstance(name, tuple) else (name,)
        over = ", ".join(filter(None, map(_text, above)))
        header = words.get(last, last) if isinstance(last, str) else _text(last)
        if name != leading or not has_limits:
            own = {header: _plain(frame.iloc[:, place], last, bool(how.title))}
        elif how.are_limits_apart:
            parts = [
                cell.removesuffix(")").partition(" (") for cell in _with_limits(frame, name, how)
            ]
            own = {header: [one[0] for one in parts], how.limits: [one[2] or DASH for one in parts]}
        else:
            cells = _with_limits(frame, name, how)
            own = {header + f" ({how.limits})" * any("(" in cell for cell in cells): cells}
        why = how.dashes.get(name, "")
        columns += [
            (over, text, [noted(cell, why * (DASH in cell)) for cell in cells])
            for text, cells in own.items()
        ]
    if has_notes and columns:
        place = [name for name in names if name not in taken].index(leading) if leading else 0
        over, header, cells = columns[place]
        remarks = frame["note"].fillna("").map(str)
        columns[place] = over, header, list(map(noted, cells, remarks))
    return columns


def _with_limits(frame: pd.DataFrame, name: str, how: Printing) -> list[str]:
    """Rows share their decimals if they are known to share a unit."""
    values = frame[[name, "lower", "upper"]].to_numpy(float, na_value=np.nan)
    kinds: Any = np.zeros(len(frame)) if how.are_rows_alike and how.title else np.arange(len(frame))
    for level in {"measure", "marker"}.intersection(frame.index.names):
        kinds = pd.factorize(frame.index.get_level_values(level))[0]
    cells = np.empty(len(frame), dtype=object)
    for kind in np.unique(kinds):
        cells[kinds == kind] = estimates(*values[kinds == kind].T)
    return list(cells)


def _plain(column: pd.Series, name: Hashable, is_ours: bool) -> list[str]:
    if not is_float_dtype(column) or is_bool_dtype(column):
        is_count = name in COUNTS and is_integer_dtype(column)
        return [f"{one:,}" if is_count and one is not pd.NA else _text(one) for one in column]
    values = column.to_numpy(float, na_value=np.nan)
    known = values[np.isfinite(values)]
    is_p = str(name).endswith(("p_value", "q_value")) or name in ("p", "P")
    if is_p and ((known >= 0) & (known <= 1)).all():
        return [p_value(value) for value in values]
    decimals = decimals_for(values)
    if not is_ours and known.any():  # its rows may be in any units
        small = np.quantile(np.abs(known[known != 0]), 0.25)
        decimals = int(np.clip(decimals_for([small]) - 1, decimals, decimals + 2))
    if not is_ours and (given := _decimals_given(known, decimals + 1)) is not None:
        decimals = given
    return [
        number(value, 2) if 0 < abs(value) < 10.0**-decimals else fixed(value, decimals)
        for value in values
    ]


def _decimals_given(values: Floats, most: int) -> int | None:
    """Those of numbers that come rounded, and so are to stay as they are."""
    known = values[np.abs(values) < 1e15]
    return next((count for count in range(most + 1) if (known.round(count) == known).all()), None)


def _text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or value is pd.NA or value is pd.NaT:
        return DASH
    if isinstance(value, Real) and not isinstance(value, int | np.integer):
        return number(float(value), 6)
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    return str(value)
