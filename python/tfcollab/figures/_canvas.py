"""One look for all figures, without touching matplotlib's global settings."""

from __future__ import annotations

import io
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib import figure
from matplotlib.colors import LinearSegmentedColormap

from .._output.views.colours import INK
from .._output.views.terms import shortened

Arguments = ParamSpec("Arguments")
PAGE_WIDTH = 7.0
"""In inches: two columns of a journal."""

_STYLE: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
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
    printable = "".join(c if c.isprintable() else " " for c in str(text))
    return shortened(printable, most).replace("$", r"\$")


def colour_map(stops: tuple[str, ...]) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("", stops)


def canvas(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")
