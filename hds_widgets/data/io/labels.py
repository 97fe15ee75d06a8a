"""What a file's value labels mean for its columns."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..file_notes import note_labels
from ..status import contradicts

_NO_VALUE = (
    r"missing(?: data| values?)?|unknown|unk|refus(?:ed|al)|declined|blank|n/?a|dk|no (?:answer|data|response)"
    r"|(?:don.?t|do not|does not) know|inapplicable|unavailable|fehlend|unbekannt|keine angabe|inconnu"
    r"|not (?:known|applicable|available|answered|asked|ascertained|assessed|done|measured|recorded|reported|stated)"
)
_ONLY_NO_VALUE = re.compile(rf"[\W\d]*(?:(?:{_NO_VALUE})(?:\W+or\W+|\W*))+", re.IGNORECASE)
_MENTIONS_NO_VALUE = re.compile(rf"\b(?:{_NO_VALUE})\b", re.IGNORECASE)
_SENTINEL = re.compile(r"-.*|9+[6-9](?:\.9+)?|7{2,}|8{2,}")


def _means_missing(code: object, label: str) -> bool:
    """ "Size unknown" does at 999, but "Dead, cause unknown" does not at 2."""
    pattern = (
        _MENTIONS_NO_VALUE.search if _SENTINEL.fullmatch(str(code)) else _ONLY_NO_VALUE.fullmatch
    )
    return pattern(label) is not None


def apply_labels(frame: pd.DataFrame, labels: Mapping[str, Mapping[Any, str]]) -> None:
    """Make categories of fully labelled columns, and blank the codes for "missing" in the others.

    A 0/1 column stays numbers, unless its labels say that 0 is the event.
    """
    noted = {}
    for name, given in labels.items():
        column = frame[name]
        if not given or column.dtype.kind in "mM":
            continue
        is_text = column.dtype.kind == "O"
        # Among numbers, a letter is the tag of a special missing value.
        pairs = {
            int(code) if isinstance(code, float) and code.is_integer() else code: label
            for code, label in given.items()
            if isinstance(code, str) == is_text and code == code
        }
        codes = sorted(column.dropna().unique())
        if not set(codes) <= set(pairs):
            missing = [code for code, label in pairs.items() if _means_missing(code, label)]
            frame[name] = column.mask(column.isin(missing))
            pairs = {code: label for code, label in pairs.items() if code not in missing}
            codes = [code for code in codes if code not in missing]
        is_binary = set(codes) <= {0, 1}
        if contradicts(pairs) if is_binary else set(codes) <= set(pairs):
            words = {code: pairs.get(code, f"{code:g}" if is_binary else "") for code in codes}
            frame[name] = pd.Categorical(
                frame[name].map(words), list(dict.fromkeys(words.values()))
            )
        if pairs:
            noted[name] = pairs
    if noted:
        note_labels(frame, noted)
