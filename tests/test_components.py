"""The method for single cells."""

import importlib
import sys
import tracemalloc
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import linalg, sparse, stats

import tfcollab as tfc
from tfcollab import _core
from tfcollab.cli import main

sys.path.append(str(Path(__file__).parents[1] / "benches"))
bench, designs = map(importlib.import_module, ["cells", "cell_designs"])
QUICK = {"permutations": 0, "resamples": 0}


@pytest.fixture(scope="module")
def truth():
    return designs.make(0, planted=3, modules=1, cells=600, genes=1200, tfs=60, depth=300)


@pytest.fixture(scope="module")
def result(truth):
    return tfc.run(*truth[:2])


def assert_same(found, expected):
    for table in ("top_genes", "edges", "members", "null_clusters"):
        pd.testing.assert_frame_equal(getattr(found, table), getattr(expected, table))


def by_definition(values, tfs, batches):
    """The scores of TFs with genes, and the TFs' reliability, from dense arrays."""
    ranks, detected = stats.rankdata(values, axis=1), values > 0
    depth = np.vander(np.log(detected.sum(axis=0)), 3)
    trend = np.hstack([depth * (batches == batch)[:, None] for batch in set(batches)])

    def residuals(weights):
        basis, rows = linalg.orth(trend * weights[:, None]), ranks * weights
        rows = rows - rows @ basis @ basis.T
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    rows = residuals(1 / np.linalg.norm(residuals(np.ones(len(trend)))[tfs:], axis=0))
    _, roots, axes = np.linalg.svd(rows[tfs:], full_matrices=False)
    n = len(trend) - trend.shape[1]
    d = (roots**2 > 1.03 * (1 + np.sqrt((len(rows) - tfs) / n)) ** 2).sum()
    loadings = rows @ axes[:d].T
    plain = np.sqrt(-np.log1p(-detected.sum(axis=1) / (len(trend) + 1)))
    ratios = loadings / plain[:, None]
    order = ratios.argsort(axis=0)
    middle = (plain[order].cumsum(axis=0) < plain.sum() / 2).sum(axis=0)
    background = np.outer(plain, np.sort(ratios, axis=0)[middle, range(d)])
    loadings -= background
    signal, allowed = (n * (part[:tfs] ** 2).sum(axis=1) for part in (loadings, background))
    reliability = (1 - d / signal) ** 2 * (signal > stats.chi2.isf(0.01, d) + allowed)
    return loadings[:tfs] / roots[:d] @ loadings.T, reliability


@pytest.mark.parametrize("batch", [None, "batch"])
def test_lists_and_weights_follow_the_definition(batch):
    cells, tfs, _ = designs.make(1, planted=3, batches=2, cells=500, genes=900, tfs=60, depth=150)
    # Batch means would move the zeros of the most detected genes.
    cells = cells[:, ((cells.X > 0).mean(axis=0).A1 < 0.7)]
    result, data = tfc.run(cells, tfs, batch=batch, k=40, **QUICK), tfc.prepare(cells, tfs)
    batches = data.samples["batch"].to_numpy() * bool(batch)
    shifted = tfc.prepare(cells, tfs, batch=batch).matrix.values.toarray()
    values = np.where(data.matrix.values.toarray() > 0, shifted.astype("f4").astype(float) + 100, 0)
    scores, reliability = by_definition(values, len(data.tfs), batches)
    assert 15 < (reliability > 0).sum() < len(reliability)
    np.testing.assert_allclose(result.tfs["reliability"], reliability, atol=2e-3)

    lists = np.zeros_like(scores)
    for tf, listed in result.top_genes.groupby("tf"):
        row, genes = data.tfs.get_loc(tf), data.matrix.genes.get_indexer(listed["gene"])
        best = np.sort(np.delete(scores[row], row))[::-1][:40]
        np.testing.assert_allclose(listed["score"], best, rtol=5e-3)
        np.testing.assert_allclose(listed["score"], scores[row, genes], rtol=5e-3)
        lists[row, [row, *genes]] = [40, *range(40, 0, -1)]
        lists[row] *= reliability[row] / np.linalg.norm(lists[row])
    weights = 40 * lists @ lists.T * (1 - np.eye(len(lists)))
    np.testing.assert_allclose(result.network.to_frame(), weights, atol=0.1)


