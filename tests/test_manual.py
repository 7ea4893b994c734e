"""The manual's Python and shell code runs, on small simulated files with the names that it uses."""

import gzip
import json
import re
import shlex
import shutil
import subprocess
import warnings
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import tfcollab as tfc
from tfcollab.cli import main
from tfcollab.io import _species, perl

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = {
    page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
TF_ACTIVITY = "GO:0003700"
TERMS = {
    "GO:0009834": "plant-type secondary cell wall biogenesis",
    "GO:0009809": "lignin biosynthetic process",
    "GO:0006826": "iron ion transport",
}


def simulated(tfs, genes):
    """Counts whose TFs and other genes take these names, the planted ones first."""
    data = tfc.datasets.simulate(genes=1100, tfs=30, samples=50, clusters=3, counts=True)
    old_tfs = dict.fromkeys([*np.concatenate(data.clusters), *data.tfs])
    old_genes = dict.fromkeys([*np.concatenate(data.targets), *data.expression.index[30:]])
    new = dict(zip(old_tfs, tfs, strict=False)) | dict(zip(old_genes, genes, strict=False))
    modules = [[new[gene] for gene in targets] for targets in data.targets]
    return data.expression.rename(index=new), tfs[:30], dict(zip(TERMS, modules, strict=True))


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join("\t".join(row) + "\n" for row in rows).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)


def write_annotations(folder, tfs, modules, symbols):
    annotated = [(tf, TF_ACTIVITY) for tf in tfs]
    annotated += [(gene, term) for term, genes in modules.items() for gene in genes]
    write_rows(folder / "go.gmt", [(term, TERMS[term], *modules[term]) for term in TERMS])
    write_rows(folder / "go.tsv", [("gene", "go"), *annotated])
    write_rows(folder / "ATH_GO_GOSLIM.txt", annotated)
    write_rows(folder / "gene_aliases.txt", [("locus_name", "symbol"), *symbols.items()])

    obo = [["format-version: 1.2"]]
    for term, name in {TF_ACTIVITY: "TF activity", **TERMS}.items():
        space = "molecular_function" if term == TF_ACTIVITY else "biological_process"
        obo.append([f"\n[Term]\nid: {term}\nname: {name}\nnamespace: {space}"])
    gaf = [["!gaf-version: 2.2"]]
    for gene, term in annotated:
        aspect = "F" if term == TF_ACTIVITY else "P"
        about = ["enables", term, "PMID:1", "IDA", "", aspect, "", "", "protein", "taxon:3702"]
        gaf.append(["TAIR", gene, symbols.get(gene, gene), *about, "20250101", "TAIR", "", ""])
    downloads = folder / "cache" / "release.geneontology.org" / _species.GO_RELEASE
    write_rows(downloads / "annotations" / "tair.gaf.gz", gaf)
    write_rows(downloads / "ontology" / "go-basic.obo", obo)
    write_rows(folder / "go-basic.obo", obo)


