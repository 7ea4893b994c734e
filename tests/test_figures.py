import dataclasses
import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import tfcollab as tfc
from tfcollab._output.views.comparisons import overlap
from tfcollab._output.views.expression import Expression
from tfcollab._output.views.terms import distinct_terms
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


@pytest.fixture(scope="module")
def ecoli():
    data = tfc.datasets.ecoli()
    about = {"samples": data.samples, "symbols": data.symbols, "gene_sets": data.gene_sets}
    return tfc.run(data.expression, data.tfs, **about, permutations=0, resamples=0)


@pytest.fixture(scope="module")
def wordy():
    """Every name is too long for its place, and of wide letters."""
    data = tfc.datasets.simulate(clusters=2, cluster_size=14, samples=48)
    expression = data.expression.rename(index=_long, columns=_long)
    sheet = pd.DataFrame({_long("by"): [_long(n % 20) for n in range(48)]}, expression.columns)
    sets = {_long(f"set {n}"): list(map(_long, genes)) for n, genes in enumerate(data.targets)}
    tfs = list(map(_long, data.tfs))
    return tfc.run(expression, tfs, samples=sheet, gene_sets=sets, permutations=0, resamples=0)


def _long(name):
    return f"{name}_{'WM' * 45}"


def labels(items):
    return [item.get_text().strip() for item in items]


