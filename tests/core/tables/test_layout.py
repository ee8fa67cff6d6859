"""Orange headers, unnamed first columns, repeated headers and remarks beside the table."""

import pandas as pd
import pytest

from bayes_core.errors import InputError
from bayes_core.tables import ClassGuess, guess_columns, guess_features

HEADER = "u,v,level"
LOW_ROWS, HIGH_ROWS = "0.5,2.5,low / 0.7,2.1,low", "1.5,1.1,high / 1.9,1.4,high"
EXPECTED_FRAME = pd.DataFrame(
    {"u": [0.5, 0.7, 1.5, 1.9], "v": [2.5, 2.1, 1.1, 1.4], "level": ["low"] * 2 + ["high"] * 2}
)
CODED_ROWS = "1,0.5,2.5 / 1,0.7,2.1 / 2,1.5,1.1 / 2,1.9,1.4"


def format_rows(rows, separator=","):
    return rows.replace(" / ", "\n").replace(",", separator)


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize(
    "declarations",
    [
        "d,c,c / class",
        "d,c,c / class,,",
        "d,c,c / c",
        "discrete,continuous,continuous / class,unit=mm",
        "1 2,c,c / class",
        "1 2 3,, / class",
        "d,c,c / ",
        "d,c,c / ,,",
    ],
)
def test_parse_table_orange_header(parse_content, declarations, separator):
    table = parse_content(format_rows(f"kind,u,v / {declarations} / {CODED_ROWS}", separator))
    pd.testing.assert_frame_equal(
        table.frame, parse_content(format_rows(f"kind,u,v / {CODED_ROWS}")).frame
    )
    assert table.cells.index[0] == 4
    assert guess_columns(table) == ("kind", ["u", "v"])
    (note,) = table.notes
    assert "Orange" in note


def test_guess_columns_follows_orange_flags(parse_content):
    header = r"w,code,u,grade,species / c,a\ b c,c,d,d / meta,class"
    rows = "1.5,a b,0.5,1,x / 2.5,a b,0.7,2,y / 3.5,c,1.5,3,x / 1.2,c,1.9,1,y"
    table = parse_content(format_rows(f"{header} / {rows}", "\t"))
    assert guess_columns(table) == ("code", ["u"])
    assert guess_features(table, "code")[1] == {
        "w": "marked as not a feature",
        "grade": "marked as categorical",
        "species": "text",
    }


@pytest.mark.parametrize(
    ("flags", "expected_message"),
    [("class,,,class", 'could be in "b" or "a"'), (",class", 'Column "u" has 4 different values')],
)
def test_class_guess_rejects_unusable_orange_flags(parse_content, flags, expected_message):
    rows = CODED_ROWS.replace(" / ", ",x / ", 2).replace("1.1", "1.1,y") + ",y"
    with pytest.raises(InputError, match=expected_message):
        ClassGuess(
            parse_content(format_rows(f"a,u,v,b / d,c,c,d / {flags} / {rows}", "\t"))
        ).column()


@pytest.mark.parametrize(
    "rows", ["c, / c,1.5 / d,2.5", "c,3750 g / d,3800 / d,3900", "c,d / c,d / d,c", "c, / c, / c,1"]
)
def test_parse_table_keeps_rows_that_resemble_orange_types(parse_content, rows):
    assert parse_content(format_rows(f"kind,x / {rows}")).cells.index.tolist() == [2, 3, 4]


def test_parse_table_title_above_names_that_resemble_orange_types(parse_content):
    assert list(parse_content(format_rows("Trees / c,d / 1.5,a / 2.5,b")).frame) == ["c", "d"]


@pytest.mark.parametrize("separator", [",", "\t", " ", ";"])
@pytest.mark.parametrize("labels", [("oak", "elm"), (1, 2)])
def test_parse_table_unnamed_label_column(parse_content, labels, separator):
    rows = "u,v / {0},0.5,2.5 / {0},0.7,2.1 / {1},1.5,1.1 / {1},1.9,1.4".format(*labels)
    table = parse_content(format_rows(rows, separator))
    pd.testing.assert_frame_equal(table.frame[["u", "v"]], EXPECTED_FRAME[["u", "v"]])
    assert guess_columns(table) == ("Column 1", ["u", "v"])
    assert "one name short" in table.notes[0]


@pytest.mark.parametrize(
    "rows",
    [
        "tree,u / oak,0,5 / oak,0,7 / elm,1,5",  # decimal commas
        "tree,u,v / oak,1,500,0.5 / oak,2,100,0.7 / elm,1,900,1.5",  # thousands separators
        "tree u / red oak 0.5 / red oak 0.7 / wych elm 1.5",  # a label of two words
        "kind,u / oak,0.5,2.5 / oak,0.7,2.1 / elm,1.5,1.1",  # the last name is missing
        "u,v / 1,0.5,oak / 1,0.7,oak / 2,1.5,elm",
    ],
)
def test_parse_table_rejects_ambiguous_short_header(parse_content, rows):
    with pytest.raises(InputError, match=r"Row 2 has \d cells"):
        parse_content(format_rows(rows))


