import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

import tfcollab as tfc
from tfcollab import _core
from tfcollab._base import progress
from tfcollab._base.options import PUBLISHED_MEASURES as MEASURES

DATA = Path(__file__).parent / "data"
SHAPES = {
    "continuous": lambda values: values,
    "tied": np.round,
    "sparse": lambda values: np.maximum(values - 1.2, 0),
    "outliers": lambda values: values**7,
}
every_measure = pytest.mark.parametrize("measure", MEASURES)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def expression(genes, samples, seed=0, shape="continuous"):
    random = np.random.default_rng(seed)
    programme = random.normal(size=(genes, 1)) * random.normal(size=samples)
    values = SHAPES[shape](programme + random.normal(size=(genes, samples)))
    return pd.DataFrame(values, index=[f"g{gene}" for gene in range(genes)]).add_prefix("s")


def brute_force(frame, tfs, k, absolute=False, **options):
    scores = tfc.associate(frame.loc[tfs], frame, **options)
    rows = []
    for tf in sorted(tfs):
        strength = scores.loc[tf].abs() if absolute else scores.loc[tf]
        best = sorted((-value, gene) for gene, value in strength.drop(tf).items() if value > 0)
        rows += [(tf, gene, at, scores.at[tf, gene]) for at, (_, gene) in enumerate(best[:k], 1)]
    return rows


def listed(top):
    return list(top.to_frame().itertuples(index=False, name=None))


def test_scores_agree_with_r_scipy_and_pymcdm():
    profiles = pd.read_csv(DATA / "profiles.tsv", sep="\t", index_col=0)
    expected = pd.read_csv(DATA / "scores.tsv", sep="\t")
    assert {name.removesuffix("_unscaled") for name in expected["measure"]} == set(MEASURES)
    for name, rows in expected.groupby("measure"):
        measure = name.removesuffix("_unscaled")
        scores = tfc.associate(profiles, profiles, measure=measure, scaled=measure == name)
        found = [scores.at[a, b] for a, b in zip(rows["a"], rows["b"], strict=True)]
        np.testing.assert_allclose(found, rows["value"], rtol=0, atol=1e-12, err_msg=name)


@pytest.mark.filterwarnings("ignore:invalid value encountered in sqrt")  # SciPy's slope interval.
@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(5, 300), st.sampled_from(list(SHAPES)))
def test_scores_agree_with_scipy_and_dcor(seed, samples, shape):
    dcor = pytest.importorskip("dcor")
    x, y = expression(2, samples, seed, shape).to_numpy(copy=True)
    x[0], y[1] = x.max() + 1, y.max() + 1  # Neither is constant.
    slope = stats.theilslopes(y, x).slope
    expected = {
        ("pearson", True): stats.pearsonr(x, y).statistic,
        ("spearman", True): stats.spearmanr(x, y).statistic,
        ("kendall", True): stats.kendalltau(x, y).statistic,
        ("theil_sen", False): slope,
        ("theil_sen", True): slope * x.std() / y.std(),
        ("rank_theil_sen", True): stats.theilslopes(stats.rankdata(y), stats.rankdata(x)).slope,
        ("distance", True): dcor.distance_correlation(x, y, method="naive"),
        ("distance", False): dcor.distance_covariance(x, y, method="naive"),
    }
    for (measure, scaled), value in expected.items():
        found = tfc.associate(x, y, measure=measure, scaled=scaled).item()
        assert found == pytest.approx(value, rel=1e-12, abs=1e-12), measure


@pytest.mark.parametrize("measure", [name for name in MEASURES if "theil" not in name])
def test_one_pair_of_100_000_samples(measure):
    dcor = pytest.importorskip("dcor")
    x, y = expression(2, 100_000, seed=3).to_numpy()
    others = {
        "pearson": lambda: stats.pearsonr(x, y).statistic,
        "spearman": lambda: stats.spearmanr(x, y).statistic,
        "kendall": lambda: stats.kendalltau(x, y).statistic,
        "distance": lambda: dcor.distance_correlation(x, y, method="mergesort"),
    }
    with_itself, with_y = tfc.associate(x, [x, y], measure=measure)[0]
    assert with_itself == pytest.approx(1, abs=1e-11)
    assert with_y == pytest.approx(tfc.associate(y, x, measure=measure).item(), abs=1e-11)
    if measure in others:
        assert with_y == pytest.approx(others[measure](), abs=1e-10)


@every_measure
@settings(max_examples=12)
@given(
    seed=st.integers(0, 2**32),
    samples=st.integers(5, 70),
    shape=st.sampled_from(list(SHAPES)),
    k=st.integers(1, 30),
    scaled=st.booleans(),
    absolute=st.booleans(),
)
def test_lists_equal_brute_force_in_any_row_order(measure, seed, samples, shape, **options):
    frame = expression(120, samples, seed, shape)
    tfs = ["g7", "g100", "g11"]
    expected = brute_force(frame, tfs, measure=measure, **options)
    for threads, instructions in enumerate(_core.instruction_sets(), 1):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TFCOLLAB_SIMD", instructions)
            shuffled = frame.sample(frac=1, random_state=threads)
            top = tfc.top_genes(shuffled, tfs, measure=measure, threads=threads, **options)
        assert listed(top) == expected


@every_measure
def test_real_lists_equal_brute_force(shared_data, measure):
    for name in ("arabidopsis_small", "human_pbmc_sc"):
        file = shared_data / "data" / name / "expression.tsv.gz"
        frame = pd.read_csv(file, sep="\t", index_col=0, nrows=2500, usecols=range(100))
        tfs = list(frame.index[::200])
        expected = brute_force(frame, tfs, 100, measure=measure)
        assert listed(tfc.top_genes(frame, tfs, measure=measure)) == expected