def test_auto_takes_components_for_cells_alone_and_says_so(truth, result):
    cells, tfs, groups = truth
    assert (result.parameters["measure"], result.parameters["links"]) == ("components", "ranked")
    assert any("Chose the measure components" in step for step in result.steps)
    assert bench.mean_f1(bench.groups_of(result, significant=True), map(set, groups)) > 0.9
    assert (result.clusters["stability"][:3] > 0.6).all() and not result.warnings
    rates = pd.Series((cells.X > 0).mean(axis=0).A1, cells.var_names)[result.tfs["tf"]]
    np.testing.assert_allclose(result.tfs["detection"], rates, rtol=1e-5)
    assert (
        "varies like noise"
        in result.explain(result.tfs.query("reliability == 0")["tf"].iloc[0]).summary
    )

    few = tfc.run(cells[:250], tfs, resamples=0)
    assert few.parameters["measure"] == "whitened" and few.clusters["q_value"].isna().all()
    bulk = tfc.datasets.simulate(samples=300, counts=True)
    assert tfc.run(bulk.expression, bulk.tfs, **QUICK).parameters["measure"] == "whitened"
    misused = tfc.run(bulk.expression, bulk.tfs, measure="components", **QUICK)
    assert "is for single cells" in misused.warnings[-1]


def test_results_depend_on_neither_layout_nor_threads_nor_processor(truth, result, monkeypatch):
    cells, tfs, _ = truth
    assert_same(tfc.run(cells[::-1, ::-1].copy(), tfs, threads=3), result)
    assert_same(tfc.run(cells.to_df().T, tfs, threads=1), result)
    for name in _core.instruction_sets():
        monkeypatch.setenv("TFCOLLAB_SIMD", name)
        assert_same(tfc.run(cells, tfs), result)


def test_the_single_stages_agree_with_run(truth, result):
    data = tfc.prepare(*truth[:2])
    top = tfc.top_genes(data.matrix, data.tfs, measure="components")
    assert tfc.build_network(top) == result.network
    frame = data.expression.sparse.to_dense()
    first, *mates = truth[2][0]
    scores = tfc.associate(frame.loc[[first]], frame, measure="components").iloc[0]
    listed = result.top_genes.query("tf == @first")["gene"]
    assert listed.isin(scores.nlargest(101).index).mean() > 0.9 and (scores[mates] > 0).all()


def test_logged_and_scaled_cells_give_the_clusters_of_their_counts(truth, result, tmp_path):
    cells, tfs = truth[0].copy(), truth[1]
    counts = cells.X.copy()
    cells.X = sparse.csr_matrix(counts.multiply(1e4 / counts.sum(axis=1)).log1p())
    logged = tfc.run(cells, tfs)
    expected = bench.groups_of(result)[:3]
    assert bench.groups_of(logged)[:3] == expected

    cells.raw, cells.layers["counts"] = cells.copy(), counts
    cells.layers["centred"] = cells.X = np.nan_to_num(cells.X.toarray() - cells.X.mean(axis=0).A)
    assert_same(tfc.run(cells, tfs), result)
    bare = tfc.run(cells, tfs, layer="X")
    assert bare.parameters["measure"] == "components" and bench.groups_of(bare)[:3] == expected
    # As after choosing variable genes, only raw has them all.
    cells[:, :400].copy().write_h5ad(path := tmp_path / "cells.h5ad")
    from_raw = tfc.run(path, tfs)
    assert_same(from_raw, logged)
    assert "X is scaled, so 'raw' was read" in from_raw.steps[1]
    pd.testing.assert_frame_equal(logged.score(path), logged.score(cells, layer="raw"))


def test_batches_that_shift_all_genes_make_no_significant_cluster():
    cells, tfs, groups = designs.make(2, planted=2, batches=3)
    found = [
        bench.groups_of(tfc.run(cells, tfs, batch=batch, resamples=0), significant=True)
        for batch in (None, "batch")
    ]
    assert len(found[0]) == len(found[1]) == 2
    assert bench.mean_f1(found[1], map(set, groups)) > 0.9


