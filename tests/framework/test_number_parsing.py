import math
import random

import pytest

from bayes_core import InputError
from bayes_ui.framework.number_parsing import format_field_value, parse_typed_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(" −1.5 ", -1.5), ("–2", -2), ("+.5", 0.5), ("0,25", 0.25), ("0,125", 0.125), ("3.", 3)],
        *[("1/3", 1 / 3), ("-3 / 4", -0.75), ("½", 0.5), ("１２", 12), ("1E-2", 0.01), ("-0", 0)],
        *[("1,000,000", 1e6), ("−999,999.5", -999999.5)],
        *[("√2", math.sqrt(2)), ("sqrt(2)/2", math.sqrt(2) / 2), ("2√3", 2 * math.sqrt(3))],
    ],
)
def test_parse_typed_number_accepts_textbook_notation(text, value):
    assert parse_typed_number(text) == value


@pytest.mark.parametrize(
    "text", ["", "-", "1O", "nan", "inf", "1e999", "1/0", "1/", "1 2", "1½", "1,000", "1,2,3", "2²"]
)
def test_parse_typed_number_rejects_invalid_or_ambiguous_text(text):
    with pytest.raises(InputError):
        parse_typed_number(text)


def test_format_field_value_round_trips_exactly():
    rng = random.Random(0)
    values = [rng.uniform(-1, 1) * 10 ** rng.uniform(-9, 9) for _ in range(300)]
    for value in [*values, 3 / 11, -1 / 3, 0.1 + 0.2, 1e-20, 100.0, 0.9999]:
        assert parse_typed_number(format_field_value(value)) == value
    assert [format_field_value(v) for v in (3 / 11, 0.5, 2.0, -0.0)] == ["3/11", "0.5", "2", "0"]
