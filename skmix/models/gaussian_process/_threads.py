"""Linear algebra on one thread, which also gives one result at any `n_jobs`.

NumPy and SciPy each bring a BLAS. Called in turn on small matrices, their threads fight for the
cores, and a fit takes many times as long.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import numpy as np
from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)
_LOCK = Lock()
_LARGEST_REUSED_BLOCK = 32_000_000  # bytes, just under glibc's limit


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread, and afterwards restore only the pools that this call changed.

    A pool may belong to the whole process. A thread that found it limited by another one would
    otherwise put that limit back, after the other had lifted it.
    """
    # glibc reuses freed blocks up to the size of the largest so far, and otherwise asks the system
    # for fresh pages. For the many temporary matrices, that took a quarter of the time of a fit.
    np.empty(_LARGEST_REUSED_BLOCK, np.uint8)
    with ExitStack() as stack:
        with _LOCK:
            pools = _thread_pools().select(user_api="blas")
            if wide := [pool["filepath"] for pool in pools.info() if pool["num_threads"] != 1]:
                stack.enter_context(pools.select(filepath=wide).limit(limits=1))
        yield
