"""Process-wide limits that suit a server with many clients."""

import os
import sys
from contextlib import suppress

from threadpoolctl import threadpool_limits

OPEN_FILE_LIMIT = 10_240  # macOS's default maximum; its default soft limit is 256


def disable_blas_threads() -> None:
    """BLAS threads spin between calls, which costs more than a small table's arithmetic."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for SciPy's copy, which is loaded later
    threadpool_limits(1, "blas")


def raise_open_file_limit() -> None:
    """Each client connection uses one file descriptor."""
    if sys.platform == "win32":  # Windows has no such limit
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    target = OPEN_FILE_LIMIT if hard == resource.RLIM_INFINITY else min(OPEN_FILE_LIMIT, hard)
    if soft != resource.RLIM_INFINITY and soft < target:
        with suppress(OSError, ValueError):  # a sandbox may refuse, and the app still runs
            resource.setrlimit(resource.RLIMIT_NOFILE, (target, hard))
