"""The charts of a run's report."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray

from ..views import colours
from ..views.expression import LIMIT, Expression, Groups, Profiles
from ..views.terms import shortened
from .parts import chart, literal

Spec = dict[str, Any]
HIDDEN: Spec = {"visible": False}
LEGEND: Spec = {"showlegend": True, "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"}}
MOST_POINTS, MOST_COLOURS = 3_000, 7
_STEPS = 40  # Of colour per standard deviation, so that a value fits in one byte.


def colour_scale(stops: tuple[str, ...]) -> list[tuple[float, str]]:
    return [(at / (len(stops) - 1), colour) for at, colour in enumerate(stops)]


def lines(segments: NDArray[np.float64], colour: str, width: float) -> Spec:
    """Many separate lines as one trace: a gap follows each."""
    x, y = np.pad(segments, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
    look = {"line": {"color": colour, "width": width}, "hoverinfo": "skip", "showlegend": False}
    return {"x": x, "y": y, "mode": "lines", **look}


def heat_map(profiles: Profiles) -> Markup:
    steps = (profiles.values.clip(-LIMIT, LIMIT) * _STEPS).round().astype(np.int8)
    ticks = [-LIMIT, 0, LIMIT]
    trace = {
        "type": "heatmap",
        "z": steps,
        "x": _names_of(profiles.samples),
        "zmin": -LIMIT * _STEPS,
        "zmax": LIMIT * _STEPS,
        "colorscale": colour_scale(colours.LOW_TO_HIGH),
        "colorbar": {
            "tickvals": [tick * _STEPS for tick in ticks],
            "ticktext": ticks,
            "title": {"text": "z-score", "side": "right", "font": {"size": 12}},
            "thickness": 10,
            "outlinewidth": 0,
            "lenmode": "pixels",
            "len": 110,
            "y": 1,
            "yanchor": "top",
        },
        "hovertemplate": "%{y}<br>%{x}<extra></extra>",
    }
    title = {"text": "Samples, from least to most active"}
    layout = {
        "height": max(150, 60 + 14 * len(steps)),
        "xaxis": {"type": "category", "showticklabels": False, "ticks": "", "title": title},
        "yaxis": named_axis(profiles.tfs) | {"autorange": "reversed"},
    }
    return chart([trace], layout)


def activity(groups: Groups) -> Markup:
    samples = {
        "x": _rough(groups.activity),
        "y": _rough(groups.scattered),
        "mode": "markers",
        "marker": {"color": colours.BLUE, "size": 6, "opacity": 0.5},
        "hovertext": _names_of(groups.samples),
        "hoverinfo": "text",
    }
    layout = {
        "height": max(150, 70 + 21 * len(groups.names)),
        "xaxis": {"title": {"text": "Activity"}},
        "yaxis": named_axis(groups.names) | {"range": [-0.6, len(groups.names) - 0.4]},
    }
    return chart([samples, mean_marks(groups.means)], layout)


def _names_of(samples: NDArray[np.intp]) -> Spec:
    """The page holds the samples' names once, and answers.js puts them in."""
    return {"samples": samples.tolist()}


def _rough(places: NDArray[np.float64]) -> NDArray[np.float64]:
    """Finer than a pixel, and with few enough digits to deflate well."""
    return (places * 64).round() / 64


def mean_marks(means: NDArray[np.float64]) -> Spec:
    """A bar across each row of dots."""
    bar = {"symbol": "line-ns", "size": 13, "line": {"color": colours.INK, "width": 2}}
    hint = "Mean %{x:.2f}<extra></extra>"
    return {"x": means, "mode": "markers", "marker": bar, "hovertemplate": hint}


def named_axis(names: Collection[str]) -> Spec:
    """Rows go by number, since two of them may have one name."""
    texts = [literal(shortened(name, 30)) for name in names]
    ticks = {"tickvals": list(range(len(names))), "ticktext": texts, "tickfont": {"size": 11}}
    return ticks | {"ticks": "", "ticklabelstandoff": 4}


def components(expression: Expression) -> Markup:
    """The samples, coloured by the column whose largest groups lie furthest apart."""
    scores, shares = expression.components()
    x, y = scores

    def coloured(codes: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:MOST_COLOURS]

    def separation(column: str) -> float:
        codes = expression.groupings[column][0]
        parts = [scores[:, codes == code] for code in coloured(codes)]
        between = sum((part.sum(axis=1) ** 2).sum() / part.shape[1] for part in parts)
        # Each group explains one sample's worth by chance.
        return round(float(between - len(parts) * scores.var(axis=1).sum()), 3)

    column = max(expression.groupings, key=separation, default=None)
    codes, names = np.full(len(x), -1), np.array([], dtype=object)
    if column is not None:
        codes, names = expression.groupings[column]
    largest = coloured(codes)
    groups = [(codes == code, names[code], colours.category(at)) for at, code in enumerate(largest)]
    drawn = np.arange(len(x)) % -(-len(x) // MOST_POINTS) == 0
    traces = [
        {
            "x": x[chosen & drawn],
            "y": y[chosen & drawn],
            "name": literal(shortened(name, 22)),
            "mode": "markers",
            "marker": {"color": colour, "size": 7, "opacity": 0.75},
            "hovertext": [literal(sample) for sample in expression.sample_names[chosen & drawn]],
            "hoverinfo": "text",
        }
        for chosen, name, colour in [*groups, (~np.isin(codes, largest), "other", colours.GREY)]
        if chosen.any()
    ]
    axes = {
        f"{axis}axis": {"title": {"text": f"PC{at + 1} ({shares[at]:.0%})"}}
        for at, axis in enumerate("xy")
    }
    legend = {
        "showlegend": column is not None,
        "legend": {"title": {"text": literal(column), "font": {"size": 12}}},
    }
    return chart(traces, {"height": 340, **axes, **legend})


def weights(counts: pd.DataFrame, bar: float) -> Markup:
    looks = {"null": ("null copies", colours.GREY), "observed": ("observed", colours.BLUE)}
    traces = []
    for column, (name, colour) in looks.items():
        seen = counts[(counts[column] > 0) & (counts["weight"] > 0)]
        points = {"x": seen["weight"].to_numpy(), "y": seen[column].to_numpy(float)}
        look = {"mode": "lines+markers", "line": {"color": colour}, "marker": {"size": 4}}
        traces.append(points | look | {"name": name})
    dotted = {"color": colours.INK, "width": 1, "dash": "dot"}
    across = {"type": "line", "x0": bar, "x1": bar, "yref": "paper", "y0": 0, "y1": 1}
    layout = {
        "height": 340,
        "xaxis": {"title": {"text": "Weight: the overlap of two TFs' lists"}},
        "yaxis": {
            "title": {"text": "Pairs of TFs"},
            "type": "log",
            "dtick": 1,
            "tickformat": ",~g",
        },
        "shapes": [across | {"line": dotted}] if bar else [],
    }
    return chart(traces, layout | LEGEND)
