"""Reports, mostly in a real browser."""

import re
import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright

import tfcollab as tfc
from tfcollab._output.report import question
from tfcollab._output.views.comparisons import best_setting, like_for_like
from tfcollab._output.views.network import network_map
from tfcollab.cli import main
from tfcollab.cli._terminal import show_clusters

WORDS = re.compile(r"\w+").findall
# The cells and names that reach beyond their table or drawing.
CLIPPED = """[...document.querySelectorAll(".table td, .network text")].filter((part) => {
    const [a, b] = [part, part.closest(".table, .network")].map((e) => e.getBoundingClientRect());
    return a.width && (a.left < b.left || a.right > b.right + 1 || a.bottom > b.bottom + 1);
}).map((part) => part.textContent)"""
MEMBERS = "#answer .card:has(> h4:text-is('Members'))"


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def opened(browser, folder, choice="", width=1280):
    """The page, which must neither complain nor ask for anything while it is used."""
    address, trouble = (folder / "report.html").as_uri(), []
    page = browser.new_page(viewport={"width": width, "height": 900})
    page.on("console", lambda said: trouble.append(said.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda to: to.url.startswith((address, "data:")) or trouble.append(to.url))
    page.goto(address + choice)
    page.wait_for_selector("body.ready, body:not(:has(#ask))")
    yield page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(CLIPPED) == []
    assert not {"nan", "NaN", "undefined", "false"} & set(WORDS(page.inner_text("#top")))
    assert page.locator(".chart:not(:has(.main-svg))").count() == 0
    page.close()
    assert trouble == []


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
        heading = page.locator("#clusters").locator("th:has(:text-is('TFs'))")
        heading.click()
        sizes = sorted(tfc.load(demo).clusters["size"])
        assert list(map(int, column(page, "#clusters", "TFs"))) == sizes
        heading.click()
        assert list(map(int, column(page, "#clusters", "TFs"))) == sizes[::-1]
        page.locator("#shortlist th", has_text="TF").click()
        names = column(page, "#shortlist", "TF")
        assert names == sorted(names, key=str.lower)


def ask(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")


def drawn(page, kind):
    return page.locator(f"#answer .network .{kind} text").all_text_contents()


def ranking_in(page):
    """Each ranked TF's id and the number of its genes."""
    keys = page.locator("#ranking tbody tr").evaluate_all("r => r.map(e => e.dataset.select)")
    overlaps = map(int, column(page, "#ranking", "Genes"))
    return list(zip((key.removeprefix("gene=") for key in keys), overlaps, strict=True))


def assert_ranks_as_python(page, result, genes, text):
    expected = result.regulators(genes, quiet=True)
    ask(page, text)
    assert ranking_in(page) == list(zip(expected["tf"], expected["overlap"], strict=True))
    scores = list(map(float, column(page, "#ranking", "Score")))
    assert scores == pytest.approx(expected["score"].tolist(), rel=0.005)
    return expected.attrs


@pytest.fixture(scope="module")
def nicknamed(tmp_path_factory):
    """A result with aliases and negative scores, and the ids of its first cluster's genes."""
    data = tfc.datasets.simulate(clusters=2, cluster_size=5)
    result = tfc.run(data.expression, data.tfs, absolute=True, permutations=0, resamples=0)
    (tf, *_), genes, labels = data.clusters[0], list(data.targets[0]), result.labels.copy()
    labels["aliases"] = ""
    labels.loc[[tf, *genes[:4]], "symbol"] = ["MYB46", "CESA4", "Dl", "dl", "18S RRNA"]
    labels.loc[[tf, *genes[:3]], "aliases"] = ["BOTH", "BOTH|IRX5|NWS-2", "TWIN|B'", "TWIN"]
    result = replace(result, labels=labels)
    return result, genes, result.save(tmp_path_factory.mktemp("nicknamed") / "out")


def test_the_box_takes_a_tf_a_gene_or_a_term(browser, demo):
    result = tfc.load(demo)
    about, gene = result.explain("gadX"), result.explain("gadB")
    with opened(browser, demo) as page:
        expect(page.locator("#search")).to_be_in_viewport()
        for typed in ("GADX", about.tf):
            ask(page, typed)
            expect(page.locator("#answer")).to_contain_text(f"is in Cluster {about.cluster}: ")
        assert drawn(page, "tf")[:3] == ["gadX", *about.partners["symbol"][:2]]
        assert set(drawn(page, "gene")) < set(about.top_genes["symbol"])
        ask(page, "gadB")
        assert column(page, "#answer", "TF") == gene.listed_by["symbol"].tolist()
        ask(page, max(set(result.tfs["tf"]) - set(result.members["tf"])))
        expect(page.locator("#answer")).to_contain_text("is in no cluster")

        page.fill("#search", "motil")
        page.get_by_role("option", name="Cell motility").first.click()
        expected = result.regulators("Cell motility", quiet=True)
        assert [tf for tf, _ in ranking_in(page)] == expected["tf"].tolist()
        page.fill("#search", "nothing")
        expect(page.locator("#hints")).to_have_text("No gene or term matches.")


def test_an_alias_finds_its_gene_and_a_shared_one_offers_each(browser, nicknamed):
    _, genes, folder = nicknamed
    with opened(browser, folder) as page:
        ask(page, "irx5")
        expect(page.locator("#answer h3")).to_have_text(f"CESA4 ({genes[0]})")
        page.fill("#search", "both")
        expect(page.locator("#hints a")).to_contain_text(["MYB46", "CESA4"])
        page.press("#search", "ArrowDown")
        page.press("#search", "Enter")
        assert page.url.endswith(f"#gene={genes[0]}")


def test_a_pasted_list_is_ranked_as_python_ranks_it(browser, demo):
    result, random = tfc.load(demo), np.random.default_rng(0)
    acid = result.explain("gadX").top_genes["symbol"][:30].tolist()
    lists = [random.choice(result.labels.index, size).tolist() for size in (4, 40, 300, 700)]
    with opened(browser, demo) as page:
        for genes, between in zip([*lists, [*acid, "no-such"]], "\n, ;\t", strict=True):
            said = assert_ranks_as_python(page, result, genes, between.join(genes))
            expect(page.locator("#answer")).to_contain_text(said["summary"])
            assert page.locator("#answer .caution").all_text_contents() == said["warnings"]
        for term in result.gene_sets["term"][::40]:
            assert_ranks_as_python(page, result, term, term)


def test_pasted_names_are_matched_as_python_matches_them(browser, nicknamed):
    result, genes, folder = nicknamed
    odd = [
        "both",
        "twin",
        "DL",
        "dl",
        "nws.2",
        "B'",
        "18S RRNA",
        f"gene:{genes[5]}",
        genes[6].lower(),
    ]
    rows = (f"{at}\t{gene}\t1.5" for at, gene in enumerate(genes[:9], 1))
    table = "\n".join(["Up in roots", "MYB46 mutant", "n\tid\tfold", *rows])
    with opened(browser, folder) as page:
        said = assert_ranks_as_python(page, result, odd, "\r\n".join(odd))
        assert page.locator("#answer .caution").all_text_contents() == said["warnings"]
        isoforms = [f"{gene}.1" for gene in genes[:20]]
        assert_ranks_as_python(page, result, isoforms, " ".join(isoforms))
        for between in "\t,":
            assert_ranks_as_python(page, result, genes[:9], table.replace("\t", between))
        ask(page, "\n".join(f"{a}\t{b}" for a, b in zip(genes[:9], genes[9:], strict=False)))
        expect(page.locator("#answer")).to_contain_text("different genes in two columns")
        ask(page, "no, such, genes")
        expect(page.locator("#answer")).to_contain_text("Found 0 of 3 genes")


def test_a_list_is_ranked_as_soon_as_it_is_pasted(browser, demo):
    with opened(browser, demo) as page:
        page.fill("#search", "gadA\ngadB\ngadC")
        for keys in ("a", "x", "v"):
            expect(page.locator("#ranking")).to_have_count(0)
            page.press("#search", f"Control+{keys}")
        expect(page.locator("#answer")).to_contain_text("Found 3 of 3 genes")


def test_genes_may_be_numbers(browser, tmp_path):
    data = tfc.datasets.simulate(clusters=1, cluster_size=5)
    number = {gene: 7000 + at for at, gene in enumerate(data.expression.index)}
    tfs, genes = ([number[gene] for gene in some] for some in (data.tfs, data.targets[0][:9]))
    result = tfc.run(data.expression.rename(index=number), tfs, permutations=0, resamples=0)
    with opened(browser, result.save(tmp_path / "out")) as page:
        assert_ranks_as_python(page, result, genes, "\n".join(f"{gene}.0" for gene in genes))


def test_binding_is_said_to_be_left_to_the_command(browser, tmp_path):
    data = tfc.datasets.simulate(clusters=2, cluster_size=5)
    genes, quick = list(data.targets[0][:30]), {"permutations": 0, "resamples": 0}
    plain = tfc.run(data.expression, data.tfs, **quick)
    bound = tfc.run(data.expression, data.tfs, targets={data.clusters[1][0]: genes}, **quick)
    with opened(browser, bound.save(tmp_path / "out")) as page:
        assert_ranks_as_python(page, plain, genes, " ".join(genes))
        expect(page.locator("#answer .caution")).to_contain_text("by co-expression alone")


def test_lists_too_large_for_the_page_are_left_to_the_command(browser, demo, tmp_path, monkeypatch):
    monkeypatch.setattr(question, "MOST_LISTED", 10)
    with opened(browser, tfc.load(demo).save(tmp_path / "out"), "#cluster=1") as page:
        expect(page.locator("#ask")).to_contain_text("too large for this page")
        assert drawn(page, "tf")
        ask(page, "gadB")
        expect(page.locator("#answer")).to_contain_text("Ask tfcollab explain")


def test_a_cluster_shows_its_own_network(browser, demo):
    result = tfc.load(demo)
    members, shared = (t.query("cluster == 7") for t in (result.members, result.shared_genes))
    name = result.clusters.set_index("cluster").loc[7, "name"]
    with opened(browser, demo, "#cluster=7") as page:
        expect(page.locator("#answer h3")).to_have_text(f"Cluster 7: {name}")
        assert set(column(page, MEMBERS, "TF")) == set(drawn(page, "tf")) == set(members["symbol"])
        inside = result.links[["tf_a", "tf_b"]].isin(set(members["tf"])).all(axis="columns")
        assert page.locator(".network .link").count() == inside.sum()
        table = "#answer .card:has(> h4:text-is('Shared genes'))"
        assert column(page, table, "Gene") == shared["symbol"].tolist()
        leading = shared[~shared["gene"].isin(members["tf"])].head(18)
        assert set(drawn(page, "gene")) == set(leading["symbol"])
        assert page.locator(".network .lists").count() == leading["count"].sum()


def test_the_address_remembers_a_choice_by_row_menu_or_map(browser, demo):
    first, second = tfc.load(demo).ranked["cluster"][:2]
    with opened(browser, demo) as page:
        title = page.locator("#answer h3")
        page.locator(f'#clusters tr[data-select="cluster={second}"]').click()
        expect(title).to_be_in_viewport()
        page.get_by_role("button", name="Previous").click()
        expect(title).to_contain_text(f"Cluster {first}:")
        page.select_option("#chooser", "cluster=7")
        page.locator("#map a", has_text="metJ regulon").click()
        expect(title).to_contain_text("metJ regulon")
        page.go_back()
        expect(title).to_contain_text("Cluster 7:")

        ask(page, "gadA gadB gadC hdeA hdeB")
        ranking = ranking_in(page)
        page.get_by_role("link", name="Methods").click()
        page.reload()
        expect(page.locator("#search")).to_have_value("gadA,gadB,gadC,hdeA,hdeB")
        assert ranking_in(page) == ranking
        page.goto(page.url.partition("#")[0] + "#cluster=999%")
        expect(page.locator("#answer")).to_contain_text("There is no cluster 999%")


@pytest.mark.parametrize("width", [390, 1280])
def test_long_names_push_nothing_away(browser, demo, tmp_path, width):
    result = tfc.load(demo)
    long = {
        table: getattr(result, table).assign(**{name: getattr(result, table)[name] + "W" * 150})
        for table, name in (("clusters", "name"), ("labels", "symbol"))
    }
    with opened(browser, replace(result, **long).save(tmp_path / "out"), width=width) as page:
        page.locator("#clusters .more").click()
        expect(page.locator("#clusters tbody tr:visible")).to_have_count(len(result.clusters))
        for typed in ("cluster 1", result.members["tf"][0], "Cell motility"):
            ask(page, typed)
            assert drawn(page, "tf")
            assert page.evaluate(CLIPPED) == []
            assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("kind", ["result", "evaluation", "comparison"])
def test_results_of_the_first_format_have_a_report(browser, tmp_path, kind):
    saved = tfc.load(Path(__file__).parent / "data" / "format-1" / kind)
    with opened(browser, saved.save(tmp_path / "out"), width=390) as page:
        if kind == "result":
            ask(page, "cluster 1")
            assert len(drawn(page, "tf")) == saved.clusters["size"][0]
            genes = saved.shared_genes["gene"][:10].tolist()
            assert_ranks_as_python(page, saved, genes, " ".join(genes))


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
        if clusters:
            page.locator("#clusters tbody tr").last.dispatch_event("click")
            expect(page.locator("#answer .network .tf")).to_have_count(4)
            assert page.locator("#chooser option").count() == clusters
        text = page.locator("main").inner_text()
        assert ("No cluster was found" in text) == (clusters == 0)
        assert ("Only the first 300" in text) == (clusters == 320)


def test_the_map_starts_with_the_most_credible_clusters(browser, demo):
    ranked = tfc.load(demo).ranked
    with opened(browser, demo, width=390) as page:
        tiles = page.locator("#map a")
        assert tiles.locator("text").all_text_contents() == list(map(str, ranked["cluster"][:12]))
        expect(tiles.first).to_contain_text(ranked["name"][0])
        page.locator("#more-clusters button").click()
        assert len(set(tiles.evaluate_all("all => all.map(a => a.style.cssText)"))) == 24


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
        ask(page, "gadX")
        page.locator("#answer p a").click()
        expect(page.locator("#answer")).to_contain_text("Verdict: not tested")
        assert "gadX" in drawn(page, "tf")
    assert "is in" in tfc.load(tmp_path / "out").explain("gadX").summary


@pytest.mark.parametrize(
    ("options", "pairs"), [({}, 3), ({"algorithms": ["ssga"]}, 0), ({"min_size": 50}, 3)]
)
def test_an_evaluation_has_a_report(browser, tmp_path, options, pairs):
    data = tfc.datasets.simulate()
    evaluation = tfc.evaluate(data.expression, data.tfs, **options)
    with opened(browser, evaluation.save(tmp_path / "out")) as page:
        shown = column(page, "#settings > .table", "Setting")
        assert sorted(shown) == sorted(evaluation.settings["setting"])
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


def test_an_evaluation_says_which_setting_did_best(browser, tmp_path):
    example = tfc.datasets.ecoli()
    evaluation = tfc.evaluate(example.expression, example.tfs, symbols=example.symbols)
    curves = evaluation.cumulative
    is_msga = curves["setting"].str.startswith("msga")
    favoured = curves.assign(**dict.fromkeys(["db", "db_star", "xb"], 1.0 + is_msga), xb_star=1.0)
    favoured.loc[curves["setting"].str.startswith("ssga"), "xb_star"] = 9
    folder = replace(evaluation, cumulative=favoured).save(tmp_path / "out")
    with opened(browser, folder, "#2", width=390) as page:
        expect(page.locator("#verdict")).to_contain_text("msga did best, and leads on 3 of the 4")
        assert column(page, "#settings > .table", "Setting")[0].startswith("msga")
        assert column(page, "#settings .card", "Index") == ["DB", "DB*", "XB", "XB*"]
        rows = page.locator(".card:has(> h4:text-is('Mean correlation')) .ytick")
        assert rows.all_text_contents() == ["ssga", "msga", "triple_link"]
        expect(page.locator("#chooser")).to_have_value("2")
        page.fill("#consensus input", "GADX")
        expect(page.locator("#consensus tbody tr:visible")).to_contain_text(["gadX"])
    even = curves.assign(db=1.0, db_star=1.0, xb=1.0, xb_star=1.0)
    assert best_setting(replace(evaluation, cumulative=even)).startswith("No setting")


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
        x, y, radius = network_map(result, 300).clusters[["x", "y", "radius"]].to_numpy().T
        gaps = np.hypot(x - x[:, None], y - y[:, None]) - radius - radius[:, None]
        assert gaps[np.triu_indices(len(x), 1)].min() > 1


def test_awkward_names_stay_text_in_the_report(browser, awkward, awkward_names, tmp_path):
    with opened(browser, awkward.save(tmp_path / "out"), "#cluster=1") as page:
        assert set(awkward_names) <= set(column(page, MEMBERS, "TF")) == set(drawn(page, "tf"))
        ticks = page.locator("#answer .ytick text").all_text_contents()
        assert all(ticks.count(name) == 2 for name in awkward_names)  # As a TF and as a group.
        assert page.locator("b").count() == 0
        for name in awkward_names:
            page.fill("#search", name)
            page.locator("#hints a", has_text="TF").first.click()
            page.reload()
            expect(page.locator("#answer h3")).to_have_text(name)
            ask(page, name)
            expect(page.locator("#answer h3")).to_have_text(f"TFs for {name}")
        ask(page, "<b>bold</b>\nother")
        expect(page.locator("#answer")).to_contain_text("<b>bold</b>")
        assert page.locator("b").count() == 0


def test_a_notebook_shows_a_summary(awkward, awkward_names):
    for shown in (awkward._repr_html_(), awkward.explain(awkward_names[0])._repr_html_()):
        assert "&lt;/script&gt;&lt;b&gt;" in shown
        assert "significant" in shown
        assert "</script>" not in shown


def test_the_report_of_the_compendium_is_small_and_answers(browser, shared_data, tmp_path):
    folder = shared_data / "data" / "arabidopsis_compendium"
    files = {"samples": "samples.tsv", "symbols": "symbols.tsv", "gene_sets": "go_bp.gmt.gz"}
    given = {option: folder / name for option, name in files.items()}
    given |= {"permutations": 0, "resamples": 0}
    result = tfc.run(folder / "expression.tsv.gz", folder / "tfs.txt", **given)
    assert (result.save(tmp_path / "out") / "report.html").stat().st_size < 12e6
    with opened(browser, tmp_path / "out") as page:
        assert_ranks_as_python(page, result, "GO:0009834", "secondary cell wall biogenesis")
        page.fill("#search", "lignin")
        expect(page.locator("#hints")).to_contain_text("lignin biosynthetic process")
