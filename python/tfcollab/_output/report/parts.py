"""What every report is made of. Plain strings are escaped; only ``Markup`` passes as HTML."""

from __future__ import annotations

import base64
import json
import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

MOST_ROWS = 2_000


@dataclass(frozen=True)
class Section:
    """A titled part of the page, listed in its menu."""

    title: str
    blocks: Sequence[str]

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")


def page(
    *,
    title: str,
    verdict: str,
    explanation: str,
    facts: Mapping[str, int | None],
    warnings: Sequence[str],
    sections: Sequence[Section],
    version: str,
    doubtful: bool = False,
    opening: Sequence[str] = (),
    scripts: Sequence[str] = (),
) -> bytes:
    """One HTML file that needs no other.

    After any ``opening`` come the verdict, main counts and warnings. ``scripts`` are more assets.
    """
    assets, lines = files(__package__) / "assets", Markup("\n").join
    counts = (
        tag("div", tag("dt", label), tag("dd", f"{number:,}"))
        for label, number in facts.items()
        if number is not None
    )
    aside = tag("aside", tag("h4", "Worth a second look"), bullets(warnings), id="warnings")
    frame = Markup((assets / "page.html").read_text("utf-8")).format(
        title=title,
        style=Markup((assets / "report.css").read_text("utf-8")),
        menu=lines(tag("a", one.title, href=f"#{one.anchor}") for one in sections),
        opening=lines(opening),
        mood="doubtful" * doubtful,
        verdict=verdict,
        explanation=explanation,
        facts=lines(counts),
        warnings=aside if warnings else "",
        sections=lines(
            tag("section", tag("h2", one.title), lines(one.blocks), id=one.anchor)
            for one in sections
        ),
        version=version,
    )
    # Found as a file: importing plotly's figure classes would take longer than the whole report.
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    start, end, rest = frame.encode().rpartition(b"</body>")
    inlined = [start]
    for file in (plotly, *(assets / name for name in ("report.js", *scripts))):
        inlined += [b"<script>", file.read_bytes(), b"</script>\n"]
    return b"".join([*inlined, end, rest])


def tag(name: str, *content: str, **attributes: object) -> Markup:
    """An element. In the name of an attribute, ``_`` stands for ``-``, and ``css`` for class."""
    listed = "".join(
        f' {"class" if key == "css" else key.replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
    )
    inner = "".join(part if isinstance(part, Markup) else escape(part) for part in content)
    return Markup(f"<{name}{listed}>{inner}</{name}>")


def note(text: str) -> Markup:
    """A quiet paragraph that says how to read what is next to it."""
    return tag("p", text, css="note")


def card(title: str, *blocks: str) -> Markup:
    return tag("div", tag("h4", title), *blocks, css="card")


def grid(*blocks: str) -> Markup:
    """Blocks side by side, where there is room."""
    return tag("div", *blocks, css="grid")


def bullets(sentences: Iterable[str]) -> Markup:
    return tag("ul", *(tag("li", sentence) for sentence in sentences))


def panels(noun: str, contents: Mapping[Any, tuple[str, Markup]]) -> Markup:
    """Shows one of many (label, content) at a time, chosen by key. A page has one such block.

    A table's row or a point of a chart can select a key, and the page's address remembers it.
    """
    options = (tag("option", label, value=key) for key, (label, _) in contents.items())
    steps = (("Previous", -1), ("Next", 1))
    buttons = (tag("button", text, type="button", data_step=step) for text, step in steps)
    chooser = tag("select", *options, id="chooser", aria_label=noun)
    kept = (tag("template", html, id=f"panel-{key}") for key, (_, html) in contents.items())
    return tag("div", tag("div", chooser, *buttons, css="controls"), tag("div", id="panel"), *kept)


def row_finder(label: str) -> Markup:
    """A box that narrows the tables of its section, or else of the page, to rows with a word."""
    box = Markup('<input type="search" autocomplete="off" aria-label="{0}" placeholder="{0}">')
    return tag("div", box.format(label), tag("span", role="status"), css="controls finder")


@dataclass(frozen=True)
class Column:
    """A column to show. With a ``format`` it holds numbers; ``css`` is for its cells."""

    name: str
    label: str
    format: str = ""
    help: str = ""
    css: str = ""

    @property
    def is_number(self) -> bool:
        return bool(self.format) or self.css == "number"


