"""Numbers formatted for display, as plain text."""

import math
from collections.abc import Iterable

import numpy as np

from bayes_core.arrays import Array
from bayes_core.text import truncate_text

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def round_significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}") + 0.0  # adding 0.0 turns −0.0 into 0.0


def format_number(value: float, digits: int = 3) -> str:
    """Format to `digits` significant figures, or to the whole integer part if that is longer."""
    if 1 <= abs(value) < 1e6:
        digits = max(digits, len(str(round(abs(value)))))
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return mantissa.replace("-", "−") + (_format_power(int(exponent)) if exponent else "")


def format_scientific(value: float, digits: int) -> str:
    """Format as `format_number` does, but with a power of ten unless `value` is 0."""
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    return format_number(float(mantissa), digits) + _format_power(int(exponent)) if value else "0"


def format_from_log(log_value: float) -> str:
    """Format exp(`log_value`), even where that underflows a float."""
    if log_value > -700 or math.isinf(log_value):
        return format_number(math.exp(log_value))
    exponent, fraction = divmod(log_value / math.log(10), 1)
    mantissa, _, carry = f"{10**fraction:.2e}".partition("e")  # 9.996 rounds to 1.00e+01
    return mantissa + _format_power(int(exponent) + int(carry))


def _format_power(exponent: int) -> str:
    return f"×10{str(exponent).translate(_SUPERSCRIPTS)}"


def count_digits(value: float, sigma: float, min_digits: int = 3) -> int:
    """Return how many significant digits resolve `value` to about a tenth of `sigma`."""
    sigma_count = min(max(abs(value) / sigma, 1), 1e12)
    return max(min_digits, 2 + math.ceil(math.log10(sigma_count)))


def format_point(coordinates: Iterable[float], digits: int = 3, sigma: float = math.inf) -> str:
    """Use more than `digits` significant figures if a tenth of `sigma` needs them."""
    texts = (format_number(round(x, 9), count_digits(x, sigma, digits)) for x in coordinates)
    return f"({', '.join(texts)})"


def format_count(count: int, noun: str) -> str:
    """Format as "1 row" or "1,200 rows". `noun` must have a regular plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_subscript(number: int) -> str:
    return str(number).translate(_SUBSCRIPTS)


def format_percent(fraction: float, decimals: int = 1) -> str:
    """Format as a percentage. Only exactly 0 prints as 0 %, and only exactly 1 as 100 %."""
    step = 10.0**-decimals
    if 0 < fraction * 100 < step / 2:
        return f"<\u00a0{step:.{decimals}f}\u00a0%"
    if 100 - step / 2 <= fraction * 100 < 100:
        return f">\u00a0{100 - step:.{decimals}f}\u00a0%"
    return f"{abs(fraction) * 100:.{decimals}f}\u00a0%"


def format_posteriors(posteriors: Array, priors: Array) -> list[str]:
    """Format as percentages. A class with a positive prior never prints as 0 % by underflow."""
    has_prior = priors > 0
    if has_prior.sum() > 1:
        posteriors = np.where(has_prior, posteriors.clip(1e-9, 1 - 1e-9), 0)
    return [format_percent(posterior, 2) for posterior in posteriors]


def format_file_name(name: str) -> str:
    return truncate_text(sanitize_text(name)) or "your file"


def sanitize_text(text: str) -> str:
    """Collapse whitespace, and drop the control characters that an SVG file cannot hold."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())
