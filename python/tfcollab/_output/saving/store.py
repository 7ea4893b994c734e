"""Saving an analysis as a folder, and loading it again."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..._analyses.result import Result
from ..._analyses.saved import Saved
from ..._base.digests import sha256
from ..._base.errors import InputError
from ..exports import write_gmt, write_graphml
from ..report.result import result_page
from .folder import whole_folder
from .migrations import migrated, needs_all_tables
from .record import RECORD, find_record, write_record
from .tables import read_table, write_table


def _kinds() -> Iterator[tuple[type[Saved], Callable[[Any], bytes]]]:
    """Each kind of analysis and its report. A run does not wait for the others to be imported."""
    yield Result, result_page
    from ..._analyses.compare import Comparison
    from ..._analyses.evaluate import Evaluation
    from ..report.comparison import comparison_page
    from ..report.evaluation import evaluation_page

    yield from ((Evaluation, evaluation_page), (Comparison, comparison_page))


def save(
    analysis: Saved,
    path: str | PathLike[str],
    *,
    overwrite: bool,
    extras: Iterable[Callable[[Path], object]],
    threads: int | None,
) -> Path:
    """See :meth:`Saved.save`."""
    values, tables = {}, {}
    is_input = json.dumps(analysis.inputs).__contains__
    with whole_folder(path, overwrite=overwrite, is_input=is_input) as folder:
        for item in fields(analysis):
            value = getattr(analysis, item.name)
            if isinstance(value, pd.DataFrame):
                file = folder / (item.name + item.metadata.get("suffix", ".tsv"))
                tables[item.name] = write_table(value, file, threads)
            else:
                values[item.name] = value
        _write_views(analysis, folder, threads)
        for write in extras:
            write(folder)
        write_record(folder, {"kind": type(analysis).__name__, **values, "tables": tables}, threads)
    return Path(path).expanduser()


def _write_views(analysis: Saved, folder: Path, threads: int | None) -> None:
    """The files that show the tables another way. ``load`` does not read them."""
    page = next(page for kind, page in _kinds() if isinstance(analysis, kind))
    (folder / "report.html").write_bytes(page(analysis))
    if isinstance(analysis, Result):
        write_graphml(analysis, folder / "network.graphml", threads)
        write_gmt(analysis, folder / "clusters.gmt")


def load(path: str | PathLike[str]) -> Any:
    """Read a results folder back.

    Parameters
    ----------
    path
        A folder written by ``save`` or by the command line.

    Returns
    -------
    What was saved, such as a :class:`Result`, equal to the original.
    """
    return load_part(path, None)


def load_part(path: str | PathLike[str], tables: Collection[str] | None) -> Any:
    """As :func:`load`, for a question that needs only these tables. The others may be None."""
    folder = Path(path).expanduser()
    try:
        record = find_record(folder)
        if record is None:
            raise InputError(f"{path} is not a results folder: it has no {RECORD} from tfcollab.")
        kind = next((kind for kind, _ in _kinds() if kind.__name__ == record["kind"]), None)
        if kind is None:
            raise InputError(f"{path} holds a kind of result that needs a newer tfcollab.")
        known = {item.name for item in fields(kind)}
        values = {name: record[name] for name in known & record.keys()}
        saved = known & record["tables"].keys()
        if tables is not None and not needs_all_tables(record["format_version"]):
            values |= dict.fromkeys(saved)
            saved &= set(tables)
        for name in saved:
            layout = record["tables"][name]
            file = folder / Path(layout["file"]).name
            if sha256(file) != record["files"][file.name]:
                raise InputError(f"{file} has changed since it was saved. Restore it or run again.")
            values[name] = read_table(file, layout)
        return kind._from_stored(migrated(values, record["format_version"]))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{folder / RECORD} is damaged: {error!r}.") from error
