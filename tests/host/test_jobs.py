import asyncio
import time
from functools import partial
from threading import Event

import pytest
from anyio import CapacityLimiter

from bayes_core.progress import report_progress
from bayes_ui.host import jobs
from bayes_ui.host.jobs import (
    JobCancelledError,
    JobProgress,
    JobRegistry,
    get_job_number,
    run_in_thread,
)


@pytest.fixture(autouse=True)
def shorten_intervals(monkeypatch):
    monkeypatch.setattr(jobs, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(jobs, "SHORT_JOB_SECONDS", 0.005)


class LongComputation:
    """Reports 50 % until it is released or cancelled."""

    def __init__(self):
        self.started, self.released, self.cancelled = Event(), Event(), Event()
        self.call_count = 0

    def __call__(self):
        self.call_count += 1
        self.started.set()
        deadline = time.monotonic() + 20
        try:
            while not self.released.wait(0.002) and time.monotonic() < deadline:
                report_progress(0.5)
        except JobCancelledError:
            self.cancelled.set()
            raise
        return "long"


async def poll_until(expected, registry, *arguments):
    async with asyncio.timeout(20):
        while await registry.poll_job(*arguments) != expected:
            pass


def test_poll_job_continues_one_computation_while_other_jobs_complete():
    computation = LongComputation()

    async def run_clients():
        registry, limiter = JobRegistry(), CapacityLimiter(1)
        await poll_until(JobProgress(1, 0.5), registry, "a", "request", computation, limiter)
        await poll_until("short", registry, "b", "request", lambda: "short", limiter)
        computation.released.set()
        await poll_until("long", registry, "a", "request", computation, limiter)

    asyncio.run(run_clients())
    assert (computation.call_count, computation.cancelled.is_set()) == (1, False)


@pytest.mark.parametrize("has_new_request", [True, False])
def test_poll_job_cancels_replaced_or_unpolled_job(monkeypatch, has_new_request):
    computation = LongComputation()

    async def run_client():
        registry, limiter = JobRegistry(), CapacityLimiter(1)
        await poll_until(JobProgress(1, 0.5), registry, "a", "first", computation, limiter)
        if has_new_request:
            await poll_until("short", registry, "a", "second", lambda: "short", limiter)
        else:
            monkeypatch.setattr(jobs, "POLL_SECONDS", 0)
            monkeypatch.setattr(jobs, "POLL_TIMEOUT_SECONDS", 0.02)
            await registry.poll_job("a", "first", computation, limiter)
        return await asyncio.to_thread(computation.cancelled.wait, 10)

    assert asyncio.run(run_client())


def test_poll_job_raises_error_of_computation():
    with pytest.raises(ZeroDivisionError):
        asyncio.run(poll_until(None, JobRegistry(), "a", "", lambda: 1 / 0, CapacityLimiter(1)))


def test_poll_job_completes_replaced_preview_that_has_started(monkeypatch):
    monkeypatch.setattr(jobs, "POLL_SECONDS", 20)
    computation = LongComputation()

    async def drag():
        poll_preview = partial(
            JobRegistry().poll_job, "a", limiter=CapacityLimiter(1), is_preview=True
        )
        first = asyncio.create_task(poll_preview("first", computation))
        await asyncio.to_thread(computation.started.wait, 10)
        second = await poll_preview("second", lambda: "short")
        await asyncio.sleep(10 * jobs.SHORT_JOB_SECONDS)
        computation.released.set()
        return await first, second

    assert asyncio.run(drag()) == ("long", "short")


def test_run_in_thread_has_threads_for_each_queue(monkeypatch):
    monkeypatch.setattr(jobs, "MAX_THREADS_PER_QUEUE", 1)
    computation = LongComputation()

    async def run_clients():
        long_job = asyncio.create_task(run_in_thread(computation, CapacityLimiter(1)))
        await asyncio.to_thread(computation.started.wait, 10)
        async with asyncio.timeout(10):
            await run_in_thread(computation.released.set, CapacityLimiter(1))
        return await long_job

    assert asyncio.run(run_clients()) == "long"


def test_get_job_number_is_constant_within_job_and_increases():
    def get_numbers():
        return get_job_number(), get_job_number()

    first, second = (asyncio.run(run_in_thread(get_numbers, CapacityLimiter(1))) for _ in range(2))
    assert first[0] == first[1] < second[0] == second[1] < get_job_number()


def test_job_is_cancelled_when_event_loop_stops():
    computation = LongComputation()
    arguments = JobRegistry(), "a", "request", computation, CapacityLimiter(1)
    asyncio.run(poll_until(JobProgress(1, 0.5), *arguments))
    assert computation.cancelled.wait(10)
