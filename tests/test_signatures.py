"""Signatures, scores on any data, and the way back into an AnnData."""

import json

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import tfcollab as tfc
from tfcollab.datasets import simulate


@pytest.fixture(scope="module")
def truth():
    return simulate(genes=1500, samples=1500, zeros=0.8, depth_range=4)


@pytest.fixture(scope="module")
def result(truth):
    symbols = pd.DataFrame({"id": truth.expression.index, "symbol": "s" + truth.expression.index})
    return tfc.run(truth.expression, truth.tfs, symbols=symbols)


@pytest.fixture
def cells(truth):
    frame = truth.expression
    obs, var = (pd.DataFrame(index=ids.astype(object)) for ids in (frame.columns, frame.index))
    return anndata.AnnData(sparse.csr_matrix(frame.T.to_numpy(np.float32)), obs=obs, var=var)


def weights_of(result):
    return result.signatures.pivot(index="target", columns="source", values="weight").fillna(0)


def by_hand(result, logged):
    weights = weights_of(result)
    weights = weights[weights.index.isin(logged.index)]
    return logged.loc[weights.index].T @ weights / weights.abs().sum()


def assert_close(found, expected):
    pd.testing.assert_frame_equal(
        found, expected, check_names=False, check_like=True, check_index_type=False, atol=1e-6
    )


def test_a_signature_is_the_mean_of_the_lists_over_genes_on_half_of_them(result, truth):
    lists = result.top_genes.assign(weight=101 - result.top_genes["rank"])
    lists = lists.pivot(index="tf", columns="gene", values="weight")
    lists = lists.reindex(columns=truth.expression.index).fillna(0)
    assert list(result.signatures) == ["source", "target", "weight"] and len(result.clusters) >= 4
    for cluster, tfs in result.members.groupby("cluster")["tf"]:
        own = lists.loc[tfs] + 100 * (tfs.to_numpy()[:, None] == lists.columns.to_numpy())
        expected = own.mean()[(own > 0).mean() >= 0.5]
        found = weights_of(result)[str(cluster)]
        assert found[found > 0].to_dict() == pytest.approx((expected / expected.sum()).to_dict())


def test_scores_are_the_same_in_every_form_of_the_data(result, truth, cells, tmp_path):
    counts = truth.expression
    logged = np.log1p(1e4 * counts / counts.sum())
    expected = by_hand(result, logged)
    counts.to_csv(tmp_path / "counts.csv")
    annotated = counts.assign(Length=np.arange(len(counts)) * 7 + 500)
    by_symbol = counts.rename(index="s{}".format)
    for form in (counts, logged, counts.T, cells, tmp_path / "counts.csv", annotated, by_symbol):
        assert_close(result.score(form), expected)
    assert_close(result.score(counts.iloc[::-1, 7]), expected.iloc[7:8])
    assert_close(tfc.load(result.save(tmp_path / "saved")).score(cells), expected)
    assert list(result.score(cells[::-1]).index) == list(counts.columns[::-1])


@pytest.mark.parametrize("kind", [np.int32, np.float32, np.float64])
def test_cells_are_scored_a_few_at_a_time_as_if_all_at_once(result, cells, kind, monkeypatch):
    monkeypatch.setattr("tfcollab._interpret.signatures._VALUES_AT_ONCE", 20_000)
    cells.X = cells.X.astype(kind)
    cells.X.data[: cells.X.indptr[2]] = 0
    if kind is not np.int32:
        cells.X.data[5_000::97] = np.nan
    cells.var["feature_types"] = ["Gene Expression"] * (cells.n_vars - 50) + ["Antibody"] * 50
    by_gene, before = cells.copy(), cells.X.data.copy()
    by_gene.X = by_gene.X.tocsc()
    pd.testing.assert_frame_equal(result.score(cells), result.score(by_gene), check_exact=True)
    np.testing.assert_array_equal(cells.X.data, before)
    cells.X.data[at := cells.X.indptr[700]] = -1
    place = f"row {cells.var_names[cells.X.indices[at]]}, column {cells.obs_names[700]} is negative"
    with pytest.raises(tfc.InputError, match=place):
        result.score(cells, normalize="log")


