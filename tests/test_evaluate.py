import json
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import tfcollab as tfc
from tfcollab._analyses.evaluate import agreement, indices
from tfcollab._method.search import Search
from tfcollab.cli import main

# Three clusters of 3, 4 and 5 TFs: S on the diagonal, d beside it.
SIMILARITY = np.array([[0.8, 0.2, 0.5], [0.2, 0.6, 0.4], [0.5, 0.4, 0.9]])
SIZES = np.array([3, 4, 5])


def test_terms_worked_by_hand():
    db, db_star = indices.terms(SIMILARITY)
    # The sums of S are 1.4, 1.7 and 1.5, and their ratios to d are 7, 3.4 and 3.75.
    assert db == pytest.approx([3.4, 3.75, 3.4])
    assert db_star == pytest.approx([1.4 / 0.5, 1.4 / 0.4, 1.5 / 0.5])


def test_indices_worked_by_hand():
    # The sum of n S^2 is 1.92 + 1.44 + 4.05 = 7.41, over 12 TFs and a largest d^2 of 0.25.
    assert indices.indices(SIMILARITY, SIZES) == pytest.approx((10.55 / 3, 3.1, 2.47, 1.44))
    assert indices.indices(SIMILARITY[:2, :2], SIZES[:2]) == pytest.approx((7, 7, 12, 9))


@pytest.mark.parametrize("scores_at_once", [1, 100])
def test_similarities_worked_by_hand(monkeypatch, scores_at_once):
    monkeypatch.setattr(indices, "_SCORES_AT_ONCE", scores_at_once)
    profiles = np.array([[1, 2, 3, 4, 5], [1, 2, 3, 5, 4], [5, 4, 3, 2, 1], [3, 4, 5, 1, 2]], float)
    # Spearman's rho is 0.9 and 0.5 within the pairs, and -1, -0.5, -0.9 and -0.6 across them.
    expected = np.array([[0.9, 0.75], [0.75, 0.5]])
    assert indices.similarities(profiles, np.array([2, 2]), "spearman") == pytest.approx(expected)


def labels(text):
    return np.array(list(text), dtype=np.int32)


def test_clusters_are_the_same_or_split_merge_or_overlap():
    a, b = labels("111222222333444555500"), labels("111222333444444500555")
    found = pd.DataFrame(agreement.overlaps(a, b))
    assert found.drop(columns="jaccard").to_numpy().tolist() == [
        [1, 1, 3, "same"],
        [2, 2, 3, "split"],
        [2, 3, 3, "split"],
        [3, 4, 3, "merge"],
        [4, 4, 3, "merge"],
        [5, 5, 2, "overlap"],
    ]
    assert found["jaccard"].tolist() == [1, 0.5, 0.5, 0.5, 0.5, 1 / 3]
    # a has 30 pairs and b has 30, of which 16 are the same.
    assert agreement.dice(a, b) == 16 / 30


@pytest.fixture(scope="module")
def example():
    files = tfc.datasets.ecoli()
    return tfc.read_expression(files.expression), files.tfs.read_text().split()


@pytest.fixture(scope="module")
def evaluation(example):
    grid = {"measures": ["spearman", "pearson"], "ks": [100, 50], "min_link_shares": [0.6, 0.75]}
    return tfc.evaluate(*example, algorithms=["ssga", "triple_link"], **grid, leading=8)


def rows_of(table, setting):
    return table[table["setting"] == setting].reset_index(drop=True)


def test_each_setting_has_the_clusters_of_the_stages(example, evaluation):
    assert len(evaluation.settings) == 2 * 2 * 3
    data = tfc.prepare(*example)
    for row in evaluation.settings.fillna({"min_link_share": 0.6}).itertuples():
        top = tfc.top_genes(data.expression, data.tfs, measure=row.measure, k=row.k)
        network = tfc.build_network(top)
        found = tfc.decompose(network, algorithm=row.algorithm, min_link_share=row.min_link_share)
        assert rows_of(evaluation.members, row.setting)[["tf", "cluster"]].equals(found.members)
        linked = network.to_frame() > found.levels.authentic
        clusters = rows_of(evaluation.clusters, row.setting).set_index("cluster")
        for number, tfs in found.members.groupby("cluster")["tf"]:
            inside = linked.loc[tfs, tfs].sum(axis=1).mean()
            outward = linked.loc[tfs].sum(axis=1).mean() - inside
            rho = data.expression.loc[tfs].T.corr("spearman").abs().to_numpy()
            got = clusters.loc[number, ["links_inside", "links_outward", "mean_correlation"]]
            expected = [inside, outward, rho[np.triu_indices(len(tfs), 1)].mean()]
            assert got.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("correlation", ["spearman", "pearson", "kendall"])
