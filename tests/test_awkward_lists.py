"""TF lists and gene sets as other tools write them, and ids that are spelled another way."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import tfcollab as tfc
from tfcollab._interpret.annotation import annotate
from tfcollab.cli import main
from tfcollab.io import perl
from tfcollab.io._ontology import packed_ontology

AWKWARD = Path(__file__).parent / "data/awkward"
QUICK = {"k": 10, "permutations": 0, "resamples": 0}
IDS = [f"XG{n:04}" for n in range(1, 121)]
SYMBOLS = [f"Abc{n}" for n in range(1, 121)]
TFS = IDS[:12]
COUNTS = pd.read_csv(AWKWARD / "counts.tsv", sep="\t", index_col=0)
LABELS = pd.DataFrame({"symbol": SYMBOLS}, index=IDS)


def prepared(expression, tfs, **options):
    files = {name: AWKWARD / file for name, file in options.items()}
    return tfc.prepare(AWKWARD / expression, AWKWARD / tfs, **files)


def news(data):
    """The warnings, less those about few samples and genes."""
    return [line for line in data.warnings if not line.startswith(("There are only", "With only"))]


def members(annotation, labels=LABELS):
    rows = zip(annotation.terms["term"], annotation.holds.toarray(), strict=True)
    return {term: list(labels.index[row > 0]) for term, row in rows}


@pytest.fixture
def file(tmp_path):
    def write(lines, name="list.txt"):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("expression", "tfs", "warning"),
    [
        ("counts.tsv", "tf_target_no_header.tsv", "taken from column 1"),
        ("counts.tsv", "genes_is_tf_false.csv", None),
        ("counts.tsv", "tfs_protein_ids.tsv", "XG0001.1 was taken for XG0001"),
        ("r_make_names_genes.csv", "tfs_punctuated.txt", None),
        ("seurat_dashed_ids.csv", "tfs_underscore.txt", None),
    ],
)
def test_the_twelve_tfs_are_found(expression, tfs, warning):
    data, clean = prepared(expression, tfs), prepared("counts.tsv", "tfs.txt")
    profiles = [
        sorted(one.expression.loc[one.tfs].round(9).values.tolist()) for one in (data, clean)
    ]
    assert profiles[0] == profiles[1]
    assert [warning in line for line in news(data)] == [True] * bool(warning)


def test_of_two_probes_the_higher_is_the_tf():
    table = pd.read_csv(AWKWARD / "probes_share_symbols.tsv", sep="\t", index_col=0)
    highest = table.iloc[:, 1:].mean(axis=1).groupby(table["symbol"]).idxmax()
    data = prepared("probes_share_symbols.tsv", "tfs_symbols.txt")
    assert list(data.tfs) == sorted(highest[SYMBOLS[:12]])
    assert "several rows for 6 TFs" in news(data)[0]


def test_a_heading_in_the_upper_of_two_rows():
    assert len(prepared("second/counts.tsv", "second/tf_table_two_headers.xlsx").tfs) == 30


def test_too_few_tfs_are_accounted_for():
    with pytest.raises(tfc.InputError, match=r"11 of 12 TFs were set aside \(constant: 11\)"):
        tfc.run(AWKWARD / "tfs_all_zero.tsv", AWKWARD / "tfs.txt", **QUICK)


def test_samples_with_a_unit():
    data = prepared("unit_suffix.tsv", "tfs.txt", samples="samples.csv")
    assert list(data.samples["tissue"]) == [name[:4] for name in data.samples.index]
    assert "leaf_1_FPKM was taken for leaf_1" in news(data)[0]


def test_numbered_samples_are_not_joined_by_their_stem():
    sheet = pd.DataFrame({"tissue": ["leaf", "root", "stem"], "dose": [1, 2, 3]})
    with pytest.raises(tfc.InputError, match="No sample of the matrix"):
        tfc.prepare(COUNTS, TFS, samples=sheet)


TF_TABLES = {
    "CollecTRI": ["source,target,weight", *(f"{TFS[n % 12]},{IDS[n]},1" for n in range(99))],
    "target first": ["gene\tregulator", *(f"{IDS[n]}\t{TFS[n % 12]}" for n in range(20, 99))],
    "0 and 1": ["gene,TF", *(f"{gene},{int(gene in TFS)}.0" for gene in IDS)],
    "crosses": ["gene;Transcription factor?", *(f"{g};{'x' * (g in TFS)}" for g in IDS)],
    "negated": ["gene,not_TF", *(f"{gene},{gene not in TFS}" for gene in IDS)],
    "kinds": [f"{gene}\t{'TF' if gene in TFS else 'non-TF'}" for gene in IDS],
    "Novogene": ["gene_id\ttf_family", *(f"{g}\t{'MYB' if g in TFS else '-'}" for g in IDS)],
    "iTAK": [f"{g}.{n}\tMYB\t{kind}\tMYB" for g in TFS for n, kind in ((1, "TF"), (2, "TR"))],
    "with paralogs": ["gene_id,paralog", *map(",".join, zip(TFS, IDS[50:], strict=False))],
}


@pytest.mark.parametrize("name", TF_TABLES)
def test_tables_of_tfs(name, file):
    assert list(tfc.prepare(COUNTS, file(TF_TABLES[name])).tfs) == TFS


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (map("\t".join, zip(TFS, IDS[50:], strict=False)), "different genes in column 1.*column 2"),
        ([f"{gene}\t{gene in TFS}" for gene in IDS], "yes or no in column 2"),
        (["gene,binds_DNA", *(f"{g},{g in TFS}" for g in IDS)], "rename binds_DNA to is_TF"),
    ],
)
def test_ambiguous_tables_of_tfs_are_refused(lines, message, file):
    with pytest.raises(tfc.InputError, match=message):
        tfc.prepare(COUNTS, file(lines))


@pytest.mark.parametrize(
    ("in_matrix", "on_list"),
    [
        ("Glyma.01G{:06}.Wm82.a2.v1", "Glyma.01G{:06}.1.p"),
        ("Solyc01g{:06}.3", "Solyc01g{:06}.2.1"),
        ("Zm00001d{:06}", "Zm00001d{:06}_P001"),
        ("AT1G{:05}.1", "AT1G{:05}"),
        ("g{}", "g{}.t1"),
        ("GRCh38_Abc{}", "ABC{}"),
        ("X{}00Rik", "{}00Rik"),
        ("Abc{0} ({0}00)", "{}00"),
        ("ENSG{0:011}_Abc{0}", "Abc{}"),
    ],
)
def test_one_change_is_overlooked_in_every_kind_of_list(in_matrix, on_list):
    ids, names = ([form.format(n) for n in range(1, 121)] for form in (in_matrix, on_list))
    symbols = dict(zip(names, (f"S{n}" for n in range(120)), strict=True))
    data = tfc.prepare(COUNTS.set_axis(ids), names[:12], symbols=symbols)
    assert set(data.tfs) == set(ids[:12])
    assert data.labels["symbol"][ids].tolist() == list(symbols.values())
    found = annotate({"set": names[20:30]}, data.labels)
    assert members(found, data.labels) == {"set": sorted(ids[20:30])}


def test_distinct_genes_stay_apart():
    ids = ["NKX2", "HLA.A", "PIP1-2", "PIP1.2", *SYMBOLS[4:]]
    data = tfc.prepare(COUNTS.set_axis(ids), ["NKX2-1", "NKX2-5", "PIP1;2", *SYMBOLS[4:8]])
    assert list(data.tfs) == SYMBOLS[4:8] and "could mean several genes (PIP1;2)" in news(data)[0]
    sets = {"a": ["HLA-A", *SYMBOLS[4:7]], "b": ["HLA.A", *SYMBOLS[4:7]]}
    assert annotate(sets, data.labels).holds.sum(axis=1).tolist() == [3, 4]
    scaffolds = [f"scaffold{n // 10}.{n % 10}" for n in range(120)]
    with pytest.raises(tfc.InputError, match="None of the 12 TFs"):
        tfc.prepare(COUNTS.set_axis(scaffolds), [f"scaffold{n}.77" for n in range(12)])


def test_ids_that_are_symbols_are_the_symbols():
    assert tfc.prepare(COUNTS.set_axis(SYMBOLS), SYMBOLS[:5]).labels["symbol"]["Abc99"] == "Abc99"
    assert set(tfc.prepare(COUNTS, TFS).labels["symbol"]) == {""}


THREE = {f"GO:000100{n}": IDS[n:60:3] for n in range(3)}
PATHWAYS = dict(zip(["PATHWAY_A", "PATHWAY_B", "PATHWAY_C"], THREE.values(), strict=True))
ALL = {"GO:0009999": IDS[:60]}
SETS = {
    "collection_geneset.csv": PATHWAYS,
    "sets_r_row_numbers.csv": PATHWAYS,
    "wego_two_terms.txt": THREE | ALL,
    "wego.txt": THREE | ALL | {"GO:0008880": IDS[:60:2], "GO:0008881": IDS[1:60:2]},
    "annotations.gaf": THREE,
    "go_slim_table.tsv": THREE,
    "annotation_info.txt": THREE | ALL,
    "go_protein_ids.tsv": THREE,
}


@pytest.mark.parametrize("name", SETS)
def test_gene_set_files(name):
    found = annotate(AWKWARD / name, LABELS)
    assert members(found) == SETS[name]
    named = name in ("go_slim_table.tsv", "go_protein_ids.tsv")
    official = [packed_ontology().names.get(term, "") for term in found.terms["term"]]
    expected = [f"process {n}" for n in range(3)] if named else official
    assert found.terms["description"].tolist() == expected


@pytest.mark.parametrize("tfs", ["tfs_id_and_symbol.csv", "tfs_symbols.txt"])
def test_joined_ids_give_every_gene_a_symbol(tfs):
    data = prepared("stringtie_ids.csv", tfs)
    assert data.labels["symbol"].tolist() == SYMBOLS
    step = annotate(AWKWARD / "sets_symbols.gmt", data.labels).step
    assert step.startswith("Using 3 gene sets") and "60 of the 120" in step


def second(name, form):
    labels = pd.DataFrame({"symbol": ""}, index=[form(n) for n in range(200)])
    return annotate(AWKWARD / "second" / name, labels)


def test_a_gene_does_not_name_a_term():
    assert second("biomart_go.txt", "ENSG{:011}".format).terms["description"].tolist() == [""] * 4


def test_annotations_qualified_by_not_are_left_out():
    found = second("gene2go", lambda n: str(1000 + n))
    assert found.holds.sum(axis=1).tolist() == [10] * 4 and "20 annotations" in found.warnings[0]


def test_a_gaf_whose_genes_come_late():
    found = second("late.gaf", "GEN{}".format)
    assert found.terms["term"].str.startswith("GO:").all() and found.holds.sum() == 50


ROWS = [(n, gene, f"GO:000100{n % 3}") for n, gene in enumerate(IDS[:60])]
LAYOUTS = {
    "eggNOG": [
        "## emapper-2.1.12",
        "#query\tseed_ortholog\tevalue\tscore\tCOG_category\tDescription\tGOs\tKEGG_ko\tPFAMs",
        *(
            f"{g}.p1\t3702.AT{n}\t1e-9\t25\tK\t5' \"cap\t{t}\tko:K0000{n % 4}\t-"
            for n, g, t in ROWS
        ),
        f"{IDS[70]}.p1\t3702.AT1\t1e-9\t25\tK\t-\t-\t-\t-",
        "## 61 queries scanned",
    ],
    "InterProScan": [
        f"{g}.1\t{n:032x}\t{300 + n}\tPfam\tPF0000{n % 5}\tA domain\t1\t99\t1E-9\tT\t01-01-2024"
        + end
        for n, g, t in ROWS
        for end in ("\t-\t-", f"\tIPR00000{n % 5}\tA domain\t{t}(InterPro)|{t}(PANTHER)\t-")
    ],
    "Trinotate": [
        "#gene_id\ttranscript_id\tgene_ontology_BLASTX",
        *(f"{g}\t{g}_i1\t{t}^biological_process^a, b`{t}^x^y" for _, g, t in ROWS),
    ],
    "Blast2GO": ["SeqName\tLength\tGO IDs", *(f"{g}\t{n}\tP:{t}; F:{t}" for n, g, t in ROWS)],
    "UniProt": [
        "Entry\tGene Names\tGene Ontology (GO)",
        *(f"P{n}\t{g}\ta [{t}]" for n, g, t in ROWS),
    ],
    "topGO": [*(f"{g}\t{t}, {t}" for _, g, t in ROWS), *IDS[60:]],
    "genes in a cell": ["ID,geneID", *(f"{t},{'/'.join(genes)}" for t, genes in THREE.items())],
    "Enrichr": [f"{t}\t\t" + "".join(f"{g},1.0\t" for g in genes) for t, genes in THREE.items()],
    "GMT with commas": [f"{term},na,{','.join(genes)}" for term, genes in THREE.items()],
    "MapMan": ["BINCODE\tIDENTIFIER", *(f"'{t}'\t'{g.lower()}'" for _, g, t in ROWS)],
    "write.table": ['"term" "gene"', *(f'"{n}" "{t}" "{g}"' for n, g, t in ROWS)],
    "GPAD": [f"DB\t{g}\tenables\t{t}\tPMID:{n}\tECO:0000314" for n, g, t in ROWS]
    + [f"DB\t{g}\tNOT|enables\tGO:0001000\tPMID:1\tECO:0000314" for g in IDS[60:]],
    "GAF by synonyms": [
        f"DB\tS{n}\tX{n}\t\t{t}\tPMID:1\tIPI\t{IDS[n + 60]}\tP\t\t{g}|Abc100\tgene\ttaxon:1"
        for n, g, t in ROWS
    ],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts_of_go_annotations(name, file):
    path = file(LAYOUTS[name], "sets.gmt" if name == "Enrichr" else "sets.txt")
    assert members(annotate(path, LABELS)) == THREE


WORDS = ["wall, secondary", "lignin", "xylan"]


@pytest.mark.parametrize("mark", ["; ", "|", "\t"])
def test_several_named_terms_for_a_gene(mark, file):
    lines = [f"{gene}\t{WORDS[n % 3]}" + f"{mark}lignin" * (n % 2) for n, gene, _ in ROWS]
    lines += [f"{IDS[60]}\tlignin{mark}xylan", f"{IDS[61]}\tlignin{mark}{WORDS[0]}"]
    sizes = {term: len(genes) for term, genes in members(annotate(file(lines), LABELS)).items()}
    assert sizes == {"lignin": 42, "wall, secondary": 21, "xylan": 21}


def test_a_column_of_yes_and_no_for_each_set(file):
    lines = [f"{gene},{n % 3 == 0},{int(n % 3 == 1)},{'x' * (n % 3 == 2)}" for n, gene, _ in ROWS]
    assert members(annotate(file([",".join(["gene", *PATHWAYS]), *lines]), LABELS)) == PATHWAYS


def test_links_do_not_name_terms(file):
    lines = [f"{g}\tR-HSA-100{n % 3}\thttps://a.org/{n % 3}\t{WORDS[n % 3]}" for n, g, _ in ROWS]
    assert annotate(file(lines), LABELS).terms["description"].tolist() == WORDS


def test_two_ways_to_group_genes_are_refused(file):
    lines = ["gene,tissue,family", *(f"{g},{WORDS[1 + n % 2]},F{n % 3}" for n, g, _ in ROWS)]
    with pytest.raises(tfc.InputError, match=r"could be in tissue \(.*\) and family \("):
        annotate(file(lines), LABELS)


def annotations(random, rows):
    """Columns that tables of genes carry along."""
    return {
        "length": random.integers(300, 9000, rows),
        "score": random.random(rows).round(3),
        "chromosome": random.choice(["1", "2", "X"], rows),
        "note": random.choice(["a kinase, putative", "not known", "", "binds Abc77"], rows),
        "checked": random.choice(["yes", "no"], rows),
        "nearest": random.choice(IDS, rows),
        "domain": random.choice(["PF00001", "PF00002", "PF00003", "PF00004"], rows),
        "location": random.choice(["GO:0005634", "GO:0005737"], rows),
        "source": np.full(rows, "curated"),
    }


def with_annotations(table, seed, path):
    random = np.random.default_rng(seed)
    extra, table = annotations(random, len(table)), table.copy()
    for name in random.choice(list(extra), random.integers(1, 4), replace=False):
        table.insert(int(random.integers(table.shape[1] + 1)), str(name), extra[name])
    delimiter, header = random.choice(["\t", ",", ";"]), bool(random.integers(3))
    lines = table.to_csv(sep=delimiter, index=False, header=header).splitlines()
    for remark in ("# from the lab", "", delimiter * (table.shape[1] - 1)):
        lines.insert(random.integers(len(lines) + 1), remark)
    path.write_text("\n".join(["Table S1"] * (random.random() < 0.3) + lines))
    return path


# Not Hypothesis: it also draws the constants in the loaded source, so its cases drift when seeded.
@pytest.mark.parametrize("seed", range(60))
def test_annotations_never_change_the_tfs_silently(tmp_path, seed):
    path = tmp_path / "tfs.txt"
    try:
        data = tfc.prepare(COUNTS, with_annotations(pd.DataFrame({"gene": TFS}), seed, path))
    except tfc.InputError as error:
        assert "different genes" in str(error) or "has no heading" in str(error)
    else:
        assert list(data.tfs) == TFS or "The TFs were taken from" in news(data)[0]


@pytest.mark.parametrize("seed", range(100))
def test_annotations_never_change_the_sets_silently(tmp_path, seed):
    path, sets = tmp_path / "sets.txt", (THREE, PATHWAYS)[seed % 2]
    table = pd.DataFrame([(g, t) for t in sets for g in sets[t]], columns=["gene", "term"])
    try:
        found = annotate(with_annotations(table, seed, path), LABELS)
    except tfc.InputError as error:
        assert "could be in" in str(error)
    else:
        assert members(found) == sets or found.warnings[0].startswith("In sets.txt, took")


@pytest.mark.parametrize(
    ("name", "data", "term", "genes", "size"),
    [
        ("tair_go.tsv.bz2", "arabidopsis_compendium", "GO:0003700", ["AT1G01010"], 1681),
        ("sgd.gaf.gz", "yeast_stress", "GO:0006012", ["YBR020W", "YBR018C"], None),
    ],
)
def test_real_annotations(shared_data, name, data, term, genes, size):
    ids = pd.read_csv(shared_data / "data" / data / "expression.tsv.gz", sep="\t", usecols=[0])
    labels = pd.DataFrame({"symbol": ""}, index=ids.iloc[:, 0])
    found = annotate(shared_data / "data/annotations" / name, labels)
    held = labels.index[found.holds[found.terms.index[found.terms["term"] == term]].indices]
    assert set(genes) <= set(held) and len(held) == pytest.approx(size or len(held), abs=10)
    assert len(np.unique(found.holds.indices)) > 0.8 * len(labels)


@pytest.mark.parametrize("title", ["#geneid", "geneid"])
def test_a_perl_matrix_with_a_title(title, file):
    lines = (AWKWARD / "second/perl_titled.matrix.txt").read_text().replace("#geneid", title)
    weights, k = perl.read_matrix(file(lines.splitlines()))
    assert (list(weights.index), k, weights.loc["A"].tolist()) == ([*"ABCD"], 100, [0, 60, 50, 1])


def test_a_config_of_the_ssga_version(tmp_path):
    for name in ("ssga.cfg", "counts.tsv", "tfs.txt"):
        shutil.copy(AWKWARD / "second" / name, tmp_path)
    config = tmp_path / "ssga.cfg"
    config.write_text(
        text := config.read_text() + "SSGA_p=0.7\nSSGA_t=0.5\nMSGA_p=0.9\ntopPick=20\n"
    )
    quick = ["--permutations", "0", "--resamples", "0"]
    assert CliRunner().invoke(main, ["run", "--config", str(config), *quick]).exit_code == 0
    result = tfc.load(tmp_path / "tfcollab_results")
    assert (result.parameters["algorithm"], result.parameters["min_link_share"]) == ("ssga", 0.7)
    weights = result.edges["weight"]
    assert result.link_level == pytest.approx(weights.mean() + 0.5 * weights.std(ddof=0))

    config.write_text(text + "decomp_method=MSGA\ncorr_method=4\nMSGA_q=0.5\nMSGA_t=2\n")
    expected = {"measure": "kendall", "min_link_share": 0.9, "weight_share": 0.5, "edge_level": 2}
    assert expected.items() <= perl.read_config(config).options.items()
    config.write_text(text + "corr_method=3\n")
    with pytest.raises(tfc.InputError, match=r"corr_method must be one of 1 \(spearman\).*not 3"):
        perl.read_config(config)


def test_perl_files_keep_formulas_as_text(tmp_path):
    ids = ["=1+1", "'a", '-b"', "c"]
    weights = pd.DataFrame(5 - 5 * np.eye(4, dtype=int), ids, ids)
    perl.write_matrix(path := tmp_path / "matrix.txt", weights, k=9)
    assert path.read_text().startswith("'=1+1\t9\t")
    assert list(perl.read_matrix(path)[0].index) == ids
    clusters = pd.DataFrame({"cluster": [1], "cohesion": [1.0]})
    for algorithm, cell in (("ssga", "\t'=1+1 c"), ("triple_link", "\n'=1+1\n")):
        found = pd.DataFrame({"tf": ["=1+1", "c"], "cluster": 1})
        perl.write_clusters(path, clusters, found, algorithm=algorithm)
        assert cell in path.read_text()


@pytest.mark.parametrize(
    "lines",
    [
        ["```", "gene,family", *(f"{tf},MYB" for tf in TFS), "```"],
        ["```tsv", "family\tgene", *(f"MYB\t{tf}" for tf in TFS), "```"],
        ["| gene | family |", "|:--|--:|", *(f"| {tf} | MYB |" for tf in TFS)],
        ["gene,note,family", *(f'{tf},"two\n# lines",MYB' for tf in TFS)],
    ],
)
def test_a_table_pasted_from_markdown_or_with_long_cells(lines, file):
    data = tfc.prepare(COUNTS, file(lines))
    assert data.labels["family"][data.tfs].to_dict() == dict.fromkeys(TFS, "MYB")
    assert not news(data) and "12 TFs of 12" in data.steps[-1]


@pytest.mark.parametrize(("yes", "no"), [("+", "-"), ("✓", ""), ("ja", "nein")])
def test_tfs_marked_by_other_signs(yes, no, tmp_path):
    marks = pd.Series([yes] * 12 + [no] * 20, pd.Index(IDS[:32], name="gene"), name="Is TF?")
    marks.to_csv(tmp_path / "tfs.csv")
    data = tfc.prepare(COUNTS, tmp_path / "tfs.csv")
    assert "whatever they say in Is TF?" in news(data)[0] if yes == "ja" else list(data.tfs) == TFS
