"""Resolves a state's uploads to a `DatasetSelection`."""

from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from bayes_core import InputError
from bayes_core.tables.matching import Schema
from bayes_ui.host.analysis.dataset_selection import DatasetSelection
from bayes_ui.host.analysis.holdout import Holdout, split_at_random
from bayes_ui.host.uploads.holdout import (
    find_holdout_column,
    get_holdout_key,
    read_test_file,
    split_by_column,
)
from bayes_ui.host.uploads.parsing import ParsedUpload, ParseOptions, SplitKeys, UploadColumns
from bayes_ui.host.uploads.store import UploadNotFoundError, UploadStore
from bayes_ui.penguins.state import AnalysisSettings, PenguinsState

_NO_NUMERIC_COLUMN_MESSAGE = (
    "No column but the classes holds plain numbers. Remove any units, or signs such as $ and %, "
    "from the cells. Then choose Replace."
)


@contextmanager
def open_uploaded_dataset(store: UploadStore, state: PenguinsState) -> Iterator[DatasetSelection]:
    """Yield an empty selection if `store` lacks the table. May raise StoreFullError."""
    key, settings = get_holdout_key(store, state), state.upload_settings
    is_file = settings.holdout_mode == "file"
    with _open_table(store, state) as selection:
        if selection.analysis and selection.analysis.holdout.key != key and not is_file:
            selection = _replace_holdout(selection, _split_table(selection, settings, key))
        if not selection.analysis or selection.analysis.holdout.key == key:
            yield selection
            return
        schema = create_schema(selection, state)
    del selection  # the budget covers one open table, so the store may have to free this one
    file_holdout = read_test_file(store, state.test_file, schema, key)
    with _open_table(store, state) as selection:
        selection = _replace_holdout(selection, file_holdout)
        yield selection


def get_columns(selection: DatasetSelection) -> UploadColumns:
    """`selection` must be of a parsed upload."""
    assert selection.parsed_upload
    assert selection.parsed_upload.columns
    return selection.parsed_upload.columns


def create_schema(selection: DatasetSelection, state: PenguinsState) -> Schema:
    """`selection` must have an analysis."""
    assert selection.analysis
    table, dataset = get_columns(selection).table, selection.analysis.dataset
    return Schema.from_dataset(table, dataset, state.upload.keep_markers)


def _split_table(selection: DatasetSelection, settings: AnalysisSettings, key: Hashable) -> Holdout:
    assert selection.analysis
    columns, dataset = get_columns(selection), selection.analysis.dataset
    if settings.holdout_mode != "column":
        return split_at_random(dataset, settings)
    column_key = find_holdout_column(columns, settings, selection.target_key)
    return split_by_column(columns, column_key, settings.holdout_value_key, dataset, key)


def _replace_holdout(selection: DatasetSelection, holdout: Holdout) -> DatasetSelection:
    if not selection.analysis:
        return selection
    return replace(selection, analysis=get_columns(selection).replace_holdout(holdout))


@contextmanager
def _open_table(store: UploadStore, state: PenguinsState) -> Iterator[DatasetSelection]:
    """The selection's analysis has the test set of the previous request, or none."""
    options = ParseOptions.from_state(state.upload)
    with ExitStack() as stack:
        try:
            parsed = stack.enter_context(store.open_upload(state.upload.token, options))
        except UploadNotFoundError:
            parsed = None
        yield select_columns(parsed, state) if parsed else DatasetSelection()


def select_columns(parsed: ParsedUpload, state: PenguinsState) -> DatasetSelection:
    """The column that marks the test rows is not available as a feature."""
    columns, upload = parsed.columns, state.upload
    if columns is None or not (target_key := columns.resolve_target_key(upload.target)):
        return DatasetSelection(parsed, error_message=parsed.error_message)
    settings = state.upload_settings
    split = SplitKeys(
        find_holdout_column(columns, settings, target_key), settings.holdout_value_key
    )
    reserved_keys = target_key, split.column_key
    available = {
        key: name for key, name in columns.feature_names.items() if key not in reserved_keys
    }
    suggested_keys, reasons = columns.suggest_features(target_key, split)
    is_enabled = dict.fromkeys(suggested_keys, True) | dict(upload.feature_choices)
    feature_keys = tuple(key for key in available if is_enabled.get(key))
    if split.column_key:
        reasons = reasons | {split.column_key: "marks the test rows"}
    analysis, error_message = None, ""
    try:
        analysis = columns.get_analysis(target_key, feature_keys, upload.keep_markers)
    except InputError as error:
        error_message = str(error) if available else _NO_NUMERIC_COLUMN_MESSAGE
    return DatasetSelection(
        parsed, target_key, available, feature_keys, analysis, error_message, reasons
    )
