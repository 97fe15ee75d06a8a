"""Turning a file's bytes into text."""

from io import TextIOWrapper
from typing import IO

import pandas as pd

from ..file_notes import note_rows
from .delimited import read_delimited
from .request import Request

SAMPLE_BYTES = 2**23


def _encoding(stream: IO[bytes]) -> str:
    """UnicodeDammit's verdict on the start of the file; it would keep two copies of the whole."""
    from bs4.dammit import UnicodeDammit

    # The sample must end on a whole character, of up to four bytes.
    sample = stream.read(SAMPLE_BYTES) + stream.readline()
    sample += bytes(-len(sample) % 4)
    verdict = UnicodeDammit(sample, user_encodings=["utf-8", "windows-1252"])
    return verdict.original_encoding or "utf-8"


def _decoded(stream: IO[bytes], request: Request) -> TextIOWrapper:
    encoding = request.encoding or _encoding(stream)
    stream.seek(0)
    return TextIOWrapper(stream, encoding)


def read_text(stream: IO[bytes], request: Request) -> pd.DataFrame:
    with _decoded(stream, request) as text:
        return read_delimited(text, request)


def read_arff(stream: IO[bytes], request: Request) -> pd.DataFrame:
    """Weka's format, which declares its columns above the data."""
    from scipy.io.arff import loadarff

    with _decoded(stream, request) as text:
        frame = pd.DataFrame(loadarff(text)[0])
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = frame[name].str.decode("ascii").where(lambda words: words != "?")
    note_rows(frame, 1)
    return frame
