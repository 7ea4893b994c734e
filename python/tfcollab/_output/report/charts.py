"""The charts of a run's report."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray

from ..views import colours
from ..views.expression import LIMIT, Expression, Groups, Profiles
from ..views.network import NetworkMap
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


def network(drawn: NetworkMap) -> Markup:
    traces = [
        lines(drawn.segments(inside=False), "#dde2e7", 0.8),
        lines(drawn.segments(inside=True), "#d3dae0", 0.8),
    ]
    for colour, meaning in drawn.legend.items():
        tfs = drawn.tfs[drawn.tfs["colour"] == colour]
        named = zip(tfs["name"], tfs["tf"], tfs["cluster"], strict=True)
        traces.append(
            _selectable(
                tfs, [f"<b>{literal(n)}</b> {_id(tf, n)}<br>Cluster {c}" for n, tf, c in named]
            )
            | {
                "name": meaning,
                "mode": "markers",
                "marker": {"color": colour, "size": 7},
                "text": [literal(shortened(name, 12)) for name in tfs["name"]],
                "textposition": np.where(tfs["upper"], "top center", "bottom center"),
                "textfont": {"size": 10},
            }
        )
    clusters = drawn.clusters
    about = clusters[["cluster", "size", "standing"]].itertuples(index=False)
    traces.append(
        _selectable(clusters, [f"<b>Cluster {c}</b><br>{n} TFs<br>{said}" for c, n, said in about])
        | {
            "mode": "text",
            "text": clusters["cluster"].astype(str).tolist(),
            "textfont": {"size": 10, "weight": 700},
            "showlegend": False,
        }
    )
    x, y = ([drawn.tfs[axis].min() - 1.5, drawn.tfs[axis].max() + 1.5] for axis in "xy")
    layout = {
        "height": int(np.clip(34 + min(50, 1150 / (x[1] - x[0])) * (y[1] - y[0]), 300, 760)),
        "meta": {"name_width": 6 * np.median([min(len(name), 12) for name in drawn.tfs["name"]])},
        "margin": {"l": 0, "r": 0, "t": 34, "b": 0},
        "xaxis": HIDDEN | {"range": x},
        "yaxis": HIDDEN | {"range": y, "scaleanchor": "x"},
        "annotations": [],
        "showlegend": True,
        "legend": LEGEND["legend"] | {"itemsizing": "constant", "x": 0.005},
    }
    return chart(traces, layout, id="map")


def _id(tf: str, name: str) -> str:
    return "" if tf == name else literal(tf)


def _selectable(points: pd.DataFrame, hints: list[str]) -> Spec:
    places = {axis: points[axis].to_numpy() for axis in "xy"}
    keys = {"meta": "select", "customdata": points["cluster"].tolist()}
    return places | keys | {"hovertext": hints, "hoverinfo": "text"}


def heat_map(profiles: Profiles, sample_names: NDArray[np.object_]) -> Markup:
    """``sample_names`` are of all samples, and literal already."""
    steps = (profiles.values.clip(-LIMIT, LIMIT) * _STEPS).round().astype(np.int8)
    ticks = [-LIMIT, 0, LIMIT]
    trace = {
        "type": "heatmap",
        "z": steps,
        "x": sample_names[profiles.samples],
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
        "yaxis": _named_axis(profiles.tfs) | {"autorange": "reversed"},
    }
    return chart([trace], layout)


def activity(groups: Groups, sample_names: NDArray[np.object_]) -> Markup:
    samples = {
        "x": groups.activity,
        "y": groups.scattered,
        "mode": "markers",
        "marker": {"color": colours.BLUE, "size": 6, "opacity": 0.5},
        "hovertext": sample_names[groups.samples],
        "hoverinfo": "text",
    }
    means = {
        "x": groups.means,
        "mode": "markers",
        "marker": {"symbol": "line-ns", "size": 13, "line": {"color": colours.INK, "width": 2}},
        "hovertemplate": "Mean %{x:.2f}<extra></extra>",
    }
    layout = {
        "height": max(150, 70 + 21 * len(groups.names)),
        "xaxis": {"title": {"text": "Activity"}},
        "yaxis": _named_axis(groups.names) | {"range": [-0.6, len(groups.names) - 0.4]},
    }
    return chart([samples, means], layout)


def _named_axis(names: NDArray[np.object_]) -> Spec:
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
