import csv
import io

import pytest

from bayes_core.tables import parse_table, with_predictions
from bayes_core.text import (
    escape_spreadsheet_formula,
    format_list,
    reserve_unique_name,
    truncate_text,
)


@pytest.mark.parametrize(("text", "expected"), [("", ""), ("abcd", "abcd"), ("abcde", "abc…")])
def test_truncate_text(text, expected):
    assert truncate_text(text, 4) == expected


@pytest.mark.parametrize(
    ("items", "options", "expected"),
    [
        ([], {}, ""),
        (["a"], {}, "a"),
        (["a", "b"], {"conjunction": "or"}, "a or b"),
        (["a", "b", "c"], {"limit": 3}, "a, b and c"),
        (["a", "b"], {"format_item": str.upper}, "A and B"),
        (range(2_000), {"limit": 2}, "0, 1 and 1,998 more"),
    ],
)
def test_format_list(items, options, expected):
    assert format_list(items, **options) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", ""), ("a=b", "a=b"), ("=A1", "'=A1"), ("＠A1", "'＠A1"), ("\t\u2003-x", "'\t\u2003-x")],
)
def test_escape_spreadsheet_formula_matches_export(text, expected):
    assert escape_spreadsheet_formula(text) == expected
    content = with_predictions(parse_table(b"kind,x\na,1\n"), [text, "b"], [[1, 0]])
    assert list(csv.reader(io.StringIO(content.decode())))[1][2] == expected


def test_reserve_unique_name():
    used_names = {"mass"}
    assert reserve_unique_name("Mass", used_names, normalize=str.lower) == "Mass (2)"
    assert reserve_unique_name("mass", used_names) == "mass (3)"
    assert reserve_unique_name("mass", used_names, stem="m…") == "m… (2)"
    assert reserve_unique_name("length", used_names, stem="l…") == "length"
