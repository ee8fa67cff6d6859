"""A subprocess that reads a workbook from stdin and writes one sheet to stdout as JSON lines.

calamine allocates the whole rectangle out to the farthest cell, and copies a shared string into
every cell that refers to it. A file of a few kilobytes can therefore exhaust memory and abort the
process, so it runs in a separate process with a memory limit.

The output lines are, in order:

1. The list of sheet names, with visible sheets first.
2. The name of each sheet, just before it is loaded. The last one is the sheet that is read.
3. A list: whether that sheet is empty, the indices of its columns with non-integer numbers, and
   the row numbers at which merged labels start.
4. Each row, as a list of strings.

The exit status is 3 if the file is unreadable, and 4 if it exceeds a limit.
"""

import io
import json
import re
import signal
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

# The top row index of merged ranges, mapped to the column index and bottom row index of each.
type MergedRanges = dict[int, list[tuple[int, int]]]


def main(
    memory_limit: int, max_cells: int, timeout: int, sheet_name: str | None, decimal: str
) -> None:
    """Write the sheet `sheet_name`, or by default the first sheet that contains a table."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory_limit, memory_limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would put the table on disk
        signal.alarm(timeout + 5)  # in case the parent, which enforces `timeout`, has exited
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [s.name for s in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)]
    print(json.dumps(names), flush=True)

    sheet = _load_first_table(workbook, names if sheet_name is None else [sheet_name])
    (_, left), (bottom, right) = sheet.start or (0, 0), sheet.end or (0, 0)
    if (bottom + 1) * (right + 1) > max_cells:
        raise MemoryError
    float_columns = {
        index
        for row in sheet.iter_rows()
        for index, cell in enumerate(row, left)
        if type(cell) is float and not cell.is_integer()
    }
    merged_ranges = _find_merged_labels(sheet, float_columns)
    merged_row_numbers = sorted(top + 1 for top in merged_ranges)
    print(json.dumps([not sheet.end, list(float_columns), merged_row_numbers]), flush=True)
    remaining_bytes = memory_limit // 5  # the parent copies the text several times while parsing
    for row in _iter_text_rows(sheet, left, merged_ranges, decimal):
        remaining_bytes -= sys.stdout.buffer.write(
            f"{json.dumps(row, ensure_ascii=False)}\n".encode()
        )
        if remaining_bytes < 0:
            raise MemoryError


def _load_first_table(workbook: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """Load the first sheet of mostly numeric rows, or failing that the first non-empty sheet."""
    non_empty_names = []
    for name in names:
        print(json.dumps(name), flush=True)
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        except MergedCellsNotSupported:  # ods
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        sample = sheet.to_python(nrows=50)
        numeric_row_count = sum(any(type(cell) in (int, float) for cell in row) for row in sample)
        if len(names) == 1 or (sheet.width > 1 and 2 * numeric_row_count >= len(sample) > 1):
            return sheet
        non_empty_names += [name] if sample else []
        del sheet  # keep only one sheet in memory at a time
    return _load_first_table(workbook, (non_empty_names or names)[:1])


def _find_merged_labels(sheet: CalamineSheet, float_columns: set[int]) -> MergedRanges:
    merged_ranges = defaultdict(list)
    with suppress(MergedCellsNotSupported):  # ods
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            is_vertical = top < bottom and sheet.end and left == right <= sheet.end[1]
            if is_vertical and left not in float_columns:  # a measurement must not be duplicated
                merged_ranges[top].append((left, bottom))
    return merged_ranges


def _iter_text_rows(
    sheet: CalamineSheet, first_column_index: int, merged_ranges: MergedRanges, decimal: str
) -> Iterator[list[str]]:
    """Yield each row from column A, repeating a merged label in every row that it spans."""
    fill_values: dict[int, tuple[str, int]] = {}  # by column index: the text and its last row index
    rows: Iterable[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for row_index, row in enumerate(rows):
        texts = [""] * first_column_index + [_format_cell(cell, decimal) for cell in row]
        if any(texts):  # an empty row stays empty, even within a merged range
            for column_index, last_row_index in merged_ranges.get(row_index, ()):
                fill_values[column_index] = texts[column_index], last_row_index
            for column_index, (text, last_row_index) in fill_values.items():
                if row_index <= last_row_index:
                    texts[column_index] = text
        yield texts


def _format_cell(cell: object, decimal: str) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if type(cell) is bool:
        return str(cell).upper()
    return str(getattr(cell, "value", cell))  # an error cell has its text, such as #N/A, in `value`


if __name__ == "__main__":
    try:
        main(*json.loads(sys.argv[1]))
    except BaseException as error:  # a Rust panic does not derive from Exception
        sys.exit(4 if re.search("MemoryError|limit exceeded|pointer is null", repr(error)) else 3)
