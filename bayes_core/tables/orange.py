"""Parse Orange's three header rows: column names, types and flags."""

import re

import pandas as pd

from bayes_core.tables.cells import (
    TEXT_MISSING_MARKERS,
    TextSeries,
    clean_array,
    clean_cells,
    convert_to_arrow,
    match_cells,
)

_TYPE_PATTERN = "c|continuous|n|numeric|d|discrete|categorical|s|string|text|t|time|basket"
_CATEGORICAL_TYPE_PATTERN = r"d|discrete|categorical|.+ .+"
_FLAG_PATTERN = r"c|class|i|ignore|m|meta|w|weight|[^ =]+=(?:\\ |[^ ])*"
_UNESCAPED_SPACE = re.compile(r"(?<!\\) +")


def parse_orange_header(sample: pd.DataFrame) -> tuple[int, dict[int, str]] | None:
    """Return the number of header rows and the declared roles by column index.

    Return None unless `sample`, the file's first non-empty rows, starts with Orange's header.
    """
    if len(sample) < 3:
        return None
    second_row = clean_array(convert_to_arrow(sample.iloc[1]).drop_null())
    if not match_cells(second_row, f"{_TYPE_PATTERN}|.+ .+|").all():
        return None
    rows = sample.fillna("").apply(clean_cells)
    names, types, flags = (rows.iloc[index] for index in range(3))
    if ((types != "") & (names == "")).any():
        return None  # row 0 is a title, and row 1 is a header with names such as c and d
    # An empty row of flags is not in `sample`.
    has_flags = match_cells(flags, f"(?:(?:{_FLAG_PATTERN}) *)*").all()
    row_count = 3 if has_flags else 2
    if not has_flags and ((types == "") & (names != "")).any():
        return None
    body = rows.iloc[row_count:]
    is_before_repeated_header = (body != names).any(axis=1).cummin()
    if not _is_type_row(types, body[is_before_repeated_header]):
        return None
    roles = {
        index: role
        for index in range(len(types))
        if (role := _parse_role(types[index], flags[index] if has_flags else ""))
    }
    return row_count, roles


def _is_type_row(types: TextSeries, body: pd.DataFrame) -> bool:
    """Distinguish a row of types from a row of data such as `c, 3750 g`."""
    has_evidence = False
    for index, declared_type in enumerate(types):
        values = body[index][~body[index].isin(TEXT_MISSING_MARKERS)]
        if " " in declared_type:
            listed_values = [v.replace("\\ ", " ") for v in _UNESCAPED_SPACE.split(declared_type)]
            if 2 * values.isin(listed_values).sum() < len(values):
                return False
        # A label such as "c" occurs again in its column, and a type normally does not.
        has_evidence |= bool(declared_type) and not (values == declared_type).any()
    return has_evidence


def _parse_role(declared_type: str, flag_cell: str) -> str | None:
    flags = set(_UNESCAPED_SPACE.split(flag_cell))
    if flags & {"i", "ignore", "m", "meta", "w", "weight"}:
        return "ignored"
    if flags & {"c", "class"}:
        return "class"
    if declared_type in ("s", "string", "text", "t", "time"):
        return "ignored"
    return "categorical" if re.fullmatch(_CATEGORICAL_TYPE_PATTERN, declared_type) else None