@pytest.mark.parametrize(
    ("first_header", "second_header", "expected_rows"),
    [
        (HEADER, HEADER, "row 4"),
        (HEADER, f"{HEADER} / {HEADER}", "rows 4 and 5"),
        (HEADER, '\ufeff"U", v ,Level', "row 4"),
        (f"{HEADER} / mm,mm,", f"{HEADER} / mm,mm,", "rows 5 and 6"),
        (f"{HEADER} / mm,mm,", HEADER, "row 5"),
        (f"Site 1 / {HEADER}", f" / Site 2 / {HEADER}", "rows 6 and 7"),
        (f"Site 1,, / {HEADER}", HEADER, "row 5"),
        (f"{HEADER} / c,c,d / ,,class", f"{HEADER} / c,c,d / ,,class", "rows 6, 7 and 8"),
    ],
)
def test_parse_table_repeated_header(parse_content, first_header, second_header, expected_rows):
    table = parse_content(
        format_rows(f"{first_header} / {LOW_ROWS} / {second_header} / {HIGH_ROWS}")
    )
    pd.testing.assert_frame_equal(table.frame, EXPECTED_FRAME)
    assert f"Skipped as a repeated header: {expected_rows}." in table.notes


@pytest.mark.parametrize(
    ("block", "expected_shape"),
    [
        ("species,400,410 / a,1.5,2 / b,2.5,3", (4, 3)),
        ("x,kind" + " / 1.5,a" * 300, (600, 2)),
        ("0,1,2 / 1.5,2,0 / 2.5,3,1", (5, 3)),  # 0,1,2 may be data
        ("1.5,a / 2.5,b", (4, 2)),
    ],
    ids=["numeric names", "far down", "only numeric names", "no header"],
)
def test_parse_table_concatenated_files(parse_content, block, expected_shape):
    table = parse_content(format_rows(f"{block} / {block}"))
    assert (table.frame.shape, table.problems) == (expected_shape, {})


def test_parse_table_reports_reordered_header(parse_content):
    table = parse_content(format_rows(f"{HEADER} / {LOW_ROWS} / v,u,level / {HIGH_ROWS}"))
    assert 'row 4: "v" is not a number' in table.problems["u"]


@pytest.mark.parametrize("is_padded", [False, True])
@pytest.mark.parametrize(
    "remarks",
    [
        ["Key", "u is the length", "v is the width"],
        ["Key", "u is the length", "v is the width", "both in mm", "seen in May", "by the coast"],
        ["", "", "check"],
        ["", "mean,1.15", "sd,0.57"],
        [",Key", ",u,length,,in mm"],
    ],
)
def test_parse_table_side_remarks(parse_content, create_xlsx, remarks, is_padded):
    rows = [row.split(",") for row in f"{HEADER} / {LOW_ROWS} / {HIGH_ROWS}".split(" / ")]
    rows.append(["", "", ""])
    for row, remark in zip(rows, remarks, strict=False):
        row += ["", *remark.split(",")] if remark else []
    text = "\n".join(map(",".join, rows))
    table = parse_content(create_xlsx(Data=rows) if is_padded else text)
    pd.testing.assert_frame_equal(table.frame, EXPECTED_FRAME)
    assert guess_columns(table) == ("level", ["u", "v"])
    (note,) = table.notes
    assert note.startswith("Skipped beside the table: column")


def test_parse_table_remarks_left_of_table(parse_content):
    rows = f"Key,,{HEADER} / in mm,,0.5,2.5,low / ,,0.7,2.1,low / ,,1.5,1.1,high / ,,1.9,1.4,high"
    pd.testing.assert_frame_equal(parse_content(format_rows(rows)).frame, EXPECTED_FRAME)


@pytest.mark.parametrize(
    "cells",
    [
        "tree a a b b - - - -",
        "class a b - - - - - -",
        "w 1.5 2.5 - - - - - -",
        "tag p q r s t u v w",
    ],
)
def test_parse_table_keeps_data_past_empty_column(parse_content, cells):
    name, *values = cells.replace("-", "").split(" ")
    rows = "".join(f"{index}.5,{index}.25,,{value}\n" for index, value in enumerate(values))
    table = parse_content(f"u,v,,{name}\n{rows}")
    assert (list(table.frame), table.notes) == (["u", "v", name], ())
