"""An upload becomes a file beside the notebook, so that the notebook can be run again."""

import re
from itertools import count
from pathlib import Path, PureWindowsPath

from ...data.errors import DataError
from ...data.io import SUFFIXES

LONGEST_STEM = 50  # characters of up to four bytes each
_DEVICES = r"(?i)(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))"


def _safe_parts(name: str) -> tuple[str, str]:
    """A stem and an ending that name a visible data file in this very folder, on any system."""
    # Windows' paths take either slash as a separator.
    name = re.sub(r'[\x00-\x1f\ud800-\udfff<>:"|?*]', "_", PureWindowsPath(name).name)
    name = name.lstrip(". ~").rstrip(". ")
    known = "|".join(map(re.escape, SUFFIXES))
    # Any other ending is read as text, and one such as .py could be imported.
    ending = re.search(f"(?i)(?:{known}){{1,2}}$", name)
    stem = (name[: ending.start()] if ending else name)[:LONGEST_STEM] or "upload"
    return "_" * bool(re.match(_DEVICES, stem)) + stem, ending[0] if ending else ".txt"


def save_upload(name: str, content: bytes | bytearray) -> Path:
    """In the working folder. A file with the same content is reused, and none is overwritten."""
    stem, ending = _safe_parts(name)
    try:
        for number in count(1):
            path = Path(stem + f" ({number})" * (number > 1) + ending)
            if _created(path, content) or _holds(path, content):
                break
    except OSError as error:
        raise DataError(
            f"{name} cannot be saved beside the notebook ({error.strerror}). Move the notebook to a "
            "folder that you can write to, or type the file's whole path under “File”."
        ) from error
    return path


def _created(path: Path, content: bytes | bytearray) -> bool:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    try:
        path.write_bytes(content)
    except OSError:
        path.unlink()  # half a table could be taken for the whole
        raise
    return True


def _holds(path: Path, content: bytes | bytearray) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
