"""Parses numbers as people type them, and formats a field's value so that it parses back."""

import math
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from bayes_core import InputError
from bayes_core.text import truncate_text
from bayes_ui.markup.formatting import format_number, round_significant

_DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_TERM = re.compile(rf"({_DECIMAL})??\*?(?:(?:√|sqrt)\(?({_DECIMAL})\)?)?")
# A second comma or a decimal point shows that a comma separates thousands.
_GROUPED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(,\d{3}|\.\d*)")
_AMBIGUOUS_COMMA = re.compile(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)")


def parse_typed_number(text: str, low: float = -math.inf, high: float = math.inf) -> float:
    """Parse a decimal with a point or a comma, a fraction or a square root: −0,5 or 1/3 or √2/2."""
    quoted = f"“{truncate_text(text.strip(), 20)}”"
    normalized = unicodedata.normalize("NFKC", text).lower().translate(str.maketrans("−–⁄", "--/"))
    # Normalization would turn 1½ into 11/2, and 2² into 22.
    has_merged_digits = re.search(r"\d\s+\d", normalized) or re.search(r"\d[¼-¾⅐-⅞]|[¹²³⁰-₉]", text)
    normalized = "".join(normalized.split())
    if not normalized:
        raise InputError("Type a number.")
    if _GROUPED_THOUSANDS.fullmatch(normalized):
        normalized = normalized.replace(",", "")
    if _AMBIGUOUS_COMMA.search(normalized):
        alternatives = f"{normalized.replace(',', '')} or {normalized.replace(',', '.')}"
        raise InputError(f"{quoted} can be read two ways. Type {truncate_text(alternatives)}.")
    sign = -1 if normalized.startswith("-") else 1
    numerator, slash, denominator = re.sub("^[-+]", "", normalized).replace(",", ".").partition("/")
    divisor = _parse_term(denominator) if slash else 1
    is_valid = divisor and not has_merged_digits
    value = sign * _parse_term(numerator) / divisor + 0.0 if is_valid else math.nan
    if not math.isfinite(value):
        raise InputError(f"{quoted} is not a number. Type one such as −1.5, 1/3 or √2.")
    if not low <= value <= high:
        limits = f"{format_number(low, 6)} and {format_number(high, 6)}"
        raise InputError(f"{quoted} must lie between {limits}.")
    return value


def _parse_term(text: str) -> float:
    """Parse a factor, a square root or their product. Return NaN for anything else."""
    match = _TERM.fullmatch(text)
    if not match or not any(match.groups()):
        return math.nan
    factor, radicand = match.groups(default="1")
    return float(factor) * math.sqrt(float(radicand))


@lru_cache(maxsize=256)  # a drag changes few of the fields
def format_field_value(value: float, relative_tolerance: float = 0.0) -> str:
    """Format as a short decimal or a fraction if that parses back to `value`, else in full.

    `relative_tolerance` allows for the rounding error of a value computed from others.
    """
    tolerance = relative_tolerance * abs(value)
    if abs((decimal := round_significant(value, 10)) - value) <= tolerance:
        return repr(decimal).removesuffix(".0")
    if abs(float(fraction := Fraction(value).limit_denominator(100)) - value) <= tolerance:
        return str(fraction)
    return repr(float(value)).removesuffix(".0")
