import random

import numpy as np
import pytest

from bayes_core.errors import InputError
from bayes_core.tables import guess_columns, select, with_predictions

FIRST_ROW_XML = '<row r="1"><c r="A1"><v>1</v></c></row>'


def test_parse_table_row_limit(parse_content):
    text = "kind,x\n" + "a,1\n" * 200_000
    assert len(parse_content(text).frame) == 200_000
    with pytest.raises(InputError, match="200,000 rows"):
        parse_content(text + "a,1\n")


@pytest.mark.parametrize(
    ("fragment", "count", "message"),
    [
        (b"x", 25 * 2**20 + 1, "25 MB"),
        (b"x,", 1_001, "1,000 columns"),
        (b"x,", 2_000_000, "Row 1 is too long"),
        (b"x" + b"," * 999 + b"\n", 7_000, "6,000,000 cells"),
    ],
    ids=["bytes", "columns", "one long row", "cells"],
)
def test_parse_table_text_limits(parse_content, fragment, count, message):
    with pytest.raises(InputError, match=message):
        parse_content(fragment * count)


@pytest.mark.parametrize(
    "row",
    [
        '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        '<row r="2"><c r="ZZ100000"><v>1</v></c></row>',
        "<row r='2'><x:c xmlns:x='x' s='0' r='ZZ100000'><x:v>1</x:v></x:c></row>",
        '<row r="900000">' + "<c/>" * 500 + "<c><v>1</v></c></row>",
    ],
    ids=["last cell", "wide and deep", "prefixed", "without address"],
)
def test_parse_table_rejects_distant_cell(parse_content, create_raw_xlsx, row):
    with pytest.raises(InputError, match="stray cells"):
        parse_content(create_raw_xlsx(FIRST_ROW_XML + row))


def test_parse_table_ignores_distant_empty_cell(parse_content, create_raw_xlsx):
    content = create_raw_xlsx(FIRST_ROW_XML + '<row r="1048576"><c r="XFD1048576" s="0"/></row>')
    assert parse_content(content).frame.shape == (1, 1)


def test_parse_table_rejects_repeated_shared_string(parse_content, create_raw_xlsx):
    rows = "".join(f'<row r="{i}"><c r="A{i}" t="s"><v>0</v></c></row>' for i in range(1, 9_000))
    with pytest.raises(InputError, match="MB of text"):
        parse_content(create_raw_xlsx(rows, f"<sst><si><t>{'x' * 30_000}</t></si></sst>"))


def test_parse_table_workbook_text_limit(parse_content, create_raw_xlsx):
    row = '<row><c t="s"><v>0</v></c><c><v>1.5</v></c></row>'
    strings = f"<sst><si><t>{'x' * 30_000}</t></si></sst>"
    assert len(parse_content(create_raw_xlsx(row * 800, strings)).frame) == 800
    with pytest.raises(InputError, match="24 MB of text"):
        parse_content(create_raw_xlsx(row * 900, strings))


def test_parse_table_out_of_memory_with_rust_backtrace(parse_content, create_raw_xlsx, monkeypatch):
    monkeypatch.setenv("RUST_BACKTRACE", "1")
    row = "<row>" + '<c t="s"><v>0</v></c>' * 999 + "</row>"
    with pytest.raises(InputError, match="MB of text"):
        parse_content(create_raw_xlsx(row, f"<sst><si><t>🐧{'x' * 30_000}</t></si></sst>"))


def test_parse_table_unpacked_size_limit(parse_content, create_raw_xlsx, monkeypatch):
    monkeypatch.setattr("bayes_core.tables.workbook.MAX_UNPACKED_MEGABYTES", 1)
    with pytest.raises(InputError, match="1 MB when its workbook is unpacked"):
        parse_content(create_raw_xlsx(FIRST_ROW_XML + " " * 2**20))


def mutate_bytes(content, fragments, rng):
    for _ in range(rng.randint(1, 5)):
        index = rng.randrange(len(content) + 1)
        content = (
            content[:index]
            + rng.choice(fragments)
            + content[index + rng.choice([0, 0, 1, 3, 20]) :]
        )
    return content


def generate_fuzzed_files(rng, create_xlsx, create_raw_xlsx):
    text = b"id,kind,x,y\n1,a,1.5,20\n2,a,2.5,31\n3,b,0.5,12\n4,b,4.5,17\n"
    fragment_text = (
        ',|;|\t|"|\n|\r|\0|.|-|−|e|NA|inf|1e999|1,234| |\ufeff|=|é|企|sep=;\n|' + "9" * 30
    )
    fragments = [word.encode() for word in fragment_text.split("|")] + [b"", b"\xff\xfe", b"\x81"]
    xlsx = create_xlsx(Data=[["kind", "x"], ["a", 1.5], ["b", 2.5]])
    xml = (
        FIRST_ROW_XML
        + '<row r="2"><c r="A2" t="s"><v>0</v></c><c r="B2" s="0"><v>2.5</v></c></row>'
    )
    strings = "<sst><si><t>a</t></si></sst>"
    for _ in range(30):
        yield from (mutate_bytes(text, fragments, rng) for _ in range(3))
        yield b"".join(rng.choices(fragments, k=rng.randrange(12)))
        yield mutate_bytes(xlsx, fragments, rng)
        index = rng.choice([i for i, char in enumerate(xml) if char in "AB012s"])
        mutated_xml = (
            xml[:index] + rng.choice(["", "0", "-1", "9" * 12, "ZZZZ", "d", "e"]) + xml[index + 1 :]
        )
        yield create_raw_xlsx(mutated_xml, strings)


def test_parse_table_fuzzed_input(parse_content, create_xlsx, create_raw_xlsx):
    success_count, messages = 0, []
    for content in generate_fuzzed_files(random.Random(0), create_xlsx, create_raw_xlsx):
        try:
            table = parse_content(content)
            assert len(table.frame) == len(table.cells)
            dataset = select(table, *guess_columns(table))
        except InputError as error:
            messages.append(str(error))
            continue
        assert len(dataset.left_out()) + dataset.usable.sum() == len(table.frame)
        assert with_predictions(
            table, dataset.classes, np.ones((len(dataset.X), len(dataset.classes)))
        )
        success_count += 1
    assert success_count > 5
    assert all(20 < len(message) < 1_000 for message in messages)


def test_parse_table_workbook_row_limit(parse_content, create_raw_xlsx):
    rows = "".join(f'<row r="{i}"><c r="A{i}"><v>1</v></c></row>' for i in range(1, 201_000))
    with pytest.raises(InputError, match="200,000 rows"):
        parse_content(create_raw_xlsx(rows))
