"""Parses JSON into dataclasses, validating each field against its type annotation."""

import json
from collections.abc import Mapping, Sized
from dataclasses import MISSING, dataclass, fields
from functools import cache
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin, get_type_hints

MAX_TEXT_LENGTH = 200


class InvalidRequestError(Exception):
    """The request is malformed or out of range, so the app's own scripts did not send it."""


@dataclass(frozen=True)
class Bounds:
    """Inclusive limits on a number, or on the length of a string or a list."""

    low: float
    high: float

    def __contains__(self, value: float | Sized) -> bool:
        return self.low <= (len(value) if isinstance(value, Sized) else value) <= self.high


type Identifier = Annotated[str, Bounds(0, 40)]
type InputText = Annotated[str, Bounds(0, MAX_TEXT_LENGTH)]


def parse_json_record[Record](text: str | bytes, record_type: type[Record]) -> Record:
    try:
        return parse_record(json.loads(text), record_type)
    except ValueError, RecursionError:
        raise InvalidRequestError("The request body is not valid JSON.") from None


def parse_record[Record](message: object, record_type: type[Record]) -> Record:
    """Build the dataclass `record_type` from a JSON object, or raise InvalidRequestError."""
    hints, required = _get_field_types(record_type)  # type: ignore[arg-type]
    if not isinstance(message, dict) or not required <= message.keys() <= hints.keys():
        raise InvalidRequestError(f"{record_type.__name__} takes the fields {list(hints)}.")
    values = {name: _validate_value(value, hints[name], name) for name, value in message.items()}
    return record_type(**values)


@cache
def _get_field_types(record_type: Any) -> tuple[Mapping[str, Any], set[str]]:
    """Return the annotation of each field, and the names of the required fields."""
    hints, own_fields = get_type_hints(record_type, include_extras=True), fields(record_type)
    required = {
        field.name for field in own_fields if field.default is MISSING is field.default_factory
    }
    return {field.name: hints[field.name] for field in own_fields}, required


def _validate_value(value: Any, hint: Any, name: str) -> Any:
    hint = hint.__value__ if isinstance(hint, TypeAliasType) else hint
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return value
    if origin is Annotated:
        inner_type, allowed = arguments  # `Bounds`, or a set of values
        if (validated := _validate_value(value, inner_type, name)) in allowed:
            return validated
    elif origin is Literal:
        if any(type(value) is type(option) and value == option for option in arguments):
            return value
    elif origin is tuple:
        if isinstance(value, list):
            return tuple(_validate_value(item, arguments[0], name) for item in value)
    elif hint is float and type(value) is int and abs(value) < 2**53:
        return float(value)
    elif hint is str and type(value) is str:
        return value.encode(errors="replace").decode()  # JSON allows unpaired surrogates
    elif type(value) is hint:
        return value
    raise InvalidRequestError(f"`{name}` must be {hint}, got {value!r:.40}.")
