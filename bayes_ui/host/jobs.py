"""Runs requests in threads, so that a long one reports progress, can be cancelled, and blocks none.

A job that outlasts `POLL_SECONDS` keeps running while its client repeats the request. It stops at
its next progress report once the client has sent a different request, or has stopped polling.
"""

import asyncio
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from itertools import count

from anyio import CapacityLimiter

from bayes_core.progress import observe_progress

POLL_SECONDS = 0.8
POLL_TIMEOUT_SECONDS = 15.0
# A job that runs longer than this releases its limiter to the next one, and becomes cancellable.
SHORT_JOB_SECONDS = 0.15
# A job that waits for memory or for a lock occupies a thread, so this exceeds a class's size.
MAX_THREADS_PER_QUEUE = 256
_JOB_NUMBER: ContextVar[int] = ContextVar("job_number")
_job_numbers = count(1)


class JobCancelledError(Exception):
    """The client no longer needs this job's result."""


@dataclass(frozen=True)
class JobProgress:
    """A job consists of an unknown number of computations, each with its own `fraction`."""

    step: int = 1
    fraction: float = 0.0


async def run_in_thread[Result](function: Callable[[], Result], limiter: CapacityLimiter) -> Result:
    """Wait for `limiter`, and hold it for at most `SHORT_JOB_SECONDS`."""

    def run_job() -> Result:
        with _JOB_NUMBER.set(next(_job_numbers)):
            return function()

    async with limiter:
        future = asyncio.get_running_loop().run_in_executor(_get_executor(limiter), run_job)
        await asyncio.wait([future], timeout=SHORT_JOB_SECONDS)
    return await future


def get_job_number() -> int:
    """Return this thread's job's number, in order of starting, or a new one outside a job."""
    return _JOB_NUMBER.get(0) or next(_job_numbers)


@cache
def _get_executor(limiter: CapacityLimiter) -> ThreadPoolExecutor:
    """Each queue has its own threads, so that one queue's long jobs cannot block another queue."""
    return ThreadPoolExecutor(MAX_THREADS_PER_QUEUE, thread_name_prefix="job")


class _Job[Result]:
    """Once started, a job ignores cancellation until `grace_seconds` after its creation."""

    def __init__(
        self,
        request: object,
        function: Callable[[], Result],
        limiter: CapacityLimiter,
        grace_seconds: float,
    ) -> None:
        self.request, self.is_cancelled = request, False
        self._creation_time, self._fraction = time.monotonic(), 0.0
        self._progress, self._grace_seconds = JobProgress(), grace_seconds
        self.expiry: asyncio.TimerHandle | None = None
        self.task = asyncio.create_task(run_in_thread(lambda: self._run(function), limiter))
        self.task.add_done_callback(self._handle_task_done)

    def read_progress(self) -> JobProgress:
        """Count a new step whenever the fraction has decreased since the last call."""
        step, fraction = self._progress.step, self._fraction
        self._progress = JobProgress(
            step + 1 if fraction < self._progress.fraction else step, fraction
        )
        return self._progress

    def _run(self, function: Callable[[], Result]) -> Result:
        self._raise_if_cancelled(SHORT_JOB_SECONDS)
        with observe_progress(self._record_progress):
            return function()

    def _record_progress(self, fraction: float) -> None:
        self._raise_if_cancelled(self._grace_seconds)
        self._fraction = fraction

    def _raise_if_cancelled(self, min_age_seconds: float) -> None:
        if self.is_cancelled and time.monotonic() - self._creation_time > min_age_seconds:
            raise JobCancelledError

    def _handle_task_done(self, task: asyncio.Task[Result]) -> None:
        if task.cancelled():  # the server is stopping, and Python joins the thread before it exits
            self.is_cancelled = True
        else:
            task.exception()  # otherwise asyncio logs the exception of a job that nobody polls


class JobRegistry[Result]:
    """Holds at most one job for each key. Use it from the event loop only."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job[Result]] = {}

    async def poll_job(
        self,
        key: Hashable,
        request: object,
        function: Callable[[], Result],
        limiter: CapacityLimiter,
        is_preview: bool = False,
    ) -> Result | JobProgress:
        """Return the result of `function`, or its progress after `POLL_SECONDS`.

        The job of `key` continues if it is for an equal `request`, and is replaced otherwise.
        A replaced preview that has started runs until its first poll ends. Otherwise each preview
        of a slow drag would cancel the previous one, and none would be shown.

        Raise what `function` raises, or JobCancelledError.
        """
        job = self._jobs.get(key)
        if job is None or job.request != request:
            if job:
                self._remove_job(key, job)
            grace_seconds = POLL_SECONDS if is_preview else SHORT_JOB_SECONDS
            job = self._jobs[key] = _Job(request, function, limiter, grace_seconds)
        if job.expiry:
            job.expiry.cancel()
        loop = asyncio.get_running_loop()
        job.expiry = loop.call_later(POLL_TIMEOUT_SECONDS, self._remove_job, key, job)
        await asyncio.wait([job.task], timeout=POLL_SECONDS)
        if not job.task.done():
            return job.read_progress()
        self._remove_job(key, job)
        return job.task.result()

    def _remove_job(self, key: Hashable, job: _Job[Result]) -> None:
        job.is_cancelled = True
        if job.expiry:
            job.expiry.cancel()
        if self._jobs.get(key) is job:
            del self._jobs[key]
