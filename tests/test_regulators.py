import csv
import io
import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import tfcollab as tfc
from tfcollab._interpret.names import cluster_names
from tfcollab.cli import main

QUICK = {"permutations": 0, "resamples": 0, "progress": False}


@pytest.fixture(scope="module")
def data():
    return tfc.datasets.simulate(clusters=2, cluster_size=5)


@pytest.fixture(scope="module")
def result(data, tmp_path_factory):
    gmt = tmp_path_factory.mktemp("sets") / "sets.gmt"
    names = ["GO:0000001\tcell wall biogenesis", "GO:0000002\tresponse to heat"]
    gmt.write_text("\n".join("\t".join([n, *g]) for n, g in zip(names, data.targets, strict=True)))
    symbols = {gene: f"Sym{n}x" for n, gene in enumerate(data.expression.index)}
    symbols[data.clusters[0][0]] = "=1+1"
    found = tfc.run(data.expression, data.tfs, symbols=symbols, gene_sets=gmt, **QUICK)
    nicknames = {data.clusters[0][1]: "SND1", data.targets[1][0]: "SND1|IRX3|TWIN"}
    nicknames[data.targets[1][1]] = "TWIN"
    aliases = [nicknames.get(gene, "") for gene in found.labels.index]
    return replace(found, labels=found.labels.assign(aliases=aliases))


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    return str(result.save(tmp_path_factory.mktemp("results")))


def test_the_score_is_as_defined(result, data):
    genes = [*data.targets[0][:20], *data.targets[1][:3], data.clusters[0][2]]
    lists = result.top_genes
    lists = lists.assign(vote=lists.score**2 / lists.groupby("gene").tf.transform("size") ** 0.5)
    hits = lists[lists["gene"].isin(genes)].sort_values("vote", ascending=False)
    expected = hits.groupby("tf")["vote"].sum().sort_values(ascending=False, kind="stable")
    ranking = result.regulators(genes).set_index("tf")
    assert ranking.index.tolist() == expected.index.tolist()
    assert np.allclose(ranking["score"], expected)
    assert ranking["rank"].tolist() == list(range(1, len(expected) + 1))
    assert ranking["overlap"].to_dict() == hits["tf"].value_counts().to_dict()
    assert ranking.index[ranking["in_query"]].tolist() == [data.clusters[0][2]]
    symbols, first = result.labels["symbol"], ranking.iloc[0]
    assert first["genes"] == ", ".join(symbols[hits["gene"][hits["tf"] == first.name]])
    assert {first["symbol"], *first["partners"].split(", ")} >= set(symbols[data.clusters[0]])
    leading = ranking.attrs["clusters"][0]
    assert leading["name"] == first["cluster_name"] == "cell wall biogenesis"
    assert set(leading["tfs"]) >= set(symbols[data.clusters[0]])


def test_every_way_to_ask_gives_the_same_answer(result, data, folder, tmp_path):
    genes = list(data.targets[1])
    symbols = result.labels["symbol"][genes]
    table = pd.DataFrame({"log2FoldChange": 2.5, "padj": 0.001}, index=genes)
    table.to_csv(tmp_path / "deseq.csv")
    (tmp_path / "list.txt").write_text("\n".join(["gene", *symbols.str.upper()]))
    (tmp_path / "line.txt").write_text(" ".join(genes))
    ways = ["GO:0000002", "Response to heat", ", ".join(symbols), ["IRX3", *genes[1:]], set(genes)]
    ways += [table, symbols, genes * 2, *tmp_path.iterdir(), str(tmp_path / "list.txt")]
    expected, loaded = result.regulators(genes), tfc.load(folder)
    for way in ways:
        pd.testing.assert_frame_equal(ranking := loaded.regulators(way), expected)
        assert (ranking.attrs["found"], ranking.attrs["missing"]) == (len(genes), [])
    assert loaded == result == pickle.loads(pickle.dumps(loaded))


def test_it_says_what_was_found(result, data, capsys):
    ranking = result.regulators([*data.targets[0][:8], "absent", "TWIN"])
    assert ranking.attrs["missing"] == ["TWIN", "absent"]
    said = capsys.readouterr().err
    assert "Found 8 of 10 genes. Not among those analysed: absent." in said
    assert "Warning: Left out TWIN" in said


def test_it_warns_of_lists_that_it_cannot_answer(result, data):
    def warnings(genes):
        return " ".join(result.regulators(genes).attrs["warnings"])

    genes, random = result.labels.index, np.random.default_rng(0)
    assert warnings(data.targets[0]) == ""
    assert "too long" in warnings(genes[:501])
    assert "fewer than 5" in warnings(data.targets[0][:2])
    assert sum("incoherent" in warnings(random.choice(genes, 30)) for _ in range(40)) >= 36
    unlisted = result.regulators(genes.difference(result.top_genes["gene"])[:9])
    assert unlisted.empty and unlisted.attrs["warnings"]


def test_a_tiny_set_points_to_larger_ones_of_a_like_name(data):
    sets = {"wall": data.targets[0][:3], "wall biogenesis": data.targets[0]}
    result = tfc.run(data.expression, data.tfs, gene_sets=sets, **QUICK)
    assert "Did you mean 'wall biogenesis'?" in result.regulators("wall").attrs["summary"]
    assert "Did you mean" not in result.regulators("wall biogenesis").attrs["summary"]


