"""Benchmarks of `bayes_core` on wide, dirty and incomplete tables, in wall time and CPU time.

Each yields a table header, then its rows.
"""

import time
import tracemalloc
from itertools import pairwise
from threading import Event, Thread

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bayes_core import fit, leave_one_out
from bayes_core.model.fitting import COVARIANCES
from bayes_core.progress import observe_progress
from bayes_core.tables import ClassGuess, guess_features, parse_table, prediction_blocks, select
from benchmarks.core import SKLEARN_ESTIMATORS, generate_dataset

# Rows, features, classes.
EXTREME_SHAPES = [
    *((60, 2, 2), (200, 5000, 2), (72, 7129, 3), (2000, 2000, 10), (3000, 500, 3)),
    *((5000, 784, 2), (4000, 8, 200), (20_000, 30, 100), (100_000, 1, 2), (20_000, 200, 2)),
]
MAX_DENSE_FEATURES = 1000


def measure_times(function, min_duration=0.5):
    """Return the best wall time and the best CPU time of `function`, in seconds."""
    times, start = [], time.perf_counter()
    while not times or time.perf_counter() - start < min_duration:
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        function()
        times.append((time.perf_counter() - wall_start, time.process_time() - cpu_start))
    return np.min(times, axis=0)


def format_shape(shape):
    return " × ".join(f"{size:,}" for size in shape)


def replace_cells(X, fraction, value):
    return np.where(np.random.default_rng(0).random(X.shape) < fraction, value, X)


def serialize_csv(X, y):
    frame = pd.DataFrame(X).add_prefix("x").assign(species=[f"kind {k}" for k in y])
    return frame.to_csv(index=False).encode()


def read_upload(content):
    table = parse_table(content)
    target = ClassGuess(table).column()
    return select(table, target, guess_features(table, target)[0])


def benchmark_extreme_shapes():
    """Time a fit and its posteriors. scikit-learn gets one BLAS thread too, which is faster."""
    yield "Shape", "Model", "Ours (ms)", "CPU (ms)", "Ratio", "CPU ratio", "Our peak (MB)"

    def measure_row(X, y, covariance):
        def compute_posterior():
            return fit(X, y, covariance).posterior(X)

        core_times = measure_times(compute_posterior)
        with threadpool_limits(1):
            estimator = SKLEARN_ESTIMATORS[covariance]()
            sklearn_times = measure_times(lambda: estimator.fit(X, y).predict_proba(X))
        tracemalloc.start()
        compute_posterior()
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return (
            *(f"{seconds * 1e3:,.2f}" for seconds in core_times),
            *(f"{ratio:.1f}×" for ratio in sklearn_times / core_times),
            f"{peak_bytes / 2**20:.1f}",
        )

    for shape in EXTREME_SHAPES:
        X, y = generate_dataset(*shape)
        for covariance in COVARIANCES if shape[1] <= MAX_DENSE_FEATURES else ["diagonal"]:
            yield format_shape(shape), covariance, *measure_row(X, y, covariance)


def benchmark_outliers():
    """Time leave-one-out at 20,000 × 100 × 20, with −999999 in 0.1 % of the cells."""
    yield "Model", "Wall (s)", "CPU (s)", "Without outliers, CPU (s)"
    clean, y = generate_dataset(20_000, 100, 20)
    X = replace_cells(clean, 0.001, -999999)

    def measure_row(covariance):
        clean_times = measure_times(lambda: leave_one_out(clean, y, covariance))
        times = measure_times(lambda: leave_one_out(X, y, covariance))
        return covariance, *(f"{seconds:.2f}" for seconds in (*times, clean_times[1]))

    yield from map(measure_row, COVARIANCES)


def benchmark_download():
    """Time `prediction_blocks` with the full model's posteriors."""
    yield "Shape", "Missing", "Last column", "Shrinkage", "Wall (s)", "CPU (s)"

    def measure_row(shape, missing_fraction, total_noise, shrinkage):
        X, y = generate_dataset(*shape)
        X = X.round(2) if shape[0] <= 5000 else (3 * X).round()  # within the file size limit
        if total_noise is not None:
            noise = total_noise * np.random.default_rng(0).normal(size=len(X))
            X[:, -1] = (X[:, :-1].sum(axis=1) + noise).round(6)
        model, X = fit(X, y, shrinkage=shrinkage), replace_cells(X, missing_fraction, np.nan)
        table, classes = parse_table(serialize_csv(X, y)), [*map(str, model.labels)]

        def download():
            return b"".join(
                prediction_blocks(table, classes, lambda rows: model.posterior(X[rows]))
            )

        return (
            format_shape(shape),
            f"{missing_fraction:.0%}",
            {None: "independent", 0: "the total"}.get(total_noise, f"the total ± {total_noise}"),
            shrinkage,
            *(f"{seconds:.2f}" for seconds in measure_times(download, min_duration=1.5)),
        )

    yield measure_row((5000, 40, 10), 0.1, 0, 0.1)
    yield measure_row((5000, 40, 10), 0.1, 1e-3, 0)
    yield measure_row((59_000, 100, 30), 0.3, None, 0)


def benchmark_small_upload():
    """Time `parse_table`, `ClassGuess`, `guess_features` and `select` on a 4 kB file."""
    yield "Shape", "Wall (ms)", "CPU (ms)"
    X, y = generate_dataset(150, 4, 3)
    content = serialize_csv((X + 5).round(1), y)
    times = measure_times(lambda: read_upload(content), min_duration=2)
    yield "150 × 5", *(f"{seconds * 1e3:.1f}" for seconds in times)


def benchmark_progress():
    """Measure the longest interval between progress reports, and a small fit in another thread."""
    yield "Work", "Wall (s)", "Longest interval (s)", "In CPU time (s)", "Slowest small fit (ms)"
    X, y = generate_dataset(59_000, 100, 30)
    model, small_table = fit(X, y), generate_dataset(1000, 30, 3)
    incomplete, with_outliers = replace_cells(X[:10_000], 0.3, np.nan), replace_cells(X, 1e-3, -1e5)
    content = serialize_csv((3 * X).round().astype(int), y)

    def time_small_fits(is_finished, durations):
        while not is_finished.wait(0.02):
            durations.append(measure_times(lambda: fit(*small_table), min_duration=0)[0])

    def measure_row(name, compute):
        times, durations, is_finished = [], [0], Event()

        def record_time(_fraction=None):
            times.append((time.perf_counter(), time.thread_time()))

        thread = Thread(target=time_small_fits, args=(is_finished, durations))
        thread.start()
        try:
            with observe_progress(record_time):
                record_time()
                compute()
                record_time()
        finally:
            is_finished.set()
            thread.join()
        intervals = np.max([np.subtract(stop, start) for start, stop in pairwise(times)], axis=0)
        seconds = times[-1][0] - times[0][0], *intervals
        return name, *(f"{value:.2f}" for value in seconds), f"{max(durations) * 1e3:.0f}"

    yield measure_row("fit", lambda: fit(X, y))
    yield measure_row("posterior", lambda: model.posterior(X))
    yield measure_row("posterior, 30 % missing", lambda: model.posterior(incomplete))
    yield measure_row("leave-one-out, outliers", lambda: leave_one_out(with_outliers, y))
    yield measure_row("reading a CSV file", lambda: read_upload(content))
