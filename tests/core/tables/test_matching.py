import numpy as np
import pytest

from bayes_core import InputError
from bayes_core.tables import parse_table, select
from bayes_core.tables.matching import Schema, select_matching


def parse_lines(text):
    return parse_table(text.replace(" / ", "\n").encode())


FIRST = parse_lines("x,kind,smoker / 1.5,1,Yes / 2.5,1,no / 3.5,2,No / 4.5,2,Yes / 5.5,2,NA")
SCHEMA = Schema.from_dataset(FIRST, select(FIRST, "kind", ["x", "smoker"]))


def test_select_reads_two_words_as_zero_and_one():
    np.testing.assert_array_equal(select(FIRST, "kind", ["smoker"]).X[:, 0], [1, 0, 0, 1, np.nan])


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Smoker,extra,kind,x / yes,a,2.0,7.5 / yes,b,1,8.5", [1, 0]),
        ("7.5,2,Yes / 8.5,1,Yes", [1, 0]),
        ("7.5,Yes / 8.5,Yes", [-1, -1]),
        ("x,smoker,kind / 7.5,Yes,? / 8.5,Yes,", [-1, -1]),
    ],
)
def test_select_matching_by_name_or_position(text, codes):
    dataset = select_matching(parse_lines(text), SCHEMA)
    assert dataset.X.tolist() == [[7.5, 1], [8.5, 1]]
    assert dataset.codes.tolist() == codes
    assert dataset.labelled.tolist() == [code >= 0 for code in codes]
    assert not dataset.notes


def test_select_matching_names_unknown_class():
    dataset = select_matching(parse_lines("x,kind,smoker / 7.5,3,No / 8.5,1,No"), SCHEMA)
    assert dataset.usable.tolist() == [False, True]
    assert '"3" in row 2' in dataset.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z,kind,smoker / 7.5,1,No", 'no column "x"'),
        ("7.5,1,2,No / 8.5,1,2,No", "needs 3 columns, or 2 without the classes, but has 4"),
        ("x,kind,smoker / 7.5,1,maybe", 'row 2: "maybe" is not "no" or "Yes"'),
    ],
)
def test_select_matching_error_messages(text, message):
    with pytest.raises(InputError, match=message):
        select_matching(parse_lines(text), SCHEMA)
