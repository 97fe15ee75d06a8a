"""Numbers in sentences, labels and tables."""

import numpy as np


def number(value: float, digits: int = 3) -> str:
    """A number as people write it: 1,100 and 0.00042, with no exponent unless it is extreme."""
    if not np.isfinite(value):
        return "–" if np.isnan(value) else "∞" if value > 0 else "−∞"
    if value and not 1e-6 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    decimals = max(digits - 1 - int(np.floor(np.log10(abs(value) or 1))), 0)
    text = f"{value + 0.0:,.{decimals}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if "." in text else text
