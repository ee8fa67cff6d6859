"""Estimates and releases the memory that an uploaded table uses."""

import string

import pyarrow as pa

from bayes_core.tables import Dataset, Table
from bayes_core.tables.limits import MAX_CELLS, MAX_ROWS, MAX_SHEET_CELLS, MEGABYTE
from bayes_core.tables.workbook import WORKBOOK_SIGNATURES, compute_reader_memory_limit

type SizesByObject = dict[object, int]  # in bytes; keyed so that a shared object is counted once

# Arrow's default allocator peaks a third higher, and retains much of the freed memory.
pa.set_memory_pool(pa.system_memory_pool())


def release_memory() -> None:
    pa.system_memory_pool().release_unused()


def estimate_parsing_bytes(content: bytes) -> int:
    """Return a quick upper estimate of the memory that `parse_table` needs, excluding `content`."""
    if content.startswith(WORKBOOK_SIGNATURES):
        return compute_reader_memory_limit(content) + 20 * MEGABYTE
    # The factors cover the worst files measured. `make bench` repeats those measurements.
    text_bytes = (7 if content.isascii() else 11) * len(content)
    return min(24 * MEGABYTE + text_bytes + 24 * _estimate_cell_count(content), 350 * MEGABYTE)


def estimate_test_row_bytes(content: bytes) -> int:
    """Estimate a test file's features, classes and row numbers, which an analysis retains."""
    is_workbook = content.startswith(WORKBOOK_SIGNATURES)
    cell_count = (
        min(len(content), MAX_SHEET_CELLS) if is_workbook else _estimate_cell_count(content)
    )
    return 8 * (cell_count + min(cell_count, MAX_ROWS))


def _estimate_cell_count(content: bytes) -> int:
    """Every cell of a text file ends with a delimiter or a line break, which bounds their count."""
    non_delimiters = (string.ascii_letters + string.digits).encode() + bytes(range(128, 256))
    if b"sep=." not in content[:9].lower():
        non_delimiters += b"."
    return min(len(content.translate(None, non_delimiters)), MAX_CELLS)


def measure_table_bytes(table: Table) -> int:
    frames = table.cells, table.frame  # `DataFrame.memory_usage` takes five times as long
    column_bytes = sum(column.nbytes for frame in frames for _, column in frame.items())
    return column_bytes + sum(frame.index.nbytes for frame in frames) + 4_000 * table.frame.shape[1]


def measure_dataset_bytes(dataset: Dataset) -> int:
    """Exclude the memory of the table that `dataset` was selected from."""
    arrays = dataset.X, dataset.codes, dataset.labelled, dataset.usable
    return sum(array.nbytes for array in arrays)
