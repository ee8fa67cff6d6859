"""Arrange a file's rows into named columns, indexed by spreadsheet row number."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayes_core.errors import InputError
from bayes_core.progress import scale_progress, track_progress
from bayes_core.tables import limits
from bayes_core.tables.cells import (
    FRACTION_PATTERN,
    MISSING_PATTERN,
    NUMBER_PATTERN,
    WHITESPACE,
    clean_array,
    clean_cells,
    convert_to_arrow,
    convert_to_pandas,
    count_row_cells,
    is_filled,
    match_cells,
)
from bayes_core.tables.filtering import (
    drop_duplicate_headings,
    drop_footnotes,
    drop_repeated_headers,
    drop_side_remarks,
)
from bayes_core.tables.header import find_header
from bayes_core.tables.limits import enforce_limit
from bayes_core.tables.messages import format_positions, format_quoted_list
from bayes_core.tables.name_roles import infer_role
from bayes_core.tables.orange import parse_orange_header
from bayes_core.text import reserve_unique_name

_THOUSANDS_PATTERN = "[0-9]{1,3},[0-9]{3}"
_ROW_TYPE = pa.list_(pa.string())
_ROWS_PROGRESS = 0.8  # the fraction reported before the rows are transposed to columns


def arrange_columns(
    rows: Iterable[list[str]], separator: str, notes: list[str]
) -> tuple[pd.DataFrame, dict[int, str], dict[int, str]]:
    """Separate the data from the header and from everything else in the file.

    Parameters
    ----------
    rows : iterable of list of str
        Every row of the file, including empty ones.
    separator : str
        The separator that the rows were split at, or "" if there is none.
    notes : list of str
        Receives a message for each part that is skipped.

    Returns
    -------
    cells : DataFrame
        The original text, with unique column names, indexed by row number.
    header : dict of int to str
        The original name of each column of `cells`, by its index in the file. It may be "".
    declared_roles : dict of int to str
        The roles in an Orange header, by column index in the file.
    """
    grid = drop_side_remarks(_build_grid(rows), notes)
    header_rows, body, roles = _split_header(grid, notes)
    if body.empty:
        raise InputError("The file has a header but no rows of data. Add the rows below it.")
    enforce_limit(len(body), limits.MAX_ROWS, "rows")
    body = drop_footnotes(body, notes)
    header = [*header_rows.iloc[0].dropna()] if len(header_rows) else [""] * body.iloc[0].count()
    if _lacks_first_name(body, header, separator):
        header, roles = ["", *header], {index + 1: role for index, role in roles.items()}
        notes.append("The header is one name short, so the first column is taken as unnamed.")
    names = [" ".join(name.split()) for name in clean_array(pa.array(header)).to_pylist()]
    _validate_row_widths(body, names)

    kept_indices = [
        index for index, name in enumerate(names) if name or is_filled(body[index]).any()
    ]
    cells, used_names = {}, set(names)
    for index in kept_indices:
        name = names[index]
        if not name or name in cells:
            name = reserve_unique_name(name or f"Column {index + 1}", used_names)
        cells[name] = convert_to_pandas(convert_to_arrow(body[index]).fill_null(""))
    frame = pd.DataFrame(cells, body.index, copy=False)
    return frame, {index: header[index] for index in kept_indices}, roles


def _build_grid(rows: Iterable[list[str]]) -> pd.DataFrame:
    """Collect the non-empty rows. Cells beyond the end of a short row are null."""
    batches, batch, width = [], [], 0
    row_numbers: list[int] = []
    with scale_progress(0, _ROWS_PROGRESS):  # `rows` reports its position in the file
        for row_number, row in enumerate(rows, start=1):
            enforce_limit(row_number, limits.MAX_ROW_NUMBER, "rows, with the empty ones")
            if "".join(row).strip(WHITESPACE):
                width, row_count = max(width, len(row)), len(row_numbers)
                enforce_limit(width, limits.MAX_COLUMNS, "columns")
                enforce_limit(row_count - limits.MAX_HEADER_SEARCH_ROWS, limits.MAX_ROWS, "rows")
                enforce_limit(row_count * width, limits.MAX_CELLS, "cells")
                batch.append(row)
                row_numbers.append(row_number)
            if len(batch) == 200:  # convert early: a Python string takes ten times Arrow's memory
                batches.append(pa.array(batch, _ROW_TYPE))
                batch = []
    if not row_numbers:
        raise InputError("The file is empty. Choose a file with a header row and rows of data.")
    row_array = pa.concat_arrays([*batches, pa.array(batch, _ROW_TYPE)])
    del batches, batch  # otherwise three copies of the text would be in memory at once
    columns = (
        pc.list_slice(row_array, index, index + 1, return_fixed_size_list=True).values
        for index in track_progress(range(width), start=_ROWS_PROGRESS)
    )
    return pd.DataFrame(
        {index: convert_to_pandas(column) for index, column in enumerate(columns)},
        np.array(row_numbers),
        copy=False,
    )


def _split_header(
    grid: pd.DataFrame, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame, dict[int, str]]:
    """Return the header rows, the data rows and the declared roles by column index."""
    sample = grid.head(2 * limits.MAX_HEADER_SEARCH_ROWS)
    if orange_header := parse_orange_header(sample):
        start, (stop, roles) = 0, orange_header
        notes.append(
            f"Skipped as Orange's column types and flags: {format_positions(grid.index[1:stop])}."
        )
    else:
        sample = drop_duplicate_headings(sample)
        (start, stop), roles = find_header(sample, notes), {}
    if start == stop:
        return sample.iloc[:0], grid.loc[sample.index[start] :], roles
    header_rows, body = sample.iloc[start:stop], grid.loc[sample.index[stop - 1] + 1 :]
    return header_rows, drop_repeated_headers(body, header_rows, start, notes), roles


def _lacks_first_name(body: pd.DataFrame, header: list[str], separator: str) -> bool:
    """Return whether the first column is unnamed, as R's write.table leaves its row names."""
    if len(body) < 2 or not (count_row_cells(body) == len(header) + 1).all():
        return False
    if not is_filled(body[len(header)]).any():
        return False
    if not body[0].is_unique:
        return _starts_with_labels(body.iloc[:, : len(header) + 1], header[0], separator)
    is_measurement = match_cells(clean_cells(body[0]), FRACTION_PATTERN).mean() > 0.5
    # An unquoted 12,500 also gives one cell too many. Row numbers differ in that they start at 1.
    pairs = body[0] + separator + body[1]
    is_split_number = match_cells(pairs, _THOUSANDS_PATTERN).all() and not pairs.iloc[0].startswith(
        "1,"
    )
    return not (is_measurement or is_split_number)


