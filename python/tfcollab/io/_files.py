"""From a path to plain UTF-8 text, whatever it was packed in."""

from __future__ import annotations

import csv
import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from .._base.errors import InputError
from .._base.memory import require_memory
from .._base.wording import some

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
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


def read_text(path: Path, *, sheet: str | None = None) -> tuple[bytes, list[str]]:
    """A file as UTF-8 with line feeds. For a workbook, also the sheet read and those like it."""
    # What a file holds decides, since sequencing centres name plain text ".xls" and browsers
    # unpack ".gz" files without renaming them. So xopen is not told the name.
    with reading(path, "a table"):
        require_memory(2 * path.stat().st_size, f"Reading {path}", TOO_LARGE)
        data = _unpack(xopen(io.BytesIO(path.read_bytes()), "rb", threads=0), path)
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
    text = data if data.isascii() else _as_utf8(data)
    if text is None or text.count(0, 0, 1000) > 3:
        raise InputError(
            f"{path} is not a table of text in UTF-8, UTF-16 or Windows-1252. Unpack archives and "
            "compressed h5 files first; from R, save a matrix with write.csv()."
        )
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text, []


def row_at(data: bytes, offset: int) -> int:
    """The row, as an editor numbers it, in which a byte lies."""
    return data.count(b"\n", 0, offset) + 1


def _unpack(file: IO[bytes], path: Path) -> bytes:
    if isinstance(file, io.BytesIO):  # Nothing was packed, and a copy would cost time.
        return file.getvalue()
    unpacked = io.BytesIO()
    while unpacked.write(file.read(2**18)):
        require_memory(3 * unpacked.tell(), f"Unpacking just the start of {path}", TOO_LARGE)
    return unpacked.getvalue()


def _as_utf8(data: bytes) -> bytes | None:
    from charset_normalizer import from_bytes

    # Tables are no prose, so the first encoding that fits is taken, however odd the text looks.
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return str(min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding))).encode() if fits else None


def _sheet_as_text(data: bytes, path: Path, name: str | None) -> tuple[bytes, list[str]]:
    """The named sheet or the largest visible one, with tabs: so workbooks follow text's rules."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if name is not None and name not in book.sheet_names:
        raise InputError(f"{path} has no sheet {name!r}, only {some(book.sheet_names)}.")
    visible = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
    names = [name] if name else visible or book.sheet_names
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    sheet, *others = sorted(sheets, key=lambda sheet: -sheet.height * sheet.width)
    if not sheet.height:
        raise InputError(f"{path} is empty.")
    text = io.StringIO()
    text.write("\n" * (sheet.start or (0, 0))[0])  # Keeps the row numbers that Excel shows.
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        # Excel holds the id 7157 as 7157.0.
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheet.to_python()
    )
    alike = [other.name for other in others if 2 * other.height > sheet.height]
    return text.getvalue().encode(), [sheet.name, *alike]
