"""Lines and fields of delimited text, for matrices and small tables alike."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_VALUE = r"(NA|-?\d+([.,]\d+)?([eE][-+]?\d+)?)"
_SPACED_VALUES = re.compile(rf"\s({_VALUE} +){{2}}{_VALUE}\s*$")


class Line(NamedTuple):
    start: int
    text: str
    end: int


def lines_from(data: bytes, start: int) -> Iterator[Line]:
    """The lines that hold more than separators."""
    while start < len(data):
        end = data.find(b"\n", start) + 1 or len(data)
        if (text := data[start:end].decode().rstrip("\n")).strip(' \t,;"'):
            yield Line(start, text, end)
        start = end


def delimiter_of(lines: Sequence[str], *, spaces: bool = True) -> str:
    """What parts the fields of these typical lines. Spaces come last, since names hold them too."""
    lines = [re.sub(r'"[^"]*"', "q", line) for line in lines]

    def evenness(mark: str) -> tuple[int, int, int]:
        """How many lines hold the mark, how many hold it equally often, and how often that is."""
        counts = Counter(line.count(mark) for line in lines if mark in line)
        often, alike = (counts.most_common(1) or [(0, 0)])[0]
        # Between semicolons, every field can have a decimal comma.
        return counts.total(), alike, often - (mark == ",")

    if spaces and 2 * sum(bool(_SPACED_VALUES.search(line[-200:])) for line in lines) > len(lines):
        return " "
    marks = ["\t", max(";,", key=evenness), *" " * spaces]
    return next((mark for mark in marks if 2 * evenness(mark)[0] >= len(lines)), "\t")


def split(text: str, delimiter: str) -> list[str]:
    """One line's fields, without padding or quotes."""
    if delimiter == " ":
        text = re.sub(r"[ \t]+", " ", text.strip())
    fields = text.split(delimiter)
    if '"' in text and max(map(len, fields)) < csv.field_size_limit():
        try:
            fields = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return [text]
    return [field.strip() for field in fields]
