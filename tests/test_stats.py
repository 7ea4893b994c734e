import importlib.util
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.stats import rankdata

import tfcollab as tfc
from tfcollab._analyses.result import verdict
from tfcollab._base.fdr import from_null
from tfcollab._base.options import ALGORITHMS, MEASURES
from tfcollab._stats import blocks_of
from tfcollab.datasets import simulate


def bench(name):
    path = Path(__file__).parents[1] / "benches" / f"{name}.py"
    spec = importlib.util.spec_from_file_location(name, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


calibration, support = bench("calibration"), bench("support")


@pytest.fixture(scope="module")
def data():
    return simulate(genes=800, replicates=3, noise=1.2, counts=True)


@pytest.fixture(scope="module")
def result(data):
    return tfc.run(data.expression, data.tfs, k=50)


@pytest.mark.parametrize("design", calibration.DESIGNS)
def test_chance_is_rarely_significant(design):
    some, false, found = calibration.tally(calibration.DESIGNS[design], runs=6)
    assert some >= 3
    assert false <= 1
    assert found == (6 if "planted" in design else 0)


@pytest.mark.parametrize(
    "option",
    [*({"measure": m} for m in MEASURES), *({"algorithm": a} for a in ALGORITHMS)],
    ids=str,
)
def test_every_setting_tells_a_planted_cluster_from_noise(option):
    _, false, found = calibration.trial(
        calibration.PLANTED | {"genes": 800, "tfs": 50}, 0, **option
    )
    assert found
    assert not false


def test_replicates_taken_as_independent_would_make_noise_significant():
    data = simulate(clusters=0, tfs=100, replicates=10)
    sheet = data.samples.assign(own=data.samples.index)
    wrong, right = (
        tfc.run(data.expression, data.tfs, samples=sheet, replicates=column, resamples=0).clusters
        for column in ("own", "condition")
    )
    assert wrong["significant"].all()
    assert not right["significant"].any()


def test_removing_small_batches_makes_nothing_significant():
    data = simulate(clusters=0, tfs=100, samples=30)
    sheet = data.samples.assign(pair=np.arange(30) // 2)
    clusters = tfc.run(data.expression, data.tfs, samples=sheet, batch="pair").clusters
    assert len(clusters)
    assert not clusters["significant"].any()


@pytest.mark.parametrize("name", ["ecoli_precise", "arabidopsis_small"])
def test_real_clusters_are_significant_and_scrambled_ones_not(shared_data, name):
    real, scrambled = calibration.real_and_scrambled(shared_data / "data" / name)
    assert real["significant"] >= 0.8 * real["clusters"] > 0
    assert scrambled["significant"] == 0


@pytest.mark.parametrize("name", ["ecoli_precise", "yeast_stress"])
def test_support_predicts_the_other_half(shared_data, name):
    high, low = support.shares_that_return(shared_data / "data" / name, splits=1)
    assert high >= 1.7 * low


@given(*[st.lists(st.integers(0, 9), max_size=size) for size in (8, 60)])
def test_q_values_follow_their_definition(observed, null):
    observed, null = np.array(observed, float), np.array(null, float)

    def rate(t):
        return (1 + (null >= t).sum()) / (20 * (observed >= t).sum())

    expected = [min(1, *map(rate, np.arange(0, own + 0.1, 0.5))) for own in observed]
    assert from_null(observed, null, 20).tolist() == expected


def test_the_statistic_is_weight_times_score(data):
    result = tfc.run(data.expression, data.tfs, absolute=True, resamples=0)
    listed = result.members.merge(result.top_genes, on="tf")
    scores = listed["score"].abs().groupby(listed["cluster"]).mean().to_numpy()
    assert np.allclose(result.clusters["statistic"], result.clusters["mean_weight"] * scores)


def test_support_and_stability_are_means_over_pairs(data, result):
    prepared = tfc.prepare(data.expression, data.tfs)
    blocks, halves = blocks_of(prepared), []
    for number in range(20):
        half = prepared.expression.iloc[:, blocks.half(0, number)]
        assert set(data.samples.loc[half.columns, "condition"].value_counts()) == {3}
        found = tfc.decompose(tfc.build_network(tfc.top_genes(half, data.tfs, k=50)))
        halves.append(found.members.set_index("tf")["cluster"].reindex(data.tfs))
    for cluster, members in result.members.groupby("cluster"):
        pairs = {
            pair: np.mean([half[pair[0]] == half[pair[1]] for half in halves])
            for pair in combinations(members["tf"], 2)
        }
        by_tf = [np.mean([v for pair, v in pairs.items() if tf in pair]) for tf in members["tf"]]
        assert np.allclose(members["support"], by_tf)
        assert np.isclose(result.clusters["stability"][cluster - 1], np.mean([*pairs.values()]))


def test_replicates_are_found_and_reported():
    data = simulate(clusters=1, replicates=3)
    result = tfc.run(data.expression, data.tfs)
    assert result.blocks["block"].tolist() == (np.arange(60) // 3 + 1).tolist()
    assert "20 independent blocks" in result.steps[-1]


@pytest.mark.parametrize("name", ["ecoli_precise", "yeast_stress"])
def test_blocks_are_those_of_scipys_tree(shared_data, name):
    data = tfc.prepare(*(shared_data / "data" / name / f for f in ("expression.tsv.gz", "tfs.txt")))
    ranks = rankdata(data.expression, axis=1)

    def blocks(node, around):
        if node.is_leaf() or (node.count <= 12 and 1 - node.dist >= max(around, 0) + 0.1):
            return [sorted(node.pre_order())]
        return blocks(node.left, 1 - node.dist) + blocks(node.right, 1 - node.dist)

    centred = ranks - ranks.mean(axis=1, keepdims=True)
    tree = hierarchy.to_tree(hierarchy.linkage(centred.T, "average", "correlation"))
    assert sorted(map(sorted, blocks_of(data).members)) == sorted(blocks(tree, 1))


def test_runs_hold_four_blocks_of_like_depth():
    data = simulate(samples=14, depth_range=10)
    prepared = tfc.prepare(data.expression, data.tfs, samples=data.samples)
    runs = blocks_of(prepared, replicates="condition").runs
    assert list(map(len, runs)) == [4, 4, 6]
    assert prepared.size_factors.iloc[np.concatenate(runs).ravel()].is_monotonic_increasing


def test_only_the_seed_changes_the_statistics(data, result):
    turned = tfc.run(data.expression.iloc[::-1, ::-1], data.tfs, k=50, threads=1)
    assert turned.clusters.equals(result.clusters)
    assert turned.null_clusters.equals(result.null_clusters)
    other = tfc.run(data.expression, data.tfs, k=50, seed=1)
    assert other.members["tf"].equals(result.members["tf"])
    assert not other.members["support"].equals(result.members["support"])
    assert not other.null_clusters.equals(result.null_clusters)


def test_sparse_data_gives_the_same_statistics():
    values = simulate(zeros=0.7, samples=80).expression.to_numpy()
    dense, thin = (tfc.run(m, range(60)) for m in (values, sparse.csr_array(values)))
    assert dense.clusters["significant"].any()
    assert thin.clusters.equals(dense.clusters)


def test_weight_counts_cover_all_pairs(result):
    counts = result.weight_counts.set_index("weight")
    assert np.allclose(counts.sum(), 60 * 59 / 2)
    assert counts["observed"].iloc[1:].loc[lambda n: n > 0].to_dict() == (
        result.edges["weight"].value_counts().to_dict()
    )


def test_what_was_not_measured_is_missing(data, tmp_path):
    result = tfc.run(data.expression, data.tfs, permutations=0, resamples=0)
    assert result.clusters[["q_value", "significant", "stability", "stable"]].isna().all(axis=None)
    assert result.summary()["significant"] is None
    assert "None was tested" in repr(result)
    assert result.ranked.equals(result.clusters)
    assert tfc.load(result.save(tmp_path / "out")) == result


def test_halves_too_small_for_the_measure_are_left_out():
    data = simulate(samples=8)
    result = tfc.run(data.expression, data.tfs, measure="hoeffding")
    assert result.clusters["stability"].isna().all()
    assert result.clusters["q_value"].notna().all()
    assert "as few as 4 samples, and hoeffding needs 5" in result.warnings[-1]


@pytest.mark.parametrize(
    ("significant", "stability", "order", "said"),
    [
        (
            [False, True, True],
            [0.9, 0.1, 0.6],
            [2, 1, 0],
            "1 is both significant and stable, and 1",
        ),
        ([False, True, True], [0.9, 0.2, 0.1], [1, 2, 0], "None is both significant and stable"),
        ([False] * 3, [0.1, 0.9, 0.1], [1, 0, 2], "None is significant"),
    ],
)
def test_credible_clusters_lead(result, significant, stability, order, said):
    table = pd.DataFrame({"cluster": range(3), "significant": significant, "stability": stability})
    changed = tfc.Result(**vars(result) | {"clusters": table.eval("stable = stability >= 0.5")})
    assert changed.ranked["cluster"].tolist() == order
    assert verdict(changed).startswith(said)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"permutations": 5}, "0 .no test. or at least 20"),
        ({"resamples": -1}, "resamples must be at least 0"),
        ({"replicates": "tissue"}, "replicates names the column 'tissue'"),
        ({"replicates": "lab"}, "All samples have the same 'lab'"),
        ({"executor": 4}, "executor must be"),
    ],
)
def test_bad_options_are_refused(data, option, message):
    with pytest.raises(tfc.InputError, match=message):
        tfc.run(data.expression, data.tfs, samples=data.samples.assign(lab="A"), **option)
