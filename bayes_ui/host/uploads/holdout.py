"""The test sets that only an upload has: the rows with a value in a column, and a second file."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from bayes_core import InputError
from bayes_core.tables import Dataset
from bayes_core.tables.labels import compute_natural_sort_key
from bayes_core.tables.matching import Schema, select_matching
from bayes_core.tables.messages import format_positions, quote_text
from bayes_core.text import truncate_text
from bayes_ui.host.analysis.holdout import Holdout, LabelledRows, get_split_key
from bayes_ui.host.uploads.panel import describe_expiry
from bayes_ui.host.uploads.parsing import ParsedUpload, ParseOptions, ParseSummary, UploadColumns
from bayes_ui.host.uploads.store import UploadNotFoundError, UploadStore
from bayes_ui.markup.formatting import format_count, format_file_name
from bayes_ui.penguins.state import AnalysisSettings, PenguinsState, UploadState, compute_digest


@dataclass(frozen=True, eq=False)
class ColumnHoldout(Holdout):
    values: tuple[tuple[str, str], ...] = ()  # the keys and names of the column's values


@dataclass(frozen=True, eq=False)
class FileHoldout(Holdout):
    summary: ParseSummary | None = None  # None if the store has no such file
    has_features: bool = False  # whether its rows can be classified
    parser_notes: tuple[str, ...] = ()


def get_holdout_key(store: UploadStore, state: PenguinsState) -> Hashable:
    """Return the `Holdout.key` of an upload's test set. This counts as a use of its test file."""
    settings, file = state.upload_settings, state.test_file
    if settings.holdout_mode == "column":
        return "column", settings.holdout_column_key, settings.holdout_value_key
    if settings.holdout_mode == "file":
        is_stored = store.postpone_expiry(file.token)
        return "file", file.token, is_stored, ParseOptions.from_state(file)
    return get_split_key(settings)


def find_holdout_column(columns: UploadColumns, settings: AnalysisSettings, target_key: str) -> str:
    """Return the key of the column that splits the table, or "" if no valid one is chosen."""
    key = settings.holdout_column_key
    is_valid = key in columns.possible_target_keys and key != target_key
    return key if settings.holdout_mode == "column" and is_valid else ""


def split_by_column(
    columns: UploadColumns, column_key: str, value_key: str, dataset: Dataset, key: Hashable
) -> ColumnHoldout:
    if not column_key:
        return ColumnHoldout(key, notices=("Choose the column that marks the test rows.",))
    labels = columns.read_values(column_key)
    names = sorted(labels.names, key=compute_natural_sort_key)
    name_by_key = {compute_digest(name): name for name in names}
    values = tuple((digest, truncate_text(name)) for digest, name in name_by_key.items())
    if value_key not in name_by_key:
        return ColumnHoldout(key, notices=("Choose the test rows’ value.",), values=values)
    condition = f"{columns.names[column_key]} = {truncate_text(name_by_key[value_key])}"
    is_test_row = labels.codes == labels.names.index(name_by_key[value_key])
    rows = LabelledRows.from_dataset(dataset, dataset.usable & is_test_row)
    training_codes = dataset.codes[dataset.usable & ~is_test_row]
    counts = np.bincount(training_codes, minlength=len(dataset.classes))
    if not len(rows.codes):
        notice = f"No row with {condition} has a class and every feature."
    elif counts.min() < 2:
        notice = (
            f"Without the rows with {condition}, class "
            f"{quote_text(dataset.classes[counts.argmin()])} has "
            f"{format_count(int(counts.min()), 'row')} to fit on, and needs 2."
        )
    else:
        return ColumnHoldout(key, f"the rows with {condition}", rows, is_test_row, values=values)
    return ColumnHoldout(key, notices=(notice,), values=values)


def read_test_file(
    store: UploadStore, file: UploadState, schema: Schema, key: Hashable
) -> FileHoldout:
    """Call this while no other upload is open. May raise StoreFullError."""
    name = format_file_name(file.file_name)
    try:
        with store.open_upload(file.token, ParseOptions.from_state(file)) as parsed:
            return _select_test_rows(parsed, name, schema, key)
    except UploadNotFoundError:
        notice = (
            f"{describe_expiry(file)} Choose it again." if file.token else "Choose a test file."
        )
        return FileHoldout(key, notices=(notice,))


def select_test_file_rows(parsed: ParsedUpload, schema: Schema) -> Dataset:
    """Raise InputError if the file is not a table with the features of `schema`."""
    if parsed.columns is None:
        raise InputError(parsed.error_message)
    return select_matching(parsed.columns.table, schema)


def _select_test_rows(
    parsed: ParsedUpload, name: str, schema: Schema, key: Hashable
) -> FileHoldout:
    parser_notes = parsed.columns.table.notes if parsed.columns else ()
    try:
        dataset = select_test_file_rows(parsed, schema)
    except InputError as error:
        notice = f"{name} cannot be used. {error}"
        return FileHoldout(
            key, notices=(notice,), summary=parsed.summary, parser_notes=parser_notes
        )
    notices = list(dataset.notes)
    is_incomplete = ~dataset.usable & ((dataset.codes >= 0) | ~dataset.labelled)
    if not dataset.labelled.any():
        notices.append(
            f"{name} has no labels in a column {quote_text(schema.target)}, so it gets predictions "
            "but no score."
        )
    elif is_incomplete.any():
        notices.append(
            f"The scores leave out {format_positions(dataset.lines[is_incomplete])} of {name}, "
            "for a missing label or feature."
        )
    return FileHoldout(
        key,
        name,
        LabelledRows.from_dataset(dataset, dataset.usable) if dataset.usable.any() else None,
        notices=tuple(notices),
        summary=parsed.summary,
        has_features=True,
        parser_notes=parser_notes,
    )
