"""From a path to plain UTF-8 text, whatever it was packed in."""

from __future__ import annotations

import bz2
import codecs
import csv
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._base.errors import InputError
from .._base.memory import require_memory
from .._base.wording import some

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
TOO_LARGE = "Use more memory or fewer genes; single cells need far less as h5ad or 10x files."


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn the many ways in which a library can fail on a file into one message."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except (IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
    except Exception as error:
        raise InputError(
            f"{path} cannot be read as {kind} ({error}). "
            "If it is cut short or damaged, download or save it again."
        ) from error


def read_text(path: Path, *, sheet: str | None = None) -> tuple[bytes, str | None]:
    """A file as UTF-8 with line feeds and, for a workbook, the name of the sheet that was read."""
    # What a file holds decides, since sequencing centres name plain text ".xls" and browsers
    # unpack ".gz" files without renaming them.
    with reading(path, "a table"):
        require_memory(2 * path.stat().st_size, f"Reading {path}", TOO_LARGE)
        data = path.read_bytes()
        for magic, opener in _OPENERS.items():
            if data.startswith(magic):
                data = _unpack(opener(io.BytesIO(data)), path)
        if data.startswith(_ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            files = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if {"[Content_Types].xml", "mimetype"} & set(files):
                return _sheet_as_text(data, path, sheet)
            if len(files) != 1:
                raise InputError(f"{path} holds {some(files)}. Unpack it and give one file.")
            data = _unpack(archive.open(files[0]), path)
        if data.startswith(_OLD_EXCEL):
            return _sheet_as_text(data, path, sheet)
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data.decode("utf-16").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    _check_text(data, path)
    return data, None


def row_at(data: bytes, offset: int) -> int:
    """The row, as an editor numbers it, in which a byte lies."""
    return data.count(b"\n", 0, offset) + 1


def _unpack(file: Any, path: Path) -> bytes:
    unpacked = io.BytesIO()
    try:
        while block := file.read1(2**24):
            unpacked.write(block)
            if (size := unpacked.tell()) >> 26 != (size - len(block)) >> 26:
                require_memory(3 * size, f"Unpacking just the start of {path}", TOO_LARGE)
    except (EOFError, zlib.error):
        data = unpacked.getvalue()
        last = data[data.rfind(b"\n") + 1 :]
        column = max(map(last.count, (b"\t", b",", b";"))) + 1
        raise InputError(
            f"{path}, row {row_at(data, len(data))}, column {column}: the compressed file is "
            "cut short or damaged here. Download or copy it again."
        ) from None
    return unpacked.getvalue()


def _check_text(data: bytes, path: Path) -> None:
    if not data or data.isspace():
        raise InputError(f"{path} is empty.")
    if data.count(0, 0, 1000) > 3:
        raise InputError(
            f"{path} is not a table of text. Unpack archives and compressed h5 files first; "
            "from R, save a matrix with write.csv()."
        )
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}, row {row_at(data, error.start)}: this is not UTF-8 text. "
            'Save the file again as UTF-8 (in Excel, as "CSV UTF-8" or as a workbook).'
        ) from None


def _sheet_as_text(data: bytes, path: Path, name: str | None) -> tuple[bytes, str]:
    """The named sheet, or else the largest, with tabs: so workbooks follow the rules of text."""
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if name is not None and name not in book.sheet_names:
        raise InputError(f"{path} has no sheet {name!r}, only {some(book.sheet_names)}.")
    names = [name] if name else book.sheet_names
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    if not sheet.height:
        raise InputError(f"{path} is empty.")
    text = io.StringIO()
    text.write("\n" * (sheet.start or (0, 0))[0])  # Keeps the row numbers that Excel shows.
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        # Excel holds the id 7157 as 7157.0.
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheet.to_python()
    )
    return text.getvalue().encode(), sheet.name