@pytest.mark.parametrize(
    ("genes", "message"),
    [
        ("cell wall", "Did you mean 'cell wall biogenesis'"),
        ("responce to haet", "Did you mean 'response to heat'"),
        ("absent.txt", "no file, gene or gene set"),
        ("x" * 5000, "no file, gene or gene set"),
        (Path("absent.txt"), "does not exist"),
        (["a", "b"], "None of the genes"),
        (["TWIN"], "Several genes go by TWIN"),
        (pd.DataFrame({"up": ["Sym7x"], "down": ["Sym8x"]}), "different genes in two columns"),
        ([], "empty"),
        ("", "empty"),
        (7, "must be a list"),
    ],
)
def test_a_bad_question_is_told_why(result, genes, message):
    with pytest.raises(tfc.InputError, match=message):
        result.regulators(genes)


def test_results_of_format_1_answer():
    result = tfc.load(folder := Path(__file__).parent / "data" / "format-1" / "result")
    tf = result.members["tf"][0]
    assert CliRunner().invoke(main, ["regulators", str(folder), "--genes", tf]).exit_code == 0
    ranking = result.regulators(result.shared_genes.query("cluster == 1")["gene"])
    assert set(ranking["tf"].head(4)) == {"TF5", "TF6", "TF7", "TF8"}
    assert ranking["cluster_name"][0] in {"", *result.enrichment["term"]}
    with pytest.raises(tfc.InputError, match="no gene sets"):
        result.regulators("cell wall biogenesis")


def test_a_name_is_neither_the_broadest_term_nor_the_smallest():
    terms = pd.DataFrame(
        {"term": ["broad", "fitting", "tiny"], "overlap": [40, 20, 3], "set_size": [900, 40, 3]}
    ).assign(cluster=2, of="shared_genes", description="", query_size=60, p_value=[0, 1e-20, 1e-5])
    assert cluster_names(pd.DataFrame({"cluster": [1, 2]}), terms).tolist() == ["", "fitting"]


def test_explain_takes_any_gene_by_any_name(result, data):
    assert result.explain("snd1").tf == data.clusters[0][1]
    about = result.explain("IRX3")
    assert about.tf == data.targets[1][0]
    assert set(about.listed_by["tf"].head(5)) == set(data.clusters[1])
    assert "on 5 lists of cluster" in about.summary and "(response to heat)" in about.summary
    with pytest.raises(tfc.InputError, match=f"could be .*{data.targets[1][1]}"):
        result.explain("TWIN")


def test_the_commands_read_only_the_tables_that_they_need(result, tmp_path):
    folder = result.save(tmp_path / "saved")
    next(folder.glob("edges.*")).unlink()
    asked = CliRunner().invoke(main, ["regulators", str(folder), "--genes", "GO:0000001"])
    assert asked.exit_code == 0
    assert "edges" in CliRunner().invoke(main, ["explain", str(folder), "SND1"]).stderr


def test_the_commands(result, data, folder, tmp_path):
    def call(*arguments):
        return CliRunner().invoke(main, arguments)

    ask, expected = ("regulators", folder, "--genes", "GO:0000001"), result.regulators("GO:0000001")
    assert "(cell wall biogenesis) holds" in call(*ask).stdout
    answer = json.loads(call(*ask, "--json").stdout)
    assert [row["score"] for row in answer["regulators"]] == expected["score"].tolist()
    rows = list(
        csv.DictReader(io.StringIO(call(*ask, "--tsv", "--top", "5").stdout), delimiter="\t")
    )
    assert [row["tf"] for row in rows] == expected["tf"].head(5).tolist()
    assert "'=1+1" in {row["symbol"] for row in rows}
    assert call("explain", folder, "SND1").stdout == f"{result.explain('SND1')}\n"
    assert call("explain", folder, "absent").exit_code == 2
    assert call("decompose", folder, "--out", str(tmp_path)).exit_code == 0
    refused = call("regulators", str(tmp_path), "--genes", data.tfs[0])
    assert (refused.exit_code, "only a network" in refused.stderr) == (2, True)


def test_the_compendium_knows_cell_walls_and_glucosinolates(shared_data):
    files = shared_data / "data" / "arabidopsis_compendium"
    given = {"symbols": files / "symbols.tsv", "gene_sets": files / "go_bp.gmt.gz"}
    result = tfc.run(files / "expression.tsv.gz", files / "tfs.txt", **given, **QUICK)
    walls = result.regulators("plant-type secondary cell wall biogenesis")
    assert {"MYB46", "MYB83", "VND7"} <= set(walls["symbol"].head(10))
    assert "secondary cell wall" in walls.attrs["clusters"][0]["name"]
    first = result.regulators("glucosinolate biosynthetic process")["symbol"].head(3)
    assert first.tolist() == ["MYB28", "MYB29", "MYB76"]


def test_tairs_files_let_it_be_asked_by_alias(shared_data):
    folder = shared_data / "data"
    files = [folder / "annotations" / name for name in ("tair_go.tsv.bz2", "tair_aliases.txt.gz")]
    result = tfc.run(
        folder / "arabidopsis_compendium" / "expression.tsv.gz", annotation=files, **QUICK
    )
    assert [result.explain(name).tf for name in ("SND1", "VND6")] == ["AT1G32770", "AT5G62380"]
    assert result.regulators(["SND1", "VND6"]).attrs["found"] == 2


def test_values_by_gene_ask_for_those_genes(result, data):
    genes = list(data.targets[1])
    assert result.regulators(pd.Series(1.5, genes)).equals(result.regulators(genes))
    with pytest.raises(tfc.InputError, match="None of the genes"):
        result.regulators(np.array([genes, genes]))
