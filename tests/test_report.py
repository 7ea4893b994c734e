"""Reports in a real browser, and the other files that show a result."""

import csv
import shutil
from contextlib import contextmanager
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright

import tfcollab as tfc
from tfcollab._output.views.comparisons import like_for_like
from tfcollab._output.views.network import network_map
from tfcollab.cli import main
from tfcollab.cli._terminal import show_clusters


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def opened(browser, folder):
    """The page, which must neither complain nor ask for anything while it is used."""
    address, trouble = (folder / "report.html").as_uri(), []
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.on("console", lambda said: trouble.append(said.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda to: to.url.startswith((address, "data:")) or trouble.append(to.url))
    page.goto(address)
    yield page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator(".chart:not(:has(.main-svg))").count() == 0
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "out"
    assert CliRunner().invoke(main, ["demo", "--out", str(folder)]).exit_code == 0
    return folder


def column(page, section, label):
    at = page.locator(f"{section} th").all_text_contents().index(label) + 1
    return page.locator(f"{section} td:nth-child({at})").all_text_contents()


def test_the_report_leads_with_what_can_be_believed(browser, demo):
    result = tfc.load(demo)
    with opened(browser, demo) as page:
        expect(page.locator("#verdict")).to_contain_text("both significant and stable")
        assert column(page, "#shortlist", "TF")[:9] == result.shortlist["symbol"][:9].tolist()
        assert column(page, "#clusters", "Cluster") == result.ranked["cluster"].astype(str).tolist()
        assert column(page, "#clusters", "Verdict")[0] == "significant, stable"
        expect(page.locator("#paragraph")).to_contain_text(
            "100 genes with the highest positive Pearson"
        )


def test_tables_sort(browser, demo):
    with opened(browser, demo) as page:
        heading = page.locator("#clusters th", has_text="TFs").first
        heading.click()
        sizes = sorted(tfc.load(demo).clusters["size"])
        assert list(map(int, column(page, "#clusters", "TFs"))) == sizes
        heading.click()
        assert list(map(int, column(page, "#clusters", "TFs"))) == sizes[::-1]
        page.locator("#shortlist th", has_text="TF").click()
        names = column(page, "#shortlist", "TF")
        assert names == sorted(names, key=str.lower)


def test_search_finds_a_tf_by_symbol_or_id(browser, demo):
    result = tfc.load(demo)
    about = result.explain("gadX")
    with opened(browser, demo) as page:
        for typed in ("GADX", about.tf):
            page.fill("#search", typed)
            expect(page.locator("#found")).to_have_text(f"gadX is in cluster {about.cluster}.")
        expect(page.locator("#map .annotation-text")).to_have_text("gadX")
        expect(page.locator("#panel h3")).to_contain_text(f"Cluster {about.cluster}:")
        page.fill("#search", max(set(result.tfs["tf"]) - set(result.members["tf"])))
        expect(page.locator("#found")).to_contain_text("is in no cluster")
        page.fill("#search", "nothing")
        expect(page.locator("#found")).to_have_text("No TF matches.")


def test_a_cluster_is_selected_by_row_menu_or_map(browser, demo):
    result = tfc.load(demo)
    with opened(browser, demo) as page:
        title = page.locator("#panel h3")
        page.locator('#clusters tr[data-select="7"]').click()
        expect(title).to_contain_text("Cluster 7:")
        members = column(page, "#panel .card:first-child:has(h4:text-is('Members'))", "TF")
        assert set(members) == set(result.members.query("cluster == 7")["symbol"])
        page.select_option("#chooser", str(result.ranked["cluster"][0]))
        page.get_by_role("button", name="Next").click()
        expect(title).to_contain_text(f"Cluster {result.ranked['cluster'][1]}:")

        label = page.locator("#map .textpoint text", has_text="12").first
        label.scroll_into_view_if_needed()
        box = label.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator("#map .hovertext")).to_contain_text("Cluster 12")
        page.mouse.down()
        page.mouse.up()
        expect(title).to_contain_text("Cluster 12:")


def planted(clusters, **options):
    size = {"genes": 1000 + 30 * clusters, "tfs": 10 + 4 * clusters, "module_size": 20}
    data = tfc.datasets.simulate(clusters=clusters, cluster_size=4, noise=0.3, **size)
    return tfc.run(data.expression, data.tfs, k=20, edge_threshold=10, **options)


