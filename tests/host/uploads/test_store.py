import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event
from unittest.mock import patch

import pytest

from bayes_core.progress import observe_progress
from bayes_core.tables.limits import MEGABYTE
from bayes_ui.host.analysis.evaluation import evaluate_model
from bayes_ui.host.uploads.parsing import ParseOptions
from bayes_ui.host.uploads.predictions import stream_predictions
from bayes_ui.host.uploads.selection import select_columns
from bayes_ui.host.uploads.store import (
    UPLOAD_EXPIRY_SECONDS,
    StoreFullError,
    UploadNotFoundError,
    UploadStore,
    estimate_peak_bytes,
)
from bayes_ui.penguins.state import (
    DEFAULT_UPLOAD_SETTINGS,
    PenguinsState,
    UploadState,
)

CONTENT = b"x,label\n" + b"1.25,a\n2.5,a\n7.5,b\n8.75,b\n" * 10_000
PEAK_BYTES = estimate_peak_bytes(CONTENT)


def create_store(file_count):
    """Create a store with a budget for exactly `file_count` copies of `CONTENT`."""
    return UploadStore(PEAK_BYTES + int((file_count + 0.5) * len(CONTENT)))


def is_blocked(store, token):
    """Return whether `open_upload` would wait, and cancel that wait."""

    def cancel_wait(fraction):
        raise TimeoutError

    # Parsing reports progress too, so it is replaced.
    with patch("bayes_ui.host.uploads.store.ParsedUpload", return_value=None):
        try:
            with observe_progress(cancel_wait), store.open_upload(token, ParseOptions()):
                return False
        except TimeoutError:
            return True


def test_check_capacity_rejects_new_file_while_existing_ones_open():
    store = create_store(3)
    tokens = [store.add_upload(CONTENT, PEAK_BYTES) for _ in range(3)]
    with pytest.raises(StoreFullError):
        store.check_capacity(len(CONTENT))
    for token in tokens * 2:
        with store.open_upload(token, ParseOptions()) as parsed:
            assert len(parsed.columns.table.frame) == 40_000
        assert store.used_bytes <= store.budget_bytes


def test_add_upload_replaces_in_full_store_only_if_new_file_fits():
    store = create_store(1)
    first = store.add_upload(CONTENT, PEAK_BYTES)
    with store.reserve_incoming_file(len(CONTENT), replaced_token=first):
        pass
    second = store.add_upload(CONTENT, PEAK_BYTES, replaced_token=first)
    with pytest.raises(StoreFullError):
        store.add_upload(CONTENT * 2, PEAK_BYTES, replaced_token=second)
    assert (store.postpone_expiry(first), store.postpone_expiry(second)) == (False, True)


def test_reserve_incoming_file_counts_against_budget():
    store = create_store(2)
    store.add_upload(CONTENT, PEAK_BYTES)
    with store.reserve_incoming_file(len(CONTENT)), pytest.raises(StoreFullError):
        store.check_capacity(len(CONTENT))
    store.check_capacity(len(CONTENT))


def test_remove_expired_uploads_removes_only_unused_upload():
    now = [0]
    store = UploadStore(400 * MEGABYTE, lambda: now[0])
    token = store.add_upload(CONTENT, PEAK_BYTES)
    for _ in range(3):
        now[0] += 15 * 60
        store.remove_expired_uploads()
        assert store.postpone_expiry(token)
    now[0] += UPLOAD_EXPIRY_SECONDS + 1
    store.remove_expired_uploads()
    assert store.used_bytes == 0
    with pytest.raises(UploadNotFoundError), store.open_upload(token, ParseOptions()):
        pass


def test_reserve_download_counts_removed_upload_until_closed():
    store = create_store(1)
    token = store.add_upload(CONTENT, PEAK_BYTES)
    with ExitStack() as reservation:
        blocks = stream_predictions(store, PenguinsState(upload=UploadState(token)), reservation)
        store.remove_upload(token)
        assert store.used_bytes > len(CONTENT)
        assert b"".join(blocks).count(b"\n") == 40_001
    assert store.used_bytes == 0


def test_remove_upload_frees_table_without_garbage_collection():
    store = create_store(1)
    token = store.add_upload(CONTENT, PEAK_BYTES)
    gc.disable()
    try:
        with store.open_upload(token, ParseOptions()) as parsed:
            analysis = select_columns(parsed, PenguinsState()).analysis
            evaluate_model(analysis, analysis.get_fit_options(DEFAULT_UPLOAD_SETTINGS), "test", 0.5)
            references = [
                weakref.ref(value)
                for value in (parsed.columns.table, analysis.dataset, analysis.cache)
            ]
        del parsed, analysis
        store.remove_upload(token)
        assert [reference() for reference in references] == [None, None, None]
    finally:
        gc.enable()


def test_add_upload_keeps_replaced_upload_while_both_fit():
    store = UploadStore(400 << 20)
    first_token = store.add_upload(b"a,b\n", 1 << 20)
    store.add_upload(b"c,d\n", 1 << 20, first_token)
    assert store.postpone_expiry(first_token)


def test_open_upload_admits_small_table_while_large_one_waits_for_memory():
    store, large_peak = UploadStore(330 * MEGABYTE), 300 * MEGABYTE
    first, second = (store.add_upload(CONTENT, large_peak) for _ in range(2))
    small = store.add_upload(CONTENT, PEAK_BYTES)
    with store.open_upload(first, ParseOptions()):
        with store.open_upload(small, ParseOptions()) as parsed:
            assert len(parsed.columns.table.frame) == 40_000
        assert is_blocked(store, first)
        assert is_blocked(store, second)
    with store.open_upload(second, ParseOptions()):
        assert store.used_bytes > large_peak
    assert store.used_bytes < 30 * MEGABYTE


def test_reserve_incoming_file_accepts_file_while_large_table_is_open():
    """The open table's parsed form is part of its peak, and must not be counted twice."""
    store = create_store(12)
    token = store.add_upload(CONTENT * 5, PEAK_BYTES)
    with (
        store.open_upload(token, ParseOptions()),
        store.reserve_incoming_file(5 * len(CONTENT)),
    ):
        assert PEAK_BYTES < store.used_bytes <= store.budget_bytes


def test_reserve_incoming_file_accepts_small_file_while_open_tables_fill_budget():
    large_peak = 100 * MEGABYTE
    store = UploadStore(large_peak + 4 * len(CONTENT))
    large, small = (store.add_upload(CONTENT, peak) for peak in (large_peak, PEAK_BYTES))
    with store.open_upload(large, ParseOptions()), store.open_upload(small, ParseOptions()):
        used_bytes = store.used_bytes
        with store.reserve_incoming_file(len(CONTENT)):
            assert store.used_bytes == used_bytes + len(CONTENT) > store.budget_bytes


def test_open_upload_gives_memory_to_tables_in_order_of_arrival():
    """Otherwise overlapping requests for medium tables would starve a large one."""
    store, is_waiting = UploadStore(330 * MEGABYTE), Event()
    peaks = 100, 300, 100
    first, large, later = (store.add_upload(CONTENT, peak * MEGABYTE) for peak in peaks)

    def open_large_table():
        with (
            observe_progress(lambda _: is_waiting.set()),
            store.open_upload(large, ParseOptions()) as parsed,
        ):
            return len(parsed.columns.table.frame)

    with ThreadPoolExecutor() as executor, store.open_upload(first, ParseOptions()):
        row_count = executor.submit(open_large_table)
        assert is_waiting.wait(10)
        assert is_blocked(store, later)
    assert row_count.result() == 40_000
    assert not is_blocked(store, later)
