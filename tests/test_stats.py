import importlib
import sys
from concurrent.futures import ThreadPoolExecutor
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
from tfcollab import _core
from tfcollab._analyses.result import verdict
from tfcollab._base.options import ALGORITHMS, MEASURES
from tfcollab._stats import replicate_blocks
from tfcollab.datasets import simulate

sys.path.append(str(Path(__file__).parents[1] / "benches"))
calibration, designs, support = map(importlib.import_module, ["calibration", "designs", "support"])


@pytest.fixture(scope="module")
def data():
    return simulate(genes=800, replicates=3, noise=1.2, counts=True)


@pytest.fixture(scope="module")
def result(data):
    return tfc.run(data.expression, data.tfs, k=50)


@pytest.mark.parametrize("published", [False, True])
def test_the_design_of_the_samples_is_rarely_significant(published):
    runs = [
        calibration.tally(name, [0], measure=designs.measure_of(name) if published else "auto")
        for name in designs.NULL
    ]
    tested, false, found = np.sum(runs, axis=0)
    assert tested >= len(runs) - 2
    assert false <= 4
    assert found >= 0.7 * tested


@pytest.mark.parametrize(
    "option",
    # The null of components is for cells, whose groups are what it is to find.
    [{"measure": m} for m in MEASURES if m != "components"]
    + [{"algorithm": a} for a in ALGORITHMS],
    ids=str,
)
def test_every_setting_tells_a_planted_cluster_from_noise(option):
    _, false, found = calibration.tally("two groups", range(2), **option)
    assert found == 2
    assert false <= 1


def test_planted_groups_come_back_whole_and_stable_among_many_tfs():
    data = simulate(genes=20_000, tfs=1000, samples=60, clusters=3)
    result = tfc.run(data.expression, data.tfs)
    for planted in data.clusters:
        cluster = result.clusters.set_index("cluster").loc[result.explain(planted[0]).cluster]
        assert set(planted) <= set(cluster["members"].split(", "))
        assert cluster["size"] <= len(planted) + 1
        assert cluster["significant"]
        assert cluster["stable"]


