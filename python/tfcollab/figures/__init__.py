"""Figures for a paper, drawn from the tables of an analysis.

Each function returns a matplotlib figure. Its ``savefig`` writes SVG or PDF with editable text, or
PNG at 300 dots per inch.

Examples
--------
>>> import tfcollab as tfc
>>> data = tfc.datasets.simulate(clusters=2, cluster_size=5)
>>> result = tfc.run(data.expression, data.tfs)
>>> tfc.figures.heatmap(result, cluster=1).axes[0].get_title(loc="left")
'Cluster 1'
"""

from ._cluster import activity, enrichment, heatmap, profiles
from ._comparisons import cluster_bars, cumulative_indices, overlap
from ._conditions import changes, responses
from ._genes import cluster, regulators
from ._network import network, sccm
from ._saving import save_all

__all__ = [
    "activity",
    "changes",
    "cluster",
    "cluster_bars",
    "cumulative_indices",
    "enrichment",
    "heatmap",
    "network",
    "overlap",
    "profiles",
    "regulators",
    "responses",
    "save_all",
    "sccm",
]
