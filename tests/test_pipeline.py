"""One pipeline serves every analysis, and each option is declared once."""

import inspect
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tfcollab as tfc
from tfcollab import _core
from tfcollab._base import progress
from tfcollab._base.keywords import checked, only
from tfcollab._base.options import ALGORITHMS, ClusterOptions, PipelineOptions

QUICK = {"measure": "spearman", "permutations": 0, "resamples": 0}


@pytest.fixture(scope="module")
def data():
    return tfc.datasets.simulate(genes=1000, tfs=40)


def analyses(expression, tfs, **options):
    sides = pd.DataFrame({"side": ["a", "b"] * (expression.shape[1] // 2)}, expression.columns)
    listed = {f"{name}s": [value] for name, value in options.items()}
    return [
        lambda: tfc.run(expression, tfs, **options),
        lambda: tfc.evaluate(expression, tfs, **listed),
        lambda: tfc.compare(expression, tfs, samples=sides, by="side", permutations=0, **options),
    ]


def paragraph(*given, **options):
    return " ".join(tfc.run(*given, **QUICK | options).methods)


def test_a_bare_array_breaks_ties_as_the_single_stages_do():
    values, tfs = np.random.default_rng(0).integers(0, 4, (300, 10)) - 0.5, range(120)
    values[:, :5] = [-0.5, 0.5, 1.5, 2.5, 3.5]  # No row is set aside for varying too little.
    values = values[:, [0, 1, 2, 3, 4, 5, 6, 7]]
    result = tfc.run(values, list(tfs), k=10, **QUICK)
    top = tfc.top_genes(values, tfs, k=10)
    assert result.top_genes.equals(top.to_frame().astype({"tf": str, "gene": str}))
    members = tfc.decompose(tfc.build_network(top)).members.astype({"tf": str})
    assert len(members)
    assert result.members[["tf", "cluster"]].equals(members)
    assert tfc.decompose(result.network).members.equals(members)


def test_every_analysis_warns_of_short_lists(data):
    for analysis in analyses(data.expression, data.tfs, measure="spearman", k=900):
        assert any("their lists are shorter" in warning for warning in analysis().warnings)


def test_every_analysis_checks_its_limits_before_it_searches(monkeypatch):
    for name in ("find_replicates", "top_genes"):
        monkeypatch.delattr(_core, name)
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(5001, 16))).add_prefix("s")
    for analysis in analyses(values, values.index, algorithm="affinity"):
        with pytest.raises(tfc.InputError, match="at most 5,000 TFs"):
            analysis()


@pytest.mark.parametrize("algorithm", _core.ALGORITHMS)
def test_clustering_shows_progress(monkeypatch, capsys, algorithm):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(_core, "decompose", reporting(_core.decompose))
    network = tfc.Network.from_frame(pd.DataFrame(np.full((4, 4), 9)), k=10)
    tfc.decompose(network, algorithm=algorithm)
    assert "Clustering: 50% done" in capsys.readouterr().err


def reporting(work):
    """The core reports only now and then, and this work is over before that."""
    return lambda *given: given[-1](0.5) or work(*given)


def test_the_core_refuses_an_unknown_algorithm():
    network = tfc.Network.from_frame(pd.DataFrame(np.full((4, 4), 9)), k=10)
    options = checked(ClusterOptions, {}) | {"algorithm": "louvain"}
    with pytest.raises(tfc.InputError, match="louvain"):
        _core.decompose(network, options, None, None, 1, None)


def test_a_forgotten_option_takes_no_default():
    with pytest.raises(KeyError, match="measure"):
        only(PipelineOptions, checked(ClusterOptions, {}))


def test_keywords_are_typed_and_documented():
    keyword = inspect.signature(tfc.run).parameters["min_size"]
    assert (keyword.kind, keyword.default, keyword.annotation) == (keyword.KEYWORD_ONLY, 3, int)
    assert "\nmin_size\n    Smaller clusters" in tfc.run.__doc__
    with pytest.raises(TypeError, match="min_sise"):
        tfc.run("absent.tsv", "absent.txt", min_sise=4)


def test_the_methods_say_whether_cells_were_summed_or_averaged():
    data = tfc.datasets.simulate(genes=1000, tfs=40, counts=True)
    pools = pd.DataFrame({"pool": np.arange(60) // 2}, data.expression.columns)
    for expression, done in ((data.expression, "summed"), (np.log1p(data.expression), "averaged")):
        said = paragraph(expression, data.tfs, samples=pools, pseudobulk="pool")
        assert f"60 cells were {done} into 30 pseudobulk samples" in said


def test_the_methods_state_the_gene_filter(data):
    expression = data.expression.copy()
    expression.iloc[-7:] = 1.5
    said = paragraph(expression, data.tfs)
    assert "fewer than 5 of their values differed from the most common one (7 of 1,000)" in said


def test_the_methods_give_the_levels_that_applied(data):
    assert "1.5, 1.2 and 0.8 standard" in paragraph(
        data.expression, data.tfs, algorithm="triple_link"
    )
    clean = tfc.datasets.simulate(genes=1000, tfs=10, clusters=2, cluster_size=5, noise=0.1)
    said = paragraph(clean.expression, clean.tfs, algorithm="triple_link", anchored=False)
    assert "50, 50 and 50 (the cap" in said
    assert "standard deviation" not in said
    assert "without anchoring" in said


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_report_has_the_sentences_of_the_stages(data, tmp_path, algorithm):
    result = tfc.run(data.expression, data.tfs, algorithm=algorithm, **QUICK)
    page = (result.save(tmp_path / "out") / "report.html").read_text("utf-8")
    (clustering,) = (said for said in result.methods if "was split by" in said)
    assert clustering in page


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_importing_changes_nothing_in_the_process():
    program = (
        "import ctypes, os, resource, numpy, pandas\n"
        "resource.setrlimit(resource.RLIMIT_AS, (2**36, 2**36))\n"
        "before, ctypes.CDLL = dict(os.environ), None\n"
        "import tfcollab, tfcollab.cli; tfcollab.top_genes\n"
        "assert os.environ == before"
    )
    clean = {name: value for name, value in os.environ.items() if "MIMALLOC" not in name}
    subprocess.run([sys.executable, "-c", program], check=True, env=clean)
