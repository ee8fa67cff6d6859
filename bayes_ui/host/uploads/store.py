"""The in-memory store of uploaded files, with one memory budget for all users.

A file's bytes stay until the user removes it or it expires. Its parsed form is a cache, which is
evicted when another table needs the memory. The store accepts a file only if all files plus the
largest `peak_bytes` fit the budget, so a new upload never makes an existing one unusable. A table
waits to be opened, in order of arrival, until the other open tables leave enough memory. One small
table at a time is exempt, so that small tables never wait for a large one.

A thread must close one upload before it opens another, or two threads could wait for each other.
"""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Condition, Timer

from bayes_core.progress import report_progress
from bayes_core.tables.limits import MEGABYTE
from bayes_ui.host.jobs import get_job_number
from bayes_ui.host.uploads.memory import SizesByObject, estimate_parsing_bytes, release_memory
from bayes_ui.host.uploads.parsing import ANALYSIS_OVERHEAD_BYTES, ParsedUpload, ParseOptions

UPLOAD_EXPIRY_SECONDS = 20 * 60  # an upload expires this long after its last use
EXPIRY_CHECK_INTERVAL_SECONDS = 60
MIN_PEAK_BYTES = estimate_parsing_bytes(b"") + ANALYSIS_OVERHEAD_BYTES
# `estimate_parsing_bytes` overestimates. No table within the limits needs more than this.
MAX_PEAK_BYTES = 300 * MEGABYTE
MAX_SMALL_FILE_BYTES, MAX_SMALL_REQUIRED_BYTES = MEGABYTE, 80 * MEGABYTE
WAIT_INTERVAL_SECONDS = 0.2  # a request that waits for memory can be cancelled this often
ENTRY_OVERHEAD_BYTES = 4096  # so that the budget also limits the number of empty files


class StoreFullError(Exception):
    """The operation would exceed the store's memory budget."""


class UploadNotFoundError(Exception):
    """No upload has this token: it expired or was removed, or the server has restarted."""


def estimate_peak_bytes(content: bytes) -> int:
    """Return an upper bound on the memory for parsing `content` and fitting models to it."""
    return min(estimate_parsing_bytes(content) + ANALYSIS_OVERHEAD_BYTES, MAX_PEAK_BYTES)


@dataclass(eq=False)
class _StoreEntry:
    content: bytes = field(repr=False)
    peak_bytes: int
    last_used_time: float
    retained_bytes: int = 0  # of a test file's rows, which outlive its parsed form
    parsed: ParsedUpload | None = None

    @property
    def file_bytes(self) -> int:
        return len(self.content) + self.retained_bytes + ENTRY_OVERHEAD_BYTES

    @property
    def parsed_bytes(self) -> int:
        return sum(self.parsed.object_sizes.values()) if self.parsed else 0

    @property
    def required_bytes(self) -> int:
        """The memory to reserve while this entry is open, in addition to what it already uses."""
        if self.parsed is None:
            return self.peak_bytes
        return min(self.parsed.analysis_bytes, self.peak_bytes - self.parsed_bytes)

    @property
    def is_small(self) -> bool:
        """A workbook's reader needs much memory even for a small file."""
        is_small_file = len(self.content) <= MAX_SMALL_FILE_BYTES
        return is_small_file and self.required_bytes <= MAX_SMALL_REQUIRED_BYTES


