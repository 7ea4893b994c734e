import re
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from click.testing import CliRunner

import tfcollab as tfc
from tfcollab._output.views.comparisons import overlap
from tfcollab.cli import main

DOCS = Path(__file__).parents[1] / "docs"


def texts(file):
    return [item.text for item in ElementTree.parse(file).iter("{http://www.w3.org/2000/svg}text")]


def call(*words, code=0):
    done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


@pytest.fixture(scope="module")
def evaluation():
    example = tfc.datasets.ecoli()
    return tfc.evaluate(example.expression, example.tfs)


def test_awkward_names_stay_editable_text(awkward, awkward_names, tmp_path):
    settings = dict(mpl.rcParams)
    files = tfc.figures.save_all(awkward, tmp_path)
    kinds = ["network", "sccm", "heatmap", "profiles", "activity", "enrichment"]
    assert [file.stem.removeprefix("cluster_1_") for file in files] == kinds
    for file in files:
        assert set(awkward_names) <= {text.strip() for text in texts(file)}, file.name
    assert dict(mpl.rcParams) == settings


def test_pdf_embeds_real_fonts_and_png_is_an_image(awkward, tmp_path):
    figure = tfc.figures.heatmap(awkward, 1)
    figure.savefig(tmp_path / "figure.pdf")
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_sccm_holds_the_weights(awkward):
    axes = tfc.figures.sccm(awkward).axes[0]
    tfs = [label.get_text().replace("\\$", "$") for label in axes.get_yticklabels()]
    assert (
        axes.images[0].get_array().tolist()
        == awkward.network.to_frame().loc[tfs, tfs].to_numpy().tolist()
    )


def test_the_command_draws_from_a_folder_and_replaces_nothing_unasked(awkward, tmp_path):
    folder = awkward.save(tmp_path / "out")
    listed = call("figures", folder, "--format", "png").stdout.splitlines()
    assert sorted(map(Path, listed)) == sorted((folder / "figures").glob("*.png"))
    assert "--overwrite" in call("figures", folder, "--format", "png", code=2).stderr
    assert "no cluster 9" in call("figures", folder, "--clusters", "1,9", code=2).stderr
    assert "not a results folder" in call("figures", tmp_path, code=2).stderr


def test_a_network_alone_has_its_own_figures(awkward, tmp_path):
    call("decompose", awkward.save(tmp_path / "run"), "--out", tmp_path / "out")
    result = tfc.load(tmp_path / "out")
    assert [file.stem for file in tfc.figures.save_all(result, tmp_path)] == ["network", "sccm"]
    with pytest.raises(tfc.InputError, match="needs expression data"):
        tfc.figures.heatmap(result, 1)


def test_an_evaluation_has_the_papers_figures(evaluation, tmp_path):
    files = tfc.figures.save_all(evaluation, tmp_path)
    assert len(files) == 5
    assert {"DB", "DB*", "XB", "XB*", "Kendall", "msga"} <= set(texts(files[1]))
    bars = tfc.figures.cluster_bars(evaluation, settings=["ssga"]).axes[0].patches
    ssga = evaluation.clusters.query("setting.str.startswith('ssga')", engine="python")
    assert [bar.get_height() for bar in bars] == pytest.approx(ssga["mean_correlation"].tolist())
    with pytest.raises(tfc.InputError, match="only ssga, msga, triple_link"):
        tfc.figures.overlap(evaluation, "ssga", "mcl")


def test_a_split_one_way_is_a_merge_the_other(evaluation):
    a, b = evaluation.settings["setting"][:2]
    forward, backward = (overlap(evaluation, *pair).links["relation"] for pair in [(a, b), (b, a)])
    assert (forward == "split").sum() == (backward == "merge").sum() > 0


def test_the_tutorial_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = re.findall(r"```python\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(code), {})
    assert "flhD" in texts(tmp_path / "heatmap.svg")
    assert "Cell motility" in texts(tmp_path / "enrichment.svg")
    assert (tmp_path / "ecoli" / "report.html").exists()