def test_other_measures_see_the_zeros_that_batch_means_have_moved():
    cells, tfs, _ = designs.make(3, planted=2, batches=2, cells=200, genes=1100, depth=800)
    # The second batch is higher, so its faintest values end up below the zeros, here ones.
    gains = np.where(cells.obs["batch"] == 1, np.resize([0.01, 10], cells.n_obs), 0.1)
    logged = 1 + np.log1p(cells.to_df().T) * gains
    options = {"samples": cells.obs, "normalize": "none", "batch": "batch"}
    moved = tfc.prepare(logged, tfs, **options).matrix.values
    assert (moved == moved.min(axis=1, keepdims=True)).mean() < 0.5
    for measure in ("whitened", "spearman"):
        result = tfc.run(logged, tfs, measure=measure, resamples=0, **options)
        assert len(result.clusters) and result.clusters["q_value"].isna().all()


@pytest.mark.parametrize("design", ["noise", "modules, deep cells", "cell types"])
def test_unrelated_tfs_are_seldom_significant(design):
    assert sum(bench.trial(design, seed)[0] for seed in range(6)) <= 1


def test_cells_that_are_all_alike_give_no_cluster_and_the_reason():
    result = tfc.run(*designs.make(0, cells=400, genes=1100)[:2])
    assert result.clusters.empty and "No component stands out" in result.warnings[-1]


@pytest.mark.parametrize("genes", [4, 20, 70])
def test_few_genes_and_batches_of_one_cell_are_no_fault(truth, genes):
    cells = truth[0][:, [0, 1, 2, *range(60, 60 + genes)]].copy()
    cells.obs["well"] = np.minimum(np.arange(cells.n_obs), 50)
    result = tfc.run(cells, cells.var_names[:3], measure="components", batch="well")
    assert (
        result.top_genes["score"].between(0, 1).all()
        and result.tfs["reliability"].between(0, 1).all()
    )
    with pytest.raises(tfc.InputError, match="genes that are not TFs"):
        tfc.run(cells, cells.var_names, measure="components")


def test_cells_stay_sparse():
    values = sparse.random_array((20_000, 3000), density=0.004, format="csr", rng=0).ceil()
    tfc.run(values[:2000], range(50)).score(values[:2000])  # Imports are not to count.
    tracemalloc.start()
    tfc.run(values, range(50)).score(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 20_000 * 3000 / 10


def test_the_command_line_annotates_a_copy(truth, result, tmp_path, monkeypatch):
    def annotate(*arguments):
        return CliRunner().invoke(main, ["annotate", "results", *arguments], catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    result.save("results")
    truth[0].write_h5ad("cells.h5ad")
    before = Path("cells.h5ad").read_bytes()
    assert annotate("cells.h5ad", "--out", "new/scored.h5ad").exit_code == 0
    scored = anndata.read_h5ad("new/scored.h5ad")
    np.testing.assert_array_equal(scored.obsm["score_tfcollab"], result.score(truth[0]))
    assert (scored.X != truth[0].X).nnz == 0
    for arguments, said in [
        (["cells.h5ad", "--out", "new/scored.h5ad"], "exists"),
        (["cells.h5ad", "--out", "new/../cells.h5ad", "--overwrite"], "is the input"),
        (["cells.h5ad", "--out", "scored.csv"], "ends in .h5ad"),
        (["results/activity.tsv", "--out", "other.h5ad"], "is a table"),
    ]:
        refused = annotate(*arguments)
        assert refused.exit_code == 2 and said in refused.output
    assert Path("cells.h5ad").read_bytes() == before
    assert [file.name for file in Path("new").iterdir()] == ["scored.h5ad"]


def test_the_interferon_tfs_of_blood_cells_are_a_cluster_of_their_own(shared_data):
    cells, tfs, groups = bench.read_blood(shared_data)
    result = tfc.run(cells, tfs)
    cluster, whole = bench.interferon(result)
    assert whole and cluster["significant"] and cluster["size"] <= 25
    assert bench.mean_f1(bench.groups_of(result), groups) >= 0.38
    assert result.clusters["size"].max() <= 40
    assert bench.held_out(cells, tfs, seed=0)[2] >= 0.97
