"""Single cells: their files, pseudobulk and metacells."""

import gzip
import tracemalloc

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import tfcollab as tfc
from tfcollab.datasets import simulate


@pytest.fixture(scope="module")
def truth():
    return simulate(genes=1500, samples=2000, zeros=0.9)


@pytest.fixture
def cells(truth):
    frame, number = truth.expression, np.arange(2000)
    obs = pd.DataFrame({"donor": number % 10, "sex": number % 2, "lane": number % 3}, frame.columns)
    counts = sparse.csr_matrix(frame.T.to_numpy(np.float32))
    return anndata.AnnData(counts, obs=obs, var=pd.DataFrame(index=frame.index))


def assert_same(found, expected):
    assert found.matrix.genes.equals(expected.matrix.genes)
    assert found.matrix.samples.equals(expected.matrix.samples)
    assert found.expression.to_numpy().tobytes() == expected.expression.to_numpy().tobytes()


def test_h5ad_and_its_layers(cells, truth, tmp_path):
    expected = tfc.prepare(truth.expression, truth.tfs)
    cells.raw, cells.layers["counts"] = cells.copy(), cells.X.copy()
    cells.X = cells.X.log1p()
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells.write_h5ad(path := tmp_path / "cells.h5ad")
    for layer in ("counts", "raw"):
        assert_same(tfc.prepare(path, truth.tfs, layer=layer), expected)
        assert_same(tfc.prepare(cells, truth.tfs, layer=layer), expected)
        assert_same(tfc.prepare(tfc.read_expression(path, layer=layer), truth.tfs), expected)
    logged = tfc.prepare(path, truth.tfs)
    assert logged.size_factors is None and list(logged.samples) == ["donor", "sex", "lane"]
    backed = anndata.read_h5ad(path, backed="r")
    assert_same(tfc.prepare(backed, truth.tfs), logged)
    backed.file.close()
    with pytest.raises(tfc.InputError, match=r"no layer 'x'\. Its layers are counts, raw"):
        tfc.prepare(path, truth.tfs, layer="x")


def test_10x_with_a_prefix_and_antibodies(truth, tmp_path):
    frame = truth.expression
    kinds = ["Gene Expression"] * (len(frame) - 1) + ["Antibody Capture"]
    features = pd.DataFrame({"name": "sym" + frame.index, "kind": kinds}, index=frame.index)
    features.to_csv(tmp_path / "GSM1_features.tsv.gz", sep="\t", header=False)
    (tmp_path / "GSM1_barcodes.tsv").write_text("\n".join(frame.columns))
    with gzip.open(matrix := tmp_path / "GSM1_matrix.mtx.gz", "wb", compresslevel=1) as file:
        io.mmwrite(file, sparse.coo_array(frame.to_numpy()))

    data = tfc.prepare(tmp_path, [f"sym{tf}" for tf in truth.tfs])
    assert_same(data, tfc.prepare(frame.iloc[:-1], truth.tfs))
    assert list(data.tfs) == truth.tfs and sparse.issparse(data.matrix.values)
    matrix.write_bytes(matrix.read_bytes()[:5000])
    with pytest.raises(tfc.InputError, match=r"matrix\.mtx\.gz cannot be read"):
        tfc.read_expression(tmp_path)


def test_10x_h5_of_version_2(cells, truth, tmp_path):
    with h5py.File(path := tmp_path / "cells.h5", "w") as file:
        for key in ("data", "indices", "indptr"):
            file[f"hg19/{key}"] = getattr(cells.X, key)
        file["hg19/barcodes"] = np.array(cells.obs_names, dtype="S")
        file["hg19/genes"] = file["hg19/gene_names"] = np.array(cells.var_names, dtype="S")
    assert_same(tfc.prepare(path, truth.tfs), tfc.prepare(cells, truth.tfs))


def test_pseudobulk_sums_counts_and_keeps_what_cells_share(cells, truth):
    data = tfc.prepare(cells, truth.tfs, pseudobulk="donor")
    summed = truth.expression.T.groupby(cells.obs["donor"]).sum().T
    assert_same(data, tfc.prepare(summed, truth.tfs))
    assert data.samples.loc["3"].to_dict() == {"donor": 3, "sex": 1, "cells": 200}
    assert ["cell", "S0004", "merged into 3"] in data.set_aside.to_numpy().tolist()
    assert len(tfc.prepare(cells, truth.tfs, pseudobulk=["donor", "lane"]).samples) == 30
    with pytest.raises(tfc.InputError, match="mix batches"):
        tfc.prepare(cells, truth.tfs, pseudobulk="donor", batch="lane")


