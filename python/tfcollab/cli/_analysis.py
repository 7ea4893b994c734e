"""What the commands share: call an analysis, save it, and show it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from .._base.errors import InputError
from .._base.extras import import_extra
from ._terminal import present


def carry_out(
    analysis: Callable[..., Any],
    show: Callable[[Any], None],
    *,
    out: str,
    overwrite: bool = False,
    as_json: bool = False,
    perl_files: bool = False,
    scheduler: str | None = None,
    **options: Any,
) -> None:
    """A place where the results cannot go is refused before the work."""
    from .._output.exports import write_perl_files
    from .._output.saving import check_destination

    check_destination(out, overwrite=overwrite)
    with _workers_at(scheduler) as workers:
        found = analysis(**options, **workers)
    extras = [partial(write_perl_files, found)] * perl_files
    found.save(out, overwrite=overwrite, extras=extras, threads=options.get("threads"))
    present(found, out, show, as_json=as_json)


@contextmanager
def _workers_at(address: str | None) -> Iterator[dict[str, Any]]:
    """The keyword for an executor on a running Dask cluster."""
    if address is None:
        yield {}
        return
    distributed = import_extra("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield {"executor": client.get_executor(pure=False)}
