import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from bayes_core import SingularError, fit, fit_logistic, leave_one_out
from bayes_core.chunking import MIN_LIMITED_MULTIPLICATIONS, limit_blas_threads
from bayes_core.model.fitting import TrainingData
from bayes_core.model.logistic.validation import compute_logistic_leave_one_out
from bayes_core.progress import observe_progress, report_progress, scale_progress
from bayes_core.tables import ClassGuess, guess_features, parse_table, prediction_blocks, select
from tests.scenes import generate_dataset

X, Y = generate_dataset(0, row_count=9000, feature_count=20)
INCOMPLETE = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)
WITH_OUTLIERS = X + 1e9 * np.eye(*X.shape)
MODEL = fit(X, Y)
LOGISTIC_MODEL = fit_logistic(X[:300, :4], Y[:300])
CONTENT = pd.DataFrame(X).add_prefix("x").assign(species=Y).to_csv(index=False).encode()
ALIGNED_CONTENT = b"1.5 2.5 a\n3.5 4.5 b\n" * 8000


@pytest.fixture(scope="module")
def table():
    return parse_table(CONTENT)


COMPUTATIONS = {
    "fit": lambda table: fit(X, Y),
    "naive fit": lambda table: fit(X, Y, "diagonal"),
    "posterior": lambda table: MODEL.posterior(X),
    "predict with missing values": lambda table: MODEL.predict(INCOMPLETE),
    "leave_one_out": lambda table: leave_one_out(WITH_OUTLIERS, Y, shrinkage=1e-20),
    "shared leave_one_out": lambda table: leave_one_out(WITH_OUTLIERS, Y, "shared"),
    "logistic leave-one-out": lambda table: compute_logistic_leave_one_out(
        TrainingData.from_arrays(X[:300, :4], Y[:300]), LOGISTIC_MODEL
    ),
    "parse_table": lambda table: parse_table(CONTENT),
    "parse_table of aligned text": lambda table: parse_table(ALIGNED_CONTENT),
    "ClassGuess": ClassGuess,
    "guess_features": lambda table: guess_features(table, "species"),
    "select": lambda table: select(table, None, ["x0", "x1", "x2", "x3"]),
    "prediction_blocks": lambda table: list(
        prediction_blocks(table, "abc", lambda rows: MODEL.posterior(INCOMPLETE[rows]))
    ),
}


def raise_timeout(fraction):
    raise TimeoutError


def get_blas_thread_counts():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}


@pytest.mark.parametrize("name", COMPUTATIONS)
def test_progress_rises_to_one(table, name):
    fractions = []
    with observe_progress(fractions.append):
        COMPUTATIONS[name](table)
    assert fractions == sorted(fractions)
    assert fractions[0] >= 0
    assert fractions[-1] == pytest.approx(1)
    assert np.diff(fractions, prepend=0).max() < 0.4


@pytest.mark.parametrize("name", COMPUTATIONS)
def test_callback_exception_cancels_computation(table, name):
    thread_counts = get_blas_thread_counts()
    with pytest.raises(TimeoutError), observe_progress(raise_timeout):
        COMPUTATIONS[name](table)
    report_progress(1)  # the callback is no longer set
    assert get_blas_thread_counts() == thread_counts


def test_progress_never_decreases_in_singular_fit():
    fractions = []
    with observe_progress(fractions.append), pytest.raises(SingularError):
        fit(np.c_[X, X[:, 0]], Y)
    assert fractions == sorted(fractions)


def test_scale_progress_nests():
    fractions = []
    with observe_progress(fractions.append), scale_progress(0.5, 1):
        with scale_progress(0, 0.5):
            report_progress(0.5)
        report_progress(0.5)
    assert fractions == [0.625, 0.75]


def test_cancellation_kills_workbook_reader(tmp_path, monkeypatch):
    (script := tmp_path / "reader.py").write_text("import time\ntime.sleep(30)")
    monkeypatch.setattr("bayes_core.tables.workbook._READER_SCRIPT", script)
    processes, start_process = [], subprocess.Popen

    def record_process(*arguments, **options):
        processes.append(start_process(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr("subprocess.Popen", record_process)
    with pytest.raises(TimeoutError), observe_progress(raise_timeout):
        parse_table(b"PK\x03\x04" + bytes(2**20))
    assert [process.returncode not in (None, 0) for process in processes] == [True]


def test_fit_completes_while_another_thread_is_fitting():
    is_paused, may_resume = Event(), Event()

    def pause_and_cancel(fraction):
        is_paused.set()
        assert may_resume.wait(10), "the other thread's fit was blocked"
        raise TimeoutError

    def fit_until_paused():
        with suppress(TimeoutError), observe_progress(pause_and_cancel):
            fit(X, Y)

    with ThreadPoolExecutor(1) as executor:
        paused_fit = executor.submit(fit_until_paused)
        assert is_paused.wait(10)
        model = fit(X, Y)
        may_resume.set()
        paused_fit.result()
    assert np.array_equal(model.covs, MODEL.covs)


def test_blas_limit_is_restored_by_last_caller():
    first, second = (limit_blas_threads(MIN_LIMITED_MULTIPLICATIONS) for _ in range(2))
    with threadpool_limits(2, user_api="blas"):
        expected = get_blas_thread_counts()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert 1 in get_blas_thread_counts()
        assert get_blas_thread_counts() == expected
