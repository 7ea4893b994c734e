"""run.json, which says what a results folder holds and how it came about."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..._base.digests import sha256_of_each
from ..._base.errors import InputError

RECORD = "run.json"
FORMAT = "tfcollab"
FORMAT_VERSION = 2


def write_record(folder: Path, content: dict[str, Any], threads: int | None) -> None:
    """Write the record last: it lists every other file in the folder as ours."""
    paths = sorted(folder.iterdir())
    files = dict(zip((path.name for path in paths), sha256_of_each(paths, threads), strict=True))
    record = {"format": FORMAT, "format_version": FORMAT_VERSION, **content, "files": files}
    text = json.dumps(record, indent=2, ensure_ascii=False, allow_nan=False)
    # A file name need not be valid Unicode; its stray bytes become JSON escapes.
    (folder / RECORD).write_text(text + "\n", "utf-8", "backslashreplace", newline="")


def find_record(folder: Path) -> dict[str, Any] | None:
    """The folder's record, or None if it has none of ours."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        return None
    version = record.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{folder} was written by a newer tfcollab, in format version {version}. "
            f"This one knows version {FORMAT_VERSION}: upgrade tfcollab."
        )
    return record if isinstance(version, int) and isinstance(record.get("files"), dict) else None
