import io

import pytest

from bayes_core.errors import InputError
from bayes_core.tables import read_table


def format_column(name, cells, separator="\t"):
    return "".join(f"{cell}{separator}a\n" for cell in [name, *cells]).replace("a\n", "kind\n", 1)


@pytest.mark.parametrize(
    ("cells", "expected_message"),
    [
        (["1.5", "oops", "2.5"], 'row 3: "oops"'),
        (["oops", "1.5", "2.5"], 'row 2: "oops"'),
        (["181", "186", "19o", "195"], 'row 4: "19o"'),
        ([*"123456789" * 3, "1O", "10"], 'row 29: "1O"'),
        ([*"123" * 3, "l"], 'row 11: "l"'),
        ([*"123" * 3, "#DIV/0!"], 'row 11: "#DIV/0!"'),
        ([*"123456789" * 3, "ten"], 'row 29: "ten"'),
        ([f"{3000 + 50 * i}{' g' * (i % 3 == 2)}" for i in range(60)], 'row 4: "3100 g"'),
        (["3700", "3800", "3750 g", "3900", "3700", "3750 g"] * 9, 'row 4: "3750 g"'),
        ([f"{i}{'kg' * (i > 3)}" for i in range(60)], 'row 6: "4kg"'),
        (["1.5", "2.5", "3,5"], 'row 4: "3,5"'),
        (["1.5", "(2.5)", "(3.5)"], 'row 3: "(2.5)"'),
        (["1.5", "#DIV/0!", "2.5"], 'row 3: "#DIV/0!"'),
        (["12", "1,234", "2,345"], 'row 3: "1,234" is ambiguous'),
        (["1.234", "2.345"], 'row 2: "1.234" is ambiguous'),
    ],
)
def test_parse_table_reports_invalid_number_with_row(parse_content, cells, expected_message):
    text = format_column("x", cells)
    table = parse_content(text)
    assert f'Column "x", {expected_message}' in table.problems["x"]
    assert table.frame.x.tolist() == cells
    with pytest.raises(InputError) as error:
        read_table(io.BytesIO(text.encode()))
    assert str(error.value) == table.problems["x"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["1", "2", "3", "other"]),
        ("x", ["1", "2", "1", "2", "3a"]),
        ("class", ["1", "2", "3", "mixed"]),
        ("SampleID", ["101", "102", "103b"]),
        ("id", ["007", "008"]),
        ("notes", ["1.5", "2.5", "wet"]),
        ("x", ["wet", "dry", "12"]),
        ("x", ["01.02.2020", "02.02.2020"]),
        ("x", ["None", "mild"]),
        ("x", ["None", "missing"]),
        ("dose", ["0", "5 mg", "10 mg"] * 4),
        ("cylinders", [*"34568" * 4, "rotary"]),
        ("doors", ["2", "3", "4", "5more"] * 4),
    ],
)
def test_parse_table_reads_mixed_labels_as_text(parse_content, name, cells):
    table = parse_content(format_column(name, cells))
    assert (table.frame[name].tolist(), table.problems) == (cells, {})


@pytest.mark.parametrize(
    ("text", "decimal", "expected_value"),
    [
        ("x;kind\n１２．５;a\n3;b\n", None, 12.5),
        ("x;kind\n1,234;a\n", ",", 1.234),
        ("x;kind\n1,234;a\n", ".", 1234),
        ("x;kind\n1.234;a\n", ",", 1234),
        ("x,kind\n1.234,a\n", None, 1.234),
        ("x;y\n1.234;0,5\n", None, 1234),
        ("x;y\n1.234;0.5\n", None, 1.234),
        ("x;kind\n1,234;a\n0,234;b\n", None, 1.234),
        ("x;kind\n1.234.567,5;a\n", None, 1234567.5),
        ("x;kind\n1,23,456.5;a\n", None, 123456.5),
        ("x,kind\n0.30000000000000004,a\n", None, 0.1 + 0.2),
    ],
)
def test_parse_table_infers_decimal_mark(parse_content, text, decimal, expected_value):
    assert parse_content(text, decimal=decimal).frame.x[0] == expected_value


def test_parse_table_notes_thousands_separator(parse_content):
    assert 'Column "x", row 2: "1.234" is read as 1234.' in parse_content("x;y\n1.234;0,5\n").notes


@pytest.mark.parametrize("cell", ["36.6 mm", "125K", "170厘米", "1.1±0.1", "$5"])
def test_parse_table_notes_column_with_units(parse_content, cell):
    (note,) = parse_content(format_column("x", [cell, cell])).notes
    assert note.startswith(f'Column "x", row 2: "{cell}" is not a plain number')


def test_parse_table_reads_dates_as_text(parse_content):
    assert not parse_content(format_column("x", ["2020-01-02", "3/4/2020"])).notes


@pytest.mark.parametrize("name", ["sleep quality", "blood type", "result", "class"])
def test_parse_table_reports_typo_in_class_like_column(parse_content, name):
    assert (
        'row 3: "1.O"' in parse_content(format_column(name, ["1.1", "1.O", "3.1"])).problems[name]
    )


def test_parse_table_infers_decimal_mark_per_column(parse_content):
    table = parse_content("x;y;kind\n1,1;2.5;a\n2,25;3.5;b\n", decimal=".")
    assert table.frame[["x", "y"]].to_dict("list") == {"x": [1.1, 2.25], "y": [2.5, 3.5]}
