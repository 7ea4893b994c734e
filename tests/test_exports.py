"""The files that show a result to other programs."""

import csv
from dataclasses import replace

import networkx as nx
import numpy as np

import tfcollab as tfc
from tfcollab._output.views.network import leading_links


def test_graphml_has_every_tf_and_each_link_once(demo):
    result, graph = tfc.load(demo), nx.read_graphml(demo / "network.graphml")
    assert type(graph) is nx.Graph  # A repeated edge would make it a multigraph.
    assert list(graph) == result.tfs["tf"].tolist()
    links = result.links[["tf_a", "tf_b", "weight"]]
    assert sorted(graph.edges(data="weight")) == list(links.itertuples(index=False, name=None))
    for member in result.members.merge(result.clusters, on="cluster").to_dict("records"):
        for name in ("symbol", "cluster", "support", "q_value", "stable", "confounded"):
            assert graph.nodes[member["tf"]][name] == member[name]
    for a, b, inside in graph.edges(data="within_cluster"):
        assert inside is (graph.nodes[a]["cluster"] == graph.nodes[b]["cluster"] != 0)


def test_of_too_many_links_those_inside_clusters_and_the_heaviest_stay(demo):
    result = tfc.load(demo)
    result = replace(result, links=result.links.round())  # With ties.
    ends, weights, inside = leading_links(result, len(result.links))
    assert 10 < inside.sum() < len(inside) - 10
    for most in (0, 10, inside.sum(), inside.sum() + 10):
        kept = np.sort(np.lexsort((-weights, ~inside))[:most])
        assert np.array_equal(leading_links(result, most)[0], ends[:, kept])


def test_the_clusters_are_saved_as_gene_sets(demo):
    lines = [line.split("\t") for line in (demo / "clusters.gmt").read_text().splitlines()]
    members = tfc.load(demo).members.groupby("cluster")["tf"]
    assert {name: tfs for name, _, *tfs in lines} == {f"cluster_{n}": list(m) for n, m in members}


def test_awkward_names_stay_text_in_the_files(awkward, awkward_names, tmp_path):
    folder = awkward.save(tmp_path / "out")
    assert tfc.load(folder) == awkward
    assert set(awkward_names) <= {
        name for _, name in nx.read_graphml(folder / "network.graphml").nodes(data="name")
    }
    for file in [*folder.glob("*.tsv"), folder / "clusters.gmt"]:
        with file.open(newline="") as lines:
            cells = [cell for row in csv.reader(lines, delimiter="\t") for cell in row]
        assert not [cell for cell in cells if cell.startswith("=")]
