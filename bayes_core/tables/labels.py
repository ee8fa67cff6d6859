"""Read a column as class labels, with a note for each label that is dropped, merged or similar."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from bayes_core.errors import InputError
from bayes_core.tables.cells import (
    FRACTION_PATTERN,
    Cells,
    Mask,
    clean_array,
    convert_to_arrow,
    is_filled,
    is_missing_text,
    match_cells,
)
from bayes_core.tables.limits import MAX_CLASSES
from bayes_core.tables.messages import format_positions, format_quoted_list, quote_text
from bayes_core.tables.table import Table


@dataclass(frozen=True)
class Labels:
    """A column of labels, dictionary-encoded.

    Attributes
    ----------
    names : list of str
        The distinct labels.
    codes : ndarray of shape (n_rows,)
        Indices into `names`, or -1 for a row without a label.
    class_count : int
        The number of labels that occur more than once.
    """

    names: list[str]
    codes: NDArray[np.intp]
    class_count: int


def read_labels(table: Table, target: str, keep_markers: bool, notes: list[str]) -> Labels:
    """Return the labels in column `target`. `keep_markers` is as in `select`.

    Raise `InputError` unless 2 to `MAX_CLASSES` labels occur more than once.
    """
    cells = clean_array(convert_to_arrow(table.cells[target]))
    encoded = cells.dictionary_encode()
    spellings, codes = encoded.dictionary, np.array(encoded.indices, dtype=np.intp)
    is_empty = ~is_filled(spellings)
    is_missing = is_empty if keep_markers else is_missing_text(spellings)
    for code in np.flatnonzero(is_missing & ~is_empty):
        rows = format_positions(table.cells.index[codes == code])
        notes.append(f"{quote_text(spellings[code])} is read as no label in {rows}.")
    if (~is_missing).sum() <= 4 * MAX_CLASSES:  # with more, variants cannot explain the excess
        _merge_spelling_variants(table, target, spellings.to_pylist(), codes, is_missing, notes)
    counts = np.bincount(codes, minlength=len(spellings))
    is_label = ~is_missing & (counts > 0)
    names, counts = spellings.filter(is_label), counts[is_label]

    class_count, singleton_count = (counts > 1).sum(), (counts == 1).sum()
    has_many_singletons = len(counts) > MAX_CLASSES and 10 * singleton_count > counts.sum()
    merged_cells_message = (
        f"Column {quote_text(target)} has empty cells below its labels, which is how merged cells "
        "are saved. If they were merged, unmerge them and write the label in every row."
    )
    if 2 <= class_count <= MAX_CLASSES and not has_many_singletons:
        if is_empty.any() and has_merged_cell_pattern(cells):
            notes.append(merged_cells_message)
        label_indices = np.where(is_label, is_label.cumsum() - 1, -1)
        return Labels(names.to_pylist(), label_indices[codes], int(class_count))
    if is_empty.any() and has_merged_cell_pattern(cells):
        raise InputError(merged_cells_message)
    if len(counts) > MAX_CLASSES:
        cause = f"{len(counts):,} different values, and the limit is {MAX_CLASSES} classes"
    elif len(counts) > 1:
        cause = f"{len(counts)} different values, and fewer than 2 of them fill more than one row"
    else:
        values = f"only 1 value, {quote_text(names[0])}" if len(counts) else "no values"
        cause = f"{values}, and at least 2 classes are needed"
    raise InputError(
        f"Column {quote_text(target)} has {cause}. Correct it, or choose another column."
    )


def has_merged_cell_pattern(cells: Cells) -> bool:
    """Return whether labels fill only the first row of each group, as merged cells are saved."""
    is_label = is_filled(cells)
    followed_by_empty_count = (is_label[:-1] & ~is_label[1:]).sum()
    if not is_label[0] or 2 * followed_by_empty_count <= is_label.sum():
        return False
    labels = pc.unique(convert_to_arrow(cells).filter(is_label))
    return 2 <= len(labels) <= MAX_CLASSES and not match_cells(labels, FRACTION_PATTERN).any()


def _merge_spelling_variants(
    table: Table,
    target: str,
    all_spellings: list[str],
    codes: NDArray[np.intp],
    is_missing: Mask,
    notes: list[str],
) -> None:
    """In `codes`, replace "1.0" with "1", and a rare case or spacing with the common spelling."""
    values = np.full(len(all_spellings), np.nan)
    if (column := table.frame[target]).dtype.kind in "if":
        values[codes] = column.to_numpy()
        if np.isfinite(values).all() and len(set(values.tolist())) == len(values):
            return  # each number has one spelling
    code_by_spelling = {all_spellings[code]: code for code in np.flatnonzero(~is_missing).tolist()}
    all_counts = np.bincount(codes).tolist()
    counts = {spelling: all_counts[code] for spelling, code in code_by_spelling.items()}
    value_by_spelling = dict(zip(all_spellings, values.tolist(), strict=True))
    spellings_by_key = defaultdict(list)
    for spelling in sorted(counts, key=counts.__getitem__, reverse=True):
        value = value_by_spelling[spelling]
        spellings_by_key[value if abs(value) < 2**53 else fold_spelling(spelling)].append(spelling)

    for key, spellings in spellings_by_key.items():
        if len(spellings) == 1:
            continue
        canonical, *variants = spellings if isinstance(key, str) else sorted(spellings, key=len)
        max_rare_count = min(counts[canonical] - 1, max(2, counts[canonical] / 10))
        are_rare = all(counts[variant] <= max_rare_count for variant in variants)
        # If all labels differ only in case, as genotypes AA, Aa and aa do, even rare ones are kept.
        if isinstance(key, str) and not (are_rare and len(spellings_by_key) > 1):
            notes.append(
                f"Labels {format_quoted_list(spellings)} differ only in case or spacing, and are "
                "kept as separate classes. If they are one class, spell them alike."
            )
            continue
        for variant in variants:
            is_variant = codes == code_by_spelling[variant]
            rows = format_positions(table.cells.index[is_variant])
            notes.append(f"{quote_text(variant)} is read as {quote_text(canonical)} in {rows}.")
            codes[is_variant] = code_by_spelling[canonical]


def fold_spelling(spelling: str) -> str:
    """Return a key that is equal for spellings that differ only in case or spacing."""
    return "".join(unicodedata.normalize("NFKC", spelling).casefold().split())


def compute_natural_sort_key(label: str) -> tuple[float, str, str]:
    """Sort numbers by value, then text alphabetically, with "week 2" before "week 10"."""
    is_number = re.fullmatch(r"[-+]?[0-9]+([.,][0-9]+)?", label)
    normalized = unicodedata.normalize("NFKD", label).casefold()
    zero_padded = re.sub("[0-9]+", lambda digits: f"\0{digits[0]:0>20}", normalized)
    return float(label.replace(",", ".")) if is_number else np.inf, zero_padded, label