def test_removing_small_batches_makes_nothing_significant():
    data = simulate(clusters=0, tfs=100, samples=30)
    sheet = data.samples.assign(pair=np.arange(30) // 2)
    clusters = tfc.run(data.expression, data.tfs, samples=sheet, batch="pair").clusters
    assert len(clusters)
    assert not clusters["significant"].any()


@pytest.mark.parametrize(
    ("name", "groups"),
    [
        ("ecoli_precise", ["flhC flhD fliZ", "gadE gadW gadX"]),
        ("arabidopsis_compendium", ["VND7 MYB46 MYB83", "AT1G79580 AT1G33280", "AT1G27740 RHD6"]),
    ],
)
def test_known_groups_are_significant_clusters_of_their_own(shared_data, name, groups):
    files = [
        shared_data / "data" / name / f for f in ("expression.tsv.gz", "tfs.txt", "symbols.tsv")
    ]
    result = tfc.run(*files[:2], symbols=files[2], resamples=0)
    numbers = [{result.explain(tf).cluster for tf in group.split()} for group in groups]
    assert [len(held) for held in numbers] == [1] * len(groups)
    assert len(set.union(*numbers)) == len(groups)
    assert result.clusters.set_index("cluster")["significant"][list(set.union(*numbers))].all()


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
    assert _core.q_values(observed, null, 20).tolist() == expected


def test_the_statistic_is_weight_times_score(data):
    result = tfc.run(data.expression, data.tfs, absolute=True, resamples=0)
    listed = result.members.merge(result.top_genes, on="tf")
    scores = listed["score"].abs().groupby(listed["cluster"]).mean().to_numpy()
    assert np.allclose(result.clusters["statistic"], result.clusters["mean_weight"] * scores)


def test_support_and_stability_are_means_over_pairs(data, result):
    prepared = tfc.prepare(data.expression, data.tfs)
    halves = [pd.Series(half, prepared.tfs) for half in support.repeats(prepared, k=50)[1]]
    halves = [half.where(half > 0) for half in halves]
    assert len(halves) == 50
    for cluster, members in result.members.groupby("cluster"):
        pairs = {
            pair: np.mean([half[pair[0]] == half[pair[1]] for half in halves])
            for pair in combinations(members["tf"], 2)
        }
        by_tf = [np.mean([v for pair, v in pairs.items() if tf in pair]) for tf in members["tf"]]
        assert np.allclose(members["support"], by_tf)
        assert np.isclose(result.clusters["stability"][cluster - 1], np.mean([*pairs.values()]))


@pytest.mark.parametrize("measure", ["spearman", "kendall"])
def test_named_replicates_stay_in_one_half(measure):
    """With two groups of replicates, the core's halves are what the single stages give on each."""
    data, side = simulate(clusters=3, samples=40), np.arange(40) % 3 == 0
    prepared = tfc.prepare(data.expression, data.tfs)
    _, halves = support.repeats(prepared, side.astype(int), measure=measure, resamples=2)
    tops = [
        tfc.top_genes(data.expression.loc[:, s], data.tfs, measure=measure) for s in (side, ~side)
    ]
    expected = [tfc.decompose(tfc.build_network(top)).labels.tolist() for top in tops]
    assert sorted(half.tolist() for half in halves) == sorted(expected)


def test_the_error_of_stability_is_its_spread_over_seeds(data):
    runs = [tfc.run(data.expression, data.tfs, k=50, permutations=0, seed=n) for n in range(8)]
    spread = np.std([run.clusters["stability"] for run in runs], axis=0, ddof=1).mean()
    assert 0.6 < spread / runs[0].clusters["stability_error"].mean() < 1.5


def test_replicates_are_found_and_reported():
    data = simulate(clusters=1, replicates=3)
    result = tfc.run(data.expression, data.tfs, samples=data.samples)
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
    found = pd.Series(range(ranks.shape[1])).groupby(replicate_blocks(data)).agg(list)
    assert sorted(found) == sorted(blocks(tree, 1))


def test_only_the_seed_changes_the_statistics(data, result):
    turned = tfc.run(data.expression.iloc[::-1, ::-1], data.tfs, k=50, threads=1)
    assert turned.clusters.equals(result.clusters)
    assert turned.null_clusters.equals(result.null_clusters)
    with ThreadPoolExecutor(3) as executor:
        assert tfc.run(data.expression, data.tfs, k=50, executor=executor) == result
    other = tfc.run(data.expression, data.tfs, k=50, seed=1)
    assert other.members["tf"].equals(result.members["tf"])
    assert not other.members["support"].equals(result.members["support"])
    assert not other.null_clusters.equals(result.null_clusters)


def test_sparse_data_gives_the_same_statistics():
    values = simulate(zeros=0.3, samples=80).expression.to_numpy()
    dense, thin = (tfc.run(m, range(60)) for m in (values, sparse.csr_array(values)))
    assert dense.clusters["significant"].any()
    assert thin.clusters.equals(dense.clusters)


@pytest.mark.parametrize(
    ("design", "reason"), [({"zeros": 0.7}, "values are zeros"), ({"samples": 6}, "too few")]
)
def test_where_no_test_holds_q_is_left_empty_with_the_reason(design, reason):
    data = simulate(**design)
    result = tfc.run(data.expression, data.tfs)
    assert len(result.clusters)
    assert result.clusters[["q_value", "significant"]].isna().all(axis=None)
    assert any("q-values are left empty" in said and reason in said for said in result.warnings)


def test_weight_counts_cover_all_pairs(result):
    counts = result.weight_counts.set_index("weight")
    assert np.allclose(counts.sum(), 60 * 59 / 2)
    assert counts["observed"].iloc[1:].loc[lambda n: n > 0].to_dict() == (
        np.floor(result.edges["weight"] + 0.5).loc[lambda w: w > 0].value_counts().to_dict()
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
    assert any("as few as 4, and the search needs 5" in said for said in result.warnings)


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
