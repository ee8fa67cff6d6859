"""Classify a file's first rows as titles, header, units or data."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayes_core.tables.cells import (
    MISSING_PATTERN,
    NUMBER_PATTERN,
    count_row_cells,
    flatten_cells,
    match_cells,
)
from bayes_core.tables.limits import MAX_HEADER_SEARCH_ROWS
from bayes_core.tables.messages import format_positions, quote_text
from bayes_core.tables.name_roles import infer_role

# A spreadsheet error (#DIV/0!) or a mistyped number (1O) is data, not a column name.
_INVALID_NUMBER_PATTERN = r"#.+[!?]|-?[0-9.]+[OoIl][0-9.]*"


def find_header(sample: pd.DataFrame, notes: list[str]) -> tuple[int, int]:
    """Find the header, which is normally the row with text above the numeric columns.

    Parameters
    ----------
    sample : DataFrame
        The file's first non-empty rows, indexed by row number.
    notes : list of str
        Receives a message for each row that is skipped or whose role is uncertain.

    Returns
    -------
    start, stop : int
        `sample.iloc[start:stop]` is the header and any row of units. Without a header, both are
        the index of the first row of data.
    """
    flat_cells = flatten_cells(sample)
    cells, row_numbers = np.asarray(flat_cells).reshape(sample.shape), sample.index

    def match_sample(pattern: str) -> NDArray[np.bool_]:
        return match_cells(flat_cells, pattern).reshape(sample.shape)

    is_number = match_sample(NUMBER_PATTERN)
    is_text = ~is_number & ~match_sample(f"{MISSING_PATTERN}|{_INVALID_NUMBER_PATTERN}")
    is_text |= (cells == "Na") | (cells == "Nd")  # chemical elements, not missing-value markers
    filled_counts = (cells != "").sum(axis=1)

    # The last rows of the sample are assumed to be data, and define the numeric columns.
    tail = slice(max(len(cells) // 2, len(cells) - 20), None)
    is_numeric_column = is_number[tail].sum(axis=0) >= np.maximum(1, is_text[tail].sum(axis=0))
    typical_count = np.median(filled_counts[len(cells) // 2 :])
    # A title fills at most half as many cells as a typical row.
    non_title_indices = np.flatnonzero(
        2 * filled_counts[:MAX_HEADER_SEARCH_ROWS] > typical_count
    ).tolist() or [0]
    width = count_row_cells(sample)[tail].max()
    name_counts = (is_text & is_numeric_column).sum(axis=1)
    value_counts = (is_number & is_numeric_column).sum(axis=1)
    is_data = (
        (typical_count <= filled_counts)
        & (filled_counts <= width)
        & (value_counts >= np.maximum(1, name_counts))
    )

    def compute_rank(index: int) -> tuple[Any, ...]:
        row = cells[index]
        unit_count = sum(cell.startswith(("(", "[")) for cell in row[is_numeric_column])
        return (
            filled_counts[index] <= width,
            name_counts[index] - unit_count,
            filled_counts[index],
            is_text[index].sum(),
            any(infer_role(cell) in ("class", "group") for cell in row),
            row_numbers[index + 1] == row_numbers[index] + 1,  # no empty row follows
        )

    def has_label(index: int) -> bool:
        """Return whether a text cell of the row recurs lower in its column, as labels do."""
        return bool((is_text[index] & (cells[index + 1 :] == cells[index]).any(axis=0)).any())

    def has_quantity(index: int) -> bool:
        """Return whether the row has a number with an optional unit, such as 3750 g."""
        return bool(match_sample(rf"{NUMBER_PATTERN}(?: ?\pL.*)?")[index].any())

    candidates = [
        index for index in non_title_indices if index < is_data.argmax() and name_counts[index]
    ]
    start = max(candidates, key=compute_rank, default=non_title_indices[0])
    if not candidates and has_label(start):
        is_header = False
    elif name_counts[start] or not is_numeric_column.any():
        is_header = True
    else:
        is_header = _is_numeric_header(cells[start:], is_numeric_column, is_text[start])

    if start:
        title = quote_text(" ".join(cells[0]))
        notes.append(f"Skipped above the table: {format_positions(row_numbers[:start])} ({title}).")
    if not is_header:
        notes.append(
            f"Row {row_numbers[start]} looks like data, not a header, so the columns are named by "
            "position. To name them, add a row of words above it."
        )
        return start, start
    if is_number[start].any():
        notes.append(f"Row {row_numbers[start]} is taken as the header, although it holds numbers.")
    stop = start + 1
    if stop + 1 < len(cells) and name_counts[stop] and not (has_quantity(stop) or has_label(stop)):
        notes.append(
            f"Skipped as units: row {row_numbers[stop]} ({quote_text(' '.join(cells[stop]))})."
        )
        return start, stop + 1
    return start, stop


def _is_numeric_header(
    rows: NDArray[np.object_], is_numeric_column: NDArray[np.bool_], is_text: NDArray[np.bool_]
) -> bool:
    """Return whether `rows[0]` is a header of numeric names, such as 0, 1, 2 or wavelengths."""
    names = [cell for cell in rows[0, is_numeric_column] if cell]
    if is_numeric_column.sum() > 2 and len(names) > 1 and names == [*map(str, range(len(names)))]:
        return True
    values = pd.DataFrame(rows[:, is_numeric_column][:, :20]).apply(pd.to_numeric, errors="coerce")
    is_in_range = values.iloc[0].between(values[1:].min(), values[1:].max()).mean() > 0.5
    # A text cell in the row indicates a header if it is a class-like name, or if repeated labels
    # follow it and the row's numbers are outside the range of the data.
    return any(
        infer_role(name) in ("class", "group")
        or (3 * len(set(labels)) <= len(labels) and not is_in_range)
        for name, *labels in rows[:, is_text].T
    )
