"""Progress reports from long computations, through which a caller can also cancel them."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

type ProgressCallback = Callable[[float], object]

_CALLBACK: ContextVar[ProgressCallback | None] = ContextVar("progress_callback", default=None)


@contextmanager
def observe_progress(callback: ProgressCallback) -> Iterator[None]:
    """Receive the progress of the computations that this thread or task runs within the context.

    Fitting, scoring, leave-one-out, and reading, selecting and exporting a table report progress.

    Parameters
    ----------
    callback : callable
        Called in the computing thread with the completed fraction, from 0 to 1, which never
        decreases within one computation. It can be called thousands of times a second. An
        exception that it raises, other than `InputError`, cancels the computation and propagates.
    """
    with _CALLBACK.set(callback):
        yield


def scale_progress(start: float, stop: float) -> AbstractContextManager[None]:
    """Return a context in which a step's fractions 0 to 1 are reported as `start` to `stop`.

    A generator must exit the context before it yields.
    """
    if (callback := _CALLBACK.get()) is None:
        return nullcontext()
    return observe_progress(lambda fraction: callback(min(start + fraction * (stop - start), stop)))


def report_progress(fraction: float) -> None:
    """Pass the completed `fraction` to the callback of `observe_progress`, if there is one."""
    if (callback := _CALLBACK.get()) is not None:
        callback(fraction)


def track_progress[Item](items: Collection[Item], start: float = 0) -> Iterator[Item]:
    """Yield `items`, reporting after each a fraction that rises from `start` to 1."""
    for count, item in enumerate(items, start=1):
        yield item
        report_progress(1 - (1 - start) * (1 - count / len(items)))
