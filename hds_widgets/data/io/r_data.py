"""R's .rds and .RData files.

rdata parses them. Only the chosen table is converted, since a workspace may hold anything.
"""

import warnings
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pandas as pd

from ..errors import DataError, listing
from ..file_notes import note_rows
from ..wording import field, say
from .clocks import DAY, from_seconds
from .labels import apply_labels
from .request import Request

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": DAY, "weeks": 7 * DAY}
_VECTORS = ("LGL", "INT", "REAL", "STR")


class _Object:
    """One of rdata's parsed objects."""

    def __init__(self, parsed: Any, encoding: str) -> None:
        self.parsed, self.encoding = parsed.referenced_object or parsed, encoding
        self.type = self.parsed.info.type.name
        attributes = self.parsed.attributes
        self.attributes = dict(self._pairs(attributes))

    def _pairs(self, pair: Any) -> Iterator[tuple[str, "_Object"]]:
        while pair is not None and pair.info.type.name == "LIST" and pair.tag is not None:
            symbol = pair.tag.referenced_object or pair.tag
            yield self._text(symbol.value), _Object(pair.value[0], self.encoding)
            pair = pair.value[1]

    def _text(self, characters: Any) -> Any:
        from rdata.conversion import convert_char

        with warnings.catch_warnings(action="error"):
            try:
                return convert_char(characters, default_encoding=self.encoding)
            except UserWarning:  # which is how rdata reports a wrong encoding
                raise UnicodeError from None

    def values(self) -> Any:
        if self.type == "STR":
            words = np.array([self._text(one) for one in self.parsed.value], dtype=object)
            words[words == "nan"] = None  # rdata's spelling of as.character(NA_integer_)
            return words
        return self.parsed.value

    def get(self, attribute: str) -> list[Any]:
        found = self.attributes.get(attribute)
        return list(found.values()) if found is not None and found.type in _VECTORS else []

    def members(self) -> list[tuple[str, "_Object"]]:
        if self.type != "VEC":
            return list(self._pairs(self.parsed))
        names = self.get("names") or [""] * len(self.parsed.value)
        return [
            (name or str(at + 1), _Object(one, self.encoding))
            for at, (name, one) in enumerate(zip(names, self.parsed.value, strict=True))
        ]


def _tables(one: _Object, name: str) -> Iterator[tuple[str, _Object]]:
    """The data frames in a workspace or a plain list, by name."""
    classes = one.get("class")
    if "data.frame" in classes:
        yield name, one
    elif classes in ([], ["list"]):
        for inner, member in one.members():
            yield from _tables(member, f"{name}${inner}" if name else inner)


def _zoned(moments: Any, zone: str) -> Any:
    universal = pd.DatetimeIndex(moments, tz="UTC")
    try:
        return universal.tz_convert(zone or "UTC")
    except (KeyError, ValueError):  # a zone that Python does not know; the instants are still right
        return universal


def _vector(column: _Object) -> Any:
    values, classes = column.values(), column.get("class")
    if "factor" in classes:
        levels = column.get("levels")
        words = np.array([None, *levels], dtype=object)[np.ma.filled(values, 0)]
        known = [level for level in dict.fromkeys(levels) if level is not None]
        return pd.Categorical(words, known, ordered="ordered" in classes)
    if "integer64" in classes:  # whose bits are stored as if they were a double's
        whole = np.ascontiguousarray(values, dtype=float).view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)
    if np.ma.is_masked(values):
        values = values.astype(float).filled(np.nan)
    elif column.type == "REAL":
        values = np.where(np.isnan(values), np.nan, values)  # R's NA upsets NumPy's arithmetic
    values = np.asarray(values)
    if "Date" in classes:
        return from_seconds(values * float(DAY), "1970-01-01")
    if "POSIXct" in classes:
        return _zoned(from_seconds(values * 1.0, "1970-01-01"), [*column.get("tzone"), ""][0])
    if "difftime" in classes:
        return from_seconds(values * float(_SECONDS[column.get("units")[0]]), None)
    # haven keeps SPSS's missing codes as values.
    declared = pd.Series(values).isin(column.get("na_values"))
    if bounds := column.get("na_range"):
        declared |= (bounds[0] <= values) & (values <= bounds[1])
    return pd.Series(values).mask(declared)


def _columns(
    name: str, column: _Object, labels: dict[str, Any], request: Request
) -> Iterator[tuple[str, Any]]:
    """A matrix, such as a ``Surv``, or an inner table gives several columns, named as R prints them."""
    if "data.frame" in column.get("class"):
        for inner, member in column.members():
            yield from _columns(f"{name}.{inner}" if name else inner, member, labels, request)
        return
    shape, kind = column.get("dim"), column.get("type")
    if column.type not in _VECTORS or len(shape) > 2:
        request.cautions.append(f"Column {name!r} is left out: it holds lists or arrays.")
    elif "Surv" in column.get("class") and not kind[0].endswith(("right", "counting")):
        request.cautions.append(f"Column {name!r} is left out: its times are not right-censored.")
    elif len(shape) == 2 and shape[1] > 1:
        titles = column.attributes.get("dimnames")
        given = titles.members()[1][1] if titles else None
        parts = given.values() if given and given.type == "STR" else range(1, shape[1] + 1)
        if states := column.get("states"):
            labels[f"{name}.status"] = dict(enumerate(["censored", *states]))
        matrix = np.reshape(_vector(column), shape, order="F")
        yield from ((f"{name}.{part}", matrix[:, at]) for at, part in enumerate(parts))
    else:
        if codes := column.get("labels"):
            words = column.attributes["labels"].get("names")
            labels[name] = dict(zip(np.array(codes).tolist(), words, strict=False))
        yield name, _vector(column)


def read_r(stream: IO[bytes], request: Request) -> pd.DataFrame:
    from rdata.parser import parse_data

    with warnings.catch_warnings(action="ignore"):  # about the ending, which does not matter
        parsed = parse_data(stream.read())
    top = _Object(parsed.object, request.encoding or parsed.extra.encoding or "utf-8")
    tables = dict(_tables(top, ""))
    request.sheets.extend(filter(None, tables))
    if not tables:
        raise DataError("The file holds no data frame. In R, save the data as a data frame.")
    if request.sheet not in tables and (len(tables) > 1 or (request.sheet and "" not in tables)):
        raise DataError(
            f"Choose the data frame, {say('as', 'under')} {field('sheet')}, from: {listing(map(repr, tables), 30)}."
        )
    table = tables.get(request.sheet or "") or next(iter(tables.values()))
    labels: dict[str, Any] = {}
    columns = list(_columns("", table, labels, request))
    row_names = table.attributes.get("row.names")
    if row_names and row_names.type == "STR":
        words = row_names.values()
        if not all(word.isdigit() and len(word) < 8 for word in words):  # mere row numbers
            columns.insert(0, ("row.names", words))
    frame = pd.DataFrame(dict(enumerate(values for _, values in columns)))
    names = [name for name, _ in columns]
    frame.columns = pd.Index(names)
    apply_labels(frame, {name: labels[name] for name in labels if names.count(name) == 1})
    note_rows(frame, 1)
    return frame