@every_measure
def test_constant_genes_have_no_score_and_no_place(measure):
    frame = expression(6, 12)
    frame.loc[["g1", "g2"]] = [[0.0], [0.1]]
    scores = tfc.associate(frame, frame, measure=measure)
    assert scores["g1"].isna().all() and scores.loc["g2"].isna().all()
    assert scores.isna().sum().sum() == 20
    top = tfc.top_genes(frame, frame.index, measure=measure, absolute=True).to_frame()
    assert set(top["tf"]) == set(top["gene"]) == {"g0", "g3", "g4", "g5"}


def test_every_form_of_a_matrix_gives_the_same_lists():
    counts = np.random.default_rng(0).poisson(0.7, size=(60, 20))
    expected = listed(tfc.top_genes(counts.astype(float), [3, 20], k=9))
    unaligned = np.frombuffer(b"\0" + counts.astype(float).tobytes(), offset=1).reshape(60, 20)
    forms = [np.asfortranarray(counts, float), counts[::-1].astype(float)[::-1], unaligned]
    for form in [*forms, counts.astype(np.uint8), counts.tolist(), sparse.csc_array(counts)]:
        assert listed(tfc.top_genes(form, np.array([20, 3, 3]), k=9)) == expected


def test_associate_keeps_labels_and_matches_samples_by_name():
    frame = expression(4, 9)
    scores = tfc.associate(frame[:2], frame)
    assert (list(scores.index), list(scores.columns)) == (["g0", "g1"], list(frame.index))
    pd.testing.assert_frame_equal(tfc.associate(frame[:2], frame.iloc[:, ::-1]), scores)
    pd.testing.assert_frame_equal(tfc.associate(frame.loc["g0"], frame), scores[:1])
    pd.testing.assert_frame_equal(tfc.associate(frame[:2], frame, absolute=True), scores.abs())
    with pytest.raises(tfc.InputError, match="only one has s8"):
        tfc.associate(frame, frame.iloc[:, :8])
    with pytest.raises(tfc.InputError, match="have 9 and 8"):
        tfc.associate(frame.to_numpy(), frame.to_numpy()[:, :8])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tfs": ["g1", "nope"]}, "1 of 2 TFs are not in the matrix, such as nope"),
        ({"tfs": []}, "No TF"),
        ({"tfs": "g1"}, "list of ids"),
        ({"k": 0}, "k must be at least 1"),
        ({"k": 2.5}, "k must be a whole number"),
        ({"threads": 0}, "threads must be at least 1"),
        ({"scaled": "no"}, "True or False"),
        ({"measure": "cosine"}, "measure must be one of whitened, "),
        ({"expression": expression(5, 2)}, "Too few samples: spearman needs at least 3"),
        ({"expression": expression(5, 4), "measure": "hoeffding"}, "needs at least 5"),
        ({"expression": expression(2, 10_001), "measure": "theil_sen"}, "at most 10000"),
        ({"expression": expression(5, 9).to_numpy()}, "row numbers"),
        ({"expression": expression(5, 9).to_numpy(), "tfs": [-1]}, "such as -1"),
        ({"expression": expression(5, 9).rename({"g2": "g3"})}, "g3 has several rows"),
    ],
)
def test_bad_input_gets_one_message(change, message):
    with pytest.raises(tfc.InputError, match=message):
        tfc.top_genes(**{"expression": expression(5, 9), "tfs": ["g1"]} | change)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_value_that_is_not_finite_is_named(value):
    frame = expression(30, 9)
    frame.loc["g21", "s4"] = value
    with pytest.raises(tfc.InputError, match="row g21, column s4"):
        tfc.top_genes(frame, ["g1"])
    with pytest.raises(tfc.InputError, match="row g21, column s4"):
        tfc.associate(frame[:3], frame.iloc[:, ::-1])


def test_an_unknown_instruction_set_is_refused(monkeypatch):
    monkeypatch.setenv("TFCOLLAB_SIMD", "mmx")
    with pytest.raises(tfc.InputError, match="portable"):
        tfc.top_genes(expression(5, 9), ["g1"])


def test_long_work_says_how_long_it_has_left(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    values = expression(4000, 200).to_numpy()
    tfc.top_genes(values, range(200), measure="theil_sen", threads=1)
    assert "% done, about" in capsys.readouterr().err
    tfc.top_genes(values, range(200), measure="theil_sen", threads=1, progress=False)
    assert capsys.readouterr().err == ""


def test_other_threads_run_during_a_search():
    values = expression(4000, 200).to_numpy()
    options = {"measure": "theil_sen", "threads": 1}
    search = threading.Thread(target=tfc.top_genes, args=(values, range(200)), kwargs=options)
    search.start()
    turns = 0
    while search.is_alive():
        turns += 1
        time.sleep(0.001)
    assert turns > 30


def small_search(_):
    return listed(tfc.top_genes(expression(50, 9), ["g1"], threads=2))


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_search():
    expected = small_search(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(small_search, [0]).get(timeout=60) == expected


@posix_only
def test_ctrl_c_stops_a_search_that_would_take_an_hour():
    script = (
        "import numpy, signal, tfcollab, tfcollab._base.progress as progress\n"
        # Tests that run as a background job would pass on its deafness to Ctrl-C.
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "progress.QUIET_SECONDS = 0\n"
        "values = numpy.random.default_rng(0).normal(size=(8000, 3000))\n"
        "tfcollab.top_genes(values, range(8000), measure='theil_sen', threads=1)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as job:
        try:
            assert "Searching" in job.stderr.readline()
            job.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in job.communicate(timeout=60)[1]
        finally:
            job.kill()