def test_logged_cells_are_averaged_and_not_logged_again(cells, truth):
    cells.X = cells.X.log1p()
    data = tfc.prepare(cells, truth.tfs, pseudobulk=["sex", "lane"])
    assert data.size_factors is None and any("averaged" in line for line in data.warnings)
    group = cells[(cells.obs["sex"] == 0) & (cells.obs["lane"] == 0), "TF01"]
    assert data.expression.loc["TF01", "0_0"] == pytest.approx(group.X.mean())


def test_metacells_are_disjoint_sums_within_their_groups(cells, truth):
    data = tfc.prepare(cells, truth.tfs, metacells=40, metacells_within="sex", normalize="none")
    pools = data.pools.set_index("cell")["sample"]
    assert sorted(pools.index) == sorted(cells.obs_names) and pools.nunique() == 40
    assert (cells.obs["sex"].groupby(pools).nunique() == 1).all()
    summed = truth.expression.T.groupby(pools).sum().T
    np.testing.assert_array_equal(
        data.expression, summed.loc[data.matrix.genes, data.samples.index]
    )


def test_pools_keep_the_label_of_most_of_their_cells(cells, truth, tmp_path):
    kinds = np.random.default_rng(0).choice(["B", "T", None], cells.n_obs, p=[0.45, 0.45, 0.1])
    cells.obs = cells.obs.assign(kind=pd.Categorical(kinds), barcode=cells.obs_names)
    result = tfc.run(cells, truth.tfs, metacells=40, permutations=0, resamples=0)
    counts = pd.crosstab(result.pools["sample"], cells.obs["kind"][result.pools["cell"]].array)
    sheet = result.samples.loc[counts.index].dropna()
    assert list(sheet) == ["kind", "kind_share", "cells"] and len(sheet) > 35
    assert list(sheet["kind"]) == list(counts.idxmax(axis=1)[sheet.index])
    assert list(sheet["kind_share"]) == list(counts.max(axis=1)[sheet.index] / sheet["cells"])
    assert "kind_share" not in set(result.associations["column"])
    assert tfc.load(result.save(tmp_path / "saved")) == result
    with pytest.raises(tfc.InputError, match="Some pools mix cells of several 'kind'"):
        tfc.run(cells, truth.tfs, metacells=40, replicates="kind")


def test_metacells_depend_on_the_seed_alone(cells, truth):
    expected = tfc.prepare(cells, truth.tfs, metacells=40)
    for form in (truth.expression, cells[::-1, ::-1].copy()):
        assert_same(tfc.prepare(form, truth.tfs, metacells=40), expected)
    assert not tfc.prepare(cells, truth.tfs, metacells=40, seed=1).depth.equals(expected.depth)


def test_planted_clusters_come_back_through_metacells():
    # With fewer cells, the faintest TFs have too few counts in all to be placed, pooled or not.
    truth = simulate(genes=1500, samples=5000, zeros=0.9)
    assert (truth.expression == 0).mean(axis=None) > 0.89
    members = tfc.run(truth.expression, truth.tfs, metacells=80, measure="spearman").members
    planted = members[members["tf"].isin(np.ravel(truth.clusters))]
    assert sorted(planted.groupby("cluster")["tf"].agg(sorted)) == truth.clusters
    assert len(members) < 30


@pytest.mark.parametrize("options", [{}, {"metacells": 20}, {"batch": "run"}])
def test_sparse_input_is_never_made_dense(options):
    values = sparse.random_array((30_000, 3000), density=0.003, format="csr", rng=0).ceil()
    options = options | {"samples": pd.DataFrame({"run": np.arange(3000) % 3})}
    tfc.prepare(values[:2000], range(50), **options)  # Imports are not to count.
    tracemalloc.start()
    frame = tfc.prepare(values, range(50), **options).expression
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(frame) > 10_000 and peak < 8 * 30_000 * 3000 / 5


def test_real_single_cell_files(shared_data):
    folder = shared_data / "data/formats"
    expected = io.mmread(folder / "10x_v3/matrix.mtx.gz", spmatrix=False).T.toarray()
    for name in ("10x_v3", "10x_v3.h5"):
        data = tfc.read_expression(folder / name)
        np.testing.assert_array_equal(data.X.toarray(), expected)
        assert data.var.loc["ENSG00000279493", "gene_symbols"] == "CH507-9B2.2"
        assert data.obs_names[0] == "AAACCCAAGGAGAGTA-1"
    data = tfc.read_expression(folder / "pbmc68k_reduced.h5ad")
    with h5py.File(folder / "pbmc68k_reduced.h5ad") as file:
        np.testing.assert_array_equal(data.X, file["X"][:])
    assert data.shape == (700, 765)
