"""TFs, names and GO sets from annotation files, or from the name of a species."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import tfcollab as tfc
from tfcollab._interpret.annotation import annotate
from tfcollab.cli import main
from tfcollab.io._ontology import PACKS

QUICK = {"permutations": 0, "resamples": 0}
DATA = tfc.datasets.simulate(clusters=2, cluster_size=5)
IDS = {gene: f"AT1G{n:05}" for n, gene in enumerate(DATA.expression.index)}
EXPRESSION = DATA.expression.rename(index=IDS)
TFS = sorted(IDS[tf] for tf in DATA.tfs)
WALL, LIGNIN = ([IDS[gene] for gene in targets] for targets in DATA.targets)
OBO = """format-version: 1.2

[Term]
id: GO:0009834
name: secondary wall
namespace: biological_process
alt_id: GO:0000999
is_a: GO:0009832 ! wall

[Term]
id: GO:0009809
name: lignin
namespace: biological_process
relationship: part_of GO:0009832 ! wall
relationship: regulates GO:0009834 ! secondary wall

[Term]
id: GO:0009832
name: wall
namespace: biological_process

[Typedef]
id: part_of
is_a: GO:0009834
"""


def gaf(name=lambda gene: gene):
    def line(gene, term, qualifier=""):
        number = int(gene[4:])
        cells = ["DB", f"locus:{number}", f"Sym{number}", qualifier, term, "PMID:1", "IDA", "", "P"]
        return "\t".join([*cells, "", f"{name(gene)}|Old{number}|Sym1", "gene", "taxon:1", "2020"])

    # The term itself, one below it, and one that was merged into such a term.
    kinds = ["GO:0003700", "GO:0001228", "GO:0001077"]
    lines = [line(tf, kinds[n % 3]) for n, tf in enumerate(TFS)]
    lines += [line(gene, "GO:0003700", "NOT|enables") for gene in WALL[:3]]
    lines += [line(gene, "GO:0009834") for gene in WALL] + [line(g, "GO:0009809") for g in LIGNIN]
    return "\n".join(["!gaf-version: 2.2", *lines])


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """Every download goes to this server of ours, which has the ``files`` that a test gives it."""
    state = SimpleNamespace(files={}, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            self.send_response(200 if self.path in state.files else 404)
            self.end_headers()
            self.wfile.write(state.files.get(self.path, b""))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("TFCOLLAB_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TFCOLLAB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        server.shutdown()


@pytest.fixture
def files(tmp_path):
    (tmp_path / "a.gaf").write_text(gaf())
    (tmp_path / "go.obo").write_text(OBO)
    return SimpleNamespace(gaf=tmp_path / "a.gaf", obo=tmp_path / "go.obo")


def sizes(data):
    found = annotate(data.gene_sets, data.labels)
    return dict(zip(found.terms["description"], found.holds.sum(axis=1), strict=True))


@pytest.mark.parametrize("expression", [EXPRESSION, EXPRESSION.T], ids=["rows", "columns"])
def test_one_file_gives_tfs_names_and_sets(files, expression):
    data = tfc.prepare(expression, annotation=files.gaf)
    assert list(data.tfs) == TFS
    number = int(WALL[5][4:])
    assert data.labels.loc[WALL[5], "symbol"] == f"Sym{number}"
    assert f"Old{number}" in data.labels.loc[WALL[5], "aliases"].split("|")
    assert sizes(data)["plant-type secondary cell wall biogenesis"] == len(WALL)
    assert not any(name.startswith("plant-type cell wall") for name in sizes(data))


def test_an_ontology_adds_genes_to_the_parents_of_their_terms(files):
    found = sizes(tfc.prepare(EXPRESSION, annotation=files.gaf, ontology=files.obo))
    expected = {"secondary wall": len(WALL), "lignin": len(LIGNIN), "wall": len(WALL + LIGNIN)}
    assert expected.items() <= found.items()
    result = tfc.run(EXPRESSION, TFS, gene_sets={"GO:0000999": WALL}, ontology=files.obo, **QUICK)
    assert set(result.enrichment["description"]) == {"secondary wall", "wall"}


def test_what_is_given_wins(files):
    own = {"symbols": {TFS[0]: "Mine"}, "gene_sets": {"my set": WALL}}
    chosen = [IDS[tf] for tf in DATA.clusters[0]]
    listed = [f"Old{int(tf[4:])}" for tf in chosen]
    result = tfc.run(EXPRESSION, listed, annotation=files.gaf, **own, **QUICK)
    assert set(result.tfs["tf"]) == set(chosen) and set(result.enrichment["term"]) == {"my set"}
    assert result.labels.loc[TFS[0], "symbol"] == "Mine"
    assert f"Sym{int(TFS[0][4:])}" in result.labels.loc[TFS[0], "aliases"].split("|")


def test_every_command_takes_several_files(files, tmp_path):
    (names := tmp_path / "aliases.txt").write_text(
        f"locus_name\tsymbol\n{TFS[0]}\tAtMYB28\n{TFS[0]}\tHAG1\n{TFS[0]}\tMYB28\n"
    )
    EXPRESSION.to_csv(matrix := tmp_path / "a.csv")
    given = ["--annotation", files.gaf, "--annotation", names]
    for command, *more in (
        ["run", "--permutations", "0", "--resamples", "0"],
        ["evaluate", "--algorithms", "ssga"],
        ["compare", f"b={matrix}", "--permutations", "0"],
    ):
        arguments = [command, matrix, *more, *given, "--out", tmp_path / command]
        assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0
    result = tfc.load(tmp_path / "run")
    assert result.labels.loc[TFS[0], "symbol"] == "MYB28"
    assert {"AtMYB28", "HAG1"} < set(result.labels.loc[TFS[0], "aliases"].split("|"))
    assert {"a.gaf", "aliases.txt"} < {about["file"] for about in result.inputs.values()}
    assert {"GO:0009834", "GO:0009809"} <= set(result.enrichment["term"])


def test_refusals(files, tmp_path):
    (names := tmp_path / "names.txt").write_text(f"{TFS[0]}\tA\n")
    (bare := tmp_path / "bare.txt").write_text("".join(f"{g}\tGO:0009834\n" for g in WALL))
    for options, message in [
        ({}, "tfs is missing"),
        ({"annotation": names}, "No column of names.txt holds GO ids"),
        ({"annotation": bare}, "bare.txt can give the term GO:0003700.*only 0 genes"),
        ({"annotation": files.gaf, "ontology": names}, "must be an OBO file"),
        ({"annotation": 5}, "annotation must be a file"),
        ({"species": "human"}, "has only 0 of the matrix's genes.*ENSG.*AT1G"),
        ({"species": "dog"}, "species must be one of"),
    ]:
        with pytest.raises(tfc.InputError, match=message):
            tfc.prepare(EXPRESSION, **options)


HUMAN = {
    "SOX2": ("ENSG00000181449.4", "6657"),
    "POU5F1": ("ENSG00000204531.21", "5460"),
    "NANOG": ("ENSG00000111704.11", "79923"),
    "ACTB": ("ENSG00000075624.17", "60"),
    "GAPDH": ("ENSG00000111640.15", "2597"),
}


@pytest.mark.parametrize("ids", [list(HUMAN), *map(list, zip(*HUMAN.values(), strict=True))])
def test_human_genes_by_any_id(ids, mirror):
    data = tfc.prepare(EXPRESSION[:5].set_axis(ids), species="human")
    assert set(data.tfs) == set(ids[:3]) and data.labels["symbol"][ids].tolist() == list(HUMAN)
    assert "OCT4" in data.labels.loc[ids[1], "aliases"].split("|")
    assert sizes(data)["stem cell population maintenance"] == 3
    assert not mirror.asked


def test_a_nickname_does_not_make_a_tf_of_another_gene():
    # CAR is a name of the nuclear receptor NR1I3, and of several other genes.
    data = tfc.prepare(EXPRESSION[:6].set_axis([*HUMAN, "CAR"]), species="human")
    assert set(data.tfs) == {"SOX2", "POU5F1", "NANOG"}


def test_symbols_of_another_species_are_pointed_out():
    data = tfc.prepare(EXPRESSION[:5].set_axis([name.title() for name in HUMAN]), species="human")
    assert any("(Actb for ACTB)" in warning for warning in data.warnings)


def test_the_pack_is_small():
    assert sum(file.stat().st_size for file in PACKS.iterdir()) < 4e6


GO = "/release.geneontology.org/2025-06-01"


def test_a_species_is_downloaded_once(mirror):
    mirror.files[f"{GO}/annotations/tair.gaf.gz"] = gzip.compress(gaf().encode())
    mirror.files[f"{GO}/ontology/go-basic.obo"] = OBO.encode()
    for _ in range(2):
        data = tfc.prepare(EXPRESSION, species="arabidopsis")
        assert list(data.tfs) == TFS and set(sizes(data)) == {"secondary wall", "lignin", "wall"}
    assert mirror.asked == list(mirror.files)


def test_ensembl_ids_of_the_mouse(mirror):
    ids = {gene: f"ENSMUSG{int(gene[4:]):011}" for gene in EXPRESSION.index}
    gtf = "".join(
        f'1\tensembl\t{kind}\t1\t9\t.\t+\t.\tgene_id "{id_}"; gene_name "Sym{int(gene[4:])}";\n'
        for gene, id_ in ids.items()
        for kind in ("gene", "exon")
    )
    address = "/ftp.ensembl.org/pub/release-112/gtf/mus_musculus/Mus_musculus.GRCm39.112.gtf.gz"
    mirror.files[address] = gzip.compress(gtf.encode())
    mirror.files[f"{GO}/annotations/mgi.gaf.gz"] = gzip.compress(gaf(lambda _: "").encode())
    mirror.files[f"{GO}/ontology/go-basic.obo"] = OBO.encode()
    data = tfc.prepare(EXPRESSION.rename(index=ids), species="mouse")
    assert list(data.tfs) == [ids[tf] for tf in TFS]


@pytest.mark.parametrize("answer", [None, b"<html>Log in</html>"])
def test_a_failed_download_names_the_file_to_fetch(mirror, tmp_path, answer):
    mirror.files[f"{GO}/ontology/go-basic.obo"] = OBO.encode()
    if answer:
        mirror.files[f"{GO}/annotations/sgd.gaf.gz"] = answer
    with pytest.raises(tfc.InputError, match=f"{GO}/annotations/sgd.gaf.gz") as refusal:
        tfc.prepare(EXPRESSION, species="yeast")
    place = tmp_path / str(refusal.value).rpartition("save it as ")[2]
    assert not place.exists()
    place.write_text(gaf())
    assert list(tfc.prepare(EXPRESSION, species="yeast").tfs) == TFS


def test_the_tair_files(shared_data):
    folder = shared_data / "data/annotations"
    table = shared_data / "data/arabidopsis_compendium/expression.tsv.gz"
    ids = pd.read_csv(table, sep="\t", usecols=[0]).iloc[:, 0]
    expression = pd.DataFrame(np.random.default_rng(0).normal(size=(len(ids), 9)), ids)
    files = [folder / "tair_go.tsv.bz2", folder / "tair_aliases.txt.gz"]
    data = tfc.prepare(expression, annotation=files)
    names = (data.labels["symbol"] + "|" + data.labels["aliases"]).str.split("|")
    assert "SND1" in names["AT1G32770"] and "VND6" in names["AT5G62380"]
    assert {"AT1G32770", "AT5G62380"} < set(data.tfs) and 1670 < len(data.tfs) < 1750
    assert sizes(data)["glucosinolate biosynthetic process"] > 20


def test_an_ontology_alone_is_not_passed_over():
    data = tfc.datasets.simulate(clusters=1)
    with pytest.raises(tfc.InputError, match="Give gene_sets or annotation too"):
        tfc.run(data.expression, data.tfs, ontology="go.obo")


def test_row_numbers_are_not_taken_for_entrez_ids():
    values = np.random.default_rng(0).poisson(50, (3000, 6))
    with pytest.raises(tfc.InputError, match="Too few TFs"):
        tfc.prepare(values, species="human")
    symbols = {7: "SOX2", 8: "GATA1", 9: "TP53"}
    data = tfc.prepare(values, species="human", symbols=symbols)
    assert sorted(data.labels["symbol"][data.tfs]) == sorted(symbols.values())
