import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt

from bayes_core.errors import InputError
from bayes_core.tables import ClassGuess, select
from bayes_core.tables.workbook import read_sheet_names

ROWS = [["kind", "x", "n"], ["a", 1.234, 1], ["b", None, 2], ["b", 2.345, 3]]


def create_xls(rows):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Data")
    for row_index, row in enumerate(rows):
        for column_index, value in enumerate(row):
            sheet.write(row_index, column_index, value)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def create_ods(rows, repeat=1):
    def format_cell(value):
        kind, attribute = ("string", "string-value") if type(value) is str else ("float", "value")
        content = f'office:value-type="{kind}" office:{attribute}="{value}"' if value else ""
        return f'<table:table-cell table:number-columns-repeated="{repeat}" {content}/>'

    start = f'<table:table-row table:number-rows-repeated="{repeat**2}">'
    xml = "".join(f"{start}{''.join(map(format_cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as workbook:
        workbook.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        workbook.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        workbook.writestr("content.xml", f'<table:table table:name="Data">{xml}</table:table>')
    return file.getvalue()


@pytest.mark.parametrize("create_workbook", [create_xls, create_ods])
def test_parse_table_xls_and_ods_match_xlsx(parse_content, create_xlsx, create_workbook):
    pd.testing.assert_frame_equal(
        parse_content(create_workbook(ROWS)).frame, parse_content(create_xlsx(Data=ROWS)).frame
    )


def test_parse_table_rejects_oversized_xls_and_ods(parse_content):
    for content in (create_ods(ROWS, repeat=150), create_xls([[1], *[[]] * 60_000, [1] * 250])):
        with pytest.raises(InputError, match="past the limits"):
            parse_content(content)


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_parse_table_workbook_matches_csv(parse_content, create_xlsx, decimal):
    table = parse_content(create_xlsx(Data=ROWS), decimal=decimal)
    pd.testing.assert_frame_equal(
        table.frame, parse_content("kind,x,n\na,1.234,1\nb,,2\nb,2.345,3").frame
    )


def test_parse_table_preserves_sheet_positions(parse_content, create_xlsx):
    rows = [[], [], [None, "Title"], [None, "kind", None, "x"], [None, "a", 5, 1.5], []]
    table = parse_content(create_xlsx(Data=[*rows, [None, "b", 6, "#REF!"], [None, "b", 7, 2.5]]))
    assert table.cells.index.tolist() == [5, 7, 8]
    assert list(table.frame.columns) == ["kind", "Column 3", "x"]
    assert 'row 7: "#REF!"' in table.problems["x"]


def test_parse_table_sheet_selection(parse_content, create_xlsx):
    content = create_xlsx(Empty=[], About=[["Birds"], ["2009"]], Data=ROWS, More=ROWS[:2])
    table = parse_content(content)
    assert table.sheet == "Data"
    assert len(parse_content(content, sheet="More").frame) == 1
    with pytest.raises(InputError, match='no sheet "Absent"'):
        parse_content(content, sheet="Absent")
    with pytest.raises(InputError, match='no data in sheet "Empty"'):
        parse_content(content, sheet="Empty")
    assert read_sheet_names(content) == list(table.sheets) == ["Empty", "About", "Data", "More"]
    assert read_sheet_names(b"kind,x") == read_sheet_names(content[:99]) == []


def test_parse_table_text_numbers_dates_and_booleans(parse_content, create_xlsx):
    rows = [["x", "y", "day", "ok"], ["1,5", 1.234, datetime.date(2009, 1, 2), True]]
    frame = parse_content(create_xlsx(Data=[*rows, [2, 2.345, None, False]])).frame
    assert frame.iloc[0].tolist() == [1.5, 1.234, "2009-01-02", "TRUE"]


def test_parse_table_reports_decimal_comma_among_floats(parse_content, create_xlsx):
    table = parse_content(create_xlsx(Data=[*ROWS, ["b", "1,5", 4]]))
    assert 'row 5: "1,5"' in table.problems["x"]


MERGED_ROWS = [
    ["tree", "u", "v"],
    *(["oak", 0.5, 2.5], [None, 0.7, 2.1], [None, 0.6, 2.0]),
    *(["elm", 1.5, 1.1], [None, 1.9, 1.4]),
]


def create_merged_xlsx():
    workbook = openpyxl.Workbook()
    for row in [[], *MERGED_ROWS]:
        workbook.active.append([None, *row])
    workbook.active.merge_cells("B3:B5")
    workbook.active.merge_cells("B6:B7")
    workbook.active.merge_cells("Z3:Z9")  # empty, and outside the table
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def create_merged_xls():
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Data", cell_overwrite_ok=True)
    for row_index, row in enumerate(MERGED_ROWS, start=1):
        for column_index, value in enumerate(row):
            sheet.write(row_index, column_index, value)
    sheet.write_merge(2, 4, 0, 0, "oak")
    sheet.write_merge(5, 6, 0, 0, "elm")
    workbook.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("create_workbook", [create_merged_xlsx, create_merged_xls])
def test_parse_table_fills_merged_cells(parse_content, create_workbook):
    table = parse_content(create_workbook())
    assert table.frame.tree.tolist() == ["oak"] * 3 + ["elm"] * 2
    assert table.notes == ("The merged cells from rows 3 and 6 fill every row that they span.",)


@pytest.mark.parametrize("labels", [("oak", "elm"), (1, 2)])
def test_class_guess_reports_merged_cells_without_merge_ranges(parse_content, labels):
    codes = dict(zip(("oak", "elm"), labels, strict=True))
    rows = [[codes.get(cell, cell) for cell in row] for row in MERGED_ROWS]
    text = pd.DataFrame(rows, dtype=object).to_csv(index=False, header=False)
    for content in (create_ods(rows), text):
        with pytest.raises(InputError, match=r'Column "tree" .* merged cells'):
            ClassGuess(parse_content(content)).column()


def test_select_notes_merged_cells_with_repeated_labels(parse_content):
    (note,) = select(parse_content(create_ods(MERGED_ROWS + MERGED_ROWS[1:])), "tree", ["u"]).notes
    assert "merged cells" in note


def test_parse_table_names_sheet_only_among_several(parse_content, create_xlsx):
    assert not parse_content(create_xlsx(Data=ROWS)).notes
    content = create_xlsx(About=[["Birds"]], Data=ROWS, Names=[["kind", "x"]])
    assert parse_content(content).notes == ('Sheet "Data" is read, and not "About" or "Names".',)
    with pytest.raises(InputError, match=r'^Sheet "Names": The file has a header but no rows'):
        parse_content(content, sheet="Names")
    with pytest.raises(InputError, match=r'^Sheet "Big": The sheet is past the limits'):
        parse_content(
            create_xlsx(About=[["Birds"]], Big=[[1, 2], *[[]] * 9_000, [1] * 999]), sheet="Big"
        )


@pytest.mark.parametrize(
    ("script", "timeout", "expected_message"),
    [
        ("time.sleep(30)", 0.3, "timed out after 0.3 seconds"),
        ("os.kill(os.getpid(), 9)", 60, "killed by signal 9"),
        ("sys.exit(1)", 60, "stopped with exit status 1"),
    ],
)
def test_parse_table_reports_reader_process_failure(
    parse_content, create_xlsx, tmp_path, monkeypatch, script, timeout, expected_message
):
    path = tmp_path / "reader.py"
    path.write_text(f"import os, sys, time\nprint('[', end='', flush=True)\n{script}")
    monkeypatch.setattr("bayes_core.tables.workbook._READER_SCRIPT", path)
    monkeypatch.setattr("bayes_core.tables.workbook.WORKBOOK_TIMEOUT_SECONDS", timeout)
    with pytest.raises(InputError, match=expected_message):
        parse_content(create_xlsx(Data=ROWS))
    assert read_sheet_names(create_xlsx(Data=ROWS)) == []


def test_parse_table_reports_reader_start_failure(
    parse_content, create_xlsx, tmp_path, monkeypatch
):
    monkeypatch.setattr("sys.executable", str(tmp_path / "absent"))
    with pytest.raises(InputError, match="could not start"):
        parse_content(create_xlsx(Data=ROWS))
