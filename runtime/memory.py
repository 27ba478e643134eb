"""How a process that runs nothing but curvezoo manages its memory. A user's own process is left alone."""

import atexit
import ctypes
import gc
import os
import sys

THRESHOLDS = (500_000, 1)
"""Python searches new objects for cycles every so many allocations, and old ones every so many searches."""
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
"""The numbers of three settings of the GNU C library's allocator."""


def manage_memory_for_speed() -> None:
    """Collect garbage less often and not at exit, and keep freed memory for the next array.

    Searching the 300,000 objects of the imported libraries takes a fifth of a forecast's time otherwise, and
    handing memory back to the system and asking for it again takes a tenth of a study's.
    """
    gc.set_threshold(*THRESHOLDS)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Tables then reuse what arrays have freed.
    atexit.register(gc.freeze)
    if sys.platform == "linux" and (configure := getattr(ctypes.CDLL(None), "mallopt", None)):
        configure(_MMAP_THRESHOLD, 32 * 2**20)
        configure(_TRIM_THRESHOLD, 128 * 2**20)
        configure(_ARENA_MAX, 1)  # One thread then reuses what another has freed.
