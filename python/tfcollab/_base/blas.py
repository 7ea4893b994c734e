"""Keeping BLAS and scikit-learn from starting threads of their own."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

# The limits belong to the process. Threads that overlap would restore each other's for good.
_LIMITS = threading.RLock()


@contextmanager
def one_thread() -> Iterator[None]:
    """Holds for the libraries that are already imported.

    Their work here is small. Left alone, they would exceed ``threads`` and a container's quota,
    and their sums would depend on the number of cores.
    """
    with _LIMITS, threadpool_limits(1):
        yield
