import numpy as np
import pytest

from bayes_core.errors import InputError
from bayes_core.penguins import PENGUINS_CSV
from bayes_core.tables import ClassGuess, guess_columns, select

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def format_labelled_csv(labels):
    return "kind,x\n" + "".join(f"{label},{index}.5\n" for index, label in enumerate(labels))


def test_select_penguins(parse_content):
    table = parse_content(PENGUINS_CSV.read_bytes())
    assert guess_columns(table) == ("species", MEASUREMENTS)
    assert list(ClassGuess(table).counts) == ["species", "island", "sex", "year"]
    data = select(table, "species", MEASUREMENTS)
    assert np.bincount(data.codes[data.usable]).tolist() == [151, 68, 123]
    assert data.left_out().row.to_dict() == {3: 5, 271: 273}


@pytest.mark.parametrize(
    ("labels", "classes", "note"),
    [
        (["10", "2", "1"] * 2 + [""], {"1": 2, "2": 2, "10": 2}, ""),
        (["1", "1.0", "2", "2"], {"1": 2, "2": 2}, '"1.0" is read as "1" in row 3'),
        (["w10", "W2", "a"] * 2, {"a": 2, "W2": 2, "w10": 2}, ""),
        (["a", "A", "b"] * 2, {"A": 2, "a": 2, "b": 2}, "differ only in case"),
        (["AA"] * 40 + ["Aa", "aa"] * 3, {"AA": 40, "Aa": 3, "aa": 3}, "differ only in case"),
        (["a b", "a b", "AB", "c", "c"], {"a b": 3, "c": 2}, '"AB" is read as "a b" in row 4'),
        (["a ", "a", "b", "b"], {"a": 2, "b": 2}, ""),
        (["a", "a", "b", "b", "Total"], {"a": 2, "b": 2}, '"Total" is left out: row 6'),
        (["None", "mild"] * 2, {"mild": 2, "None": 2}, ""),
        (["1", "2", "None"] * 2, {"1": 2, "2": 2, "None": 2}, ""),
        (["+", "-"] * 2, {"+": 2, "-": 2}, ""),
        (
            ["POS", "NEG", "NA"] * 2,
            {"NEG": 2, "POS": 2},
            '"NA" is read as no label in rows 4 and 7',
        ),
    ],
)
def test_select_normalizes_labels(parse_content, labels, classes, note):
    data = select(parse_content(format_labelled_csv(labels)), "kind", ["x"])
    counts = np.bincount(data.codes[data.usable])
    assert list(zip(data.classes, counts, strict=True)) == list(classes.items())
    assert note in " ".join(data.notes)
    assert bool(data.notes) == bool(note)


def test_select_keep_markers(parse_content):
    data = select(
        parse_content(format_labelled_csv(["EU", "NA", ""] * 2)), "kind", ["x"], keep_markers=True
    )
    assert (data.classes, data.codes.tolist()) == (("EU", "NA"), [0, 1, -1] * 2)


def test_select_truncates_long_class_names(parse_content):
    data = select(
        parse_content(format_labelled_csv(["x" * 9000 + suffix for suffix in "abab"])),
        "kind",
        ["x"],
    )
    assert data.classes == ("x" * 119 + "…", "x" * 119 + "… (2)")
    assert data.codes.tolist() == [0, 1, 0, 1]


def test_left_out_reports_rows_and_reasons(parse_content):
    text = "kind,x,y\na,1,2\n\nb,3,4\n,5,6\nc,7,\nb,,\na,1,1\nb,2,2\nc,3,3\n"
    data = select(parse_content(text), "kind", ["x", "y"])
    assert (data.classes, data.codes.tolist()) == (("a", "b"), [0, 1, -1, -1, 1, 0, 1, -1])
    assert np.flatnonzero(data.usable).tolist() == [0, 1, 5, 6]
    np.testing.assert_array_equal(data.X[2:4], [[5, 6], [7, np.nan]])
    assert data.left_out().to_dict("list") == {
        "row": [5, 6, 7, 10],
        "reason": [
            "no label",
            "no value for y",
            "no measurements",
            "the only complete row of its class",
        ],
    }
    assert 'Class "c" is left out' in data.notes[0]


@pytest.mark.parametrize(
    ("target", "features", "message"),
    [
        ("kind", [], "No features"),
        ("kind", ["x"] * 101, "limit is 100"),
        ("kind", ["x", "x"], "twice"),
        ("kind", ["absent"], 'no column "absent"'),
        ("x", ["x"], "is the class column"),
        ("one", ["x"], 'only 1 value, "k"'),
        ("kind", ["stray"], 'row 3: "oops"'),
        ("kind", ["one"], 'row 2: "k" is not a number'),
        ("kind", ["big"], 'row 4: "1e999" is infinite'),
        ("kind", ["none"], "has no values"),
    ],
)
def test_select_rejects_invalid_selection(parse_content, target, features, message):
    table = parse_content(
        "kind,x,one,stray,big,none\na,1,k,1.5,1,\nb,2,k,oops,2,\nb,3,k,2.5,1e999,\n"
    )
    with pytest.raises(InputError, match=message):
        select(table, target, features)


def test_select_class_limit(parse_content):
    assert (
        len(
            select(
                parse_content(format_labelled_csv([*range(30)] * 2 + ["typo"])), "kind", ["x"]
            ).classes
        )
        == 30
    )
    with pytest.raises(InputError, match="31 different values"):
        select(parse_content(format_labelled_csv([*range(31)] * 2)), "kind", ["x"])
