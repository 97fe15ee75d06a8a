"""What a result's notes advise the analyst to do, which is nothing to the reader of a paper."""

REVERSED = "below 0.5: if a higher marker means a lower risk, negate it"
USE = ": use "
"""At the end of a note, before the name of what to use."""
_CHECK_VALUES = "Correct any wrong values, or take the logarithm of a skewed marker"


def remedy(instead: str, advantage: str) -> str:
    """The sentence that follows a caution, with or without another estimator to name."""
    return f"Use {instead}, which {advantage}." if instead else f"{_CHECK_VALUES}."


def _is_remedy(sentence: str) -> bool:
    return sentence == _CHECK_VALUES or (sentence.startswith("Use ") and ", which " in sentence)


def without_advice(part: str) -> str:
    """One part of a note or a warning, less any of the above."""
    if part.endswith(REVERSED):
        return ""
    note, _, name = part.rpartition(USE)
    if note and " " not in name:
        return note
    kept = [one for one in part.removesuffix(".").split(". ") if not _is_remedy(one)]
    return ". ".join(kept) + "." * bool(kept and part.endswith("."))
