"""Numbers in sentences, labels and tables."""

import numpy as np
from numpy.typing import ArrayLike

DASH = "–"
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """A number as people write it: 1,100 and 0.00042, with no exponent unless it is extreme."""
    if not np.isfinite(value):
        return DASH if np.isnan(value) else "∞" if value > 0 else "−∞"
    if value and not 1e-6 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    decimals = max(digits - 1 - int(np.floor(np.log10(abs(value) or 1))), 0)
    text = f"{value + 0.0:,.{decimals}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if "." in text else text


def capitalised(text: str) -> str:
    """Unlike ``str.capitalize``, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def time_in_words(time: float, unit: str, digits: int) -> str:
    text = number(time, digits)
    return (
        f"{text} {unit.removesuffix('s') if text == '1' and len(unit) > 3 else unit}"
        if unit
        else f"time {text}"
    )


def p_value(value: float) -> str:
    """As journals print it: 0.45, 0.032, <0.001. None is rounded up to 0.05 or to 1."""
    if np.isnan(value):
        return DASH
    if value < 0.001 or value > 0.99:
        return "<0.001" if value < 0.001 else ">0.99"
    if 0.0495 <= value < 0.05:
        return f"{min(value, 0.0499):.4f}"
    return f"{value:.{2 if value >= 0.0995 else 3}f}"


def p_equals(value: float) -> str:
    """For a sentence: p = 0.032, or p < 0.001."""
    text = p_value(value)
    return f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}"


def fixed(value: float, decimals: int) -> str:
    """With so many decimals, or as a power of ten if that would take over a dozen digits."""
    if not np.isfinite(value):
        return number(value)
    if value and (abs(value) >= 1e9 or decimals > 6):
        digits, power = f"{value:.2e}".split("e")
        return f"{digits}×10{str(int(power)).translate(_RAISED)}".replace("-", "−")
    return f"{value + 0.0:,.{decimals * (decimals <= 6)}f}".replace("-", "−")


def decimals_between(usual: int, *limits: float) -> int:
    """The usual decimals, or more if the limits of an interval are under one last digit apart."""
    width = max(limits, default=0) - min(limits, default=0)
    return max(usual, int(np.ceil(-np.log10(width)))) if 1e-6 < width < 1 else usual


def ratio_text(value: float, *limits: float) -> str:
    """A ratio such as HDS. ``limits`` are those of the interval that it is printed with."""
    if not value < 100:
        return number(value)
    return f"{value:.{decimals_between(2 if value < 10 else 1, *limits)}f}"


def ratio_range(lower: float, upper: float) -> str:
    return f"{ratio_text(lower, lower, upper)} to {ratio_text(upper, lower, upper)}"


def is_above_one(value: float, *limits: float) -> bool:
    """As ``ratio_text`` prints it, so that no 1.00 is said to be."""
    return bool(round(value, decimals_between(2, *limits)) > 1)


def decimals_for(values: ArrayLike, widths: ArrayLike = ()) -> int:
    """For a column: three digits of a typical value, and two of a typical interval's width.

    A value under 0.1 gets two digits only, and one that is small beside its interval may get none.
    """
    sizes, spans = (np.abs(np.ravel(one).astype(float)) for one in (values, widths))
    sizes, spans = (one[np.isfinite(one) & (one > 0)] for one in (sizes, spans))

    def showing(digits: int, size: float) -> int:
        return digits - 1 - int(np.floor(np.log10(float(f"{size:.{digits}g}"))))

    wanted = [min(showing(3, np.median(sizes)), 3)] if len(sizes) else [2]
    if len(spans):
        typical = showing(2, np.median(spans))
        wanted += [typical, min(showing(1, spans.min()), typical + 1)]
    elif len(sizes):
        wanted.append(showing(2, np.median(sizes)))
    return max(*wanted, 0)
