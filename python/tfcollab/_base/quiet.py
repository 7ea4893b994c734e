"""Silencing a library's warnings, from any thread."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# The filters belong to the process. Threads that overlap would restore each other's for good.
_FILTERS = threading.RLock()


@contextmanager
def ignoring(category: type[Warning], message: str = "") -> Iterator[None]:
    with _FILTERS, warnings.catch_warnings():
        warnings.filterwarnings("ignore", message, category)
        yield
