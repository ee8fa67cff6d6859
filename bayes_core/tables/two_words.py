"""Read a text column with two distinct words, such as No and Yes, as a feature of 0 and 1."""

from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc

from bayes_core.arrays import Array
from bayes_core.errors import InputError
from bayes_core.tables.cells import clean_array, clean_cells, convert_to_arrow, is_missing_text
from bayes_core.tables.labels import compute_natural_sort_key, fold_spelling
from bayes_core.tables.messages import describe_first_cell, format_quoted_list
from bayes_core.tables.table import Table

type WordPair = tuple[str, str]  # the words for 0 and for 1

_MAX_SPELLING_COUNT = 20  # of both words together, in any case and spacing


def find_word_pair(table: Table, name: str) -> WordPair | None:
    """Return the two words of the text column `name` in sorted order, or None if it has others."""
    if name in table.problems or table.frame[name].dtype.kind in "if":
        return None
    spellings = pc.unique(clean_array(convert_to_arrow(table.cells[name])))
    spellings = spellings.filter(~is_missing_text(spellings))
    if len(spellings) > _MAX_SPELLING_COUNT:
        return None
    word_by_key = {fold_spelling(word): word for word in reversed(spellings.to_pylist())}
    if len(word_by_key) != 2:
        return None
    first, second = sorted(word_by_key.values(), key=compute_natural_sort_key)
    return first, second


def find_word_pairs(table: Table, names: Iterable[str]) -> dict[str, WordPair]:
    """Return the word pair of each of the columns `names` that has one."""
    return {name: words for name in names if (words := find_word_pair(table, name))}


def encode_words(table: Table, name: str, words: WordPair) -> Array:
    """Return 0, 1 or NaN for each cell of a column. Raise `InputError` for any other word."""
    cells = clean_cells(table.cells[name])
    encoded = convert_to_arrow(cells).dictionary_encode()
    value_by_key = {fold_spelling(word): float(value) for value, word in enumerate(words)}
    spellings, indices = encoded.dictionary, np.asarray(encoded.indices)
    values = np.array([value_by_key.get(fold_spelling(s), np.nan) for s in spellings.to_pylist()])
    if (is_unknown := np.isnan(values) & ~is_missing_text(spellings)).any():
        raise InputError(
            f"{describe_first_cell(cells[is_unknown[indices]])} is not "
            f"{format_quoted_list(words, 'or')}. Correct it, or leave the cell empty."
        )
    return values[indices]
