"""A class doing its homework on one server: many small tables, and small ones beside large ones."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import numpy as np
import psutil

from bayes_ui.framework.actions import DragHandle, serialize_action
from bayes_ui.penguins.actions import SelectModel, SelectTab, SetShrinkage
from benchmarks.tables import (
    PenguinsClient,
    generate_csv,
    generate_frame,
    run_memory_limited_server,
)
from tests.support.server import AppServer

SMALL_TABLE = 150, 4, 3, 3  # rows, features, classes and decimals: 4 kB


@contextmanager
def measure_time(server):
    """Yield a list that then receives the elapsed seconds and the server's CPU seconds."""
    process, result = psutil.Process(server.process.pid), []
    start, start_cpu = time.perf_counter(), sum(process.cpu_times()[:2])
    yield result
    result += time.perf_counter() - start, sum(process.cpu_times()[:2]) - start_cpu


def measure_latencies(send_request, is_done):
    """Send requests until `is_done()`. Return their median and their maximum, as text."""
    times = []
    while not (times and is_done()):
        start = time.perf_counter()
        send_request(len(times))
        times.append(1000 * (time.perf_counter() - start))
        time.sleep(0.05)
    return f"{np.median(times):.0f} ms, at most {max(times):.0f}"


def benchmark_small_tables():
    yield "Work", "Result"
    content = generate_csv(*SMALL_TABLE)
    with AppServer() as server, ThreadPoolExecutor(200) as pool:
        PenguinsClient(server).upload_table(content)
        clients = [PenguinsClient(server) for _ in range(200)]
        with measure_time(server) as times:
            assert all(pool.map(lambda client: client.upload_table(content), clients))
        yield "200 upload a 4 kB CSV", "{:.1f} s, {:.1f} CPU s".format(*times)
        with measure_time(server) as times:
            list(pool.map(lambda client: client.dispatch_action(SelectTab("data")), clients[:30]))
        yield "30 open Data, each on their own table", "{:.1f} s, {:.1f} CPU s".format(*times)
        yield "A bird’s move, while ten vary shrinkage on Data", _measure_bird_moves(server, pool)


def _measure_bird_moves(server, pool):
    def vary_shrinkage(client_index):
        client = PenguinsClient(server, use_uploaded_table=False)
        client.dispatch_action(SelectTab("data"))
        for step in range(30):
            client.dispatch_action(SetShrinkage(str((30 * client_index + step) / 1000)))

    def move_bird(index):
        bystander.request_render(preview_action=serialize_action(DragHandle("bird", index % 99)))

    bystander = PenguinsClient(server, use_uploaded_table=False)
    bystander.dispatch_action(SelectTab("classify"))
    jobs = [pool.submit(vary_shrinkage, index) for index in range(10)]
    latencies = measure_latencies(move_bird, lambda: all(job.done() for job in jobs))
    for job in jobs:
        job.result()
    return latencies


def generate_damaged_csv(shape, fraction, value, has_total=False):
    """Replace a `fraction` of the cells by `value`. Keep every fourth row whole if it is NaN."""
    frame = generate_frame(*shape, 2).copy()
    X = frame.iloc[:, :-1].to_numpy(copy=True)
    if has_total:
        X[:, -1] = X[:, :-1].sum(axis=1).round(2)
    is_replaced = np.random.default_rng(1).random(X.shape) < fraction
    if np.isnan(value):
        is_replaced[np.arange(len(X)) // shape[2] % 4 == 0] = False
    frame.iloc[:, :-1] = np.where(is_replaced, value, X)
    return frame.to_csv(index=False).encode()


def _open_compare(client):
    client.dispatch_action(SelectTab("compare"))


LARGE_JOBS = {
    "Compare on 20,000 × 100 × 20, −999999 in 0.1 % of the cells": (
        lambda: generate_damaged_csv((20_000, 100, 20), 0.001, -999_999),
        _open_compare,
    ),
    "The download at 5,000 × 40 × 10, 10 % blanks and a total": (
        lambda: generate_damaged_csv((5_000, 40, 10), 0.1, np.nan, has_total=True),
        PenguinsClient.download_predictions,
    ),
    "The download at 59,000 × 100 × 30, 30 % blanks": (
        lambda: generate_damaged_csv((59_000, 100, 30), 0.3, np.nan),
        PenguinsClient.download_predictions,
    ),
}


def benchmark_large_jobs():
    """Each job uses the full model, while another visitor varies shrinkage on a small table."""
    yield "Work", "Seconds", "A small table’s click meanwhile", "Peak MB"
    for name, (generate_content, run_job) in LARGE_JOBS.items():
        yield name, *_measure_large_job(generate_content(), run_job)


def _measure_large_job(content, run_job):
    with run_memory_limited_server() as (server, monitor), ThreadPoolExecutor(1) as pool:
        large, small, steps = PenguinsClient(server), PenguinsClient(server), count(1)
        assert small.upload_table(generate_csv(*SMALL_TABLE))
        assert large.upload_table(content)
        large.dispatch_action(SelectModel("full"))

        def time_job():
            with measure_time(server) as times:
                run_job(large)
            return f"{times[0]:.1f}"

        def change_shrinkage(_):
            small.dispatch_action(SetShrinkage(str(next(steps) / 10_000)))

        job = pool.submit(time_job)
        latencies = measure_latencies(change_shrinkage, lambda: job.done())
        return job.result(), latencies, round(monitor.read_peak_bytes() / 1e6)
