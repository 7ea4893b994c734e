"""Filtering, scaling and batches, against their definitions and against each other's forms."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import tfcollab as tfc
from tfcollab.datasets import simulate


def as_sparse(frame):
    return frame.astype(float).astype(pd.SparseDtype(float, 0.0))


def frame_of(rows):
    return pd.DataFrame(rows.values(), index=list(rows), dtype=float).add_prefix("s")


def reasons(data, kind="gene"):
    rows = data.set_aside[data.set_aside["kind"] == kind]
    return dict(zip(rows["id"], rows["reason"], strict=True))


def by_definition(frame):
    """The default preparation, written for clarity alone."""
    known = frame.stack().dropna()
    unlogged = known.min() >= 0 and ((known % 1 == 0).all() or known.max() > 50)
    if unlogged:
        frame = frame.loc[:, frame.sum() >= 0.05 * frame.sum().median()]
    differing = frame.apply(lambda row: row.count() - max(row.value_counts(), default=0), axis=1)
    least = 5 if frame.shape[1] >= 50 else min(3, frame.shape[1] / 2)
    frame = frame[(frame.isna().mean(axis=1) <= 0.2) & (differing >= least)]
    frame = frame.T.fillna(frame.median(axis=1)).T.sort_index()
    if not unlogged:
        return frame
    shared = frame[(frame > 0).all(axis=1)]
    ratios = shared.div(np.exp(np.log(shared).mean(axis=1)), axis=0)
    factors = ratios.median() if len(shared) >= 100 else frame.sum()
    return np.log2(frame / (factors / np.exp(np.log(factors).mean())) + 1)


def with_gaps(frame):
    random = np.random.default_rng(1)
    return frame.mask(random.random(frame.shape) < random.random((len(frame), 1)) ** 8)


SMALL = {"genes": 600, "samples": 40, "clusters": 2}
KINDS = {
    "logged": simulate(**SMALL).expression,
    "deep counts": simulate(**SMALL, depth_range=1000).expression,
    "sparse counts": simulate(**SMALL, zeros=0.85).expression,
    "TPM": simulate(**SMALL, counts=True).expression / 7,
    "sparse TPM": simulate(**SMALL, zeros=0.6).expression * 33.3,
    "logged with gaps": with_gaps(simulate(**SMALL).expression - 7),
    "counts with gaps": with_gaps(simulate(**SMALL, zeros=0.5).expression),
}
TFS = simulate(**SMALL).tfs


@pytest.mark.parametrize("kind", KINDS)
def test_preparation_follows_its_definition(kind):
    expected, found = by_definition(KINDS[kind]), tfc.prepare(KINDS[kind], TFS).expression
    assert (list(found.index), list(found.columns)) == (
        list(expected.index),
        list(expected.columns),
    )
    np.testing.assert_allclose(found, expected, rtol=1e-12)


@given(
    st.integers(3, 14).flatmap(
        lambda n: arrays(float, (8, n), elements=st.sampled_from([0, 0, -1, 2, np.nan]))
    )
)
def test_the_gene_filter_on_tied_rows(values):
    frame = pd.DataFrame(
        np.vstack([values, -1.5 - np.arange(values.shape[1] * 20).reshape(20, -1)])
    )
    frame = frame.add_prefix("g", axis=0).add_prefix("s")
    for form in (frame, as_sparse(frame)):
        found = tfc.prepare(form, ["g8"]).expression
        np.testing.assert_array_equal(found.to_numpy(), by_definition(frame).to_numpy())


@pytest.mark.parametrize("batch", [None, "run"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_form_gives_the_same_bits(kind, batch, tmp_path):
    frame = KINDS[kind]
    frame = pd.concat([frame, frame.iloc[:5, ::-1].set_axis(frame.columns, axis=1)])
    sheet = pd.DataFrame({"run": np.arange(40) % 3}, index=frame.columns)
    frame.T.to_csv(tmp_path / "transposed.csv")
    zeros = pd.DataFrame(0, index=[f"Z{n}" for n in range(150)], columns=frame.columns)
    forms = [frame.T, frame.sample(frac=1, random_state=0), as_sparse(frame), as_sparse(frame.T)]
    before = frame.copy()

    expected = tfc.prepare(frame, TFS, samples=sheet, batch=batch)
    for form in [*forms, tmp_path / "transposed.csv", pd.concat([zeros, frame])]:
        found = tfc.prepare(form, TFS[::-1], samples=sheet, batch=batch)
        assert found.expression.to_numpy().tobytes() == expected.expression.to_numpy().tobytes()
        assert found.matrix.genes.equals(expected.matrix.genes) and found.tfs.equals(expected.tfs)
        listed = found.set_aside[~found.set_aside["id"].isin(zeros.index)]
        assert listed.to_numpy().tolist() == expected.set_aside.to_numpy().tolist()
    pd.testing.assert_frame_equal(frame, before)


def test_every_form_gives_the_same_tables():
    data = simulate(zeros=0.5)
    frame = data.expression
    zeros = pd.DataFrame(0, index=[f"Z{n}" for n in range(150)], columns=frame.columns)
    expected = tfc.run(frame, data.tfs)
    assert len(expected.clusters)
    for form in (frame.T, frame.iloc[::-1], as_sparse(frame), pd.concat([zeros, frame])):
        found = tfc.run(form, data.tfs)
        for table in ("clusters", "members", "top_genes"):
            pd.testing.assert_frame_equal(
                getattr(found, table), getattr(expected, table), check_exact=True
            )


def test_planted_clusters_come_back_from_uneven_depth():
    data = simulate(depth_range=30)
    result = tfc.run(data.expression, data.tfs)
    cluster_of = result.members.set_index("tf")["cluster"]
    homes = [set(cluster_of[planted]) for planted in data.clusters]
    assert [len(home) for home in homes] == [1] * 4 and len(set.union(*homes)) == 4
    # A TF that resembles a programme by chance may join, but seldom does in half the samples.
    real = result.members.merge(result.clusters.query("significant")[["cluster"]])
    support = real.set_index("tf")["support"]
    planted = support.index.isin(np.ravel(data.clusters))
    assert len(support) < 30 and support[planted].min() > 0.7 > max([0, *support[~planted]])
    factors = tfc.prepare(data.expression, data.tfs).size_factors
    np.testing.assert_allclose(factors, data.samples["depth"], rtol=0.25)


def test_low_counts_are_logged_but_nothing_is_logged_twice():
    counts = KINDS["sparse counts"]
    assert counts.max().max() < 50
    once = tfc.prepare(counts, TFS)
    assert once.size_factors is not None and once.depth.equals(counts.sum().astype(float))
    for logged in (once.expression, np.log2(counts / counts.sum() * 1e6 + 1)):
        again = tfc.prepare(logged, TFS)
        assert again.size_factors is None and again.depth is None
        np.testing.assert_array_equal(again.expression, logged.loc[again.expression.index])


def test_normalize_overrides():
    counts = KINDS["deep counts"]
    given = tfc.prepare(counts, TFS, normalize="none")
    np.testing.assert_array_equal(given.expression, counts.sort_index())
    assert any("nearly empty" in warning for warning in given.warnings)
    assert tfc.prepare(KINDS["logged"], TFS, normalize="log").size_factors is not None
    with pytest.raises(tfc.InputError, match=r"row TF\d+, column S\d+ is negative"):
        tfc.prepare(KINDS["logged with gaps"], TFS, normalize="log")


def test_equal_shares_of_different_totals_stay_tied():
    totals = np.array([7, 21, 35, 49, 77, 91]) * 100
    rows = {"tied": [1, 3, 5, 7, 11, 13], "rest": totals - [1, 3, 5, 7, 11, 13]}
    assert tfc.prepare(frame_of(rows), ["tied"]).expression.loc["tied"].nunique() == 1


@pytest.mark.parametrize(
    ("kind", "empty"), [("TPM", 0), ("logged", 0), ("logged with gaps", np.nan)]
)
def test_empty_samples_are_set_aside(kind, empty):
    data = tfc.prepare(KINDS[kind].assign(failed=empty), TFS)
    assert list(reasons(data, "sample")) == ["failed"]
    np.testing.assert_array_equal(data.expression, tfc.prepare(KINDS[kind], TFS).expression)


def test_a_reference_of_zeros_among_log_ratios_is_kept():
    assert "t0" in tfc.prepare(KINDS["logged with gaps"].assign(t0=0), TFS).expression


def test_a_tf_of_one_tissue_is_kept_and_one_seen_twice_is_listed():
    frame = simulate(samples=200, counts=True).expression
    frame.iloc[0, 5:], frame.iloc[1, 2:] = 0, 0
    data = tfc.prepare(frame, TFS)
    assert "TF01" in data.tfs
    assert reasons(data, "tf") == {"TF02": "fewer than 5 values differ from the most common one"}


def test_the_highest_row_of_an_id_is_kept_but_dates_are_never_merged():
    base = np.arange(6) - 0.5
    ids = ["a", "a", "1-Mar", "1-Mar", "sep-1", "sep-1", "", "__no_feature"]
    frame = pd.DataFrame([base + n for n in range(8)], index=ids).add_prefix("s")
    data = tfc.prepare(frame, ["a"])
    assert data.expression["s0"].to_dict() == {
        "1-Mar": 2.5,
        "1-Mar (2)": 1.5,
        "a": 0.5,
        "sep-1": 4.5,
    }
    assert set(reasons(data)) == {"a", "sep-1", "", "__no_feature"}
    assert any("into dates: 1-Mar." in warning for warning in data.warnings)


def test_batch_means_are_removed():
    frame = KINDS["logged"].copy()
    sheet = pd.DataFrame({"run": ["a", "b"] * 20}, index=frame.columns)
    frame.iloc[:, ::2] += 3
    frame.loc["G001"] = [0.1, 0.7] * 20
    data = tfc.prepare(frame, TFS, samples=sheet, batch="run")
    assert reasons(data) == {"G001": "constant within every batch"}
    expected = frame.T - frame.T.groupby(sheet["run"]).transform("mean") + frame.T.mean()
    np.testing.assert_allclose(data.expression, expected.T.loc[data.expression.index])


def test_removing_batches_does_not_rank_zeros_by_batch():
    random = np.random.default_rng(0)
    frame = KINDS["logged"].abs() * (random.random(KINDS["logged"].shape) < 0.3)
    sheet = pd.DataFrame({"run": [0, 1] * 20}, index=frame.columns)
    after = tfc.prepare(frame, TFS, samples=sheet, batch="run").expression
    assert after.T.rank().corrwith(sheet["run"]).abs().mean() < 0.15
    assert after.where(frame.loc[after.index] == 0).nunique(axis="columns").eq(1).all()


def test_small_data_is_warned_of():
    data = simulate()
    assert tfc.prepare(data.expression, data.tfs).warnings == ()
    samples, genes = tfc.prepare(data.expression.iloc[:, :30], data.tfs, k=201).warnings
    assert "only 30 samples" in samples and "doubt" in samples and "k = 201" in genes


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda x: x.iloc[:, :2], {}, "Too few samples"),
        (lambda x: x.iloc[:0], {}, "holds no numbers"),
        (lambda x: x * 0, {"metacells": 3}, "0 cells are too few"),
        (lambda x: x * 0 + 1, {}, "None of the 600 genes"),
        (lambda x: x.replace(x.iloc[2, 1], np.inf), {}, "row TF03, column S02 is infinite"),
        (lambda x: as_sparse(x.replace(x.iloc[2, 1], -np.inf)), {}, "row TF03, column S02 is inf"),
        (lambda x: x.astype(object).where(x != x.iloc[2, 1], "?"), {}, "row TF03, column S02"),
        (lambda x: x, {"normalize": "yes"}, "auto, log, none"),
        (lambda x: x, {"batch": "run"}, "no sample sheet"),
        (lambda x: x, {"layer": "counts"}, "not an AnnData"),
        (lambda x: x, {"metacells": 30}, "too few for 30"),
        (lambda x: x, {"metacells": 5, "pseudobulk": "a"}, "not both"),
        (lambda x: x, {"metacells_within": "a"}, "needs metacells"),
    ],
)
def test_what_cannot_be_prepared(change, options, message):
    with pytest.raises(tfc.InputError, match=message):
        tfc.prepare(change(KINDS["logged"]), TFS, **options)


def test_prepared_data_pickles():
    data = tfc.prepare(KINDS["TPM"], TFS)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(data)).expression, data.expression)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("arabidopsis_small", (22864, 99)),
        ("arabidopsis_compendium", (33071, 558)),
        ("ecoli_precise", (3923, 278)),
        ("yeast_stress", (6096, 173)),
        ("human_lcl_counts", (11652, 129)),
        ("human_pbmc_sc", (9015, 2000)),
    ],
)
def test_real_data_with_default_options(shared_data, name, shape):
    folder = shared_data / "data" / name
    data = tfc.prepare(
        folder / "expression.tsv.gz", folder / "tfs.txt", samples=folder / "samples.tsv"
    )
    assert data.expression.shape == shape and data.warnings == ()
    network = tfc.build_network(tfc.top_genes(data.expression, data.tfs))
    assert len(tfc.decompose(network).clusters) > 0
