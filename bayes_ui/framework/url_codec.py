"""Converts between a state's fields and query parameters. One table drives both directions."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from bayes_core import InputError
from bayes_core.text import format_list, truncate_text
from bayes_ui.framework.models import MODELS
from bayes_ui.markup.formatting import sanitize_text

type Query = dict[str, str]

# Streamlit's own keys, and the tracking keys that mail and social sites add to a link.
IGNORED_KEY_PREFIXES = "embed", "utm_", "fbclid", "gclid", "mc_"


@dataclass(frozen=True)
class Codec:
    """`parse` raises InputError, with a clause that says what a valid value is."""

    parse: Callable[[str], Any]
    serialize: Callable[[Any], str] = str


class UrlParameter(NamedTuple):
    """Maps a query key, which released links depend on, to a field, which is free to change."""

    key: str
    field: str
    codec: Codec


def parse_query(text: str) -> Query:
    return dict(parse_qsl(text, keep_blank_values=True))


def serialize_query(query: Mapping[str, str]) -> str:
    return urlencode(query, safe=",:")


def parse_parameters(
    parameters: Iterable[UrlParameter], query: Mapping[str, str]
) -> tuple[dict[str, Any], list[str]]:
    """Return the valid values by field name, and warnings about invalid values and unknown keys."""
    by_key = {parameter.key: parameter for parameter in parameters}
    values, warnings, unknown_keys = {}, [], []
    for key, text in query.items():
        if parameter := by_key.get(key):
            try:
                values[parameter.field] = parameter.codec.parse(text)
            except InputError as error:
                warnings.append(f"The link's {key}={truncate_text(text)} was ignored: {error}.")
        elif not key.startswith(IGNORED_KEY_PREFIXES):
            unknown_keys.append(truncate_text(key))
    if unknown_keys:
        names = format_list(unknown_keys[:5])
        warnings.append(f"This page has no setting called {names}; the rest applies.")
    return values, warnings


def serialize_parameters(
    parameters: Iterable[UrlParameter],
    state: object,
    default_state: object,
    required_keys: tuple[str, ...] = (),
) -> Query:
    """Serialize `required_keys`, and each field of `state` that differs from `default_state`'s."""
    return {
        key: codec.serialize(getattr(state, field))
        for key, field, codec in parameters
        if key in required_keys or getattr(state, field) != getattr(default_state, field)
    }


def parse_numbers(text: str, count: int | None, low: float, high: float) -> tuple[float, ...]:
    """Parse `count` comma-separated numbers, or any count if it is None, from `low` to `high`."""
    # Slide programs autocorrect "-" to a minus sign or an en dash.
    parts = text.replace("−", "-").replace("–", "-").split(",")
    try:
        values = tuple(float(part) + 0.0 for part in parts)
    except ValueError:
        values = (math.nan,)
    if len(values) != (count or len(values)) or not all(map(math.isfinite, values)):
        expected = "a number" if count == 1 else f"{count or 'some'} numbers, with commas between"
        raise InputError(f"it must be {expected}")
    if not all(low <= value <= high for value in values):
        raise InputError(f"it must lie between {low:g} and {high:g}")
    return values


def serialize_numbers(values: Iterable[float]) -> str:
    """Write every digit, because rounding could change the case of the boundary."""
    return ",".join(repr(float(value)).removesuffix(".0").replace("e+", "e") for value in values)


def create_numbers_codec(count: int | None, low: float, high: float) -> Codec:
    return Codec(lambda text: parse_numbers(text, count, low, high), serialize_numbers)


def create_float_codec(low: float, high: float) -> Codec:
    return Codec(
        lambda text: parse_numbers(text, 1, low, high)[0], lambda value: serialize_numbers([value])
    )


def create_integer_codec(low: int, high: int) -> Codec:
    def parse_integer(text: str) -> int:
        (value,) = parse_numbers(text, 1, low, high)
        if not value.is_integer():
            raise InputError("it must be a whole number")
        return int(value)

    return Codec(parse_integer)


def create_choice_codec(options: Mapping[str, Any] | tuple[str, ...]) -> Codec:
    """`options` maps each keyword to its value. In a tuple, each keyword is its own value."""
    values = dict(options) if isinstance(options, Mapping) else {word: word for word in options}

    def parse_choice(text: str) -> Any:
        if (keyword := text.strip().lower()) not in values:
            raise InputError(f"it must be one of {', '.join(values)}")
        return values[keyword]

    return Codec(parse_choice, {value: keyword for keyword, value in values.items()}.__getitem__)


NAME_CODEC = Codec(lambda text: truncate_text(sanitize_text(text)))
MODEL_CODEC = create_choice_codec({model.url_keyword: key for key, model in MODELS.items()})
FLAG_CODEC = create_choice_codec({"0": False, "1": True})
