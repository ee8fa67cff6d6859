"""Remove what a file holds besides data: side remarks, repeated headers and footnotes."""

from itertools import batched, groupby

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bayes_core.tables.cells import (
    NUMBER_PATTERN,
    WHITESPACE,
    TextSeries,
    clean_cells,
    convert_to_arrow,
    convert_to_mask,
    flatten_cells,
    is_filled,
    is_missing_text,
    match_cells,
)
from bayes_core.tables.messages import format_positions, quote_text
from bayes_core.tables.name_roles import CLASS_NAME_PATTERN, infer_role

_SENTENCE_PATTERN = r"(?s)\S+\s+\S+\s+\S.*"  # three words or more
_FOOTNOTE_PATTERN = r"(?s)(?:[*#†`]|\pL[\pL ]*[:：]).*"  # such as "* estimated" or "Source: …"
# A line of prose below the table: its only digits are at most one year, as in "Smith 2014".
# A line with other digits may be a data row whose separators are missing, so it is not skipped.
_PROSE_PATTERN = r"\PN*(?:[12][0-9]{3})?\PN*"


def drop_side_remarks(grid: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Remove blocks of non-data columns that an empty column separates from the main block."""
    # Only a column that is empty in an arbitrary row needs a full scan.
    is_used = is_filled(grid.iloc[len(grid) // 2])
    for index in np.flatnonzero(~is_used):
        is_used[index] = is_filled(grid[index]).any()
    blocks = [list(run) for used, run in groupby(range(len(is_used)), is_used.item) if used]
    if len(blocks) == 1:
        return grid
    filled = grid.apply(is_filled)
    main_block = max(blocks, key=lambda block: filled[block].to_numpy().sum())
    row_count = int(filled[main_block].any(axis=1).sum())
    remark_columns = [
        index
        for block in blocks
        if block != main_block and not _is_data_block(grid[block], row_count)
        for index in block
    ]
    if not remark_columns:
        return grid
    first_column = grid[remark_columns[0]][filled[remark_columns[0]]]
    columns = format_positions([index + 1 for index in remark_columns], "column")
    notes.append(f"Skipped beside the table: {columns} ({quote_text(first_column.iloc[0])}).")
    # Columns to the left are emptied, not deleted, so that the others keep their indices.
    is_used[remark_columns] = False
    table = grid.iloc[:, : np.flatnonzero(is_used)[-1] + 1]
    table.loc[:, table.columns.isin(remark_columns)] = ""
    return table[filled.loc[:, is_used].any(axis=1)]


def _is_data_block(block: pd.DataFrame, row_count: int) -> bool:
    """Return whether a block holds measurements, labels or ids for `row_count` table rows."""
    is_all_numeric = True
    for _, column in block.items():
        cells = clean_cells(column[is_filled(column)])
        value_count, counts = int((~is_missing_text(cells.iloc[1:])).sum()), cells.value_counts()
        number_count = int(match_cells(cells, NUMBER_PATTERN).sum())
        is_all_numeric &= number_count >= max(2, value_count)
        has_labels = (counts > 1).sum() >= 2 and 2 * counts[counts > 1].sum() > len(cells)
        is_complete = (
            len(cells) >= 0.9 * row_count and match_cells(cells, _SENTENCE_PATTERN).mean() < 0.5
        )
        is_named_class = infer_role(cells.iloc[0]) in ("class", "group") and value_count > 1
        if has_labels or is_complete or is_named_class or 2 * number_count > row_count:
            return True
    return is_all_numeric


def drop_duplicate_headings(sample: pd.DataFrame) -> pd.DataFrame:
    """Remove the copies of possible header rows, whose words would otherwise pass as labels."""
    cells = flatten_cells(sample)
    is_copy, seen_rows = np.zeros(len(sample), dtype=bool), set()
    for index, row in enumerate(batched(cells.to_pylist(), sample.shape[1], strict=True)):
        is_copy[index] = row in seen_rows
        seen_rows.add(row)
    if not is_copy.any():
        return sample
    has_number = match_cells(cells, NUMBER_PATTERN).reshape(sample.shape).any(axis=1)
    has_class_name = (
        match_cells(cells, f"(?i:{CLASS_NAME_PATTERN})").reshape(sample.shape).any(axis=1)
    )
    is_dropped = is_copy & (~has_number | has_class_name) & has_number.any()
    return sample[~is_dropped] if is_dropped.any() else sample


def drop_repeated_headers(
    body: pd.DataFrame, header_rows: pd.DataFrame, title_count: int, notes: list[str]
) -> pd.DataFrame:
    """Remove each copy of `header_rows` from `body`, with up to `title_count` titles above it."""
    names = header_rows.iloc[0]
    if match_cells(clean_cells(names), NUMBER_PATTERN)[is_filled(names)].all():
        return body  # a row of data may equal the header 0, 1, 2
    header_indices = _find_equal_rows(body, names, np.arange(len(body)))
    if not header_indices.size:
        return body
    is_repeat = np.zeros(len(body), dtype=bool)
    is_repeat[header_indices] = True
    below = above = header_indices
    for _, row in header_rows.iloc[1:].iterrows():
        below = _find_equal_rows(body, row, below[below + 1 < len(body)] + 1)
        is_repeat[below] = True
    for _ in range(title_count):
        above = above[above > 0] - 1
        above = above[~_has_numbers(body.iloc[above])]
        is_repeat[above] = True
    notes.append(f"Skipped as a repeated header: {format_positions(body.index[is_repeat])}.")
    return body[~is_repeat]


def _find_equal_rows(
    body: pd.DataFrame, row: TextSeries, indices: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Return those of `indices` at which `body` equals `row`."""
    for column_index, expected in enumerate(_normalize_cells(convert_to_arrow(row))):
        if indices.size:
            cells = _normalize_cells(convert_to_arrow(body[column_index]).take(indices))
            indices = indices[convert_to_mask(pc.equal(cells, expected))]
    return indices


def _normalize_cells(cells: pa.Array) -> pa.Array:
    """Strip quotes too: the byte-order mark of an appended file stops them from being parsed."""
    return pc.utf8_lower(pc.utf8_trim(cells.fill_null(""), f'{WHITESPACE}"'))


def _has_numbers(rows: pd.DataFrame) -> NDArray[np.bool_]:
    by_column = [
        match_cells(clean_cells(column.fillna("")), NUMBER_PATTERN) for _, column in rows.items()
    ]
    return np.any(by_column, axis=0)


def drop_footnotes(body: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Remove up to ten consecutive rows of footnotes from the end of `body`."""
    last_row, width = body.iloc[-1], body.iloc[0].count()
    if last_row.count() == width and is_filled(last_row).sum() > 1:
        return body
    tail = body.tail(10)
    # A label such as "Type: A" resembles a footnote, but occurs more than once.
    is_unique = ~body[0].tail(100).duplicated(keep=False).tail(10)
    is_irregular = (tail.count(axis=1) != width) | (tail.apply(is_filled).sum(axis=1) == 1)
    is_footnote = is_unique & is_irregular & match_cells(tail[0], _FOOTNOTE_PATTERN)
    is_prose = (tail.count(axis=1) == 1) & match_cells(tail[0], _PROSE_PATTERN) & (width > 2)
    footnote_count = (is_footnote | is_prose)[::-1].cummin().sum()
    if not 0 < footnote_count < len(body):
        return body
    notes.append(f"Skipped below the table: {format_positions(body.index[-footnote_count:])}.")
    return body.iloc[:-footnote_count]
