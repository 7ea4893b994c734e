"""The whitened method, against its definition in NumPy."""

import numpy as np
import pandas as pd
import pytest

import tfcollab as tfc
from tfcollab import _core

QUICK = {"permutations": 0, "resamples": 0}


def unit(rows):
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def defined(values, tfs, k=100):
    """The lists, their scores, the weights and the clusters. ``tfs`` are rising row numbers."""
    damped = unit(np.arcsinh(unit(values) * values.shape[1] ** 0.5 / 2))
    spectrum, axes = np.linalg.eigh(damped.T @ damped)
    rows = unit(damped @ (axes / np.sqrt(spectrum / spectrum.mean() + 1)) @ axes.T)
    scores, own = rows[tfs] @ rows.T, np.arange(len(tfs))
    scores[own, tfs] = -1
    lists = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    counts = np.zeros(scores.shape, np.float32)
    counts[own[:, None], lists], counts[own, tfs] = np.arange(k, 0, -1), k
    products = (counts @ counts.T).astype(float)
    weights = np.round(1e4 * products / np.sqrt(np.outer(*[products.diagonal()] * 2)))
    np.fill_diagonal(weights, 0)
    bar = np.sort(weights, axis=1)[:, -2] / 2
    network = tfc.Network.from_frame(weights * (weights >= np.maximum.outer(bar, bar)), k=10_000)
    labels = tfc.decompose(network, edge_threshold=0).labels
    return lists, np.take_along_axis(scores, lists, axis=1), weights * k / 1e4, labels


def check(data):
    result = tfc.run(data.expression, data.tfs, normalize="none", **QUICK)
    genes = data.matrix.genes
    lists, scores, weights, labels = defined(data.matrix.values, genes.get_indexer(data.tfs))
    assert (result.top_genes["gene"] == genes[lists.ravel()]).mean() > 0.998
    assert np.allclose(result.top_genes["score"], scores.ravel(), atol=1e-5)
    assert np.abs(result.network.to_frame().to_numpy() - weights).max() < 0.3
    found = result.members.set_index("tf")["cluster"].reindex(data.tfs, fill_value=0).to_numpy()
    ours, theirs = ((one[:, None] == one) & (one > 0) for one in (found, labels))
    assert (ours & theirs).sum() > 0.99 * (ours | theirs).sum()


@pytest.fixture(scope="module")
def data():
    return tfc.datasets.simulate(replicates=3)


def test_the_default_follows_its_definition(data):
    check(tfc.prepare(data.expression, data.tfs))


@pytest.mark.parametrize("name", ["ecoli_precise", "yeast_stress", "arabidopsis_small"])
def test_it_does_so_on_real_data(shared_data, name):
    check(tfc.prepare(*(shared_data / "data" / name / f for f in ("expression.tsv.gz", "tfs.txt"))))


def test_the_single_stages_give_what_run_does(data):
    result = tfc.run(data.expression, data.tfs, **QUICK)
    top = tfc.top_genes(data.expression, data.tfs, measure="whitened")
    network = tfc.build_network(top)
    assert (result.parameters["measure"], result.parameters["links"]) == ("whitened", "ranked")
    assert result.top_genes.equals(top.to_frame())
    assert result.network == network == tfc.Network.from_frame(network.to_frame(), k=100)
    assert result.members[["tf", "cluster"]].equals(tfc.decompose(network).members)
    scores = tfc.associate(data.expression.loc[top.tfs], data.expression, measure="whitened")
    listed = result.top_genes.set_index(["tf", "gene"])["score"]
    assert np.allclose(scores.stack()[listed.index], listed, atol=1e-5)


def test_ranked_edges_keep_the_count_of_shared_genes(data):
    top = tfc.top_genes(data.expression, data.tfs, measure="whitened")
    ranked, counted = (
        tfc.build_network(top, links=links).edges() for links in ("ranked", "counted")
    )
    shared = ranked.drop(columns="weight").rename(columns={"shared": "weight"})
    merged = shared[shared["weight"] > 0].merge(counted, on=["tf_a", "tf_b"])
    assert merged["weight_x"].equals(merged["weight_y"])
    assert len(merged) > 0.9 * len(counted)
    assert ranked["weight"].between(0, 100).all()


def test_a_published_measure_gives_the_published_method(data):
    result = tfc.run(data.expression, data.tfs, measure="spearman", **QUICK)
    network = tfc.build_network(tfc.top_genes(data.expression, data.tfs))
    assert (network.links, result.network) == ("counted", network)


def test_instruction_sets_give_the_same_clusters(data, monkeypatch):
    results = []
    for name in _core.instruction_sets():
        monkeypatch.setenv("TFCOLLAB_SIMD", name)
        results.append(tfc.run(data.expression, data.tfs))
    for other in results[1:]:
        pd.testing.assert_frame_equal(other.clusters, results[0].clusters, atol=1e-6)
        pd.testing.assert_frame_equal(other.top_genes, results[0].top_genes, atol=1e-6)


def test_evaluate_has_the_clusters_of_run_with_every_algorithm(data):
    algorithms = ["ssga", "msga", "triple_link", "mcl", "affinity"]
    found = tfc.evaluate(data.expression, data.tfs, measures="whitened", algorithms=algorithms)
    for algorithm, setting in zip(algorithms, found.settings["setting"], strict=True):
        result = tfc.run(data.expression, data.tfs, algorithm=algorithm, **QUICK)
        members = found.clusters[found.clusters["setting"] == setting]["members"]
        assert members.tolist() == result.clusters["members"].tolist()
        for planted in data.clusters:
            assert len({result.explain(tf).cluster for tf in planted} - {None}) == 1
