"""One look for all figures, without touching matplotlib's global settings."""

from __future__ import annotations

import io
import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib import figure
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.font_manager import FontProperties, get_font_names
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from .._output.views.colours import INK
from .._output.views.terms import shortened

Arguments = ParamSpec("Arguments")
PAGE_WIDTH = 7.0
"""In inches: two columns of a journal."""

_FONTS = ["Arial", "Liberation Sans", "DejaVu Sans"]
_STYLE: Any = {
    # By name, so that text keeps the width that it was measured at, whoever draws it.
    "font.family": [*filter(get_font_names().__contains__, _FONTS), "sans-serif"],
    "font.sans-serif": _FONTS,
    "font.size": 8,
    "text.color": INK,
    "text.usetex": False,
    "text.parse_math": True,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "savefig.dpi": 300,
    # Text stays text, and saving twice gives the same ids.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "tfcollab",
}


class Figure(figure.Figure):
    """A figure that keeps its text editable however it is saved."""

    def savefig(self, *args: Any, **options: Any) -> None:
        with mpl.rc_context(_STYLE):
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=130)
        return image.getvalue()


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @wraps(draw)
    def drawn(*args: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with mpl.rc_context(_STYLE):
            return draw(*args, **options)

    return drawn


def literal(text: object, most: int = 30) -> str:
    """Users' text, which matplotlib would typeset as a formula between two dollar signs."""
    return shortened(_printable(text), most).replace("$", r"\$")


def fitted(text: str, inches: float, size: float, lines: int = 1, *, bold: bool = False) -> str:
    """Literal text, broken into lines no wider than this, and cut short if it needs more."""
    text = " ".join(_printable(text).split())[: round(50 * inches * lines)].rstrip()
    letters = len(text)
    while letters:
        rows = textwrap.wrap(text, letters, break_on_hyphens=False)
        rows[lines - 1 :] = [shortened(" ".join(rows[lines - 1 :]), letters)]
        excess = max(width_of(row, size, bold=bold) for row in rows) / inches
        if excess <= 1:
            return "\n".join(literal(row, letters) for row in rows if row)
        letters = min(letters - 1, int(1.1 * letters / excess))
    return ""


@lru_cache(1024)
def width_of(text: str, size: float, *, bold: bool = False) -> float:
    """In inches, with a little to spare, since each format rounds letters in its own way."""
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    return 1.05 * float(text_to_path.get_text_width_height_descent(text, font, False)[0]) / 72


def _printable(text: object) -> str:
    return "".join(c if c.isprintable() else " " for c in str(text))


def colour_map(stops: tuple[str, ...]) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("", stops)


def canvas(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def key(label: str, colour: str, **style: Any) -> Line2D:
    """An entry of a legend: a dot, unless the style says otherwise."""
    dot: dict[str, Any] = {"marker": "o", "ms": 5, "ls": ""}
    guard = " " * label.startswith("_")  # Or matplotlib would hide it.
    return Line2D([], [], color=colour, label=guard + literal(label, 70), **dot | style)


def finished(axes: Axes, title: str, note: str = "", keys: Sequence[Line2D] = ()) -> Figure:
    """The figure of these axes, grown by a title above, and a note and a legend below."""
    whole = axes.figure
    assert isinstance(whole, Figure)
    room, added = whole.get_figwidth() - 0.2, 0.0
    if title:
        heading = axes.set_title(fitted(title, room, 9, 3, bold=True), x=0.05 / room)
        # From the figure's edge, as long labels can leave the axes too narrow for a title.
        edge = blended_transform_factory(whole.transFigure, axes.transAxes)
        heading.set_transform(edge + ScaledTranslation(0, 0.08, whole.dpi_scale_trans))
        added += heading.get_window_extent().height
    if note.strip() or keys:
        widths = [width_of(str(key.get_label()), 7) + 0.29 for key in keys] or [0]
        legend = whole.legend(
            handles=keys or [Line2D([], [], ls="", label=" ")],
            ncols=len(widths) if sum(widths) <= room else max(1, int(room / max(widths))),
            title=fitted(note, room, 7, 6),
            loc="outside lower left",
            alignment="left",
            fontsize=7,
            title_fontsize=7,
            handlelength=1.2,
            handletextpad=0.5,
            columnspacing=1.2,
            borderpad=0,
        )
        added += legend.get_window_extent().height
    whole.set_figheight(whole.get_figheight() + added / whole.dpi + 0.15)
    return whole
