"""Read xlsx, xls and ods workbooks as rows of text, by running `sheet_reader` in a subprocess."""

import io
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from bayes_core.errors import InputError
from bayes_core.progress import report_progress
from bayes_core.tables.limits import (
    MAX_SHEET_CELLS,
    MAX_UNPACKED_MEGABYTES,
    MEGABYTE,
    WORKBOOK_TIMEOUT_SECONDS,
    enforce_limit,
)
from bayes_core.tables.messages import format_positions, format_quoted_list, quote_text

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # zip and OLE containers
_READER_SCRIPT = Path(__file__).with_name("sheet_reader.py")
_EXIT_UNREADABLE, _EXIT_OVER_LIMIT = 3, 4
_POLL_INTERVAL_SECONDS, _PROGRESS_INTERVAL_LINES = 0.1, 200
_RETRY_ADVICE = "Try again, or save the sheet as CSV."


def read_sheet(
    content: bytes, sheet_name: str | None, decimal: str, notes: list[str]
) -> tuple[Iterator[list[str]], str, list[str], list[int]]:
    """Read one sheet of a workbook.

    Parameters
    ----------
    content : bytes
    sheet_name : str or None
        If None, the first sheet with rows of numbers is read.
    decimal : str
        The decimal mark with which numeric cells are converted to text.
    notes : list of str
        Receives messages about other sheets and merged cells.

    Returns
    -------
    rows : iterator of list of str
    name : str
        The sheet that was read.
    names : list of str
        All sheets, with visible sheets first.
    float_columns : list of int
        Indices of the columns that have non-integer numeric cells.
    """
    unpacked_megabytes = _compute_unpacked_size(content) / MEGABYTE
    enforce_limit(unpacked_megabytes, MAX_UNPACKED_MEGABYTES, "MB when its workbook is unpacked")
    error_message, records = _run_reader(content, sheet_name, decimal)
    names: list[str] = next(records, [])
    if names and sheet_name not in (None, *names):
        raise InputError(
            f"The workbook has no sheet {quote_text(sheet_name)}. "
            f"Choose from {format_quoted_list(names)}."
        )
    name = ""
    record: Any
    while isinstance(record := next(records, []), str):  # the name of each sheet as it is loaded
        name = record
    with name_sheet_in_errors(name, names):
        if error_message:
            raise InputError(error_message)
    is_empty, float_columns, merged_rows = record
    if is_empty:
        raise InputError(
            f"There is no data in sheet {quote_text(name)}. Choose another sheet or file."
        )
    if other_names := [other for other in names if other != name]:
        notes.append(
            f"Sheet {quote_text(name)} is read, and not {format_quoted_list(other_names, 'or')}."
        )
    if merged_rows:
        notes.append(
            f"The merged cells from {format_positions(merged_rows)} fill every row that they span."
        )
    return records, name, names, float_columns


@contextmanager
def name_sheet_in_errors(sheet: str | None, sheets: Sequence[str]) -> Iterator[None]:
    """Prefix the message of an `InputError` with `sheet`, if the workbook has several `sheets`."""
    try:
        yield
    except InputError as error:
        if sheet and len(sheets) > 1:
            raise InputError(f"Sheet {quote_text(sheet)}: {error}") from error
        raise


def read_sheet_names(content: bytes) -> list[str]:
    """Return the sheet names, visible sheets first, without loading one. A text file has none."""
    # Request the sheet "", which cannot exist, so that the process exits after listing the names.
    is_workbook = content.startswith(WORKBOOK_SIGNATURES)
    return next(_run_reader(content, "", ".")[1], []) if is_workbook else []


def compute_reader_memory_limit(content: bytes) -> int:
    """Return the memory limit of `sheet_reader` for this workbook, in bytes."""
    # The constant term covers MAX_SHEET_CELLS empty cells, which even the smallest file can span.
    return min(120 * MEGABYTE + 3 * _compute_unpacked_size(content), 330 * MEGABYTE)


def _compute_unpacked_size(content: bytes) -> int:
    try:
        return sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist())
    except BadZipFile, ValueError, NotImplementedError:
        return 6 * len(content)  # xls is not a zip file; its cells are a sixth the size of xlsx's


def _run_reader(content: bytes, sheet_name: str | None, decimal: str) -> tuple[str, Iterator[Any]]:
    """Return an error message, which is empty on success, and the JSON records of the output."""
    memory_limit, timeout = compute_reader_memory_limit(content), WORKBOOK_TIMEOUT_SECONDS
    arguments = json.dumps([memory_limit, MAX_SHEET_CELLS, timeout, sheet_name, decimal])
    command = [sys.executable, "-P", str(_READER_SCRIPT), arguments]
    # Rust hangs if it writes a backtrace after running out of memory.
    environment = os.environ | {"RUST_BACKTRACE": "0"}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    except OSError as error:
        reason = f"The process that reads workbooks could not start ({error.strerror})."
        return f"{reason} {_RETRY_ADVICE}", iter(())
    try:
        output, error_output = _communicate(process, content, timeout)
        error_message = _describe_exit(process.returncode, error_output, memory_limit)
    except subprocess.TimeoutExpired as error:
        error_message = f"Reading the workbook timed out after {timeout} seconds. {_RETRY_ADVICE}"
        output = error.stdout or b""
    return error_message, _iter_records(output)


def _communicate(
    process: subprocess.Popen[bytes], content: bytes, timeout: float
) -> tuple[bytes, bytes]:
    """Return the stdout and stderr of `process`. Kill it on `timeout` or on cancellation."""
    with process, ThreadPoolExecutor(max_workers=1) as executor:
        try:
            communication = executor.submit(process.communicate, content, timeout)
            while not wait([communication], _POLL_INTERVAL_SECONDS).done:
                report_progress(0)  # the process reports no progress of its own
            return communication.result()
        finally:
            process.kill()  # no effect if it has exited


def _iter_records(output: bytes) -> Iterator[Any]:
    """Parse each line of `output` as JSON, reporting progress."""
    stream = io.BytesIO(output)
    for line_number, line in enumerate(stream, start=1):
        if line_number % _PROGRESS_INTERVAL_LINES == 0:
            report_progress(stream.tell() / len(output))
        if line.endswith(b"\n"):  # the process may have been terminated while writing the last
            yield json.loads(line)


def _describe_exit(status: int, error_output: bytes, memory_limit: int) -> str:
    """Return the error message for the exit status of `sheet_reader`, or "" for success."""
    if status == 0:
        return ""
    if status == _EXIT_UNREADABLE:
        return (
            "The file is damaged, has a password, or is not a workbook. "
            "Save the table as xlsx without a password, or as CSV."
        )
    # Rust aborts the process when an allocation fails.
    if status == _EXIT_OVER_LIMIT or b"memory allocation of" in error_output:
        return (
            f"The sheet is past the limits of {MAX_SHEET_CELLS:,} cells or "
            f"{memory_limit // 5 // MEGABYTE} MB of text. "
            "Delete stray cells far from the table, or keep a sample of the rows."
        )
    outcome = (
        f"was killed by signal {-status}, perhaps because the system ran out of memory"
        if status < 0
        else f"stopped with exit status {status}"
    )
    return f"The process that reads the workbook {outcome}. {_RETRY_ADVICE}"
