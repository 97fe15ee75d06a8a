"""Opening a file, and handing it to the reader of its format."""

import bz2
import gzip
import lzma
import os
import zipfile
from collections.abc import Callable
from io import BytesIO
from os import PathLike
from pathlib import Path, PurePath
from typing import IO, Any

import pandas as pd

from ..errors import DataError, listing
from ..progress import shows_progress
from . import parquet, statistical
from .r_data import read_r
from .request import Header, Request
from .spreadsheets import read_spreadsheet
from .text import read_arff, read_text

MAX_BYTES = 1_000_000_000

# Each with the bytes that its files begin with.
_UNPACKERS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    ".gz": (b"\x1f\x8b", gzip.open),
    ".bz2": (b"BZh", bz2.open),
    ".xz": (b"\xfd7zXZ", lzma.open),
}
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_R = (".rds", ".rdata", ".rda")
SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat", ".arff", ".parquet"),
    *(*_SPREADSHEETS, *statistical.READERS, *_R, *_UNPACKERS, ".zip"),
)


@shows_progress("Reading the file")
def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    separator: str | None = None,
    header: Header = "infer",
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet, R, Stata, SPSS or SAS file, perhaps compressed.

    Separators, decimal commas, title rows and comments are recognised. Where a file can be read in
    two ways, a ``DataError`` says which option settles it.

    Parameters
    ----------
    path : str or path
        The file.
    sheet : str, optional
        The name of the sheet or R object, if the file has several tables.
    separator : str, optional
        What separates the cells of a text file. More than one character is a regular expression.
    header : int, None or "infer", default "infer"
        The line of column names, counted from 0 as in pandas. With None there is no such line, and
        the columns are called 0, 1, 2, …
    decimal : {".", ","}, optional
        The decimal mark, if numbers such as 1,234 leave it open.
    encoding : str, optional
        For text that is neither Unicode nor Western European.

    Returns
    -------
    DataFrame
        The table.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> table = hw.datasets.table("pbc")[["time", "status", "bili"]]
    >>> table.to_csv("study.csv", sep=";", decimal=",", index=False)
    >>> hw.read_table("study.csv").head(2)
       time  status  bili
    0   400       2  14.5
    1  4500       0   1.1
    """
    request = Request(sheet, separator, header, decimal, encoding)
    frame = read_file(path, request)
    request.warn()
    return frame


def expanded(path: str | PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's method fails on "~x.csv"


def is_file(path: str | PathLike[str]) -> bool:
    return os.path.isfile(expanded(path))  # noqa: PTH113 - Path's method fails on too long a name


def read_file(path: str | PathLike[str], request: Request) -> pd.DataFrame:
    """What the reader has to say is left in the ``request``, even if it fails."""
    path = expanded(path)
    if not is_file(path):
        raise DataError(f"There is no file {str(path)!r}. Check its name and folder.")
    _check_size(path.stat().st_size)
    name = path.name
    try:
        with path.open("rb") as stream:
            return _by_format(*_unpacked(stream, PurePath(name)), request, path.parent)
    except PermissionError as error:
        raise DataError(
            f"{name!r} may not be opened. Close it in any other program, or ask for access to it."
        ) from error
    except DataError:
        raise
    except UnicodeError as error:
        raise request.undecodable() from error
    except MemoryError as error:
        raise DataError(
            f"There is not enough memory to read {name!r}. Save only the columns you need."
        ) from error
    except Exception as error:  # each library has its own errors for a damaged file
        raise DataError(
            f"{name!r} cannot be read ({error}). Check that its ending matches its format, or save it again as CSV."
        ) from error


def _by_format(stream: IO[bytes], name: PurePath, request: Request, folder: Path) -> pd.DataFrame:
    suffix = name.suffix.lower()
    if suffix == ".parquet":
        for size in parquet.growing_size(stream):
            _check_size(size)
        return parquet.read_parquet(stream)
    if suffix in statistical.READERS:
        return statistical.read_statistical(stream, name, request, folder)
    if suffix in _SPREADSHEETS:
        if zipfile.is_zipfile(stream):
            _check_size(sum(part.file_size for part in zipfile.ZipFile(stream).infolist()))
        return read_spreadsheet(stream, request)
    if suffix in _R:
        # R compresses its files without saying so in their names, and rdata would not stop.
        start = stream.read(8)
        stream.seek(0)
        for magic, unpacker in _UNPACKERS.values():
            if start.startswith(magic):
                stream = _within_limit(unpacker(stream))
        return read_r(stream, request)
    return (read_arff if suffix == ".arff" else read_text)(stream, request)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(
            f"The file holds over {MAX_BYTES // 10**6:,} MB when unpacked, which is the limit. "
            "Save only the columns you need."
        )


def _within_limit(packed: IO[bytes]) -> IO[bytes]:
    """The unpacked content, which is measured before any of it is kept."""
    with packed:
        while packed.read(2**20):
            _check_size(packed.tell())
        size = packed.tell()
        packed.seek(0)
        return BytesIO(packed.read(size))


def _unpacked(stream: IO[bytes], name: PurePath) -> tuple[IO[bytes], PurePath]:
    suffix = name.suffix.lower()
    if suffix in _UNPACKERS:
        return _within_limit(_UNPACKERS[suffix][1](stream)), PurePath(name.stem)
    if suffix != ".zip":
        return stream, name
    archive = zipfile.ZipFile(stream)
    members = [
        member
        for member in archive.namelist()
        if not member.endswith(("/", ".DS_Store")) and "__MACOSX" not in member
    ]
    if len(members) != 1:
        raise DataError(
            f"The archive holds {len(members)} files ({listing(members)}). Unpack it, and open one."
        )
    return _within_limit(archive.open(members[0])), PurePath(members[0])
