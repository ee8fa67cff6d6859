import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from bayes_core.errors import InputError
from bayes_core.penguins import PENGUINS_CSV, load_penguins
from bayes_core.tables import read_table
from bayes_ui.host.uploads.parsing import ENCODING_CAPTIONS

CLEAN_CSV = "kind,length,mass\nAdélie,39.1,3750\nAdélie,-0.5,\nGentoo,46.25,5200\nGentoo,50,4100\n"
EXPECTED_FRAME = pd.DataFrame(
    {
        "kind": ["Adélie", "Adélie", "Gentoo", "Gentoo"],
        "length": [39.1, -0.5, 46.25, 50],
        "mass": [3750, np.nan, 5200, 4100],
    }
)
SEMICOLON_CSV = CLEAN_CSV.replace(",", ";").replace(".", ",")
FILE_VARIANTS = {
    "clean": CLEAN_CSV,
    "semicolons": SEMICOLON_CSV,
    "tabs": CLEAN_CSV.replace(",", "\t"),
    "full-width digits": CLEAN_CSV.replace("39.1", "３９.１"),
    "units": CLEAN_CSV.replace("mass\n", "mass\n,mm,g\n"),
    "units in brackets": CLEAN_CSV.replace("mass\n", "mass\n\n(name),(mm),(g)\n"),
    "spaces only": CLEAN_CSV.replace(",\n", ",NA\n").replace(",", " "),
    "spaces and decimal commas": SEMICOLON_CSV.replace(";\n", ";NA\n").replace(";", " "),
    "aligned": "".join(
        "".join(f"{cell or '?':>9}" for cell in line.split(",")) + "\n"
        for line in CLEAN_CSV.split()
    ),
    "runs of tabs": CLEAN_CSV.replace(",\n", ",NA\n").replace(",4", "\t\t4").replace(",", "\t"),
    "title of three words": "Birds of 2009\n" + CLEAN_CSV.replace(",", ", "),
    "title of three words above tabs": "Birds of 2009\n"
    + CLEAN_CSV.replace(",\n", ",NA\n").replace(",", "\t"),
    "title of five words above bars": "Birds seen in May 2009\n"
    + CLEAN_CSV.replace(",\n", ",NA\n").replace(",", " | "),
    "arff": "% Birds\n@RELATION b\n@attribute 'kind' string\n@ATTRIBUTE length\tREAL\n"
    "@attribute mass{1,2}\n\n@data\n% first\n'Adélie', 39.1,3750\n\"Adélie\",-0.5,?\n"
    "Gentoo,46.25,5200 % heavy\nGentoo 50 4100\n",
    "footnotes": CLEAN_CSV + "\nSource: a field study\n\x1a",
    "padded footnote": SEMICOLON_CSV + "Quelle: Amt;;\n",
    "footnote with numbers": CLEAN_CSV + "Source: Gorman (2014), table 1\n* estimated\n",
    "footnote below spaces": CLEAN_CSV.replace(",\n", ",NA\n").replace(",", " ")
    + "Source: our own lab\n",
    "title with two commas": "Birds, seen, weighed\n" + CLEAN_CSV,
    "dos end mark in the last cell": CLEAN_CSV.strip() + "\x1a",
    "no-break spaces": CLEAN_CSV.replace(",\n", ",NA\n").replace(",", "\u00a0 "),
    "bom": CLEAN_CSV.encode("utf-8-sig"),
    "windows": SEMICOLON_CSV.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": CLEAN_CSV.replace(",", "\t").encode("utf-16"),
    "utf-16 without bom": CLEAN_CSV.encode("utf-16-le"),
    "old mac line ends": CLEAN_CSV.replace("\n", "\r"),
    "sep line": "sep=;\n" + SEMICOLON_CSV,
    "title": "Birds, measured in 2009\n\n" + CLEAN_CSV,
    "padded title": "Birds;;\n;;\n" + SEMICOLON_CSV,
    "export details": "Exported,2024-05-01\nRows,4\n\n" + CLEAN_CSV,
    "group names": ",size,\n" + CLEAN_CSV,
    "empty rows": CLEAN_CSV.replace("\n", "\n\n , ,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN_CSV.splitlines()),
    "trailing separator on data only": CLEAN_CSV.replace("\n", ",\n").replace("mass,", "mass"),
    "spaces": CLEAN_CSV.replace(",", " ,\u00a0"),
    "space before quote": CLEAN_CSV.replace(",39.1", ', "39.1"'),
    "combining accent": CLEAN_CSV.replace("é", "e\u0301", 1),
    "unicode minus": CLEAN_CSV.replace("-", "−"),
    "thousands commas": CLEAN_CSV.replace("3750", '"3,750"'),
    "thousands points": SEMICOLON_CSV.replace("3750", "3.750"),
    "thousands spaces": SEMICOLON_CSV.replace("3750", "3\u202f750"),
    "thousands apostrophes": CLEAN_CSV.replace("3750", "3'750"),
    "signs and exponents": CLEAN_CSV.replace("3750", "+3.75E+03").replace("-0.5", "-.5"),
    **{mark: CLEAN_CSV.replace(",\n", f",{mark}\n") for mark in ("NA", "n/a", "?", "-", "None")},
}


@pytest.mark.parametrize("name", FILE_VARIANTS)
def test_parse_table_file_variants(parse_content, name):
    table = parse_content(FILE_VARIANTS[name])
    pd.testing.assert_frame_equal(table.frame, EXPECTED_FRAME)
    assert not table.problems


def test_read_table_matches_pandas():
    pd.testing.assert_frame_equal(read_table(str(PENGUINS_CSV)), load_penguins())


def test_read_table_returns_writable_frame():
    frame = read_table(CLEAN_CSV.encode())
    frame.loc[0] = ["Gentoo", 1.5, 2]
    assert frame.iloc[0].tolist() == ["Gentoo", 1.5, 2]


def test_read_table_rewinds_file():
    file = io.BytesIO(CLEAN_CSV.encode())
    pd.testing.assert_frame_equal(read_table(file), read_table(file))


def test_parse_table_detects_gbk(parse_content):
    table = parse_content("种类,体重\n阿德利企鹅,3.7\n帽带企鹅,3.9\n".encode("gbk"))
    assert table.frame.to_dict("list") == {"种类": ["阿德利企鹅", "帽带企鹅"], "体重": [3.7, 3.9]}


@pytest.mark.parametrize("codec", ENCODING_CAPTIONS)
def test_parse_table_explicit_encoding(parse_content, codec):
    table = parse_content("kind,x\n§,1\n".encode(codec), encoding=codec)
    assert table.frame.kind[0] == "§"


@pytest.mark.parametrize("codec", ["cp1252", "mac-roman", "gb18030", "cp949"])
def test_parse_table_notes_guessed_encoding(parse_content, codec):
    content = "kind,temp (°C)\na,1\nb,2\n".encode(codec)
    (note,) = parse_content(content).notes
    assert "encoding is a guess" in note
    assert not parse_content(content, encoding=codec).notes


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_parse_table_unicode_without_note(parse_content, codec):
    assert not parse_content(CLEAN_CSV.encode(codec)).notes


def test_parse_table_detects_encoding_from_whole_file(parse_content):
    table = parse_content("kind,x\n" + f"{'a' * 100},1\n" * 3000 + "Adélie,2\n")
    assert table.frame.kind.iloc[-1] == "Adélie"


def test_parse_table_preserves_row_numbers(parse_content):
    table = parse_content('sep=;\nBirds\n\nkind;x\n"a\nb";1,5\n\nc;2,5\nTotal;4\n')
    assert table.cells.index.tolist() == [5, 7, 8]
    notes = " ".join(table.notes)
    for expected_text in ('row 2 ("Birds")', "lines in row 5"):
        assert expected_text in notes


@pytest.mark.parametrize(
    ("text", "names", "row_count"),
    [
        ('"x","kind"\n"1",1.5,"a"\n"2",2.5,"b"\n', ["Column 1", "x", "kind"], 2),
        (",x,kind\n0,1.5,a\n1,2.5,b\n", ["Column 1", "x", "kind"], 2),
        ('"x" "a kind"\n"1" 1.5 "a b"\n"2" 2.5 "c"\n', ["Column 1", "x", "a kind"], 2),
        ('"x" "y" "k"\n"1" 1.5 2 "a"\n"2" 2.5 3 "b"\n', ["Column 1", "x", "y", "k"], 2),
        ("'x' 'kind'\n1.5 a\n2.5 b\n", ["x", "kind"], 2),
        ('1 day\n2 day\n3 "night, dark"\n4 "night, dark"\n', ["Column 1", "Column 2"], 4),
        ("     x  z class\n0  1.5  2     a\n1  2.5  3     b\n", ["Column 1", "x", "z", "class"], 2),
        ("mass,kind\n3750 g,a\n3800,b\n3700,b\n", ["mass", "kind"], 3),
        ("x,kind\n1,a\n2,b\nSource: Fisher\n", ["x", "kind"], 2),
        ("kind,x\nType: a,1\nType: b,2\nType: b,\n", ["kind", "x"], 3),
        ("id,x,kind,\n#1,1,a,\n#2,2,b,\n#3,,b,\n", ["id", "x", "kind"], 3),
        ("bill length   kind\n1.5   Iris setosa\n2.5   other\n", ["bill length", "kind"], 2),
        ("1O,3.5,a\n4.9,3.0,a\n6.1,2.2,b\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("@relation r\n@attribute 'it\\'s, x' real\n@data\n1\n", ["it's, x"], 1),
        ("#REF!,3.5,1,0\n4.9,3.0,2,0\n6.1,2.2,3,1\n", [f"Column {j}" for j in "1234"], 3),
        ("5.5,typo\n" + "4.9,a\n6.1,b\n" * 4, ["Column 1", "Column 2"], 9),
        ("400,bird\n" + "4.9,a\n6.1,b\n" * 4, ["400", "bird"], 8),
        ("kind,x\ntext,mm\na,1.5\nb,2\n", ["kind", "x"], 2),
        ("kind,x\ntext,grams\na,1.5\nb,2\n", ["kind", "x"], 2),
        ("kind,x\na,oops\na,1.5\nb,2\n", ["kind", "x"], 3),
        ("a,red\na,blue\nb,red\n", ["Column 1", "Column 2"], 3),
        ("x,x,x (2)\n1,2,3\n", ["x", "x (3)", "x (2)"], 1),
        ("5.1,3.5,a\n4.9,3.0,a\n6.1,2.2,b\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("species,400,410\na,1.5,2\nb,2.5,3\n", ["species", "400", "410"], 2),
        ("0,1,2\n1.5,2,0\n2.5,3,1\n", ["0", "1", "2"], 2),
        ("kind,x,y\na,NA,NA\na,1,2\nb,3,4\n", ["kind", "x", "y"], 3),
        ("kind,Na\na,1\nb,3\n", ["kind", "Na"], 2),
        ("kind,nd\na,1\nb,3\n", ["kind", "nd"], 2),
        ("Na,Mg\nppm,ppm\n1.5,2\n2.5,3\n", ["Na", "Mg"], 2),
        ("Title\nkind,colour\na,red\nb,blue\n", ["kind", "colour"], 2),
        ("length, mm;kind\n1,5;a\n2,5;b\n", ["length, mm", "kind"], 2),
        ("kind,x,y,z,u\na,1,,,\nb,2,,,\nb,2,3,4,5\nb,2,3,4,5\n", ["kind", *"xyzu"], 4),
    ],
)
def test_parse_table_detects_header(parse_content, text, names, row_count):
    frame = parse_content(text).frame
    assert (list(frame.columns), len(frame)) == (names, row_count)


def test_parse_table_multiline_cells(parse_content):
    assert len(parse_content("x,notes\n" + ('1,"a' + "\n" * 11_000 + '"\n') * 100).frame) == 100


def test_parse_table_late_doubled_tab(parse_content):
    frame = parse_content("1.5\t2\ta b\n" * 500 + "2.5\t\t3\tb\n").frame
    assert frame.iloc[-1].tolist() == [2.5, 3, "b"]


def test_parse_table_aligned_column_overflow(parse_content):
    frame = parse_content("  1.5   2.5  a\n" * 500 + "100.5 -20.5  b\n").frame
    assert frame.iloc[-2:].to_numpy().tolist() == [[1.5, 2.5, "a"], [100.5, -20.5, "b"]]


def test_parse_table_notes_missing_header(parse_content):
    assert "Row 1 looks like data" in " ".join(parse_content("5.1,a\n4.9,a\n6.1,b\n").notes)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("kind,x\n", {}, "no rows"),
        ("kind,x,y\na,1,2\nb,3\nc,4,5\n", {}, "Row 3 has 2 cells where the table has 3"),
        ("kind,x\na,1\nb,3,5\nc,4\n", {}, "Row 3 has 3 cells where the table has 2"),
        ('kind,x\na,1\n"b,2\nc,3\n', {}, "Row 3 opens a quotation mark"),
        ('kind,x\n"a,1\nb,2\n"c",3\n', {}, "Row 2 opens a quotation mark"),
        (b"kind,x\n\xe9,1\n", {"encoding": "utf-8"}, "another encoding"),
        (CLEAN_CSV, {"encoding": "klingon"}, "klingon"),
        ("kind,x,y\na,1,2\nb,3,4\nb 5 6\n", {}, "Row 4 has 1 cell"),
        ("kind,x,y\na,1,2\nb,3,4\nb 5\n", {}, "Row 4 has 1 cell"),
        ("income,kind\n12,500,a\n71,100,b\n", {}, "Row 2 has 3 cells"),
        ("x kind\n1.5 Iris setosa\n2.5 Iris alba\n", {}, "Row 2 has 3 cells"),
        ("@relation r\n@attribute x real\n@data\n{0 1}\n", {}, "sparse ARFF"),
        (CLEAN_CSV, {"decimal": ";"}, "`decimal` must be"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), {}, "password"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a table"),
        (b"PK\x03\x04" + bytes(99), {}, "damaged"),
    ],
)
def test_parse_table_error_messages(parse_content, content, options, message):
    with pytest.raises(InputError, match=message):
        parse_content(content, **options)


def test_read_table_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv")


def test_import_defers_optional_readers():
    code = "import sys, bayes_core.tables; print({'chardet', 'python_calamine'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("source", [5, None, [1], {"x": [1]}, pd.DataFrame({"read": [1]})])
def test_read_table_rejects_source_of_wrong_type(source):
    with pytest.raises(InputError, match="`source` must be a path, a binary file or bytes, got"):
        read_table(source)


def test_read_table_rejects_closed_file_and_invalid_path():
    (closed_file := io.BytesIO(CLEAN_CSV.encode())).close()
    for source in closed_file, "birds\0.csv":
        with pytest.raises(InputError, match="cannot be opened"):
            read_table(source)


@pytest.mark.parametrize("name", ["encoding", "decimal", "sheet"])
@pytest.mark.parametrize("value", [5, ["a"], b"a"])
def test_read_table_rejects_option_of_wrong_type(name, value):
    with pytest.raises(InputError, match=f"`{name}` must be"):
        read_table(CLEAN_CSV.encode(), **{name: value})
