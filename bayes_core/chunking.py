"""Processing of many rows in chunks that fit in the CPU cache."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from threading import Lock
from typing import Any

CHUNK_VALUE_COUNT = 2**16
# A matrix product over fewer rows spends most of its time reading the other matrix.
MIN_MATRIX_PRODUCT_ROWS = 256
# numpy's inner loop runs along the contiguous axis. Rows shorter than this are worth transposing.
MIN_ROW_MAJOR_WIDTH = 32
# A computation with fewer multiplications ends before contention between BLAS threads matters.
MIN_LIMITED_MULTIPLICATIONS = 2**19


def iterate_chunks(
    row_count: int, values_per_row: int, min_size: int = MIN_MATRIX_PRODUCT_ROWS
) -> list[slice]:
    """Split rows into cache-sized chunks.

    Parameters
    ----------
    row_count : int
    values_per_row : int
        The number of temporary floats that processing one row needs.
    min_size : int
        The minimum number of rows in every chunk but the last.

    Returns
    -------
    list of slice
        Consecutive slices that cover all rows. The last may extend past `row_count`.
    """
    chunk_size = max(min_size, CHUNK_VALUE_COUNT // values_per_row)
    return [slice(start, start + chunk_size) for start in range(0, row_count, chunk_size)]


def limit_blas_threads(multiplication_count: int) -> AbstractContextManager[None]:
    """Return a context that limits BLAS to one thread. Any number of threads can be in it at once.

    BLAS threads synchronize after every chunk, which makes a fit ten times slower on a busy
    machine.

    Parameters
    ----------
    multiplication_count : int
        The size of the computation. A small one sets no limit, nor does Pyodide, which has no
        threads.
    """
    if multiplication_count < MIN_LIMITED_MULTIPLICATIONS or sys.platform == "emscripten":
        return nullcontext()
    return _BLAS_THREAD_LIMIT


class _BlasThreadLimit:
    """The process-wide limit, which the first caller to enter sets and the last to exit removes."""

    def __init__(self) -> None:
        self._lock, self._caller_count = Lock(), 0

    @cached_property
    def _controller(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._caller_count:
                self._limiter = self._controller.limit(limits=1)
            self._caller_count += 1

    def __exit__(self, *exception_info: object) -> None:
        with self._lock:
            self._caller_count -= 1
            if not self._caller_count:
                self._limiter.restore_original_limits()


_BLAS_THREAD_LIMIT = _BlasThreadLimit()
