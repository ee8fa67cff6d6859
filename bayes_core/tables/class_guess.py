"""Guess the class column from names, and from the convention that it is the last column."""

from contextlib import suppress

import pandas as pd

from bayes_core.errors import InputError
from bayes_core.progress import track_progress
from bayes_core.tables.cells import clean_cells, match_cells
from bayes_core.tables.features import (
    ID_REASON,
    find_exclusion_reason,
    get_observed_values,
    guess_features,
    has_values,
    is_integer,
)
from bayes_core.tables.labels import has_merged_cell_pattern, read_labels
from bayes_core.tables.messages import format_quoted_list
from bayes_core.tables.name_roles import infer_role
from bayes_core.tables.table import Table

_EXCLUDED_ROLES = ("id", "time", "remark")
# How strongly the header indicates the class column. A neutral name scores 0.
_GROUP_SCORE, _OUTCOME_SCORE, _CLASS_SCORE, _DECLARED_SCORE = 1, 2, 3, 4
_SCORE_BY_ROLE = {"group": _GROUP_SCORE, "outcome": _OUTCOME_SCORE, "class": _CLASS_SCORE}


def guess_columns(table: Table) -> tuple[str | None, list[str]]:
    """Guess the class column and the features.

    Parameters
    ----------
    table : Table

    Returns
    -------
    target : str or None
        None if the class column is ambiguous or invalid. `ClassGuess` gives the reason.
    features : list of str
        As from `guess_features`.
    """
    target = None
    with suppress(InputError):
        target = ClassGuess(table).column()
    return target, guess_features(table, target)[0]


class ClassGuess:
    """The columns of a table that could be the class column.

    Parameters
    ----------
    table : Table

    Attributes
    ----------
    counts : dict of str to int
        The number of classes in each column that `select` accepts as the class column.
    candidates : list of str
        The plausible columns among those, best first.
    """

    def __init__(self, table: Table) -> None:
        self._table, frame = table, table.frame
        self._text_columns = {
            name for name, dtype in frame.dtypes.items() if dtype.kind not in "if"
        } - set(table.problems)
        self.counts, self._error_messages = {}, {}
        for name in track_progress(frame.columns):
            try:
                self.counts[name] = read_labels(table, name, False, []).class_count
            except InputError as error:
                self._error_messages[name] = str(error)
        # Find the first and last columns, ignoring ids, dates, remarks and empty columns.
        names = [n for n in frame.columns if not self._is_excluded(n) and has_values(frame[n])] or [
            ""
        ]
        starts_with_id = len(names) > 1 and self._is_identifier(names[0])
        self._first_column, self._last_column = names[1 if starts_with_id else 0], names[-1]
        self.candidates = sorted(
            filter(self._is_plausible, self.counts), key=self._compute_rank, reverse=True
        )

    def column(self) -> str:
        """Return the name of the class column.

        Returns
        -------
        str

        Raises
        ------
        InputError
            If no column or several are plausible, or if the intended column has invalid labels.
        """
        self._validate_intended_column()
        if not self.candidates:
            raise InputError("No column looks like the classes. Choose the class column.")
        if self._is_ambiguous(*self.candidates):
            choices = format_quoted_list(self.candidates, "or")
            raise InputError(f"The classes could be in {choices}. Choose the class column.")
        return self.candidates[0]

    def _validate_intended_column(self) -> None:
        """Raise the error of a column that appears to be the class column, but is invalid."""
        for name, message in self._error_messages.items():
            if self._score_name(name) == _DECLARED_SCORE:
                raise InputError(message)
        if any(self._score_name(name) >= _CLASS_SCORE for name in self.candidates):
            return
        for name, message in self._error_messages.items():
            is_possible = self._score_name(name) or not (self.candidates or self._is_excluded(name))
            if is_possible and has_merged_cell_pattern(clean_cells(self._table.cells[name])):
                raise InputError(message)
        for name, message in self._error_messages.items():
            score, is_text = self._score_name(name), name in self._text_columns
            by_position = name == self._last_column and (is_text or score or not self.candidates)
            if by_position or infer_role(name) == "class" or (is_text and score == _OUTCOME_SCORE):
                raise InputError(message)

    def _is_ambiguous(self, best: str, *others: str) -> bool:
        """Return whether the evidence for `best` is too weak, or as strong for one of `others`."""
        counts, text_columns = self.counts, self._text_columns
        first, last = self._first_column, self._last_column
        if score := self._score_name(best):
            # Only a declaration, or a name such as "species", outranks being the last column.
            outranks_last = score == _DECLARED_SCORE or (
                score == _CLASS_SCORE and self._score_name(last) < _OUTCOME_SCORE
            )
            return any(
                self._score_name(name) == score or (name == last and not outranks_last)
                for name in others
            )
        if best != last:
            max_count = 3 if best in text_columns else 2 * counts[best]
            has_alternative = any(
                name in text_columns or counts[name] <= max_count for name in others
            )
            return has_alternative or not (best in text_columns or best == first)
        if infer_role(last) == "trait":
            return bool(others)
        if first in others and infer_role(first) != "trait" and counts[first] <= counts[last]:
            return first in text_columns or last not in text_columns
        # A last column with more than two distinct integers may be a count or a score.
        has_smaller = self._table.header and any(counts[name] < counts[last] for name in others)
        return (
            last not in text_columns
            and counts[last] > 2
            and bool(has_smaller or text_columns & set(others))
        )

    def _compute_rank(self, name: str) -> tuple[int, ...]:
        is_last, is_first = name == self._last_column, name == self._first_column
        return (
            self._score_name(name),
            is_last,
            name in self._text_columns,
            is_first,
            -self.counts[name],
        )

    def _is_plausible(self, name: str) -> bool:
        """Accept a class-like name, text, or repeating integers, even with an invalid cell."""
        if self._score_name(name) or self._is_excluded(name) or name in self._text_columns:
            return not self._is_excluded(name)
        column = self._table.frame[name]
        if name in self._table.problems:
            values = column.dropna().to_numpy()
            is_fraction = match_cells(column, "(?s).*[.,].*")
        else:
            values = get_observed_values(column)
            is_fraction = ~is_integer(values)
        return not is_fraction.any() and 2 * len(pd.unique(values)) <= len(values)

    def _is_identifier(self, name: str) -> bool:
        if name in self._text_columns:
            return self._table.frame[name].is_unique
        return find_exclusion_reason(self._table, name) == ID_REASON

    def _is_excluded(self, name: str) -> bool:
        declared_role = self._table.declared_roles.get(name)
        return declared_role == "ignored" or (
            infer_role(name) in _EXCLUDED_ROLES and declared_role != "class"
        )

    def _score_name(self, name: str) -> int:
        if self._table.declared_roles.get(name) == "class":
            return _DECLARED_SCORE
        if name.lower() == "y":  # in a table that has a column x, y is a coordinate
            return 0 if {"x", "X"} & set(self._table.frame.columns) else _CLASS_SCORE
        return _SCORE_BY_ROLE.get(infer_role(name) or "", 0)
