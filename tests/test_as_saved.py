"""Files as R, pandas, STAR and nf-core write them, where a wrong reading would go unnoticed."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import tfcollab as tfc
from tfcollab import _core
from tfcollab._interpret.annotation import annotate

RANDOM = np.random.default_rng(0)
ENSEMBL = [f"ENSG{n:011}" for n in range(200)]
SYMBOLS = [f"SYM{n}" for n in range(200)]
ENTREZ = [str(n) for n in range(3, 603, 3)]
NUMBERS = [str(n) for n in range(1, 13)]
GROUPS = list("aabbccddeeff")
COUNTS = pd.DataFrame(RANDOM.poisson(90, (200, 12)), ENSEMBL, [f"s{n}" for n in NUMBERS])
TFS = slice(150, 170)


@pytest.fixture
def file(tmp_path):
    def write(text):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.txt"
        path.write_text(text)
        return path

    return write


def from_r(table, **options):
    return pd.DataFrame(table).set_axis(range(1, len(table) + 1)).to_csv(quoting=2, **options)


def annotated(frame=COUNTS, **columns):
    return pd.concat([pd.DataFrame(columns, index=frame.index), frame], axis=1)


def assert_prepared(data, ids=ENSEMBL):
    expected = tfc.prepare(COUNTS.set_axis(ids), ids[TFS])
    assert list(data.tfs) == list(expected.tfs)
    assert list(data.matrix.genes) == list(expected.matrix.genes)
    np.testing.assert_array_equal(data.expression, expected.expression)


GTEX = annotated(Description=SYMBOLS).to_csv(sep="\t", index_label="Name")
JOINED = list(map("|".join, zip(ENSEMBL, SYMBOLS, strict=True)))
PREFIXED = [f"gene:{gene}" for gene in ENSEMBL]
HOURS = np.arange(12) // 2 * 1.5
MATRICES = {
    "write.csv": (from_r(annotated(gene_id=ENTREZ, symbol=SYMBOLS)), ENTREZ, ENTREZ),
    "write.table": (from_r(annotated(gene_id=ENTREZ), sep="\t", index_label=False), ENTREZ, ENTREZ),
    "saved twice": (from_r(annotated(X=range(1, 201), gene=ENSEMBL)), ENSEMBL, ENSEMBL),
    "filtered": (annotated(ens=ENSEMBL).set_axis(ENTREZ).to_csv(), ENSEMBL, ENSEMBL),
    "numbered": (COUNTS.set_axis(NUMBERS, axis=1).to_csv(index_label="AGI code"), ENSEMBL, ENSEMBL),
    "nf-core": (annotated(gene_name=SYMBOLS).to_csv(index_label="gene_id"), SYMBOLS, ENSEMBL),
    "GTEx": (f"#1.2\n200\t12\n{GTEX}", SYMBOLS, ENSEMBL),
    "hours": (COUNTS.set_axis(HOURS, axis=1).to_csv(index_label="AGI code"), ENSEMBL, ENSEMBL),
    "StringTie": (COUNTS.set_axis(JOINED).to_csv(), SYMBOLS, JOINED),
    "GFF": (COUNTS.set_axis(PREFIXED).to_csv(), ENSEMBL, PREFIXED),
    "with means": (COUNTS.assign(Mean=COUNTS.mean(axis=1)).to_csv(), ENSEMBL, ENSEMBL),
}


@pytest.mark.parametrize("name", MATRICES)
def test_a_matrix_is_the_same_from_its_path_and_when_read_first(name, file):
    text, listed, ids = MATRICES[name]
    frame = tfc.read_expression(path := file(text))
    for expression in (path, frame, frame.iloc[::-1].T):
        assert_prepared(tfc.prepare(expression, listed[TFS]), ids)


def test_sample_annotations_survive_reading(file):
    frame = tfc.read_expression(file(annotated(COUNTS.T, run=GROUPS).to_csv()))
    assert list(tfc.prepare(frame, ENSEMBL[TFS], batch="run").samples["run"]) == GROUPS


def test_row_numbers_are_not_entrez_ids(file):
    path = file(from_r(annotated(symbol=SYMBOLS, entrez=ENTREZ)))
    for expression in (path, pd.read_csv(path)):
        assert_prepared(tfc.prepare(expression, [*ENTREZ[TFS], "1", "2", "4"]), SYMBOLS)


LONG_LIST = pd.DataFrame({"x": ENTREZ[TFS] + [str(n) for n in range(9000, 9100)]})


@pytest.mark.parametrize(
    "text",
    [
        from_r(LONG_LIST),
        from_r(LONG_LIST, sep=" ", index_label=False),
        "".join(f"{tf}\tTF\n" for tf in ENTREZ[TFS]),
        "\n".join([*ENTREZ[150:154], "TF", *ENTREZ[154:170]]),
        "TF_ID Gene_ID Family\n" + "".join(f"t{tf} {tf} MYB\n" for tf in ENTREZ[TFS]),
        "Species\tEntrez_ID\n" + "".join(f"Homo_sapiens\t{tf}.0\n" for tf in ENTREZ[TFS]),
        "TF,target\n" + "".join(f"{ENTREZ[150 + n % 20]},{ENTREZ[n]}\n" for n in range(100)),
    ],
    ids=["write.csv", "write.table", "kinds", "transferrin", "spaces", "floats", "targets"],
)
def test_tf_lists(text, file):
    assert_prepared(tfc.prepare(COUNTS.set_axis(ENTREZ), file(text)), ENTREZ)


def test_rows_picked_from_a_table_of_tfs():
    picked = pd.DataFrame({"entrez": ENTREZ[TFS]}, index=list(range(300, 360, 3)))
    assert_prepared(tfc.prepare(COUNTS.set_axis(ENTREZ), picked), ENTREZ)


def test_samples_numbered_by_the_index_of_a_sheet():
    sheet = pd.DataFrame({"group": GROUPS}, index=range(1, 13))
    data = tfc.prepare(COUNTS.set_axis(NUMBERS, axis=1), ENSEMBL[TFS], samples=sheet)
    assert list(data.samples["group"]) == GROUPS


def test_row_numbers_are_not_symbols(file):
    symbols = file(from_r(pd.DataFrame({"ensembl": ENSEMBL, "alias": SYMBOLS})))
    assert_prepared(tfc.prepare(COUNTS, SYMBOLS[TFS], symbols=symbols))


SHUFFLED = pd.DataFrame({"sample": NUMBERS, "group": GROUPS}).sample(frac=1, random_state=0)
LANES = pd.concat([SHUFFLED, SHUFFLED]).assign(fastq_1=[f"{n}.fq.gz" for n in range(24)])


@pytest.mark.parametrize(
    "name", ["{}", "{:0>2}", "star/{}Aligned.out.bam", "star/{}/Aligned.out.bam"]
)
@pytest.mark.parametrize(
    "text", [from_r(SHUFFLED), LANES.to_csv(index=False)], ids=["write.csv", "nf-core"]
)
def test_numbered_samples_are_joined_by_name(name, text, file):
    counts = COUNTS.set_axis(list(map(name.format, NUMBERS)), axis=1)
    assert list(tfc.prepare(counts, ENSEMBL[TFS], samples=file(text)).samples["group"]) == GROUPS


def test_two_columns_that_could_name_the_samples_are_refused(file):
    counts, sheet = COUNTS.set_axis(NUMBERS, axis=1), SHUFFLED.rename(columns={"sample": "plant"})
    with pytest.raises(tfc.InputError, match="'plant' both match"):
        tfc.prepare(counts, ENSEMBL[TFS], samples=file(from_r(sheet)))


def test_a_sheet_without_a_header_is_named_as_such(file):
    text = "".join(f"{sample}\t{group}\n" for sample, group in zip(COUNTS, GROUPS, strict=True))
    with pytest.raises(tfc.InputError, match="starts with the sample 's1'"):
        tfc.prepare(COUNTS, ENSEMBL[TFS], samples=file(text))


@pytest.mark.parametrize("row", ["{g}\t{t}\twall\tIEA", "wall\t{t}\t{g}", "{g},{t},wall,"])
def test_gene_set_tables_with_other_columns(row, file):
    lines = [row.format(g=gene, t="GO:0009834") for gene in ENSEMBL[:5]]
    sets = annotate(file("\n".join(lines)), pd.DataFrame({"symbol": ""}, index=ENSEMBL))
    assert sets.terms.to_numpy().tolist() == [["GO:0009834", "wall"]]
    assert sets.holds.indices.tolist() == [0, 1, 2, 3, 4]


def test_batches_leave_sparse_zeros_at_zero():
    values = sparse.csr_array(RANDOM.poisson(0.3, (50, 300)))
    options = {"samples": pd.DataFrame({"run": np.arange(300) % 3}), "batch": "run"}
    found = tfc.prepare(values, [0, 1, 2], **options).matrix.values
    assert found.nnz == values.nnz
    dense = tfc.prepare(values.toarray(), [0, 1, 2], **options).matrix.values
    np.testing.assert_array_equal(found.toarray(), dense)


def test_geometric_means_survive_the_range_of_floats():
    rows = 10.0 ** RANDOM.uniform([[-300], [0], [-9]], [[300], [7], [0]], (3, 2000))
    np.testing.assert_allclose(_core.geometric_means(rows), stats.gmean(rows, axis=1), rtol=1e-11)


def test_scaling_does_not_depend_on_the_processor():
    script = (
        "import hashlib, numpy as np, tfcollab as tfc;"
        "counts = np.random.default_rng(0).integers(1, 9999, (3000, 100));"
        "print(hashlib.sha256(tfc.prepare(counts, [0, 1, 2]).matrix.values).hexdigest())"
    )
    features = " ".join(np.show_config("dicts")["SIMD Extensions"].get("found", []))
    digests = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | change)
        for change in ({}, {"NPY_DISABLE_CPU_FEATURES": features})
    }
    assert len(digests) == 1
