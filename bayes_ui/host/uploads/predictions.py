"""Streams an uploaded table as CSV with its predictions, one block of rows at a time."""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np

from bayes_core import InputError
from bayes_core.arrays import Array
from bayes_core.tables import Dataset, prediction_blocks
from bayes_ui.host.uploads.holdout import select_test_file_rows
from bayes_ui.host.uploads.memory import measure_dataset_bytes
from bayes_ui.host.uploads.parsing import ParsedUpload, ParseOptions
from bayes_ui.host.uploads.selection import create_schema, open_uploaded_dataset
from bayes_ui.host.uploads.store import UploadNotFoundError, UploadStore
from bayes_ui.penguins.state import PenguinsState

PREDICTIONS_ROUTE = "stage/predictions"
TEST_PREDICTIONS_ROUTE = "stage/predictions/test"
DOWNLOAD_OVERHEAD_BYTES = 8 * 2**20  # the model, the current block, and the array of row sizes


def stream_predictions(
    store: UploadStore, state: PenguinsState, reservation: ExitStack, is_test_file: bool = False
) -> Iterator[bytes]:
    """Count the table against the store's budget until the caller closes `reservation`.

    Raise UploadNotFoundError, StoreFullError or InputError before the first block.
    """

    def create_blocks(parsed: ParsedUpload, dataset: Dataset) -> Iterator[bytes]:
        assert parsed.columns
        table = parsed.columns.table
        retained = {
            table: parsed.object_sizes[table],
            dataset: measure_dataset_bytes(dataset),
            model: DOWNLOAD_OVERHEAD_BYTES,
        }
        reservation.enter_context(store.reserve_download(retained))

        def compute_posteriors(rows: slice) -> Array:
            posteriors = model.posterior(dataset.X[rows])
            # A row with no measurements gets no prediction: its posterior is only the prior.
            posteriors[np.isnan(dataset.X[rows]).all(axis=1)] = np.nan
            return posteriors

        threshold = state.upload_settings.threshold
        return prediction_blocks(table, dataset.classes, compute_posteriors, threshold)

    with open_uploaded_dataset(store, state) as selection:
        if not selection.parsed_upload:
            raise UploadNotFoundError
        if not (analysis := selection.analysis):
            raise InputError("The upload has no valid selection of a class column and features.")
        model = analysis.fit_model(analysis.get_fit_options(state.upload_settings))
        if not is_test_file:
            return create_blocks(selection.parsed_upload, analysis.dataset)
        schema = create_schema(selection, state)
    del selection, analysis  # the store may have to free this table to open the other
    file = state.test_file
    with store.open_upload(file.token, ParseOptions.from_state(file)) as parsed:
        return create_blocks(parsed, select_test_file_rows(parsed, schema))
