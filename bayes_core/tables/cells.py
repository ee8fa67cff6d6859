"""Classify and convert the text of cells: numbers, text and missing-value markers.

These functions call Arrow directly. On a column of a few hundred cells, a pandas string method or
mask takes ten times as long as the Arrow function that it wraps.
"""

import re
from typing import Literal
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

type TextSeries = pd.Series[str]
type Cells = TextSeries | pa.Array
type Mask = NDArray[np.bool_]

WHITESPACE = " \t\r\n\v\f\0\x1a\u00a0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
MAX_INSPECTED_LENGTH = 200  # characters of a cell or name; more would be too slow to process
_GROUP_SEPARATORS = " '’\u00a0\u2009\u202f"
_MINUS_SIGNS = "−–"
# Each Unicode normalization form, with a pattern for the cells that it is applied to.
_NORMALIZATION_PATTERNS: dict[Literal["NFC", "NFKC"], str] = {
    "NFC": r".*[\pM\x{1100}-\x{11ff}].*",  # combining marks and Hangul jamo
    "NFKC": "[-+.,0-9－＋．，０-９]+",  # full-width numbers only, since 10² would become 102
}

# Text columns have fewer markers than numeric ones: "None" can be a dose, and "Na" an element.
TEXT_MISSING_MARKERS = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?", ".", "-", "–", "—"}
)
_TEXT_MISSING_MARKER_ARRAY = pa.array(TEXT_MISSING_MARKERS, pa.large_string())
_TEXT_DTYPE = pd.StringDtype("pyarrow", na_value=np.nan)
_NUMERIC_MISSING_MARKERS = frozenset(map(str.lower, TEXT_MISSING_MARKERS)) | {
    *("none", "nil", "missing", "n.a.", "n.a", "n.d.", "nd", "k.a.", "#nv", "\\n"),
    *("--", "---", "..", "...", "…", "−"),
}


def _build_number_pattern(decimal: str, thousands_separator: str) -> str:
    separator = f"[{thousands_separator}]"
    thousands = rf"[1-9][0-9]{{0,2}}(?:[{thousands_separator}{_GROUP_SEPARATORS}][0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?(?:{separator}[0-9]{{2}})+{separator}[0-9]{{3}}"  # 1,23,456
    digits = rf"(?:[0-9]+|{thousands}|{lakhs})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return rf"[-+{_MINUS_SIGNS}]?(?:(?:{digits})(?:[eE][-+−]?[0-9]+)?|[iI]nf|INF|[iI]nfinity)"


NUMBER_PATTERN_BY_DECIMAL = {
    ".": _build_number_pattern(".", ","),
    ",": _build_number_pattern(",", "."),
}
NUMBER_PATTERN = f"(?:{'|'.join(NUMBER_PATTERN_BY_DECIMAL.values())})"
FRACTION_PATTERN = r"-?[0-9]*[.,][0-9]+"
MISSING_PATTERN = f"(?i:{'|'.join(map(re.escape, _NUMERIC_MISSING_MARKERS))})"


def convert_to_arrow(cells: Cells) -> pa.Array:
    """Return `cells` as one Arrow array, without a copy unless they are stored in chunks."""
    array = pa.array(cells.array) if isinstance(cells, pd.Series) else cells
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def convert_to_pandas(cells: pa.Array) -> ExtensionArray:
    """Wrap `cells` in a pandas array with the dtype "str"."""
    return pd.array(cells, _TEXT_DTYPE)


def convert_to_mask(flags: pa.Array) -> Mask:
    """Convert Arrow booleans to a writable array, with False for null."""
    return np.array(flags, dtype=bool)


def match_cells(cells: Cells, pattern: str, where: Mask | None = None) -> Mask:
    """Return which `cells` fully match the RE2 `pattern`. Any outside the mask `where` do not."""
    array = convert_to_arrow(cells)
    if where is None:
        return convert_to_mask(pc.match_substring_regex(array, f"^(?:{pattern})$"))
    matches = where.copy()
    if where.any():  # Arrow compiles the pattern on every call
        matches[where] = match_cells(array.filter(where), pattern)
    return matches


