"""Stata, SPSS and SAS files."""

import codecs
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
import pandas as pd

from ..file_notes import note_rows
from .clocks import by_format, format_name
from .labels import apply_labels
from .request import Request

READERS = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def _iconv_name(encoding: str | None) -> str | None:
    """pyreadstat does not know Python's spellings, such as "latin-1"."""
    return encoding and codecs.lookup(encoding).name.replace("_", "-")


def _catalogue_labels(
    name: PurePath, folder: Path, formats: dict[str, str], request: Request
) -> dict[str, Any]:
    """SAS keeps value labels in a file of their own, by the name of each column's format."""
    import pyreadstat

    places = (folder / f"{stem}.sas7bcat" for stem in (name.stem, "formats", "FORMATS"))
    path = next(filter(Path.is_file, places), None)
    if path is None:
        return {}
    try:
        known = pyreadstat.read_sas7bcat(str(path), encoding=_iconv_name(request.encoding))[
            1
        ].value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        request.cautions.append(
            f"The value labels in {path.name!r} cannot be read, and are not used."
        )
        return {}
    by_name = {format_name(display): pairs for display, pairs in known.items()}
    return {
        column: by_name.get(format_name(display or ""), {}) for column, display in formats.items()
    }


def read_statistical(
    stream: IO[bytes], name: PurePath, request: Request, folder: Path
) -> pd.DataFrame:
    """Values that the file declares missing, such as Stata's .a, are NaN."""
    import pyreadstat

    suffix = name.suffix.lower()
    try:
        # pyreadstat knows only some date formats, and wraps durations at 24 hours.
        frame, meta = getattr(pyreadstat, READERS[suffix])(
            stream, encoding=_iconv_name(request.encoding), disable_datetime_conversion=True
        )
    except pyreadstat.ReadstatError as error:
        if "encoding" in str(error) or "character set" in str(error):
            raise request.undecodable() from error
        raise
    columns = {}
    for column, values in frame.items():
        if meta.readstat_variable_types[column] == "string":
            columns[column] = values.mask(values == "")
            continue
        try:
            times = by_format(
                values.to_numpy(float, na_value=np.nan),
                meta.original_variable_types[column] or "",
                suffix,
            )
        except OverflowError as error:
            request.cautions.append(f"Column {column!r} is left out: {error}.")
            continue
        columns[column] = pd.to_numeric(values) if times is None else times
    frame = pd.DataFrame(columns)
    labels = meta.variable_value_labels
    if suffix in (".sas7bdat", ".xpt"):
        labels = _catalogue_labels(name, folder, meta.original_variable_types, request)
    apply_labels(frame, {column: labels[column] for column in labels if column in frame})
    note_rows(frame, 1)
    return frame