def _starts_with_labels(body: pd.DataFrame, first_name: str, separator: str) -> bool:
    """Return whether an unnamed column of labels is the only explanation for the extra cell."""
    sample = body.head(2 * limits.MAX_HEADER_SEARCH_ROWS).apply(clean_cells)
    first, second, last = sample[0], sample[1], sample.iloc[:, -1]
    if infer_role(first_name) in ("class", "outcome", "group") or body[0].nunique() < 2:
        return False
    if match_cells(second, f"{NUMBER_PATTERN}|{MISSING_PATTERN}").mean() <= 0.5:
        return False  # a label may be split in two, as in Iris setosa
    if match_cells(first, NUMBER_PATTERN).mean() > 0.5:  # the unnamed column may be the last
        return not match_cells(first, FRACTION_PATTERN).any() and bool(
            match_cells(last, FRACTION_PATTERN).any()
        )
    # A number may be split at an unquoted decimal comma or thousands separator.
    has_points = match_cells(sample.stack(), r"-?[0-9]*\.[0-9]+").any()
    split_pattern = rf"-?{_THOUSANDS_PATTERN}(?:\.[0-9]*)?" if has_points else "-?[0-9]+,[0-9]+"
    pairs = (sample[left] + separator + sample[right] for left, right in pairwise(sample.columns))
    return not any(match_cells(pair, split_pattern).all() for pair in pairs)


def _validate_row_widths(body: pd.DataFrame, names: list[str]) -> None:
    """Reject a row with too few or too many cells, which cannot be assigned to columns."""
    width = max((index + 1 for index, name in enumerate(names) if name), default=len(names))
    is_ragged = body[width - 1].array.isna()
    for index in body.columns[len(names) :]:
        is_ragged |= is_filled(body[index])
    if is_ragged.any():
        row = body[is_ragged].iloc[0].dropna()
        advice = (
            "Fill or mark each empty cell, or delete the row if it is not data."
            if len(row) < width
            else "Put quotation marks around a value that holds the separator, or name each column."
        )
        raise InputError(
            f"Row {row.name} has {len(row)} {'cells' if len(row) > 1 else 'cell'} where the table "
            f"has {width} columns: {format_quoted_list(row)}. {advice}"
        )
