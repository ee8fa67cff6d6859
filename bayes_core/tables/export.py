"""Write a table with predictions added, as a CSV file that Excel opens correctly."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from bayes_core.errors import InputError
from bayes_core.model.threshold import DEFAULT_THRESHOLD, choose_classes
from bayes_core.progress import report_progress, scale_progress
from bayes_core.tables.cells import NUMBER_PATTERN, match_cells
from bayes_core.tables.limits import MEGABYTE
from bayes_core.tables.table import Table
from bayes_core.text import FORMULA_PREFIXES, reserve_unique_name

# The vectorised form of the test in `escape_spreadsheet_formula`.
_FORMULA_PATTERN = rf"(?s)[\pZ\pC]*[{re.escape(FORMULA_PREFIXES)}].*"
_NUMBER_OR_SIGN_PATTERN = rf"\pZ*(?:{NUMBER_PATTERN}|[-+])\pZ*"


def with_predictions(table: Table, classes: Sequence[str], posterior: ArrayLike) -> bytes:
    """Write the table as CSV, adding the predicted class and each class's posterior.

    Parameters
    ----------
    table : Table
    classes : sequence of str
        Class names, in the order of the columns of `posterior`.
    posterior : array_like of shape (n_rows, n_classes)
        One row for each row of the table. A row with NaN gets empty cells.

    Returns
    -------
    bytes
        UTF-8 with a byte-order mark, using the table's separator and decimal mark.

    Raises
    ------
    InputError
        If `posterior` has the wrong shape.
    """
    probabilities = np.asarray(posterior, dtype=np.float64)
    if probabilities.shape != (len(table.frame), len(classes)):
        raise InputError(
            f"`posterior` has shape {probabilities.shape}. Give one row for each of the table's "
            f"{len(table.frame)} rows, and one column for each of the {len(classes)} classes."
        )
    return b"".join(prediction_blocks(table, classes, lambda rows: probabilities[rows]))


def prediction_blocks(
    table: Table,
    classes: Sequence[str],
    posterior_of: Callable[[slice], ArrayLike],
    threshold: float = DEFAULT_THRESHOLD,
) -> Iterator[bytes]:
    """Generate the file of `with_predictions` in blocks, to bound memory use.

    Parameters
    ----------
    table : Table
    classes : sequence of str
        Class names, in the order of the posterior's columns.
    posterior_of : callable
        Takes a slice of the table's rows, and returns their posteriors, (n_rows, n_classes).
    threshold : float, default 0.5
        With two classes, the second is predicted where its posterior exceeds this.

    Yields
    ------
    bytes
        The header line, then blocks of about 1 MB.
    """
    used_names = {name.lower() for name in table.frame.columns}  # Excel's tables ignore case
    added_names = (
        reserve_unique_name(name, used_names, normalize=str.lower)
        for name in ("predicted class", *(f"P({name})" for name in classes))
    )
    header = [pa.array([name]) for name in (*(table.header or table.frame.columns), *added_names)]
    yield "\ufeff".encode() + _serialize_rows(header, table.separator)

    cells, labels = (
        pa.Table.from_pandas(table.cells, preserve_index=False),
        pa.array([*classes, ""]),
    )
    max_added_bytes = max(len(name.encode()) for name in classes) + 16 * len(classes)
    row_bytes = sum(np.asarray(pc.binary_length(column)) + 1 for column in cells) + max_added_bytes
    block_starts = np.unique(np.cumsum(row_bytes) // MEGABYTE, return_index=True)[1].tolist()
    for start, stop in pairwise([*block_starts, len(cells)]):
        with scale_progress(start / len(cells), stop / len(cells)):
            posterior = np.asarray(posterior_of(slice(start, stop)), dtype=np.float64)
            report_progress(1)
        is_missing = np.isnan(posterior).any(axis=1)
        columns = [column.combine_chunks().cast("string") for column in cells[start:stop]]
        predicted = choose_classes(posterior, threshold)
        columns.append(labels.take(np.where(is_missing, len(classes), predicted)))
        # Round, because Excel reads a number as small as 1e-320 as text.
        for probabilities in posterior.T.round(12):
            text = pa.array(probabilities, mask=is_missing).cast("string").fill_null("")
            columns.append(pc.replace_substring(text, ".", ",") if table.decimal == "," else text)
        yield _serialize_rows(columns, table.separator)


def _serialize_rows(columns: list[pa.Array], separator: str) -> bytes:
    # Arrow's CSV writer would quote every cell, and that of pandas takes three times as long.
    cells, row_count = pa.concat_arrays(columns), len(columns[0])
    may_need_escape = ~match_cells(cells, r"-?[0-9]+\.?[0-9]*") | np.array(
        pc.match_substring(cells, separator)
    )
    cells = pc.replace_with_mask(
        cells, may_need_escape, _escape_cells(cells.filter(may_need_escape), separator)
    )
    columns = [cells[start : start + row_count] for start in range(0, len(cells), row_count)]
    lines = pc.binary_join_element_wise(*columns, separator)
    return "\r\n".join([*lines.to_pylist(), ""]).encode()


def _escape_cells(cells: pa.Array, separator: str) -> pa.Array:
    """Prefix an apostrophe to formulas, and add CSV quotes where they are required."""
    # A spreadsheet reads -2.5 as a number, but -inf as a formula.
    is_safe = match_cells(cells, _NUMBER_OR_SIGN_PATTERN) & ~match_cells(cells, "(?i).*inf.*")
    prefixed = pc.binary_join_element_wise("'", cells, "")
    cells = pc.if_else(match_cells(cells, _FORMULA_PATTERN) & ~is_safe, prefixed, cells)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(match_cells(cells, f'[^"\r\n{re.escape(separator)}]*'), cells, quoted)