def contains_text(cells: Cells, text: str) -> Mask:
    """Return which `cells` contain `text`."""
    return convert_to_mask(pc.match_substring(convert_to_arrow(cells), text))


def is_filled(cells: Cells) -> Mask:
    """Return which `cells` contain more than whitespace."""
    stripped = pc.utf8_trim(convert_to_arrow(cells), WHITESPACE)
    return np.asarray(pc.binary_length(stripped)) > 0  # the length of null is NaN


def clean_cells(raw_cells: TextSeries) -> TextSeries:
    """Strip whitespace and apply Unicode normalization."""
    raw_array = convert_to_arrow(raw_cells)
    if (array := clean_array(raw_array)) is raw_array:
        return raw_cells
    return pd.Series(convert_to_pandas(array), raw_cells.index, name=raw_cells.name, copy=False)


def clean_array(raw_cells: pa.Array) -> pa.Array:
    """Clean Arrow strings as `clean_cells` does. Return `raw_cells` itself if they are clean."""
    cells = pc.utf8_trim(raw_cells, WHITESPACE)
    cells = raw_cells if cells.equals(raw_cells) else cells  # avoid keeping an identical copy
    if pc.string_is_ascii(cells).false_count:
        for form, pattern in _NORMALIZATION_PATTERNS.items():
            is_short = np.asarray(pc.utf8_length(cells)) < MAX_INSPECTED_LENGTH
            if (is_affected := match_cells(cells, pattern) & is_short).any():
                texts = [normalize(form, text) for text in cells.filter(is_affected).to_pylist()]
                cells = pc.replace_with_mask(cells, is_affected, pa.array(texts, cells.type))
    return cells


def count_row_cells(grid: pd.DataFrame) -> NDArray[np.intp]:
    """Return the number of cells in each row of `grid` that are not null."""
    counts = np.full(len(grid), grid.shape[1])
    for _, column in grid.items():
        if (cells := convert_to_arrow(column)).null_count:
            counts -= convert_to_mask(cells.is_null())
    return counts


def flatten_cells(grid: pd.DataFrame) -> pa.Array:
    """Return the cleaned, truncated cells of `grid` in row-major order, with "" where absent."""
    by_column = pa.concat_arrays([convert_to_arrow(column) for _, column in grid.items()])
    truncated = pc.utf8_slice_codeunits(by_column, 0, MAX_INSPECTED_LENGTH).fill_null("")
    return clean_array(truncated.take(np.arange(grid.size).reshape(grid.shape, order="F").ravel()))


def parse_numbers(cells: Cells, decimal: str, is_number: Mask) -> NDArray[np.float64]:
    """Convert the `cells` in `is_number`, which have the mark `decimal`. The others become NaN."""
    numbers = convert_to_arrow(cells)
    numbers = numbers if is_number.all() else numbers.filter(is_number)
    separators = f"[{'.' if decimal == ',' else ','}{_GROUP_SEPARATORS}]"
    if pc.match_substring_regex(numbers, f"{separators}|[,{_MINUS_SIGNS}]").true_count:
        for pattern, replacement in (separators, ""), (",", "."), (f"[{_MINUS_SIGNS}]", "-"):
            numbers = pc.replace_substring_regex(numbers, pattern, replacement)
    values = np.full(len(is_number), np.nan)
    values[is_number] = numbers.cast(pa.float64())
    return values


def is_missing_text(cells: Cells) -> Mask:
    """Return which `cells` are missing-value markers. In a column that has "+", "-" is a label."""
    array = convert_to_arrow(cells)
    is_missing = convert_to_mask(pc.is_in(array, _TEXT_MISSING_MARKER_ARRAY))
    if is_missing.any() and match_cells(array, r"\+").any():
        is_missing &= ~match_cells(array, "-")
    return is_missing


def mask_missing_text(cells: Cells) -> ExtensionArray:
    """Return a pandas array of `cells`, with null where `is_missing_text`."""
    array, is_missing = convert_to_arrow(cells), is_missing_text(cells)
    return convert_to_pandas(pc.if_else(is_missing, None, array) if is_missing.any() else array)