class UploadStore:
    def __init__(self, budget_bytes: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.budget_bytes, self._clock = budget_bytes, clock
        self._entries: dict[str, _StoreEntry] = {}  # by token
        self._incoming_bytes = 0  # reserved for the files that are being received
        self._downloads: list[SizesByObject] = []
        # The bytes reserved for each open entry, including its parsed form. One small entry at a
        # time is exempt from the budget, and has 0.
        self._open_entries: dict[_StoreEntry, int] = {}
        self._waiting_jobs: set[int] = set()  # the numbers of the jobs that wait for memory
        self._expiry_timer: Timer | None = None
        self._state_lock = Condition()  # guards the fields above, and is held only briefly

    @property
    def used_bytes(self) -> int:
        with self._state_lock:
            entries = {*self._entries.values(), *self._open_entries}  # one may have been removed
            groups = [entry.parsed.object_sizes for entry in entries if entry.parsed]
            sizes = {key: size for group in groups + self._downloads for key, size in group.items()}
            file_bytes = sum(entry.file_bytes for entry in entries)
            unused_reserved_bytes = sum(
                max(0, reserved_bytes - entry.parsed_bytes)
                for entry, reserved_bytes in self._open_entries.items()
            )
            return file_bytes + sum(sizes.values()) + unused_reserved_bytes + self._incoming_bytes

    def check_capacity(
        self, size_bytes: int, replaced_token: str = "", peak_bytes: int = MIN_PEAK_BYTES
    ) -> None:
        """Raise StoreFullError unless a new file of `size_bytes` could be stored and opened."""
        with self._state_lock:
            self.remove_expired_uploads()
            others = [entry for token, entry in self._entries.items() if token != replaced_token]
            file_bytes = sum(entry.file_bytes for entry in others) + self._incoming_bytes
            largest_peak = max([peak_bytes, *(entry.peak_bytes for entry in others)])
            if file_bytes + size_bytes + ENTRY_OVERHEAD_BYTES + largest_peak > self.budget_bytes:
                raise StoreFullError

    @contextmanager
    def reserve_incoming_file(self, size_bytes: int, replaced_token: str = "") -> Iterator[None]:
        """Reserve memory while a file is received, or raise StoreFullError.

        Open tables never cause a small file to be rejected, because they use memory only briefly.
        """
        with self._state_lock:
            self.check_capacity(size_bytes, replaced_token)
            if not self._try_free_memory(size_bytes) and size_bytes > MAX_SMALL_FILE_BYTES:
                raise StoreFullError
            self._incoming_bytes += size_bytes
        try:
            yield
        finally:
            with self._state_lock:
                self._incoming_bytes -= size_bytes

    def add_upload(
        self, content: bytes, peak_bytes: int, replaced_token: str = "", retained_bytes: int = 0
    ) -> str:
        """Return the new token. If this raises StoreFullError, `replaced_token` stays valid.

        The replaced upload is removed only if its memory is needed. Otherwise the browser removes
        it once it has the new token, so that a lost response loses no table.
        """
        token, size_bytes = secrets.token_hex(16), len(content) + retained_bytes
        with self._state_lock:
            self.check_capacity(size_bytes, replaced_token, peak_bytes)
            try:
                self.check_capacity(size_bytes, peak_bytes=peak_bytes)
            except StoreFullError:
                self.remove_upload(replaced_token)
            self._entries[token] = _StoreEntry(content, peak_bytes, self._clock(), retained_bytes)
            self._schedule_expiry_check()
        return token

    def postpone_expiry(self, token: str) -> bool:
        """Record a use of the upload, and return whether it exists."""
        with self._state_lock:
            if entry := self._entries.get(token):
                entry.last_used_time = self._clock()
            return entry is not None

    def remove_upload(self, token: str) -> None:
        with self._state_lock:
            if self._entries.pop(token, None):
                release_memory()

    def remove_expired_uploads(self) -> None:
        with self._state_lock:
            for token in list(self._entries):
                if self._clock() - self._entries[token].last_used_time > UPLOAD_EXPIRY_SECONDS:
                    self.remove_upload(token)

    @contextmanager
    def open_upload(self, token: str, options: ParseOptions) -> Iterator[ParsedUpload]:
        """Yield the file as parsed with `options`, with memory reserved for fitting it.

        Raise UploadNotFoundError, or StoreFullError while transfers are using that memory.
        """
        entry = self._wait_for_entry(token, options)
        try:
            entry.parsed = entry.parsed or ParsedUpload(entry.content, options)
            yield entry.parsed
        finally:
            with self._state_lock:
                del self._open_entries[entry]
                self._state_lock.notify_all()

    @contextmanager
    def reserve_download(self, sizes: SizesByObject) -> Iterator[None]:
        """Count a download's objects even if its upload is removed. Enter within `open_upload`."""
        with self._state_lock:
            self._downloads.append(sizes)
        try:
            yield
        finally:
            with self._state_lock:
                self._downloads.remove(sizes)

    def _wait_for_entry(self, token: str, options: ParseOptions) -> _StoreEntry:
        """The oldest job has priority, so one that reopens its table need not parse it again."""
        job_number = get_job_number()
        with self._state_lock:
            try:
                while not (entry := self._try_open_entry(token, options, job_number)):
                    report_progress(0)
                    self._state_lock.wait(WAIT_INTERVAL_SECONDS)
                return entry
            finally:
                self._remove_waiting_job(job_number)

    def _try_open_entry(
        self, token: str, options: ParseOptions, job_number: int
    ) -> _StoreEntry | None:
        """Return None while the entry is open, or this job has to wait for memory."""
        if not self.postpone_expiry(token):
            raise UploadNotFoundError
        if (entry := self._entries[token]) in self._open_entries:
            self._remove_waiting_job(job_number)  # it cannot use memory yet, so it blocks no job
            return None
        if entry.parsed and entry.parsed.options != options:
            entry.parsed = None
            release_memory()
        if entry.is_small and 0 not in self._open_entries.values():
            self._try_free_memory(0, entry)  # evicts what earlier exempt tables left in memory
            self._open_entries[entry] = 0
            return entry
        self._waiting_jobs.add(job_number)
        if job_number > min(self._waiting_jobs):
            return None
        if self._try_free_memory(entry.required_bytes, entry):
            self._open_entries[entry] = entry.parsed_bytes + entry.required_bytes
            return entry
        if self._open_entries:
            return None
        raise StoreFullError

    def _remove_waiting_job(self, job_number: int) -> None:
        if job_number in self._waiting_jobs:
            self._waiting_jobs.remove(job_number)
            self._state_lock.notify_all()

    def _try_free_memory(self, size_bytes: int, opening_entry: _StoreEntry | None = None) -> bool:
        """Evict parsed tables, least recently used first, until `size_bytes` more fit the budget.

        If they cannot fit, return False and evict nothing. A `size_bytes` of 0 always succeeds,
        and evicts as much of any excess as possible.
        """
        excess_bytes = self.used_bytes + size_bytes - self.budget_bytes
        if excess_bytes <= 0:
            return True
        sizes = self._measure_evictable_entries(opening_entry)
        if size_bytes and sum(sizes.values()) < excess_bytes:
            return False
        for entry in sorted(sizes, key=lambda entry: entry.last_used_time):
            if excess_bytes > 0:
                entry.parsed, excess_bytes = None, excess_bytes - sizes[entry]
        release_memory()
        return True

    def _measure_evictable_entries(
        self, opening_entry: _StoreEntry | None
    ) -> dict[_StoreEntry, int]:
        """Return the parsed bytes of each entry that no request and no download is using."""
        downloading = {key for sizes in self._downloads for key in sizes}
        return {
            entry: entry.parsed_bytes
            for entry in self._entries.values()
            if entry.parsed
            and entry is not opening_entry
            and entry not in self._open_entries
            and downloading.isdisjoint(entry.parsed.object_sizes)
        }

    def _schedule_expiry_check(self) -> None:
        """Keep one timer running while the store has entries."""

        def check_expiry() -> None:
            with self._state_lock:
                self._expiry_timer = None
                self.remove_expired_uploads()
                self._schedule_expiry_check()

        if self._entries and not self._expiry_timer:
            self._expiry_timer = Timer(EXPIRY_CHECK_INTERVAL_SECONDS, check_expiry)
            self._expiry_timer.daemon = True
            self._expiry_timer.start()