def table(
    frame: pd.DataFrame,
    columns: Sequence[Column],
    *,
    select: str | None = None,
    sortable: bool = True,
) -> Markup:
    """A sortable table of those ``columns`` that have any value.

    Clicking a row selects the key in its column ``select``.
    """
    columns = _filled(frame, columns)
    return _table(columns, _rows(frame.head(MOST_ROWS), columns, select), len(frame), sortable)


def tables_by(
    frame: pd.DataFrame, columns: Sequence[Column], *, by: str, most: int, select: str | None = None
) -> dict[Any, Markup]:
    """One table for each value of the column ``by``, of ``most`` rows at most."""
    columns, shown = _filled(frame, columns), frame.groupby(by).head(most)
    rows, totals = _rows(shown, columns, select), frame[by].value_counts().to_dict()
    return {
        key: _table(columns, [rows[at] for at in positions], totals[key])
        for key, positions in shown.groupby(by).indices.items()
    }


def _filled(frame: pd.DataFrame, columns: Sequence[Column]) -> list[Column]:
    def has_values(values: pd.Series[Any]) -> bool:
        return bool((values.notna() & (values != "")).any())

    return [c for c in columns if c.name in frame and has_values(frame[c.name])]


def _rows(frame: pd.DataFrame, columns: Sequence[Column], select: str | None) -> list[str]:
    starts = ["<tr>"] * len(frame)
    if select is not None:
        starts = [f'<tr tabindex="0" data-select="{escape(str(key))}">' for key in frame[select]]
    cells = [_cells(frame[column.name], column) for column in columns]
    return ["".join(row) + "</tr>" for row in zip(starts, *cells, strict=True)]


def _cells(values: pd.Series[Any], column: Column) -> list[str]:
    """Each distinct value is formatted once. A gap has code -1, and becomes an empty cell."""
    codes, distinct = pd.factorize(values)
    css = "number" if column.format else column.css
    start = f'<td class="{css}">' if css else "<td>"
    texts = [escape(format(value, column.format)) for value in distinct.tolist()]
    cells = np.array([f"{start}{text}</td>" for text in [*texts, ""]], dtype=object)
    return list(cells[codes])


def _table(
    columns: Sequence[Column], rows: Sequence[str], total: int, sortable: bool = True
) -> Markup:
    label = '<button type="button">{}</button>' if sortable else "{}"
    head = "".join(
        f'<th class="{"number" if c.is_number else "text"}" title="{escape(c.help)}">'
        f"{label.format(escape(c.label))}</th>"
        for c in columns
    )
    body = f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    left_out = note(f"The first {len(rows):,} of {total:,} rows.") if total > len(rows) else ""
    return Markup(f'<div class="table"><table>{body}</table></div>{left_out}')


def chart(
    traces: Sequence[Mapping[str, Any]], layout: Mapping[str, Any], **attributes: object
) -> Markup:
    """A plotly.js chart, from plain values and arrays. Users' text must go through :func:`literal`.

    Clicking a point of a trace with ``meta="select"`` shows the panel named by its ``customdata``.
    """
    return tag("div", data({"traces": traces, "layout": layout}), css="chart", **attributes)


def literal(text: object) -> str:
    """Text that plotly.js will not read as its own kind of HTML."""
    return escape(str(text), quote=False)


def data(value: Any) -> Markup:
    """Values for the page's script. Without a ``<`` in them, nothing can end their element."""
    text = json.dumps(value, separators=(",", ":"), default=_typed_array, allow_nan=False)
    safe = text.replace("<", "\\u003c")
    return Markup(f'<script type="application/json">{safe}</script>')


def packed(value: Any) -> dict[str, str]:
    """An array, or else JSON, deflated for ``unpacked`` in report.js."""
    if isinstance(value, np.ndarray):
        kind = value.dtype.str[1:]
        # The digits of fractions do not repeat, so searching them would only take time.
        deflated = zlib.compress(value.astype(f"<{kind}").tobytes(), int(value.dtype.kind != "f"))
    else:
        kind, deflated = "json", zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)
    return {"kind": kind, "deflated": base64.b64encode(deflated).decode()}


def _typed_array(values: Any) -> Any:
    """Arrays travel in plotly's binary form, which is smaller and quicker than digits."""
    if isinstance(values, np.generic):
        return values.item() if math.isfinite(values.item()) else None
    if values.dtype.kind not in "fiu" or not values.size:
        return values.tolist()
    kind = "i1" if values.dtype == np.int8 else "f4" if values.dtype.kind == "f" else "i4"
    packed = base64.b64encode(np.ascontiguousarray(values, dtype=f"<{kind}").data).decode()
    return {"dtype": kind, "bdata": packed, "shape": ",".join(map(str, values.shape))}