def test_cumulative_indices_follow_from_the_data(example, evaluation, correlation):
    setting = "ssga/pearson/50/0.75"
    members = rows_of(evaluation.members, setting).query("cluster <= 3")
    scores = example[0].loc[members["tf"]].T.corr(correlation).abs()
    scores = scores.mask(np.eye(len(scores), dtype=bool)).to_numpy()
    groups = [members.index[members["cluster"] == number] for number in (1, 2, 3)]
    square = np.array([[np.nanmean(scores[np.ix_(a, b)]) for b in groups] for a in groups])
    got = rows_of(evaluation.cumulative, setting).set_index(["correlation", "clusters"])
    assert list(got.loc[correlation].index) == list(range(2, 9))
    expected = indices.indices(square, np.array([len(group) for group in groups]))
    assert got.loc[(correlation, 3), list(expected._fields)].tolist() == pytest.approx(expected)


def test_t_tests_match_scipy(evaluation):
    terms = evaluation.terms.groupby(["setting", "correlation"])
    assert len(evaluation.tests) == 8 * 3 * 4
    for row in evaluation.tests.itertuples():
        a, b = (terms.get_group((s, row.correlation))[row.quantity] for s in row[1:3])
        expected = (a.mean(), b.mean(), *stats.ttest_ind(a, b))
        assert (row.mean_a, row.mean_b, row.t, row.p_value) == pytest.approx(expected)


def test_consensus_and_agreement_follow_from_the_members(evaluation):
    pairs = {name: set() for name in evaluation.settings["setting"]}
    for (name, _), tfs in evaluation.members.groupby(["setting", "cluster"])["tf"]:
        pairs[name] |= set(combinations(sorted(tfs), 2))
    agreed = set(evaluation.consensus[["tf_a", "tf_b"]].itertuples(index=False, name=None))
    assert agreed == set.intersection(*pairs.values())
    assert ("b1891", "b1892") in agreed
    assert len(evaluation.agreement) == 12 * 11 // 2
    for a, b, dice in evaluation.agreement.itertuples(index=False):
        assert dice == 2 * len(pairs[a] & pairs[b]) / (len(pairs[a]) + len(pairs[b]))


def test_an_evaluation_loads_and_unpickles_equal(evaluation, tmp_path):
    assert tfc.load(evaluation.save(tmp_path / "out")) == evaluation
    assert pickle.loads(pickle.dumps(evaluation)) == evaluation


def test_other_processes_give_the_same_evaluation():
    data = tfc.datasets.simulate(zeros=0.5)
    given = {"expression": data.expression, "tfs": data.tfs, "measures": ["kendall", "pearson"]}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert tfc.evaluate(**given, executor=executor) == tfc.evaluate(**given, threads=1)


def test_genes_are_searched_once_per_measure(example, monkeypatch):
    searched, search = [], Search.run

    def spy(self, *args, **options):
        searched.append((self.options["measure"], self.options["k"]))
        return search(self, *args, **options)

    monkeypatch.setattr(Search, "run", spy)
    tfc.evaluate(*example, measures=["pearson", "spearman", "pearson"], ks=[20, 60, 40], leading=2)
    assert searched == [("pearson", 60), ("spearman", 60)]


@pytest.mark.parametrize("clusters", [0, 1, 2])
def test_few_clusters_give_short_tables(tmp_path, clusters):
    data = tfc.datasets.simulate(clusters=clusters)
    evaluation = tfc.evaluate(
        data.expression, data.tfs, edge_threshold=90, algorithms=["ssga", "msga"]
    )
    assert evaluation.settings["clusters"].tolist() == [clusters] * 2
    assert len(evaluation.terms) == 8 * clusters
    assert len(evaluation.indices) == (8 if clusters == 2 else 0)
    assert len(evaluation.consensus) == 15 * clusters
    assert tfc.load(evaluation.save(tmp_path / "out")) == evaluation


@pytest.mark.parametrize(
    "option",
    [{"ks": []}, {"ks": [50, 0]}, {"algorithms": ["x"]}, {"min_link_shares": 2}, {"leading": 1}],
)
def test_choices_are_checked_before_files_are_read(option):
    with pytest.raises(tfc.InputError, match=f"^{next(iter(option)).removesuffix('s')}"):
        tfc.evaluate("absent.tsv", "absent.txt", **option)


def test_the_command_saves_what_python_finds(tmp_path):
    files, out = tfc.datasets.ecoli(), str(tmp_path / "out")
    line = ["evaluate", str(files.expression), "--tfs", str(files.tfs), "--out", out]
    line += ["--ks", "50,80", "--algorithms", "msga"]
    assert "msga/spearman/80/0.6" in CliRunner().invoke(main, line).stdout
    expected = tfc.evaluate(files.expression, files.tfs, ks=[50, 80], algorithms=["msga"])
    assert tfc.load(out) == expected
    summary = json.loads(CliRunner().invoke(main, [*line, "--overwrite", "--json"]).stdout)
    assert summary["consensus_pairs"] == len(expected.consensus)
