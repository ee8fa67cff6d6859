"""Read a second table, such as a test set, with the columns and classes of a first one."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Indices
from bayes_core.errors import InputError
from bayes_core.progress import track_progress
from bayes_core.tables.cells import clean_array, convert_to_arrow, is_filled, is_missing_text
from bayes_core.tables.dataset import MAX_CLASS_NAME_LENGTH, Dataset, read_feature
from bayes_core.tables.labels import fold_spelling
from bayes_core.tables.messages import format_positions, format_quoted_list, quote_text
from bayes_core.tables.table import Table
from bayes_core.tables.two_words import WordPair, find_word_pairs
from bayes_core.text import truncate_text


@dataclass(frozen=True)
class Schema:
    """All that `select_matching` needs of the first table, which need not stay in memory.

    Attributes
    ----------
    columns : tuple of str
        The names of all columns, in order.
    has_header : bool
    target, features, classes
        As in `Dataset`.
    word_pairs : dict of str to (str, str)
        The words for 0 and 1 of each feature that is a two-word column.
    keep_markers : bool
        As in `select`.
    """

    columns: tuple[str, ...]
    has_header: bool
    target: str
    features: tuple[str, ...]
    classes: tuple[str, ...]
    word_pairs: dict[str, WordPair]
    keep_markers: bool

    @classmethod
    def from_dataset(cls, table: Table, dataset: Dataset, keep_markers: bool = False) -> Self:
        """Describe `dataset`, which was selected from `table` with `keep_markers`."""
        return cls(
            columns=tuple(map(str, table.frame.columns)),
            has_header=bool(table.header),
            target=dataset.target,
            features=dataset.features,
            classes=dataset.classes,
            word_pairs=find_word_pairs(table, dataset.features),
            keep_markers=keep_markers,
        )


def select_matching(table: Table, schema: Schema) -> Dataset:
    """Extract the features and classes of `schema` from another table.

    Columns are matched by name if both tables have a header, and otherwise by position.

    Parameters
    ----------
    table : Table
        Its class column may be absent or empty.
    schema : Schema

    Returns
    -------
    Dataset
        It has the features and classes of `schema`. A row of an unknown class is not `usable`,
        and `notes` names that class.

    Raises
    ------
    InputError
        If a feature's column is missing or has an invalid cell.
    """
    by_name = schema.has_header and table.header
    names = _match_by_name(table, schema) if by_name else _match_by_position(table, schema)
    if missing_names := [name for name in schema.features if name not in names]:
        raise InputError(
            f"It has no column {format_quoted_list(missing_names, 'or')}. "
            f"Its columns are {format_quoted_list(table.frame.columns)}."
        )
    X = np.column_stack(
        [
            read_feature(table, names[name], schema.word_pairs.get(name))
            for name in track_progress(schema.features)
        ]
    )
    notes: list[str] = []
    codes, labelled = np.full(len(X), -1), np.zeros(len(X), bool)
    if schema.target in names:
        codes, labelled = _read_classes(table, names[schema.target], schema, notes)
    usable = (codes >= 0) & ~np.isnan(X).any(axis=1)
    lines = table.cells.index.to_numpy()
    return Dataset(
        schema.target, schema.features, X, schema.classes, codes, labelled, usable, lines, (*notes,)
    )


def _match_by_name(table: Table, schema: Schema) -> dict[str, str]:
    """Map the first table's names to the second's. Case and spacing matter only if ambiguous."""
    own_names = list(map(str, table.frame.columns))
    unmatched = {fold_spelling(name): name for name in own_names if name not in schema.columns}
    matches = {
        name: name if name in own_names else unmatched.pop(fold_spelling(name), "")
        for name in (*schema.features, schema.target)
    }
    return {name: own_name for name, own_name in matches.items() if own_name}


def _match_by_position(table: Table, schema: Schema) -> dict[str, str]:
    """Accept the first table's columns, with or without its class column."""
    own_names = list(map(str, table.frame.columns))
    unlabelled_names = [name for name in schema.columns if name != schema.target]
    for names in schema.columns, unlabelled_names:
        if len(names) == len(own_names):
            return dict(zip(names, own_names, strict=True))
    raise InputError(
        f"Without a header in both files, columns are matched by position. It needs "
        f"{len(schema.columns)} columns, or {len(unlabelled_names)} without the classes, but has "
        f"{len(own_names)}."
    )


def _read_classes(
    table: Table, name: str, schema: Schema, notes: list[str]
) -> tuple[Indices, NDArray[np.bool_]]:
    """Return each row's index in `schema.classes`, or -1, and whether the row has a label."""
    encoded = clean_array(convert_to_arrow(table.cells[name])).dictionary_encode()
    spellings, indices = encoded.dictionary, np.asarray(encoded.indices)
    is_label = is_filled(spellings) if schema.keep_markers else ~is_missing_text(spellings)
    keys = [_normalize_label(label) for label in schema.classes]
    code_by_key = {key: code for code, key in enumerate(keys) if keys.count(key) == 1}
    code_by_label = {label: code for code, label in enumerate(schema.classes)}
    labels = [truncate_text(label, MAX_CLASS_NAME_LENGTH) for label in spellings.to_pylist()]
    codes = np.array(
        [code_by_label.get(label, code_by_key.get(_normalize_label(label), -1)) for label in labels]
    )
    if (is_unknown := is_label & (codes < 0)).any():
        unknown = [labels[index] for index in np.flatnonzero(is_unknown)]
        rows = format_positions(table.cells.index[is_unknown[indices]])
        notes.append(
            f"Column {quote_text(name)} has {format_quoted_list(unknown)} in {rows}. The training "
            "rows have no such class, so the scores leave that out."
        )
    return codes[indices], is_label[indices]


def _normalize_label(label: str) -> str | float:
    """Make "1.0" equal to "1", and "adelie" to "Adelie"."""
    try:
        value = float(label.replace(",", "."))
    except ValueError:
        return fold_spelling(label)
    return value if abs(value) < 2**53 else fold_spelling(label)
