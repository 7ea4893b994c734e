"""Binding motifs, as JASPAR and MEME write them, and promoters as FASTA."""

from __future__ import annotations

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from .._base.errors import InputError
from ._files import read_text

_BASES = "ACGT"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NOT_DNA = bytes(set(range(256)) - set(b"ACGTNacgtn"))


class Motif(NamedTuple):
    """Its ``title`` in the file, and the ``counts`` of A, C, G and T at each position."""

    title: str
    counts: list[list[float]]


def read_motifs(source: Any) -> list[Motif]:
    """From a file of many motifs, or a folder of such files."""
    path = _path(source, "motifs")
    motifs: list[Motif] = []
    for file in sorted(path.glob("[!.]*")) if path.is_dir() else [path]:
        text = read_text(file)[0].decode()
        is_meme = re.search(r"(?m)^[ \t]*letter-probability matrix", text)
        found = list(_from_meme(text, file) if is_meme else _from_jaspar(text, file))
        if not found:
            raise InputError(f"{file} holds no motif in the format of JASPAR or MEME.")
        motifs += found
    return motifs


def _path(source: Any, option: str) -> Path:
    if not isinstance(source, str | PathLike):
        raise InputError(f"{option} must be a file, not {type(source).__name__}.")
    return Path(source).expanduser()


def _numbers(line: str) -> list[float]:
    """Empty unless the line holds numbers alone."""
    words = re.sub(r"[\[\]|:]", " ", line).split()
    return list(map(float, words)) if all(map(_NUMBER.fullmatch, words)) else []


def _blocks(text: str, start: str) -> Iterator[tuple[str, list[str]]]:
    """The rest of each line that starts so, and the lines below it."""
    for block in re.split(rf"(?m)^[ \t]*{start}", text)[1:]:
        title, *lines = (line.strip() for line in block.split("\n"))
        yield title, [line for line in lines if line and not line.startswith("#")]


def _damaged(title: str, path: Path, why: str) -> InputError:
    return InputError(f"The motif {title[:60]} in {path} {why}.")


def _from_meme(text: str, path: Path) -> Iterator[Motif]:
    for title, lines in _blocks(text, r"MOTIF[ \t]"):
        title = re.split(r"\s+width\s*=", title)[0]
        at = next((n for n, line in enumerate(lines) if line.startswith("letter-prob")), None)
        if at is None:
            raise _damaged(title, path, "has no letter-probability matrix")
        rows = []
        for line in lines[at + 1 :]:
            if not (row := _numbers(line)):
                break
            rows.append(row)
        if any(len(row) != len(_BASES) for row in rows):
            raise _damaged(title, path, "needs four numbers in each row, for A, C, G and T")
        if (width := re.search(r"\bw\s*=\s*(\d+)", lines[at])) and int(width[1]) != len(rows):
            raise _damaged(title, path, f"has {len(rows)} rows of numbers, but says w= {width[1]}")
        yield Motif(title, rows)


def _from_jaspar(text: str, path: Path) -> Iterator[Motif]:
    """A row for each base or, as HOCOMOCO has it, for each position."""
    blocks = list(_blocks(text, ">"))
    are_positions = any(len(lines) != len(_BASES) for _, lines in blocks)
    for title, lines in blocks:
        letters = "".join(line[0] for line in lines if line[0].isalpha()).upper()
        rows = [_numbers(line[1:] if letters else line) for line in lines]
        if not letters and are_positions:
            counts, is_whole = rows, {len(row) for row in rows} == {len(_BASES)}
        else:
            by_base = dict(zip(letters or _BASES, rows, strict=False))
            ordered = [by_base.get(base, []) for base in _BASES]
            counts = [list(position) for position in zip(*ordered, strict=False)]
            is_whole = len(rows) == len(_BASES) and {len(row) for row in rows} == {len(counts)}
        if not (is_whole and counts):
            raise _damaged(title, path, "needs four equally long rows of counts, for A, C, G and T")
        yield Motif(title, counts)


def read_promoters(source: Any) -> tuple[list[str], list[bytes]]:
    """The headers and the sequences of a FASTA file."""
    path = _path(source, "promoters")
    records = (b"\n" + read_text(path)[0]).split(b"\n>")[1:]
    if not records:
        raise InputError(f"{path} is not a FASTA file: no line starts with >.")
    parts = [record.partition(b"\n") for record in records]
    # BioMart writes a sentence in place of a sequence that it lacks.
    parts = [part for part in parts if part[2].strip() not in (b"", b"Sequence unavailable")]
    letters = b"".join(b"".join(part[2][:1000] for part in parts[:1000]).split())
    if len(letters.translate(None, _NOT_DNA)) <= 0.9 * len(letters):
        raise InputError(f"{path} does not hold DNA. Give the sequence upstream of each gene.")
    return [part[0].decode().strip() for part in parts], [part[2] for part in parts]
