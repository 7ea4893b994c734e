"""A folder that appears whole or not at all, and costs nobody their files."""

from __future__ import annotations

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..._base.errors import InputError
from .record import RECORD, find_record

FIGURES = "figures"


def check_destination(path: str | os.PathLike[str], *, overwrite: bool) -> Path:
    """Refuse a place where results cannot go, without changing anything. Returns its real path."""
    try:
        folder = Path(os.path.realpath(Path(path).expanduser()))
        if folder.exists():
            _check_replaceable(folder, os.fspath(path), overwrite)
        # Only trying tells whether a folder can be made: permissions are not the whole story.
        nearest = next(parent for parent in folder.parents if parent.exists())
        with tempfile.TemporaryDirectory(dir=nearest, prefix=".tfcollab-") as trial:
            Path(trial, folder.relative_to(nearest)).mkdir(parents=True)
    except OSError as error:
        raise InputError(f"Cannot write results to {path}: {error.strerror}.") from None
    return folder


def _check_replaceable(folder: Path, shown: str, overwrite: bool) -> None:
    if not folder.is_dir():
        raise InputError(f"{shown} is a file. Name a new folder for the results.")
    if Path.cwd().is_relative_to(folder) or os.path.ismount(folder):
        raise InputError(
            f"Results need a folder of their own, and {shown or '.'} is in use as a working "
            f"folder or a mount point. Name a new one, such as {Path(shown, 'results')}."
        )
    if not any(folder.iterdir()):
        return
    if find_record(folder) is None:
        raise InputError(
            f"{shown} holds files that are not tfcollab results. Name a new or empty folder."
        )
    if not overwrite:
        raise InputError(
            f"{shown} already holds results. Name another folder, or replace them with "
            "--overwrite (overwrite=True in Python)."
        )


@contextmanager
def whole_folder(path: str | os.PathLike[str], *, overwrite: bool) -> Iterator[Path]:
    """Give a hidden folder to fill, which takes the place of ``path`` if all goes well."""
    folder = check_destination(path, overwrite=overwrite)
    folder.parent.mkdir(parents=True, exist_ok=True)
    token = secrets.token_hex(4)
    draft = folder.with_name(f".tfcollab-unfinished-{token}")
    draft.mkdir()
    try:
        if folder.exists():
            shutil.copymode(folder, draft)  # A private folder stays private.
        yield draft
        for file in draft.iterdir():
            with file.open("rb+") as written:
                os.fsync(written.fileno())  # Some file systems report a full disk only now.
        if folder.exists():
            _check_replaceable(folder, os.fspath(path), overwrite)
            _replace(folder, draft, folder.with_name(f"tfcollab-replaced-{token}"))
        else:
            draft.rename(folder)
    except OSError as error:
        if error.errno:
            error.filename = os.fspath(path)  # A failed write names no file, or one in the draft.
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _replace(folder: Path, draft: Path, earlier: Path) -> None:
    """Swap the folders by renaming, so that a kill at any point leaves one of them whole."""
    record = find_record(folder)
    ours = {RECORD, *record["files"]} if record else set()
    try:
        folder.rename(earlier)
        draft.rename(folder)
    finally:
        if not folder.exists():
            earlier.rename(folder)
    for entry in list(earlier.iterdir()):
        if entry.name in ours and not entry.is_dir():
            entry.unlink()
            continue
        # Figures drawn from the earlier results must not pass for those of the new ones.
        name = f"kept-{FIGURES}" if entry.name == FIGURES else entry.name
        while os.path.lexists(folder / name):
            name = f"kept-{name}"
        entry.rename(folder / name)
    earlier.rmdir()