def write_binding(folder, tf, targets, genes):
    write_rows(folder / "chip.tsv", [("tf", "target"), *((tf, gene) for gene in targets)])
    site = "ACCAACCG"
    matrix = [[f"{base} [ {' '.join(str(20 * (base == at)) for at in site)} ]"] for base in "ACGT"]
    write_rows(folder / "jaspar.txt", [[f">MA0001.1 {tf}"], *matrix])
    bases = np.random.default_rng(0).choice(list("ACGT"), (len(genes), 100))
    promoters = zip(genes, map("".join, bases), strict=True)
    fasta = [[f">{gene}\n{promoter}{site * (gene in targets)}"] for gene, promoter in promoters]
    write_rows(folder / "upstream.fa", fasta)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    loci = [f"AT1G{number:04}0" for number in range(1100)]
    counts, tfs, modules = simulated(loci[:30], loci[30:])
    counts.to_csv(folder / "counts.tsv", sep="\t")
    counts.iloc[:, :25].to_csv(folder / "a.tsv", sep="\t")
    counts.iloc[:, 25:].to_csv(folder / "b.tsv", sep="\t")
    sheet = {"tissue": ["leaf"] * 25 + ["root"] * 25, "study": ["one", "two"] * 25}
    pd.DataFrame(sheet, counts.columns).to_csv(folder / "samples.tsv", sep="\t")
    write_rows(folder / "tfs.txt", [[tf] for tf in tfs])
    write_rows(folder / "my_genes.txt", [[gene] for gene in modules["GO:0009834"][:30]])
    named = ["CESA4", "IRX1", "IRX9", "IRX12", "IRX15"]
    symbols = {tfs[0]: "VND7", tfs[1]: "MYB46"} | dict(zip(loci[30:], named, strict=False))
    write_annotations(folder, tfs, modules, symbols)
    write_binding(folder, tfs[0], modules["GO:0009834"], loci)

    cells = counts.T.rename_axis(index=None, columns=None)
    obs = pd.DataFrame({"donor": np.arange(50) // 2, "cell_type": sheet["tissue"]}, cells.index)
    obs = obs.assign(condition=sheet["study"])
    anndata.AnnData(cells, obs, layers={"counts": cells}).write_h5ad(folder / "cells.h5ad")

    np.log2(counts + 1).to_csv(folder / "rma.txt", sep="\t", header=False)
    write_rows(folder / "SCCM_pipe.cfg", [["expression=rma.txt"], ["geneList=tfs.txt"]])
    network = tfc.build_network(tfc.top_genes(counts, tfs))
    perl.write_matrix(folder / "matrix.txt", network.to_frame(), k=100)
    return folder


def human_symbols():
    genes = _species.read_pack("human").drop_duplicates("symbol")
    is_tf = genes["terms"].str.contains(TF_ACTIVITY)
    return list(genes["symbol"][is_tf]), list(genes["symbol"][~is_tf])


def write_human_cells():
    counts = tfc.datasets.simulate(genes=1100, tfs=60, samples=800, zeros=0.8).expression
    tfs, genes = human_symbols()
    counts = counts.set_axis([*tfs[:60], *genes[:1040]])
    cells, rng = anndata.AnnData(counts.T.astype("float32")), np.random.default_rng(0)
    cells.obs["cell_type"] = pd.Categorical(rng.choice(["B", "T"], cells.n_obs))
    cells.obsm["X_umap"] = rng.random((cells.n_obs, 2))
    cells.write_h5ad("cells.h5ad")


@pytest.fixture
def dask_cluster():
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        Path("scheduler.json").write_text(json.dumps({"address": cluster.scheduler_address}))
        yield cluster.scheduler_address


def run_shell(code, address):
    """Run the block's tfcollab commands. Of the others, only the syntax is checked."""
    if bash := shutil.which("bash"):
        subprocess.run([bash, "-n"], input=code.encode(), check=True)
    for line in code.replace("\\\n", " ").replace("$address", address).splitlines():
        if line.startswith("tfcollab "):
            arguments = shlex.split(line.partition(" > ")[0], comments=True)[1:]
            outcome = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert outcome.exit_code == 0, f"{line}\n{outcome.output}"


@pytest.mark.parametrize("page", sorted(name for name in PAGES if BLOCK.search(PAGES[name])))
def test_the_code_of_each_page_runs(page, files, tmp_path, monkeypatch, request):
    text = PAGES[page]
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TFCOLLAB_CACHE", "cache")
    monkeypatch.setattr("pooch.retrieve", lambda url, *_, **__: pytest.fail(f"Asked for {url}"))
    if "counts.tsv --species human" in text:
        simulated(*human_symbols())[0].to_csv("counts.tsv", sep="\t")
    if "import scanpy" in text:
        write_human_cells()
        monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
        warnings.simplefilter("ignore")  # scanpy's own.
    names = {}
    if re.search(r"tfcollab \w+ results", text) and "--out results" not in text:
        names["result"] = tfc.run("counts.tsv", species="arabidopsis", samples="samples.tsv")
        names["result"].save("results")
    address = request.getfixturevalue("dask_cluster") if "--scheduler" in text else ""

    for language, code in BLOCK.findall(text):
        if language == "sh":
            run_shell(code, address)
        else:
            exec(compile(code, page, "exec"), names)


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES["README.md"]))
    assert linked == PAGES.keys() - {"README.md"}
