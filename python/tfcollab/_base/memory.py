"""Refusing work that cannot fit in memory, before the system has to kill it."""

from __future__ import annotations

import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from .errors import InputError

_ALWAYS_FITS = 2**26
_SPARE_BYTES = 2**25
_BYTES_PER_THREAD = 24 * 2**20  # Of addresses, for its stack and its allocator's pages.
_M_ARENA_MAX = -8


def _address_limit() -> float:
    """The cap that ``ulimit -v`` sets. It also counts addresses that are reserved but unused."""
    if sys.platform != "linux":
        return math.inf
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return math.inf if cap == resource.RLIM_INFINITY else cap


def reserve_no_addresses() -> None:
    """Under ``ulimit -v``, keep the allocators from using up the cap. Call before the core loads.

    mimalloc would reserve 1 GB at once, and glibc 64 MB for each thread. This changes the whole
    process, so only the command line does it.
    """
    if _address_limit() < math.inf:
        import ctypes

        os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "0")
        with suppress(AttributeError):  # Only glibc has it.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def memory_limit() -> float:
    """The bytes that this process may use: the least of RAM, its ulimit and its cgroups' limits."""
    return min(_address_limit(), _resident_limit())


@cache  # Every search and network asks, and reading the files takes a millisecond.
def _resident_limit() -> float:
    limits = [math.inf]
    if sys.platform != "win32":
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for file in _cgroup_files():
        with suppress(OSError, ValueError):  # Not every level has the file, and "max" is no limit.
            limits.append(int(file.read_text()))
    return min(limit for limit in limits if limit > 0)


def _cgroup_files() -> list[Path]:
    """Where a container or batch scheduler states a limit, for this group and those above it."""
    files = []
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, name = line.split(":", 2)
            if controller in ("", "memory"):
                file = "memory.limit_in_bytes" if controller else "memory.max"
                group = Path(name.lstrip("/"))
                files += [
                    Path("/sys/fs/cgroup", controller, g, file) for g in (group, *group.parents)
                ]
    return files


def require_memory(size: float, what: str, advice: str) -> None:
    """Raise an `InputError` with both figures if `what` needs more bytes than can be had."""
    if size > _ALWAYS_FITS and size > (limit := memory_limit()):
        raise _too_large(size, limit, what, advice)


def require_room(size: float, what: str, advice: str, threads: int | None) -> None:
    """As `require_memory`, for bytes on top of those in use. Rust aborts if it cannot get them."""
    if size > _ALWAYS_FITS or _address_limit() < math.inf:
        limit, used = _tightest(threads)
        if used + size > limit:
            raise _too_large(used + size, limit, what, advice)


def room(threads: int | None) -> float:
    """The bytes that are left for work on so many threads."""
    limit, used = _tightest(threads)
    return limit - used


def most_threads(threads: int | None) -> int:
    """No fewer than the core will start."""
    if sys.platform == "linux":
        return threads or len(os.sched_getaffinity(0))
    return threads or os.cpu_count() or 1


def default_threads() -> int | None:
    """None, for all cores, unless their threads would take over a quarter of ``ulimit -v``."""
    fitting = _address_limit() / 4 / _BYTES_PER_THREAD
    return max(int(fitting), 1) if fitting < most_threads(None) else None


def _tightest(threads: int | None) -> tuple[float, float]:
    """The limit that leaves the least room, and how much of it is taken."""
    mapped = resident = 0
    if sys.platform == "linux":
        with suppress(OSError):
            pages = Path("/proc/self/statm").read_text().split()
            mapped, resident, of_files = (int(n) * os.sysconf("SC_PAGE_SIZE") for n in pages[:3])
            resident -= of_files
    mapped += _SPARE_BYTES + _BYTES_PER_THREAD * most_threads(threads)
    both = (_address_limit(), mapped), (_resident_limit(), resident)
    return min(both, key=lambda pair: pair[0] - pair[1])


def _too_large(size: float, limit: float, what: str, advice: str) -> InputError:
    digits = 2 if round(size, -8) == round(limit, -8) else 1
    return InputError(
        f"{what} needs about {max(size, limit + 1e7) / 1e9:,.{digits}f} GB of memory, "
        f"but only {limit / 1e9:,.{digits}f} GB can be used here. {advice}"
    )
