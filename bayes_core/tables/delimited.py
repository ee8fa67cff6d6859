"""Decode CSV, TSV, aligned text and ARFF, and split it into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

import pyarrow as pa

from bayes_core.errors import InputError
from bayes_core.progress import report_progress, scale_progress
from bayes_core.tables.cells import NUMBER_PATTERN, clean_array, match_cells
from bayes_core.tables.file_types import reject_unsupported_text
from bayes_core.tables.limits import MAX_COLUMNS, MAX_HEADER_SEARCH_ROWS, MEGABYTE
from bayes_core.tables.messages import format_positions, quote_text

type Rows = list[list[str]]

# A table has too little text to identify a rare encoding reliably, so only these are detected.
_CANDIDATE_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *(f"cp{code_page}" for code_page in (932, 949, *range(1250, 1257))),
    *("gb18030", "big5hkscs"),
)
_SEPARATORS = "\t;|,"  # in order of preference: a comma is the likeliest to be part of a value
_QUOTED_PATTERN = r"""(['"])((?:\\.|(?!\1).)*+)\1"""
# One cell of whitespace-aligned text. The first pattern allows single spaces within a cell.
_ALIGNED_CELL_PATTERNS = (
    rf"{_QUOTED_PATTERN}(?!\S| \S)|(\S++(?: \S++)*+)",
    rf"{_QUOTED_PATTERN}(?!\S)|(\S+)",
)
# For each dialect, what a text must contain for any of its rows to have several cells.
_BOUNDARY_PATTERN_BY_DIALECT = {
    **{separator: re.escape(separator) for separator in _SEPARATORS},
    _ALIGNED_CELL_PATTERNS[0]: r"[^\S\n ]| {2}",
    _ALIGNED_CELL_PATTERNS[1]: r"[^\S\n]",
}
_PROGRESS_INTERVAL = 2**16  # characters
_BACKSLASH_ESCAPE = re.compile(r"""\\(['"%\\])""")
_LINE = re.compile(r".*\n?")


def decode_text(content: bytes, encoding: str | None, notes: list[str]) -> str:
    """Decode `content` with universal newlines, detecting `encoding` if it is None."""
    if not encoding:
        import chardet

        detection = chardet.detect(
            content, max_bytes=len(content) + 1, include_encodings=_CANDIDATE_ENCODINGS
        )
        if not (encoding := detection["encoding"]):
            raise InputError("The file is not a table. Save it as CSV or as a workbook.")
        if not encoding.lower().startswith(("ascii", "utf")):
            notes.append(f"The encoding is a guess: {encoding}. Change it if names look wrong.")
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The file cannot be read as {quote_text(encoding)} text. "
            "Choose another encoding, or save the file as CSV UTF-8."
        ) from error


def split_rows(text: str, notes: list[str]) -> tuple[Iterator[list[str]], str]:
    """Return the rows of `text` and its separator, which is "" for aligned text.

    A line of metadata, such as an ARFF attribute, yields an empty row to preserve row numbers.
    """
    if re.match(r"(?:\s*%.*)*+\s*@relation\s", text, re.IGNORECASE):
        return _iter_arff_rows(text), ","
    reject_unsupported_text(text)
    if sep_line := re.match(r'"?sep=([^\w"\n])"?[,; \t]*$', text, re.IGNORECASE | re.MULTILINE):
        return _iter_csv_rows(text[sep_line.end() :], sep_line[1], notes), sep_line[1]
    with scale_progress(0, 0):  # the sample is split several times
        dialect = _detect_dialect(text)
    if dialect in _ALIGNED_CELL_PATTERNS:
        return _iter_token_rows(text, dialect), ""
    return _iter_csv_rows(text, dialect, notes), dialect


def _detect_dialect(text: str) -> str:
    """Return one of `_SEPARATORS` or `_ALIGNED_CELL_PATTERNS`."""
    # `csv.Sniffer` fails on a file with a title, and splits 1,5;2,5;a at its commas.
    lines = text[: MEGABYTE // 2].strip("\n").split("\n")[: 2 * MAX_HEADER_SEARCH_ROWS]
    # A doubled tab, or numbers one space apart, may be the only evidence of the dialect and may
    # first occur after these lines. Add the first line with each to the sample.
    for evidence_pattern in (r"\t\t\S.*", r" (?<=[0-9] )-?[0-9].*"):
        if match := re.search(evidence_pattern, text):
            lines.append(text[text.rfind("\n", 0, match.start()) + 1 : match.end()][:MEGABYTE])
    sample = "\n".join(lines)
    samples = {
        dialect: _split_sample(sample, dialect) if re.search(boundary_pattern, sample) else []
        for dialect, boundary_pattern in _BOUNDARY_PATTERN_BY_DIALECT.items()
    }
    scores = {dialect: _score_width_consistency(rows) for dialect, rows in samples.items()}
    best = max(_SEPARATORS, key=scores.__getitem__)
    for pattern in _ALIGNED_CELL_PATTERNS:
        if scores[pattern] > scores[best] and _is_aligned_split_better(
            samples[pattern], samples[best]
        ):
            best = pattern
    return best if scores[best] else ","


def _is_aligned_split_better(aligned_rows: Rows, best_rows: Rows) -> bool:
    """Compare the splits below any titles, whose spaces would favour `aligned_rows`."""
    first_split_index = next((index for index, row in enumerate(best_rows) if len(row) > 1), 0)
    # Leading rows that the best delimiter leaves unsplit are titles only if a header follows them.
    # If the first row that it splits holds numbers, that row is data, so compare from the top.
    is_data = _count_numbers(best_rows[first_split_index : first_split_index + 1])
    start = 0 if is_data else first_split_index
    aligned_score, best_score = (
        (_score_width_consistency(rows[start:]), _count_numbers(rows[start:]))
        for rows in (aligned_rows, best_rows)
    )
    return aligned_score > best_score and aligned_score[1] >= max(1, best_score[1])


def _split_sample(text: str, dialect: str) -> Rows:
    rows: Rows = []
    with suppress(InputError):  # raised again when the whole file is read
        rows.extend(
            _iter_token_rows(text, dialect)
            if dialect in _ALIGNED_CELL_PATTERNS
            else _iter_csv_rows(text, dialect, [])
        )
    return rows


def _score_width_consistency(rows: Rows) -> float:
    """Count the rows that have the most common width above 1."""
    widths = [len(row) for row in rows if len(row) > 1]
    if not widths:
        return 0
    ((common_width, row_count),) = Counter(widths).most_common(1)
    # A header without its first name, as R and pandas write it, counts as half a row.
    return row_count + 0.5 if widths[0] == common_width - 1 else row_count


def _count_numbers(rows: Rows) -> int:
    """Count the numbers among the first 20 cells of each row that has several cells."""
    cells = [cell for row in rows if len(row) > 1 for cell in row[:20] if not cell.endswith(",")]
    return int(match_cells(clean_array(pa.array(cells, pa.string())), NUMBER_PATTERN).sum())


def _iter_lines(text: str) -> Iterator[re.Match[str]]:
    """Yield a match for each line of `text`, reporting progress."""
    next_report_position = _PROGRESS_INTERVAL
    for line in _LINE.finditer(text):
        if line.start() >= next_report_position:
            report_progress(line.start() / len(text))
            next_report_position = line.start() + _PROGRESS_INTERVAL
        yield line


def _iter_csv_rows(text: str, separator: str, notes: list[str]) -> Iterator[list[str]]:
    has_space_before_quote = bool(re.search(f'{re.escape(separator)} +"[^"]', text[:MEGABYTE]))
    dialect = csv.reader([], delimiter=separator, skipinitialspace=has_space_before_quote).dialect
    row_number, start, end, multiline_rows = 1, 0, 0, []  # the current row is text[start:end]

    def iter_lines() -> Iterator[str]:
        nonlocal end
        for line in _iter_lines(text):
            if (end := line.end()) - start >= MEGABYTE:
                raise csv.Error
            yield line[0]

    try:
        for row in csv.reader(iter_lines(), dialect):
            # Validate quoting only in a multi-line row, where an unclosed quote would merge rows.
            if text.find("\n", start, end - 1) >= 0:
                next(csv.reader([text[start:end]], dialect, strict=True))
                multiline_rows.append(row_number)
            yield row
            row_number, start = row_number + 1, end
    except csv.Error as error:
        first_line, _, other_lines = text[start:end].partition("\n")
        raise InputError(
            f"Row {row_number} opens a quotation mark that is not properly closed, so its cell "
            f"would include the rows below: {quote_text(first_line)}. Close or remove the mark."
            if other_lines
            else f"Row {row_number} is too long. A row may hold {MAX_COLUMNS:,} columns and 1 MB "
            f"of text, and a cell {csv.field_size_limit():,} characters. Shorten it."
        ) from error
    if multiline_rows:
        notes.append(
            f"A quoted cell runs over several lines in {format_positions(multiline_rows)}."
        )


def _iter_token_rows(text: str, pattern: str) -> Iterator[list[str]]:
    """Yield each line's cells: group 2 of `pattern` if quoted, otherwise group 3."""
    regex = re.compile(pattern)
    for line in _iter_lines(text):
        tokens = islice(regex.finditer(line[0]), MAX_COLUMNS + 1)
        yield [
            token[3] or _BACKSLASH_ESCAPE.sub(r"\1", token[2])
            for token in tokens
            if token.lastindex
        ]


def _iter_arff_rows(text: str) -> Iterator[list[str]]:
    # SciPy's reader rejects non-ASCII text and string attributes, and discards the original cells.
    if re.search(r"^[ \t]*\{ *\d+ +[^ ,}]", text, re.MULTILINE):
        raise InputError("The file is sparse ARFF. Save it as plain ARFF or as CSV.")
    rows, names = _iter_token_rows(text, rf"%.*|{_QUOTED_PATTERN}|([^\s,{{]+)"), []
    for row in takewhile(lambda row: "".join(row).lower() != "@data", rows):
        if row and row[0].lower() == "@attribute":
            names += row[1:2]
        yield []
    yield names
    yield from rows
