"""A folder that holds whole results or none, and costs nobody their files."""

from __future__ import annotations

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..._base.digests import sha256
from ..._base.errors import InputError
from .record import RECORD, find_record

FIGURES = "figures"
UNFINISHED, REPLACED = ".tfcollab-unfinished-", "tfcollab-replaced-"
_CLUTTER = (UNFINISHED, ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found")
"""A folder that holds only these is empty to its owner."""

IsInput = Callable[[str], bool]
"""Whether a checksum is that of a file which the analysis read."""


def check_destination(path: str | os.PathLike[str], *, overwrite: bool) -> Path:
    """Refuse a place where results cannot go, without changing anything. Returns its real path."""
    if not os.fspath(path):
        raise InputError("The name of the results folder is empty.")
    try:
        folder = Path(os.path.realpath(Path(path).expanduser()))
        if folder.exists():
            _check_usable(folder, os.fspath(path), overwrite)
        # Only trying tells whether a folder can be made: permissions are not the whole story.
        nearest = next(place for place in (folder, *folder.parents) if place.exists())
        with tempfile.TemporaryDirectory(dir=nearest, prefix=UNFINISHED) as trial:
            Path(trial, folder.relative_to(nearest)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write results to {path}: {error.strerror}.") from None
    return folder


def _check_usable(folder: Path, shown: str, overwrite: bool) -> None:
    if not folder.is_dir():
        raise InputError(f"{shown} is a file. Name a new folder for the results.")
    if all(entry.name.startswith(_CLUTTER) for entry in folder.iterdir()):
        return
    was_killed = any(folder.glob(f"{REPLACED}*"))
    if find_record(folder) is None and not was_killed:
        raise InputError(
            f"{shown} holds files that are not tfcollab results. Name a new or empty folder."
        )
    if not overwrite:
        raise InputError(
            f"{shown} already holds results. Name another folder, or replace them with "
            "--overwrite (overwrite=True in Python)."
        )


@contextmanager
def drafted_in(folder: Path) -> Iterator[Path]:
    """A hidden folder for files that are not ready. They take the group that ``folder`` gives."""
    draft = folder / f"{UNFINISHED}{secrets.token_hex(4)}"
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def flush(draft: Path) -> None:
    """Some file systems report a full disk only now."""
    for file in draft.iterdir():
        with file.open("rb+") as written:
            os.fsync(written.fileno())


@contextmanager
def whole_folder(
    path: str | os.PathLike[str], *, overwrite: bool, is_input: IsInput
) -> Iterator[Path]:
    """Give a hidden folder to fill, whose files become those of ``path`` if all goes well."""
    folder = check_destination(path, overwrite=overwrite)
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with drafted_in(folder if folder.exists() else folder.parent) as draft:
            yield draft
            flush(draft)
            if folder.exists():
                _check_usable(folder, os.fspath(path), overwrite)
                _move_in(draft, folder, is_input)
            else:
                draft.rename(folder)
    except OSError as error:
        if error.errno:
            error.filename = os.fspath(path)  # A failed write names no file, or one in the draft.
        raise


def _move_in(draft: Path, folder: Path, is_input: IsInput) -> None:
    """The record leaves first and arrives last, so that no mixture passes for a result."""
    replaced, kept = _sort_out(draft, folder, is_input)
    new = sorted(file.name for file in draft.iterdir())
    earlier = folder / draft.name.replace(UNFINISHED, REPLACED)
    names = {name: _free_name(folder, name, [*new, *kept]) for name in kept}
    leaving = {name: earlier / name for name in replaced}
    leaving |= {name: folder / names[name] for name in kept}
    moves = [(folder / name, leaving[name]) for name in sorted(leaving, key=RECORD.__ne__)]
    moves += [(draft / name, folder / name) for name in sorted(new, key=RECORD.__eq__)]
    earlier.mkdir()
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves):
            if not os.path.lexists(source):
                target.rename(source)
        earlier.rmdir()
        raise
    shutil.rmtree(earlier, ignore_errors=True)
    for name, why in kept.items():
        print(f"Kept {name} as {names[name]}: {why}.", file=sys.stderr)


def _sort_out(draft: Path, folder: Path, is_input: IsInput) -> tuple[list[str], dict[str, str]]:
    """The files that may go, and those that must make way but stay, each with the reason."""
    record = find_record(folder)
    written = {RECORD: _checksum(folder / RECORD), **record["files"]} if record else {}
    replaced, kept = [], {}
    for name in sorted(entry.name for entry in folder.iterdir()):
        if name in written:
            checksum = _checksum(folder / name)
            if checksum is None or checksum != written[name]:
                kept[name] = "it was changed after it was saved"
            elif is_input(checksum) and checksum != _checksum(draft / name):
                kept[name] = "it is an input of this analysis"
            else:
                replaced.append(name)
        elif name == FIGURES:
            kept[name] = "it shows the earlier results"
        elif (draft / name).exists():
            kept[name] = "the new results need its name"
    return replaced, kept


def _checksum(file: Path) -> str | None:
    """None for anything that cannot be a file as it was saved."""
    with suppress(OSError):
        if file.is_file() and not file.is_symlink():
            return sha256(file)
    return None


def _free_name(folder: Path, name: str, taken: list[str]) -> str:
    free, number = f"kept-{name}", 1
    while free in taken or os.path.lexists(folder / free):
        number += 1
        free = f"kept{number}-{name}"
    return free
