"""Makes glibc's allocator return large blocks to the operating system as soon as they are freed."""

import ctypes
import platform
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
MMAP_THRESHOLD_BYTES = 2 << 20


@cache
def pin_malloc_thresholds() -> None:
    """By default, glibc raises both thresholds as tables are freed, and retains over 100 MB."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 4 * MMAP_THRESHOLD_BYTES)
        mallopt(_M_ARENA_MAX, 2)  # memory freed in one thread's arena is of no use to another