@pytest.mark.parametrize("clusters", [0, 1, 20, 200, 320])
def test_any_number_of_clusters_can_be_read(browser, tmp_path, clusters):
    result = planted(clusters, **({"permutations": 0, "resamples": 0} if clusters > 20 else {}))
    assert len(result.clusters) == clusters
    with opened(browser, result.save(tmp_path / "out")) as page:
        assert page.locator("#clusters tbody tr").count() == clusters
        assert page.locator("#chooser option").count() == min(clusters, 300)
        text = page.locator("main").inner_text()
        assert ("No cluster was found" in text) == (clusters == 0)
        assert ("leading 300 of 320 clusters" in text) == (clusters == 320)
        assert "nan" not in text.split()


def test_zooming_in_shows_names(browser, tmp_path):
    result = planted(200, permutations=0, resamples=0)
    with opened(browser, result.save(tmp_path / "out")) as page:
        names = page.locator("#map .textpoint text", has_text="TF")
        expect(names).to_have_count(0)
        page.locator("#map").scroll_into_view_if_needed()
        box = page.locator("#map").bounding_box()
        page.mouse.move(box["x"] + 500, box["y"] + 300)
        page.mouse.down()
        page.mouse.move(box["x"] + 650, box["y"] + 400, steps=3)
        page.mouse.up()
        expect(names).not_to_have_count(0)


def test_noise_is_called_noise(browser, tmp_path):
    data = tfc.datasets.simulate(clusters=0, tfs=150, samples=20)
    result = tfc.run(data.expression, data.tfs)
    assert len(result.clusters)
    with opened(browser, result.save(tmp_path / "out")) as page:
        expect(page.locator("#verdict")).to_contain_text("None is significant")
        expect(page.locator("#shortlist")).to_contain_text("No TF is shortlisted")


@pytest.mark.parametrize("algorithm", ["triple_link", "msga", "mcl", "affinity"])
def test_a_network_alone_has_a_report(browser, demo, tmp_path, algorithm):
    line = ["decompose", str(demo), "--algorithm", algorithm, "--out", str(tmp_path / "out")]
    assert CliRunner().invoke(main, line, catch_exceptions=False).exit_code == 0
    with opened(browser, tmp_path / "out") as page:
        expect(page.locator("#verdict")).to_contain_text("None was tested against chance")
        expect(page.locator("#panel h3")).to_have_text("Cluster 1: not tested")
    assert "is in" in tfc.load(tmp_path / "out").explain("gadX").summary


@pytest.mark.parametrize(
    ("options", "pairs"), [({}, 3), ({"algorithms": ["ssga"]}, 0), ({"min_size": 50}, 3)]
)
def test_an_evaluation_has_a_report(browser, tmp_path, options, pairs):
    data = tfc.datasets.simulate()
    evaluation = tfc.evaluate(data.expression, data.tfs, **options)
    with opened(browser, evaluation.save(tmp_path / "out")) as page:
        assert column(page, "#settings", "Setting") == evaluation.settings["setting"].tolist()
        assert page.locator("#chooser option").count() == pairs


def test_settings_are_compared_at_the_same_number_of_clusters():
    example = tfc.datasets.ecoli()
    evaluation = tfc.evaluate(example.expression, example.tfs, algorithms=["msga", "triple_link"])
    fewest, most = sorted(evaluation.settings["clusters"])
    assert fewest < min(most, 30)
    shown, about = like_for_like(evaluation)
    expected = evaluation.cumulative.query("correlation == 'spearman' and clusters == @fewest")
    assert shown["db"].tolist() == expected["db"].tolist()
    assert f"first {fewest} clusters" in about


def test_samples_are_coloured_by_what_separates_them(browser, tmp_path):
    data = tfc.datasets.simulate(samples=48)
    sheet = pd.DataFrame({"lane": list("abcdef") * 8}, data.expression.columns)
    sheet["tissue"] = np.repeat(["leaf", "root"], 24)
    shifts = np.outer(np.arange(len(data.expression)) % 5, sheet["tissue"] == "root")
    result = tfc.run(data.expression + shifts, data.tfs, samples=sheet, permutations=0, resamples=0)
    with opened(browser, result.save(tmp_path / "out")) as page:
        expect(page.locator("#data-checks .legendtitletext")).to_have_text("tissue")


