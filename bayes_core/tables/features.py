"""Guess which columns are features, and give the reason for excluding each of the others."""

import numpy as np
import pandas as pd

from bayes_core.arrays import Array
from bayes_core.progress import track_progress
from bayes_core.tables.cells import Mask, clean_array, convert_to_arrow, match_cells
from bayes_core.tables.limits import MAX_FEATURES
from bayes_core.tables.name_roles import infer_role
from bayes_core.tables.table import Table

ID_REASON = "an id or a row number"
_DECLARED_REASONS = {
    "class": "marked as a class column",
    "categorical": "marked as categorical",
    "ignored": "marked as not a feature",
}
# Columns excluded for these reasons are used after all if the table has no other feature.
_FALLBACK_REASONS = ("two-valued", "mostly empty", _DECLARED_REASONS["categorical"])


def find_numeric_columns(table: Table) -> list[str]:
    """Return the names of the numeric columns that have at least one value."""
    columns = table.frame.items()
    return [
        str(name) for name, column in columns if column.dtype.kind in "if" and has_values(column)
    ]


def has_values(column: pd.Series) -> bool:
    """Return whether `column` has a value that is not missing."""
    return not column.array.isna().all()


def get_observed_values(column: pd.Series) -> Array:
    """Return the values of a numeric `column` that are not missing, as floats."""
    values = column.to_numpy(np.float64)
    return values[~np.isnan(values)]


def is_integer(values: Array) -> Mask:
    """Return which `values` are finite whole numbers."""
    return np.isfinite(values) & (values == np.rint(values))


def guess_features(
    table: Table, target: str | None, is_training_row: Mask | None = None
) -> tuple[list[str], dict[str, str]]:
    """Guess which columns contain measurements.

    Parameters
    ----------
    table : Table
    target : str or None
        Name of the class column, which is in neither result.
    is_training_row : ndarray of bool of shape (n_rows,), optional
        The rows whose values are judged. By default, all. Ids are detected from all rows.

    Returns
    -------
    features : list of str
        At most 100 column names, in the table's order.
    unused : dict of str to str
        Every other column, including text columns, with the reason that it is not a feature.
    """
    reasons = {
        name: find_exclusion_reason(table, name, is_training_row)
        for name in track_progress(table.frame.columns)
        if name != target
    }
    eligible = [name for name, reason in reasons.items() if not reason]
    eligible = eligible or [name for name, reason in reasons.items() if reason in _FALLBACK_REASONS]
    if not eligible and len(table.frame.columns) == 2:
        # In a textbook exercise, the only feature may be 1, 2, 3 and so look like row numbers.
        eligible = [
            name for name in reasons if reasons[name] == ID_REASON and not infer_role(name)
        ][:1]
    features, limit_reason = eligible[:MAX_FEATURES], f"past the limit of {MAX_FEATURES} features"
    return features, {
        name: reasons[name] or limit_reason for name in reasons if name not in features
    }


def find_exclusion_reason(
    table: Table, name: str, is_training_row: Mask | None = None
) -> str | None:
    """Return why column `name` should not be a feature by default, or None if it should."""
    if name in table.problems:
        return "cells that cannot be read as numbers"
    whole_column = table.frame[name]
    column = whole_column if is_training_row is None else whole_column[is_training_row]
    if not has_values(column):
        return "empty"
    if column.dtype.kind not in "if":
        return "text"
    values, role = get_observed_values(column), infer_role(name)
    unique_count, are_integers = len(pd.unique(values)), is_integer(values).all()
    if unique_count == 1:
        return "constant"
    if name in table.declared_roles:
        return _DECLARED_REASONS[table.declared_roles[name]]
    if role == "id" or (are_integers and _is_row_identifier(table, name)):
        return ID_REASON
    has_repeats = 2 * unique_count <= len(values)
    has_year_range = values.min() >= 1950 and values.max() <= 2050
    if are_integers and (role == "time" or (has_repeats and has_year_range)):
        return "a year or a date"
    if are_integers and has_repeats and role in ("class", "group", "remark"):
        return "codes of groups"
    if 2 * len(values) < len(column):  # as a feature, it would exclude most rows from the fit
        return "mostly empty"
    # A binary column is often constant within a class, which makes its covariance singular.
    return "two-valued" if unique_count == 2 and len(values) >= 10 else None


def _is_row_identifier(table: Table, name: str) -> bool:
    """Return whether the integers in column `name` identify rows rather than measure them."""
    values = get_observed_values(table.frame[name])
    unique_count = len(pd.unique(values))
    if match_cells(clean_array(convert_to_arrow(table.cells[name])[:2_000]), "0[0-9]+").any():
        return True
    is_first, count = name == table.frame.columns[0], len(values)
    if is_first and not table.header and unique_count > 0.8 * count and np.median(values) >= 10_000:
        return bool((values % 10).any())  # multiples of 10 are more likely incomes or prices
    is_unnamed = is_first and bool(table.header) and not table.header[0].strip()
    span = float(values.max()) - float(values.min()) + 1
    is_sorted = (values[1:] >= values[:-1]).all()
    is_consecutive = span == count and count >= (4 if is_sorted else 10)
    is_subset_index = is_sorted and count >= 30 and span <= 10 * count  # rows kept by a filter
    return unique_count == count and bool(
        is_unnamed or infer_role(name) == "counter" or is_consecutive or is_subset_index
    )
