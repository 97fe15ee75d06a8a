"""Writing a file whole or not at all."""

import secrets
import shutil
from os import PathLike
from pathlib import Path


def write_whole(path: str | PathLike[str], content: bytes) -> Path:
    """An existing file is replaced only once the new one is complete."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(
            f"There is no folder {str(target.parent)!r}. Create it, or choose another."
        )
    draft = target.with_name(f".hds-{secrets.token_hex(6)}.part")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        draft.write_bytes(content)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return target


def format_of(path: str | PathLike[str], formats: tuple[str, ...]) -> str:
    ending = Path(path).suffix.lower().lstrip(".")
    if ending not in formats:
        raise ValueError(
            f"The file name must end in {' or '.join('.' + name for name in formats)}, not {Path(path).name!r}."
        )
    return ending