def test_scores_rest_on_the_genes_and_values_that_are_there(result, truth):
    logged = np.log1p(truth.expression)
    some = logged.iloc[np.arange(len(logged)) % 4 > 0]
    assert_close(result.score(some), by_hand(result, some))
    assert_close(result.score(some.reindex(logged.index)), by_hand(result, some))
    first = result.signatures.query("source == '1'")["target"]
    with pytest.warns(UserWarning, match="under half of the signature"):
        assert result.score(logged.drop(first))["1"].isna().all()
    with pytest.raises(tfc.InputError, match="No gene of the signatures is in the data"):
        result.score(logged.set_axis([f"other{n}x" for n in range(len(logged))]))


def test_bulk_results_score_per_million_and_keep_the_sign_of_repressed_genes():
    data = simulate(counts=True, clusters=1)
    counts, repressed = data.expression.copy(), data.targets[0][:30]
    counts.loc[repressed] = 20_000 // (counts.loc[repressed] + 1)
    result = tfc.run(counts, data.tfs, absolute=True, permutations=0, resamples=0)
    cluster = str(result.members.set_index("tf").loc[data.clusters[0][0], "cluster"])
    weights = weights_of(result)[cluster]
    assert set(weights.index[weights < 0]) <= set(repressed) and (weights < 0).sum() > 20
    assert_close(result.score(counts), by_hand(result, np.log1p(1e6 * counts / counts.sum())))


@pytest.mark.parametrize("clusters", ["some", "none"])
def test_what_annotate_writes_survives_a_file(result, truth, cells, clusters, tmp_path):
    if clusters == "none":
        result = tfc.run(cells, truth.tfs, min_size=50)
    cells.X[3] *= 0  # An empty droplet is scored too.
    before = cells.X.copy()
    assert result.annotate(cells) is None and (before != cells.X).nnz == 0
    cells.write_h5ad(tmp_path / "cells.h5ad")
    back = anndata.read_h5ad(tmp_path / "cells.h5ad")
    np.testing.assert_array_equal(back.obsm["score_tfcollab"], result.score(cells))
    assert list(back.obsm["score_tfcollab"]) == [str(n) for n in result.clusters["cluster"]]
    members = result.members.set_index("tf")["cluster"].astype(str)
    assert back.var["tfcollab_cluster"].dropna().to_dict() == members.to_dict()
    kept = back.uns["tfcollab"]
    assert kept["signatures"].to_numpy().tolist() == result.signatures.to_numpy().tolist()
    assert list(kept["clusters"]["q_value"]) == list(result.clusters["q_value"])
    assert json.loads(kept["parameters"]) == result.parameters


def test_what_cannot_be_scored_or_annotated_is_refused(result, truth):
    with pytest.raises(tfc.InputError, match="takes an AnnData, not a DataFrame"):
        result.annotate(truth.expression)
    with pytest.raises(tfc.InputError, match="normalize"):
        result.score(truth.expression, normalize="yes")


def test_an_empty_selection_of_samples_is_refused(result, truth, cells):
    for empty in (cells[:0], truth.expression.iloc[:, :0]):
        with pytest.raises(tfc.InputError, match="has no samples or cells"):
            result.score(empty)


@pytest.mark.filterwarnings("ignore")  # Those of other packages.
def test_scanpy_and_decoupler_take_the_outputs_as_they_are(result, truth, cells):
    import decoupler as dc
    import scanpy as sc

    sc.pp.normalize_total(cells, target_sum=1e4)
    sc.pp.log1p(cells)
    cells.obsm["X_umap"] = np.random.default_rng(0).random((cells.n_obs, 2))
    result.annotate(cells)
    scores = cells.obsm["score_tfcollab"]

    axes = sc.pl.umap(dc.pp.get_obsm(cells, "score_tfcollab"), color="2", show=False)
    np.testing.assert_allclose(np.sort(axes.collections[0].get_array()), np.sort(scores["2"]))
    dc.mt.ulm(cells, result.signatures)
    assert (cells.obsm["score_ulm"].corrwith(scores) > 0.9).all()
