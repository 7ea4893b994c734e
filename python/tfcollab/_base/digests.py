"""Checksums of files."""

from __future__ import annotations

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .memory import most_threads


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_of_each(paths: list[Path], threads: int | None) -> list[str]:
    with ThreadPoolExecutor(most_threads(threads)) as pool:
        return list(pool.map(sha256, paths))


def file_checksum(path: Path) -> dict[str, Any]:
    """Only the name is kept of the path, since results get shared."""
    if path.is_dir():
        files = {file.name: sha256(file) for file in sorted(path.iterdir()) if file.is_file()}
        return {"file": path.resolve().name, "files": files}
    return {"file": path.name, "sha256": sha256(path) if path.is_file() else None}
