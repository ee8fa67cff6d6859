"""Parse a text file or workbook into a `Table`."""

import os
from dataclasses import dataclass, field
from typing import IO, Any

import pandas as pd

from bayes_core.arrays import format_value
from bayes_core.errors import InputError
from bayes_core.progress import scale_progress, track_progress
from bayes_core.tables.cells import clean_cells, mask_missing_text
from bayes_core.tables.column_parser import DECIMAL_MARK_NAMES, ColumnParser, choose_decimal
from bayes_core.tables.delimited import decode_text, split_rows
from bayes_core.tables.file_types import reject_unsupported_bytes
from bayes_core.tables.layout import arrange_columns
from bayes_core.tables.limits import MAX_MEGABYTES, MEGABYTE, enforce_limit
from bayes_core.tables.workbook import WORKBOOK_SIGNATURES, name_sheet_in_errors, read_sheet

type Source = bytes | str | os.PathLike[str] | IO[bytes]

# The fractions that `parse_table` reports after it has arranged the rows, and matched the cells.
_ROWS_PROGRESS, _MATCHING_PROGRESS = 0.55, 0.85


@dataclass(frozen=True, eq=False)
class Table:
    """A parsed table, as returned by `parse_table`.

    Attributes
    ----------
    frame : DataFrame
        The parsed values. A column in `problems` remains text.
    problems : dict of str to str
        For each numeric column that could not be parsed, a message with the cell and its row.
    notes : tuple of str
        What was skipped or assumed. Show these to the user.
    cells : DataFrame
        The original text of `frame`, indexed by spreadsheet row number.
    header : tuple of str
        The original column names, or empty if the file has no header.
    separator, decimal : str
        The separator and decimal mark with which `with_predictions` writes the table.
    sheet : str or None
        The sheet that was read, or None for a text file.
    sheets : tuple of str
        All sheets of the workbook, with visible sheets first.
    declared_roles : dict of str to str
        By column, what an Orange header declares: "class", "categorical" or "ignored".
    """

    frame: pd.DataFrame
    problems: dict[str, str]
    notes: tuple[str, ...]
    cells: pd.DataFrame
    header: tuple[str, ...]
    separator: str
    decimal: str
    sheet: str | None
    sheets: tuple[str, ...]
    declared_roles: dict[str, str] = field(default_factory=dict)


def read_table(source: Source, **options: str | None) -> pd.DataFrame:
    """Read a table file as a data frame, rejecting invalid cells.

    Parameters
    ----------
    source : path, binary file or bytes
    **options
        `encoding`, `decimal` and `sheet`, as for `parse_table`.

    Returns
    -------
    DataFrame

    Raises
    ------
    InputError
        As `parse_table` does, and also for the first of `Table.problems`.
    """
    table = parse_table(source, **options)
    if table.problems:
        raise InputError(next(iter(table.problems.values())))
    return table.frame


def parse_table(
    source: Source,
    *,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a table file, reporting invalid cells instead of rejecting them.

    Parameters
    ----------
    source : path, binary file or bytes
        CSV, TSV, aligned text, ARFF, xlsx, xls or ods. The format is detected from the content.
    encoding : str, optional
        The encoding of a text file. Detected by default.
    decimal : {".", ","}, optional
        The decimal mark. Detected by default.
    sheet : str, optional
        The sheet of a workbook. By default, the first with rows of numbers.

    Returns
    -------
    Table

    Raises
    ------
    InputError
        If the file is unreadable, is not a table, has a row of the wrong width or exceeds a limit.
    """
    if decimal not in (None, *DECIMAL_MARK_NAMES):
        raise InputError(f'`decimal` must be "." or ",", got {decimal!r}.')
    for option_name, value in ("encoding", encoding), ("sheet", sheet):
        if not isinstance(value, str | None):
            raise InputError(f"`{option_name}` must be text or None, got {format_value(value)}.")
    content = _read_content(source)
    enforce_limit(len(content) / MEGABYTE, MAX_MEGABYTES, "MB")
    notes: list[str] = []
    if content.startswith(WORKBOOK_SIGNATURES):
        with scale_progress(0, 0):
            rows, sheet, sheets, float_columns = read_sheet(content, sheet, decimal or ".", notes)
        separator = ""
    else:
        reject_unsupported_bytes(content)
        rows, separator = split_rows(decode_text(content, encoding, notes), notes)
        sheet, sheets, float_columns = None, [], []
    with name_sheet_in_errors(sheet, sheets), scale_progress(0, _ROWS_PROGRESS):
        cells, header, roles = arrange_columns(rows, separator, notes)
    if len(header) == 1:
        notes.append("Only one column was found. Separate columns by commas or tabs.")

    names = dict(zip(header, cells.columns, strict=True))  # by column index in the file
    with scale_progress(_ROWS_PROGRESS, _MATCHING_PROGRESS):
        parsers = {
            index: ColumnParser(clean_cells(cells[name]))
            for index, name in track_progress(names.items())
        }
    # `sheet_reader` formatted the `float_columns` itself, so they are no evidence of the decimal
    # mark in the workbook's text cells.
    margins = (parsers[index].point_margin for index in parsers if index not in float_columns)
    file_decimal = decimal or choose_decimal(sum(margins))
    values: dict[str, Any] = {}
    problems = {}
    for index, name in track_progress(names.items(), start=_MATCHING_PROGRESS):
        parser = parsers[index]
        column_decimal = (
            (decimal or ".")
            if index in float_columns
            else parser.infer_decimal(file_decimal, separator)
        )
        try:
            values[name] = (
                parser.parse_values(column_decimal, notes)
                if parser.is_numeric
                else mask_missing_text(parser.cells)
            )
        except InputError as error:
            values[name], problems[name] = mask_missing_text(parser.cells), str(error)
        if note := parser.explain_text_column():
            notes.append(note)

    decimal = file_decimal or ("," if separator == ";" else ".")
    return Table(
        frame=pd.DataFrame(values, copy=False),
        problems=problems,
        notes=tuple(notes),
        cells=cells,
        header=tuple(header.values()) if any(header.values()) else (),
        separator=separator or (";" if decimal == "," else ","),
        decimal=decimal,
        sheet=sheet,
        sheets=tuple(sheets),
        declared_roles={name: roles[index] for index, name in names.items() if index in roles},
    )


def _read_content(source: Source) -> bytes:
    """Read at most one byte beyond the size limit, which is enough to detect an oversized file."""
    if isinstance(source, bytes):
        return source
    is_file = hasattr(source, "read") and hasattr(source, "seekable")
    if not (is_file or isinstance(source, str | os.PathLike)):
        raise InputError(
            f"`source` must be a path, a binary file or bytes, got {format_value(source)}."
        )
    max_size = MAX_MEGABYTES * MEGABYTE + 1
    try:
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                return file.read(max_size)
        if source.seekable():
            source.seek(0)  # the same file may be passed again with other options
        content = source.read(max_size)
    except (OSError, ValueError) as error:  # ValueError: a closed file, or a null in a path
        raise InputError(f"The file cannot be opened ({error}). Check its path.") from error
    if not isinstance(content, bytes):
        raise InputError('`source` is open in text mode. Open it in binary mode, "rb".')
    return content
