"""Text in a form that a spreadsheet shows as it is."""

from __future__ import annotations

import re

# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
# Text that starts with an apostrophe gets one too, so that reading can always drop the first.
_NEEDS_APOSTROPHE = re.compile(r"['\t\r\n]|\s*[=+\-@]")
# Some spreadsheets also split at commas and semicolons, which could expose a formula.
_NEEDS_QUOTES = re.compile(r'["\t\r\n]|[,;]\s*[=+\-@]')
_NEEDS_A_LOOK = re.compile(r"""['"\t\r\n=+\-@]""")


def as_text_cell(text: str) -> str:
    if not _NEEDS_A_LOOK.search(text):
        return text
    if _NEEDS_APOSTROPHE.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def from_text_cell(cell: str) -> str:
    """Without an apostrophe that :func:`as_text_cell` would have added."""
    return cell[1:] if cell[:1] == "'" and _NEEDS_APOSTROPHE.match(cell, 1) else cell
