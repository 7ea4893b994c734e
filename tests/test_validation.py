"""The arithmetic behind docs/validation.md."""

import importlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benches")
    return lambda name: importlib.import_module(f"validation.{name}")


def test_reproducibility_is_the_adjusted_rand_index_with_free_tfs_alone(bench):
    quality, rng = bench("quality"), np.random.default_rng(0)
    a = rng.integers(0, 5, 60)
    b = np.where(rng.random(60) < 0.7, a, rng.integers(0, 5, 60))
    expected = adjusted_rand_score(*(np.where(x, x, -np.arange(60)) for x in (a, b)))
    assert quality.adjusted_rand(quality.pairs_of(a), quality.pairs_of(b)) == pytest.approx(
        expected
    )


def test_the_tree_is_cut_at_the_number_of_pairs_asked_for(bench):
    quality, places = bench("quality"), np.array([0, 1, 2.1, 20, 23, 26.5, 50, 50.5])
    correlations = 1 - np.abs(places[:, None] - places) / 100
    for pairs, clusters in {3: [1, 1, 1, 0, 0, 0, 0, 0], 6: [1, 1, 1, 2, 2, 2, 0, 0]}.items():
        expected = quality.pairs_of(np.array(clusters))
        assert np.array_equal(quality.pairs_of(quality.hierarchical(correlations, pairs)), expected)


def test_clusters_agree_with_the_perl_scripts(bench, shared_data):
    assert bench("perl").measure(shared_data).query("options == 'matched'")["dice"].min() > 0.87


def test_the_default_finds_known_groups_and_beats_the_published_method(bench, shared_data):
    scores = bench("default").scores(shared_data / "data" / "arabidopsis_compendium", splits=0)
    assert scores.at["Default", "f1"] >= 0.40
    assert scores.at["Default", "go_fold"] >= 1.8 * scores.at["Published", "go_fold"]
    assert scores["pairs"].max() < 1.1 * scores["pairs"].min()


def test_a_claim_is_tallied_over_all_cases(bench):
    page = bench("page")
    cases = [["x", "y", "z"], ["spearman"], ["ssga", "msga", "triple_link"]]
    index = pd.MultiIndex.from_product(cases, names=["data", "measure", "algorithm"])
    values = [2, 0, 1, 2, 0, 1, 0, 0, 1]
    scores = pd.DataFrame(dict.fromkeys([*page.CRITERIA, "broad_go_fold"], values), index)
    test = {"setting_a": "ssga/spearman/100", "setting_b": "triple_link/", "quantity": "db"}
    tests = pd.DataFrame([test | {"t": -3, "p_value": 0.01}])
    text = page._claim(SimpleNamespace(scores=scores, tests=tests))
    assert "| DB | 2/3, holds | 0/3, reversed |" in text
    assert "Of 1, 0 favour SSGA and 1 Triple-Link." in text