def faults(figure):
    """The texts that leave the figure or touch each other, as they are really drawn."""
    boxes, draw = [], Text.draw

    def noting(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            boxes.append((text.get_text(), text.get_window_extent(renderer).padded(-0.5)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", noting)
        FigureCanvasAgg(figure).draw()
    assert boxes
    cut = [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return cut + [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]


def test_the_check_of_labels_sees_both_faults(awkward):
    figure = tfc.figures.cluster(awkward, 1)
    for x, text in ((0.01, "one"), (0.02, "other"), (0.99, "outside")):
        figure.text(x, 0.5, text)
    assert faults(figure) == ["outside", ("one", "other")]


@pytest.mark.parametrize("name", ["ecoli", "wordy"])
@pytest.mark.parametrize(
    "kind", ["network", "sccm", "cluster", "heatmap", "profiles", "activity", "enrichment"]
)
def test_labels_neither_collide_nor_clip(name, kind, request):
    result, draw = request.getfixturevalue(name), getattr(tfc.figures, kind)
    assert faults(draw(result) if kind in ("network", "sccm") else draw(result, 2)) == []


def test_nor_do_those_of_regulators_and_evaluations(ecoli, wordy, evaluation):
    figures = tfc.figures
    assert faults(figures.regulators(ecoli, "Cell motility")) == []
    assert faults(figures.regulators(ecoli, ["fliC"], top=1)) == []
    assert faults(figures.regulators(wordy, _long("set 0"))) == []
    assert faults(figures.overlap(evaluation, "ssga", "msga")) == []
    assert faults(figures.cluster_bars(evaluation)) == []
    assert faults(figures.cumulative_indices(evaluation)) == []


def test_a_cluster_has_its_name_and_a_line_for_each_listed_gene(ecoli):
    axes, name = tfc.figures.cluster(ecoli, 1).axes[0], ecoli.clusters["name"][0]
    assert axes.get_title(loc="left") == f"Cluster 1: {name}" != "Cluster 1: "
    symbol, members = ecoli.labels["symbol"], ecoli.members.query("cluster == 1")
    place = {text.get_text(): text.get_position()[1] for text in axes.texts}
    lists = ecoli.top_genes[ecoli.top_genes["tf"].isin(members["tf"])]
    lists = lists[lists["gene"].map(symbol).isin(place) & ~lists["gene"].isin(members["tf"])]
    expected = [(place[symbol[a]], place[symbol[b]]) for a, b in lists[["tf", "gene"]].to_numpy()]
    drawn = [line[[0, -1], 1] for line in axes.collections[-1].get_segments()]
    assert len(drawn) > 24
    assert sorted(np.round(drawn, 6).tolist()) == sorted(np.round(expected, 6).tolist())
    overview = labels(tfc.figures.network(ecoli).axes[0].texts)
    assert set(overview[overview.index(f"1: {name}") + 1].split(", ")) == set(members["symbol"])


def test_genes_that_fall_with_a_tf_have_lines_of_another_colour(awkward):
    lists = awkward.top_genes
    lists = lists.assign(score=lists["score"].where(lists["tf"] != "=1+1", -lists["score"]))
    figure = tfc.figures.cluster(dataclasses.replace(awkward, top_genes=lists), 1)
    assert len(np.unique(figure.axes[0].collections[-1].get_colors(), axis=0)) == 2
    assert "and falls as the TF rises" in labels(figure.legends[0].get_texts())


def test_regulators_shows_the_ranking_and_its_genes(ecoli):
    ranking = ecoli.regulators("Cell motility", quiet=True).head(15)
    bars, dots = tfc.figures.regulators(ecoli, "Cell motility").axes
    assert bars.get_title(loc="left") == "TFs that go with Cell motility"
    assert labels(bars.get_yticklabels()) == ranking["symbol"].tolist()
    assert [bar.get_width() for bar in bars.patches] == ranking["score"].tolist()
    genes, places = labels(dots.get_xticklabels()), dots.collections[0].get_offsets().astype(int)
    for row, listed in enumerate(ranking["genes"]):
        drawn = {genes[x] for x, y in places if y == row}
        assert drawn == set(listed.split(", ")) & set(genes) != set()
    (legend,) = tfc.figures.regulators(ecoli, iter(["fliC", "fliD"])).legends
    assert legend.get_title().get_text().startswith("Warning: With fewer than 5 genes")


def test_regulators_marks_binding():
    data = tfc.datasets.simulate(clusters=1, cluster_size=5, samples=40)
    tf, genes = data.clusters[0][0], list(data.targets[0][:8])
    targets = pd.DataFrame({"tf": tf, "target": genes[:6]})
    result = tfc.run(data.expression, data.tfs, targets=targets, permutations=0, resamples=0)
    bars, dots = tfc.figures.regulators(result, genes).axes
    tfs, shown = labels(bars.get_yticklabels()), labels(dots.get_xticklabels())
    boxed = {(tfs[y], shown[x]) for x, y in dots.collections[1].get_offsets().astype(int)}
    assert boxed == {(tf, gene) for gene in genes[:6]}


def test_a_heat_map_marks_the_group_of_each_sample(awkward):
    _, groups, *_ = tfc.figures.heatmap(awkward, 1).axes
    names, samples = labels(groups.get_yticklabels()), labels(groups.get_xticklabels())
    marked = [names[row].replace("\\", "") for row in groups.images[0].get_array().argmax(axis=0)]
    assert marked == awkward.samples.iloc[:, 0][[s.replace("\\", "") for s in samples]].tolist()


def test_activity_hides_no_extreme_sample(ecoli):
    activity = ecoli.activity.loc[1].to_numpy()
    sheet = ecoli.samples.assign(strain=ecoli.samples["strain"].mask(activity == activity.max()))
    result = dataclasses.replace(ecoli, samples=sheet)
    for column in ("condition", "strain"):
        dots = tfc.figures.activity(result, 1, by=column).axes[0].collections[0].get_offsets()
        assert sorted(dots[:, 0]) == sorted(activity)
        thinned = Expression(result).groups(1, column, 100)
        assert len(thinned.activity) <= 100
        assert sorted(np.abs(thinned.activity))[-10:] == sorted(np.abs(activity))[-10:]


@pytest.mark.parametrize(("column", "prefix"), [("study", "s"), ("origin", "GSE"), ("batch", "b")])
def test_activity_is_not_drawn_by_study_unless_asked(column, prefix):
    data = tfc.datasets.simulate(clusters=1, cluster_size=5, samples=60)
    rank = data.expression.loc[list(data.clusters[0])].mean().rank().astype(int) - 1
    sheet = pd.DataFrame({column: prefix + (rank // 12).astype(str), "tissue": ["a", "b"] * 30})
    result = tfc.run(data.expression, data.tfs, samples=sheet, permutations=0, resamples=0)
    assert result.associations["column"][0] == column
    assert tfc.figures.activity(result, 1).axes[0].get_ylabel() == "tissue"
    assert tfc.figures.activity(result, 1, by=column).axes[0].get_ylabel() == column


def test_near_synonyms_are_dropped():
    genes = {"wall": "a, b, c, d", "cell wall": "a, b, c, e", "xylan": "a, f", "lignin": "g, h"}
    terms = pd.DataFrame({"term": list(genes), "genes": list(genes.values())}).assign(
        cluster=1, of="shared_genes", description="", set_size=20, query_size=8, p_value=0.01
    )
    terms["overlap"] = [4, 4, 2, 2]
    # Of two that are alike, the one that names the cluster stays.
    assert distinct_terms(terms)["name"].tolist() == ["cell wall", "xylan", "lignin"]


def test_no_empty_figure_is_written(awkward, tmp_path):
    result = dataclasses.replace(
        awkward, enrichment=awkward.enrichment.iloc[:0], samples=awkward.samples[[]]
    )
    stems = {file.stem for file in tfc.figures.save_all(result, tmp_path)}
    assert stems == {"network", "sccm", "cluster_1", "cluster_1_heatmap", "cluster_1_profiles"}


def test_results_of_the_first_format_draw(tmp_path):
    result = tfc.load(Path(__file__).parent / "data" / "format-1" / "result")
    genes = result.shared_genes.query("cluster == 1")["gene"]
    files = tfc.figures.save_all(result, tmp_path, genes=genes, clusters=[1])
    assert {"regulators", "network", "cluster_1"} <= {file.stem for file in files}


def test_awkward_names_stay_editable_text(awkward, awkward_names, tmp_path):
    settings = dict(mpl.rcParams)
    files = tfc.figures.save_all(awkward, tmp_path, genes=awkward.shared_genes["gene"])
    kinds = ["regulators", "network", "sccm", "cluster_1", "heatmap", "profiles", "activity"]
    assert [file.stem.removeprefix("cluster_1_") for file in files] == [*kinds, "enrichment"]
    for file in files:
        assert all(name in " ".join(texts(file)) for name in awkward_names), file.name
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
    assert "groups the samples" in call("figures", folder, "--by", "age", code=2).stderr
    assert "no file, gene or" in call("figures", folder, "--genes", "age", code=2).stderr
    assert "not a results folder" in call("figures", tmp_path, code=2).stderr


def test_the_command_draws_the_clusters_of_a_question(ecoli, tmp_path):
    folder = ecoli.save(tmp_path / "out")
    call("figures", folder, "--genes", "metJ regulon", "--by", "medium")
    number = ecoli.regulators("metJ regulon", quiet=True)["cluster"][0]
    assert number > 3
    assert "metR" in texts(folder / "figures" / "regulators.svg")
    assert "medium" in texts(folder / "figures" / f"cluster_{number}_activity.svg")


def test_a_network_alone_has_its_own_figures(awkward, tmp_path):
    call("decompose", awkward.save(tmp_path / "run"), "--out", tmp_path / "out")
    result = tfc.load(tmp_path / "out")
    stems = [file.stem for file in tfc.figures.save_all(result, tmp_path)]
    assert stems == ["network", "sccm", "cluster_1"]
    members = result.members.query("cluster == 1")["tf"].tolist()
    links = result.links[["tf_a", "tf_b"]].isin(members).all(axis=1).sum()
    assert len(tfc.figures.cluster(result, 1).axes[0].collections[-1].get_segments()) == links > 0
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
    assert "fliA regulon" in texts(tmp_path / "enrichment.svg")
    assert (tmp_path / "ecoli" / "report.html").exists()
