"""Progress of long work, on standard error."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

OnProgress = Callable[[float], None]
"""Takes the share of the work that is done, from 0 to 1."""
Watch = Callable[[str], AbstractContextManager[OnProgress]]
"""Follows a piece of work with this name, for as long as it lasts."""

QUIET_SECONDS = 2.0
LOG_EVERY_SECONDS = 30.0


@contextmanager
def progress_of(task: str, show: bool, *, repeats: float = 0) -> Iterator[OnProgress]:
    """Say how long ``task`` has left: in place on a terminal, and now and then in a log.

    ``repeats`` is how many times as much work will follow it.
    """
    start = moving = time.monotonic()
    due = start + QUIET_SECONDS
    in_place = sys.stderr is not None and sys.stderr.isatty()
    line = ""

    def on_progress(share: float) -> None:
        nonlocal due, line, moving
        now = time.monotonic()
        if share == 0:  # The time spent on setting up says nothing about the pace.
            moving, due = now, max(due, now + QUIET_SECONDS / 4)
        if not show or now < due or not 0 < share < 1:
            return
        paced = (now - moving) / share
        text = f"{task}: {share:.0%} done, about {_duration(paced * (1 - share))} left"
        if repeats:
            later = _duration((moving - start + paced) * repeats)
            text += f", then about {later} for the statistics"
        line = text.ljust(len(line) if in_place else 0)
        print(line, end="\r" if in_place else "\n", file=sys.stderr, flush=True)
        due = now + (0.2 if in_place else LOG_EVERY_SECONDS)

    try:
        yield on_progress
    finally:
        if line and in_place:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)


def unreported(share: float) -> None:
    """For work that nobody watches."""


def unwatched(task: str) -> AbstractContextManager[OnProgress]:
    return nullcontext(unreported)


def part_of(on_progress: OnProgress, done: float, size: float, total: float) -> OnProgress:
    """For ``size`` units of work that follow ``done`` units, out of ``total``."""
    return lambda share: on_progress((done + share * size) / total)


def watching(name: str, on_progress: OnProgress) -> Watch:
    """Follow only the piece of work that takes most of the time."""
    return lambda task: nullcontext(on_progress if task == name else unreported)


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