def test_the_terminal_rounds_stability_as_the_report_does(demo, capsys):
    result = tfc.load(demo)
    show_clusters(replace(result, clusters=result.clusters.assign(stability=0.4997)))
    assert capsys.readouterr().out.count(" 0.49 ") == 15


def test_a_loaded_result_writes_the_same_files(demo, tmp_path):
    again = tfc.load(demo).save(tmp_path / "again")
    for name in ("report.html", "network.graphml", "clusters.gmt"):
        assert (again / name).read_bytes() == (demo / name).read_bytes()


def test_clusters_do_not_overlap_on_the_map(demo):
    for result in (tfc.load(demo), planted(200, permutations=0, resamples=0)):
        x, y, radius = network_map(result).clusters[["x", "y", "radius"]].to_numpy().T
        gaps = np.hypot(x - x[:, None], y - y[:, None]) - radius - radius[:, None]
        assert gaps[np.triu_indices(len(x), 1)].min() > 1


def test_graphml_has_every_tf_and_each_link_once(demo):
    result, graph = tfc.load(demo), nx.read_graphml(demo / "network.graphml")
    assert type(graph) is nx.Graph  # A repeated edge would make it a multigraph.
    assert list(graph) == result.tfs["tf"].tolist()
    links = result.links[["tf_a", "tf_b", "weight"]]
    assert sorted(graph.edges(data="weight")) == list(links.itertuples(index=False, name=None))
    for member in result.members.merge(result.clusters, on="cluster").to_dict("records"):
        for name in ("symbol", "cluster", "support", "q_value", "stable", "confounded"):
            assert graph.nodes[member["tf"]][name] == member[name]
    for a, b, inside in graph.edges(data="within_cluster"):
        assert inside is (graph.nodes[a]["cluster"] == graph.nodes[b]["cluster"] != 0)


def test_the_clusters_are_saved_as_gene_sets(demo):
    lines = [line.split("\t") for line in (demo / "clusters.gmt").read_text().splitlines()]
    members = tfc.load(demo).members.groupby("cluster")["tf"]
    assert {name: tfs for name, _, *tfs in lines} == {f"cluster_{n}": list(m) for n, m in members}


def test_awkward_names_stay_text_in_the_report(browser, awkward, awkward_names, tmp_path):
    with opened(browser, awkward.save(tmp_path / "out")) as page:
        members = column(page, "#panel .card:first-child:has(h4:text-is('Members'))", "TF")
        assert set(awkward_names) <= set(members)
        ticks = page.locator("#panel .ytick text").all_text_contents()
        assert all(ticks.count(name) == 2 for name in awkward_names)  # As a TF and as a group.
        for name in awkward_names:
            page.fill("#search", name)
            expect(page.locator("#map .annotation-text")).to_have_text(name)
        assert page.locator("b").count() == 0


def test_awkward_names_stay_text_in_the_files(awkward, awkward_names, tmp_path):
    folder = awkward.save(tmp_path / "out")
    assert tfc.load(folder) == awkward
    assert set(awkward_names) <= {
        name for _, name in nx.read_graphml(folder / "network.graphml").nodes(data="name")
    }
    for file in [*folder.glob("*.tsv"), folder / "clusters.gmt"]:
        with file.open(newline="") as lines:
            cells = [cell for row in csv.reader(lines, delimiter="\t") for cell in row]
        assert not [cell for cell in cells if cell.startswith("=")]


def test_a_notebook_shows_a_summary(awkward, awkward_names):
    for shown in (awkward._repr_html_(), awkward.explain(awkward_names[0])._repr_html_()):
        assert "&lt;/script&gt;&lt;b&gt;" in shown
        assert "significant" in shown
        assert "</script>" not in shown


def test_the_report_of_arabidopsis_is_small(shared_data, tmp_path):
    folder = shared_data / "data" / "arabidopsis_small"
    files = {"samples": "samples.tsv", "symbols": "symbols.tsv", "gene_sets": "go_bp.gmt.gz"}
    extras = {option: folder / name for option, name in files.items()}
    result = tfc.run(folder / "expression.tsv.gz", folder / "tfs.txt", **extras)
    assert (result.save(tmp_path / "out") / "report.html").stat().st_size < 12e6
