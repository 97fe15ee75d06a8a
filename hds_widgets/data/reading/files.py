"""Opening a file, and handing it to the library that reads its format."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable
from io import BytesIO
from os import PathLike
from pathlib import Path, PurePath
from typing import IO, Any

import pandas as pd

from ..errors import DataError, listing
from .cells import table_from_cells
from .delimited import split_cells

OPTIONS = ("sheet", "separator", "header", "decimal", "encoding")
MAX_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000

_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_STATISTICAL = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", *_SPREADSHEETS, *_STATISTICAL, *_UNPACKERS, ".zip")


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A CSV, TSV, Excel, Parquet, Stata, SPSS or SAS file, perhaps compressed, as a DataFrame.

    Separators, decimal commas, title rows and comments are recognised. Where a file can be read in
    two ways, a ``DataError`` says which option settles it.

    Parameters
    ----------
    sheet
        The sheet's name, if a workbook has several tables.
    decimal
        "." or ",", if numbers such as 1,234 leave it open.
    encoding
        For text that is neither Unicode nor Western European.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise DataError(f"There is no file {str(path)!r}. Check its name and folder.")
    _check_size(path.stat().st_size)
    return read_bytes(path.read_bytes(), path.name, sheet=sheet, decimal=decimal, encoding=encoding)


def read_bytes(
    content: bytes,
    name: str,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """``read_table`` for a file in memory; the ending of ``name`` gives its format."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal is {decimal!r}. Give '.' or ','.")
    try:
        content, suffix = _unpacked(content, PurePath(name.lower()))
        if suffix == ".parquet":
            frame = pd.read_parquet(BytesIO(content))
            return frame.reset_index() if any(frame.index.names) else frame
        if suffix in _STATISTICAL:
            return _read_statistical(content, _STATISTICAL[suffix])
        if suffix in _SPREADSHEETS:
            return table_from_cells(_sheet_cells(content, sheet), decimal, "")
        cells, separator = split_cells(_text(content, encoding))
        return table_from_cells(cells, decimal, separator)
    except DataError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise DataError(
            f"{name!r} cannot be read ({error}). Check that its ending matches its format, or save it again as CSV."
        ) from error


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(
            f"The file holds over {MAX_BYTES // 10**6:,} MB, which is the limit. Save only the columns you need."
        )


def _unpacked(content: bytes, name: PurePath) -> tuple[bytes, str]:
    if name.suffix == ".zip":
        archive = zipfile.ZipFile(BytesIO(content))
        members = [
            member
            for member in archive.namelist()
            if not member.endswith(("/", ".DS_Store")) and "__MACOSX" not in member
        ]
        if len(members) != 1:
            raise DataError(
                f"The archive holds {len(members)} files ({listing(members)}). Unpack it, and open one."
            )
        stream, inner = archive.open(members[0]), members[0].lower()
    elif name.suffix in _UNPACKERS:
        stream, inner = _UNPACKERS[name.suffix](BytesIO(content)), name.stem
    else:
        return content, name.suffix
    unpacked = BytesIO()
    with stream:
        while piece := stream.read(2**24):
            unpacked.write(piece)
            _check_size(unpacked.tell())
    return unpacked.getvalue(), PurePath(inner).suffix


def _text(content: bytes, encoding: str | None) -> str:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(
        content, [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"]
    ).unicode_markup
    if text is None or "\0" in text:
        raise DataError(
            "The file is not text in a known encoding. Save it as UTF-8 CSV, or give encoding=."
        )
    return text


def _read_statistical(content: bytes, reader: str) -> pd.DataFrame:
    """Columns whose every value has a label become categories, unless they are 0/1."""
    import pyreadstat

    frame, meta = getattr(pyreadstat, reader)(BytesIO(content), dates_as_pandas_datetime=True)
    for name, labels in meta.variable_value_labels.items():
        codes = sorted(frame[name].dropna().unique())
        if set(codes) <= set(labels) and not set(codes) <= {0, 1}:
            words = list(dict.fromkeys(labels[code] for code in codes))
            frame[name] = pd.Categorical(frame[name].map(labels), words)
    return frame


def _sheet_cells(content: bytes, sheet: str | None) -> list[list[str]]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(BytesIO(content))
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False)
        for name in book.sheet_names
        if sheet in (None, name)
    }
    tables = {name: one for name, one in sheets.items() if one.height > 2 and one.width > 1}
    if len(tables) != 1:
        raise DataError(
            f"Choose the sheet with the data, as sheet=, from: {listing(map(repr, book.sheet_names), 30)}."
        )
    (chosen,) = tables.values()
    if chosen.height * chosen.width > MAX_SHEET_CELLS:
        raise DataError(
            f"The sheet spans over {MAX_SHEET_CELLS:,} cells, which is the limit. Save it as CSV."
        )
    return [list(map(_cell_text, line)) for line in chosen.to_python(skip_empty_area=False)]


def _cell_text(cell: object) -> str:
    """A fraction gets an exponent, so that 1.234 can never be taken for a grouped thousand."""
    if not isinstance(cell, float):
        return str(cell)
    return str(int(cell)) if cell.is_integer() else f"{cell:.16e}"
