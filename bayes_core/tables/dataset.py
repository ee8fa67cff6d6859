"""Convert the selected columns of a table to arrays for fitting."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayes_core.errors import InputError
from bayes_core.progress import scale_progress, track_progress
from bayes_core.tables.cells import clean_cells
from bayes_core.tables.class_guess import ClassGuess
from bayes_core.tables.column_parser import ColumnParser
from bayes_core.tables.labels import compute_natural_sort_key, read_labels
from bayes_core.tables.limits import MAX_FEATURES, MAX_MAGNITUDE
from bayes_core.tables.messages import (
    MAX_QUOTED_LENGTH,
    describe_first_cell,
    format_quoted_list,
    quote_text,
)
from bayes_core.tables.table import Table
from bayes_core.tables.two_words import WordPair, encode_words, find_word_pair
from bayes_core.text import reserve_unique_name, truncate_text

MAX_CLASS_NAME_LENGTH = 120  # bounds the download, which has a class name in every row


@dataclass(frozen=True, eq=False)
class Dataset:
    """The class column and features of a table, as returned by `select`.

    Every array has one entry for each row of the table, including rows that cannot be fitted on.

    Attributes
    ----------
    target : str
        Name of the class column.
    features : tuple of str
        Names of the columns of `X`.
    X : ndarray of shape (n_rows, n_features)
        NaN marks a missing value.
    classes : tuple of str
        The classes that have at least two usable rows, in natural sort order.
    codes : ndarray of shape (n_rows,)
        Indices into `classes`, or -1 for a row in none of them.
    labelled : ndarray of bool, shape (n_rows,)
        Whether the row has a label, even one that is not in `classes`.
    usable : ndarray of bool, shape (n_rows,)
        Whether the row has every feature and belongs to one of `classes`.
    lines : ndarray of shape (n_rows,)
        Row numbers as a spreadsheet shows them.
    notes : tuple of str
        Messages about labels that were merged, left out or read as missing.
    """

    target: str
    features: tuple[str, ...]
    X: NDArray[np.float64]
    classes: tuple[str, ...]
    codes: NDArray[np.intp]
    labelled: NDArray[np.bool_]
    usable: NDArray[np.bool_]
    lines: NDArray[np.int64]
    notes: tuple[str, ...]

    def left_out(self) -> pd.DataFrame:
        """List the rows that cannot be fitted on.

        Returns
        -------
        DataFrame
            Indexed like `X`, with the spreadsheet's row number in `row`, and a `reason`.
        """
        indices = np.flatnonzero(~self.usable)
        is_missing = np.isnan(self.X)[indices]
        reasons = map(
            self._explain_exclusion,
            self.labelled[indices],
            is_missing.sum(axis=1),
            is_missing.argmax(axis=1),
            strict=True,
        )
        return pd.DataFrame(
            {"row": self.lines[indices], "reason": pd.Categorical([*reasons])}, index=indices
        )

    def _explain_exclusion(
        self, has_label: bool, missing_count: int, first_missing_index: int
    ) -> str:
        reasons = [] if has_label else ["no label"]
        if missing_count == len(self.features) > 1:
            reasons.append("no measurements")
        elif missing_count:
            feature = truncate_text(self.features[first_missing_index], MAX_QUOTED_LENGTH)
            others = f" and {missing_count - 1} more" if missing_count > 1 else ""
            reasons.append(f"no value for {feature}{others}")
        return "; ".join(reasons) or "the only complete row of its class"


def select(
    table: Table, target: str | None, features: Sequence[str], *, keep_markers: bool = False
) -> Dataset:
    """Extract a class column and features from a table.

    Parameters
    ----------
    table : Table
    target : str or None
        Name of the class column. If None, it is guessed.
    features : sequence of str
        Names of 1 to 100 columns. Each holds numbers, or two words that become 0 and 1 in sorted
        order, such as No and Yes.
    keep_markers : bool, default False
        Whether missing-value markers such as NA or ? are class labels.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        If a column is unknown, a feature has an invalid cell, the class column cannot be guessed,
        or it does not have 2 to 30 classes.
    """
    # When `guess_columns` returned None, `column` raises an error that gives the reason.
    with scale_progress(0, 0):
        target = target or ClassGuess(table).column()
    _validate_selection(table, target, features)
    notes: list[str] = []
    X = np.column_stack(
        [
            read_feature(table, name, find_word_pair(table, name))
            for name in track_progress(features)
        ]
    )
    labels = read_labels(table, target, keep_markers, notes)
    is_complete, row_numbers = ~np.isnan(X).any(axis=1), table.cells.index.to_numpy()
    labelled = labels.codes >= 0
    counts = np.bincount(labels.codes[labelled & is_complete], minlength=len(labels.names))
    kept_labels = sorted(compress(labels.names, counts > 1), key=compute_natural_sort_key)
    class_indices = {label: index for index, label in enumerate(kept_labels)}
    # The last entry is for the code -1.
    codes = np.array([*(class_indices.get(label, -1) for label in labels.names), -1])[labels.codes]
    for label_code in pd.unique(labels.codes[labelled & (codes < 0)]):
        label, indices = labels.names[label_code], np.flatnonzero(labels.codes == label_code)
        sparsest_feature = features[int(np.isnan(X[indices]).sum(axis=0).argmax())]
        notes.append(
            f"Class {quote_text(label)} is left out: row {row_numbers[indices[0]]} is its only row."
            if len(indices) == 1
            else f"Class {quote_text(label)} is left out: fewer than 2 of its rows have every "
            f"feature, and {quote_text(sparsest_feature)} is missing most often. "
            "Fill it in or choose other features."
        )
    if len(kept_labels) < 2:
        cause = f"Column {quote_text(target)} has fewer than 2 classes with 2 complete rows."
        raise InputError(" ".join([cause, *notes[-2:]]))
    used_names: set[str] = set()
    classes = tuple(
        reserve_unique_name(truncate_text(label, MAX_CLASS_NAME_LENGTH), used_names)
        for label in kept_labels
    )
    usable = is_complete & (codes >= 0)
    for array in (X, codes, labelled, usable):
        array.setflags(write=False)
    return Dataset(
        target, (*features,), X, classes, codes, labelled, usable, row_numbers, (*notes,)
    )


def _validate_selection(table: Table, target: str, features: Sequence[str]) -> None:
    if not len(features):
        raise InputError("No features are chosen. Choose at least one column of numbers.")
    if len(features) > MAX_FEATURES:
        raise InputError(f"{len(features)} features are chosen, and the limit is {MAX_FEATURES}.")
    for name in (target, *features):
        if name not in table.frame:
            choices = format_quoted_list(table.frame.columns)
            raise InputError(f"The table has no column {quote_text(name)}. Choose from {choices}.")
        if [target, *features].count(name) > 1:
            reason = "is the class column" if name == target else "is chosen twice"
            raise InputError(f"Column {quote_text(name)} {reason}. Remove it from the features.")


def read_feature(table: Table, name: str, words: WordPair | None) -> NDArray[np.float64]:
    """Return a column's numbers, or its indices in `words`. Raise `InputError` for a bad cell."""
    if words:
        return encode_words(table, name, words)
    if name in table.problems:
        raise InputError(table.problems[name])
    if (column := table.frame[name]).dtype.kind in "if":
        numbers = column.to_numpy(np.float64)
    else:  # parse as numbers, to report the first text cell's row
        parser = ColumnParser(clean_cells(table.cells[name]))
        numbers = parser.parse_values(table.decimal, []).astype(np.float64)
    if np.isnan(numbers).all():
        raise InputError(f"Column {quote_text(name)} has no values. Remove it from the features.")
    if (is_infinite := np.isinf(numbers)).any():
        infinite_cells = table.cells[name][is_infinite]
        raise InputError(
            f"{describe_first_cell(infinite_cells)} is infinite. "
            "Write a number, or leave the cell empty."
        )
    if (is_huge := np.abs(numbers) >= MAX_MAGNITUDE).any():
        huge_cells = table.cells[name][is_huge]
        raise InputError(
            f"{describe_first_cell(huge_cells)} is too large to compute with: the limit is "
            f"±{MAX_MAGNITUDE:g}. Rescale the column, or leave the cell empty if it stands for a "
            "missing value."
        )
    return numbers
