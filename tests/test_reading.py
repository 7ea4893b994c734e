"""Text, workbooks and Parquet: every dialect gives the same matrix, and every fault one message."""

import bz2
import csv
import gzip
import lzma
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import tfcollab as tfc

GENES = ["NA", "007", "nan", "Glyma.01G000100", "AT1G01010", "AT1G01020"]
FRAME = pd.DataFrame(
    np.arange(24).reshape(6, 4) ** 2 / 4, index=GENES, columns=["a_1", "a_2", "b_1", "b_2"]
)
TSV = FRAME.to_csv(sep="\t", index_label="gene")
HEADER, *ROWS = TSV.splitlines(keepends=True)
BODY = "".join(ROWS)


@pytest.fixture
def read(tmp_path):
    def read(content, name="counts.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tfc.read_expression(tmp_path / name, **options)

    return read


def assert_same(found, expected=FRAME):
    assert list(found.index) == list(expected.index)
    assert list(found.columns) == list(expected.columns)
    np.testing.assert_array_equal(found.to_numpy(), expected.to_numpy())


def annotated(**columns):
    return pd.concat([pd.DataFrame(columns, index=GENES), FRAME], axis=1)


EXONS = ";".join(map(str, range(100, 130)))
FEATURE_COUNTS = annotated(
    Chr=["1;1", *"12345"], Start=[EXONS[: 3 + 8 * n] for n in range(6)], End=9, Strand="+", Length=7
)
DIALECTS = {
    "tabs": TSV,
    "commas": FRAME.to_csv(),
    "space after comma": FRAME.to_csv(quoting=csv.QUOTE_ALL).replace(",", ", "),
    "semicolons": FRAME.to_csv(sep=";"),
    "decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "decimal commas and tabs": FRAME.to_csv(sep="\t", decimal=","),
    "decimal commas and spaces": FRAME.to_csv(sep=" ", decimal=",", index_label="gene"),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "aligned by spaces": FRAME.to_string(),
    "a tab, then spaces": "".join(
        r.replace("\t", " ").replace(" ", "\t", 1) for r in [HEADER, *ROWS]
    ),
    "R": FRAME.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "R with tabs": FRAME.to_csv(sep="\t", index_label=False),
    "row numbers": FRAME.rename_axis("gene").reset_index().to_csv(),
    "R's row numbers": FRAME.rename_axis("gene").reset_index().to_csv(index_label=False),
    "ids last": FRAME.assign(gene=GENES).to_csv(index=False),
    "ids last, after a family": annotated(family="bZIP").assign(gene_id=GENES).to_csv(index=False),
    "semicolons in notes": FRAME.assign(note="a;b").to_csv().replace("note", "n;b"),
    "empty first column": "".join(f"\t{row}" for row in [HEADER, *ROWS]),
    "CRLF": TSV.replace("\n", "\r\n"),
    "CR": TSV.replace("\n", "\r"),
    "no final line end": TSV.rstrip(),
    "byte-order mark": TSV.encode("utf-8-sig"),
    "UTF-16": TSV.encode("utf-16"),
    "gzip": gzip.compress(TSV.encode()),
    "bzip2": bz2.compress(TSV.encode()),
    "xz": lzma.compress(TSV.encode()),
    "# header": f"# made today\n#{TSV}",
    "# header and spaces": "# " + TSV.replace("\t", " "),
    "comments": "# one\n" * 200
    + HEADER
    + ROWS[0]
    + "# a\tb\tc\td\te\tf\n"
    + "".join(ROWS[1:])
    + "#end",
    "title": f"Table S1\t\t\t\t\nGenes\t6\t\t\t\n\n{TSV}",
    "empty rows": HEADER + "\n  \n" + BODY + "\t\t\t\t\n\n",
    "groups above": f"\tA\tA\tB\tB\n{TSV}",
    "units below": f"{HEADER}\tTPM\tTPM\tTPM\tTPM\n{BODY}",
    "closing tabs": TSV.replace("\n", "\t\n"),
    "closing tabs below the header": HEADER + BODY.replace("\n", "\t\n"),
    "featureCounts": "# Program:featureCounts v2\n"
    + FEATURE_COUNTS.to_csv(sep="\t", index_label="Geneid"),
    "featureCounts as CSV": FEATURE_COUNTS.to_csv(index_label="Geneid"),
    "nf-core": annotated(gene_name=list("ABCDEF")).to_csv(sep="\t", index_label="gene_id"),
    "notes last": FRAME.assign(entrez_id=5, note='a "b", c\nd').to_csv(),
    "HTSeq": TSV + "__no_feature\t9\t9\t9\t9\n__ambiguous\t1\t1\t1\t1\n",
    "STAR": HEADER + "N_unmapped\t9\t9\t9\t9\nN_noFeature\t1\t1\t1\t1\n" + BODY,
    "totals": FRAME.assign(Total=1).to_csv() + "Total,1,1,1,1,1\n",
    "GCT 1.2": "#1.2\n6\t4\n" + annotated(Description="na").to_csv(sep="\t", index_label="NAME"),
    "GCT 1.3": "#1.3\n6\t4\t1\t1\n"
    + annotated(rank=3).to_csv(sep="\t").replace("\n", "\ndose\tna\t1\t1\t5\t5\n", 1),
    "GEO": f'!Series_title\t"x"\n!series_matrix_table_begin\n{TSV}!series_matrix_table_end\n',
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_reads_alike(read, dialect):
    assert_same(read(DIALECTS[dialect]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["5 \xb5M", "\xb1\u2122\xb0\xa7\xd7\xb1", "Gr\xf6\xdfe"])
def test_encodings(read, encoding, name):
    assert read(TSV.replace("a_1", name).encode(encoding)).columns[0] == name


def test_a_file_without_a_header_keeps_its_first_gene(read):
    assert_same(read(BODY), FRAME.set_axis([f"sample_{n}" for n in (1, 2, 3, 4)], axis=1))
    assert list(read("g1 1 2 3 4 5\ng2 5 3 1 2 2\n").index) == ["g1", "g2"]


@pytest.mark.parametrize("corner", ["gene\t", "\t", "", "Hours\t"])
def test_samples_may_be_named_by_numbers(read, corner):
    found = read(f"{corner}0\t0.5\t2\t24\n{BODY}")
    assert_same(found, FRAME.set_axis(["0", "0.5", "2", "24"], axis=1))


def test_whole_numbers_above_fractions_are_a_header(read):
    frame = pd.DataFrame(np.full((6, 8), 0.5), index=GENES, columns=list("91827364"))
    assert_same(read(frame.to_csv(index_label="patient")), frame)


def test_numeric_ids_stay_text(read):
    frame = FRAME.set_axis(["1", "007", "7157", "10", "12", "9"])
    assert_same(read(frame.assign(symbol=list("ABCDEF")).to_csv(index_label="GeneID")), frame)


def test_decimal_commas_may_first_appear_late(read):
    text = "gene;a;b\n" + "".join(f"g{n};1;2\n" for n in range(500)) + "last;0,5;2\n"
    assert read(text).loc["last", "a"] == 0.5


def test_missing_values(read):
    found = read("gene,a,b,c\ng1,NA,,1\ng2,#N/A,nan,null\ng3,1,2,\n")
    assert found.isna().to_numpy().tolist() == [[1, 1, 0], [1, 1, 1], [0, 0, 1]]


@given(arrays(float, (3, 4), elements=st.floats(allow_infinity=False, allow_nan=False)))
def test_numbers_come_back_to_the_last_bit(tmp_path_factory, values):
    frame = pd.DataFrame(values, index=["g1", "g2", "g3"], columns=list("abcd"))
    frame.to_csv(path := tmp_path_factory.getbasetemp() / "exact.csv")
    assert_same(tfc.read_expression(path), frame)


@given(st.lists(st.sampled_from([*'\t\t,; "#\n\n\n', "1", "2.5", "gene", "NA", "g"]), max_size=40))
def test_any_text_gives_a_matrix_or_a_message(tmp_path_factory, pieces):
    (path := tmp_path_factory.getbasetemp() / "any.txt").write_text("".join(pieces))
    try:
        assert min(tfc.read_expression(path).shape) > 0
    except tfc.InputError as error:
        assert "any.txt" in str(error)


def with_row(row, at=2):
    return "".join([HEADER, *ROWS[:at], row, *ROWS[at:]])


FAULTS = {
    "stray word": (with_row("g\t1\toops\t3\t4\n"), r"row 4 \(g\), column 3 \(a_2\): 'oops'"),
    "first row": (with_row("g\toops\t2\t3\t4\n", 0), r"row 2 \(g\), column 2 \(a_1\)"),
    "errors only": (with_row("g" + "\t#DIV/0!" * 4 + "\n", 0), r"row 2 \(g\), column 2"),
    "after blanks": (with_row("\r\n\r\ng\t1\t2\t3\tx\n"), r"row 6 \(g\), column 5"),
    "infinite": (with_row("g\t1\t2\t-Inf\t4\n"), r"row 4 \(g\), column 4 \(b_1\).*infinite"),
    "overflow": (with_row("g\t1\t2\t1e999\t4\n"), r"row 4 \(g\), column 4 \(b_1\).*infinite"),
    "short row": (with_row("g\t1\t2\t3\n"), r"row 4 \(g\), column 5 \(b_2\).*4 fields, not 5"),
    "short first row": (with_row("g\t1\t2\t3\n", 0), r"row 2 \(g\), column 5"),
    "long row": (with_row("g\t1\t2\t3\t4\t5\n"), r"row 4 \(g\), column 6.*6 fields, not 5"),
    "short header": (f"gene\ta\tb\n{BODY}", "row 1, column 4"),
    "a name too few": (f"gene\ta\tb\tc\n{BODY}", "row 1, column 5"),
    "open quote": (with_row('"g\t1\t2\t3\t4\n'), "row 4 .*quotation mark"),
    "cut": (TSV + "g\t1\t2", r"row 8 \(g\), column 4 .*cut short"),
    "cut at a tab": (TSV + "g\t1\t2\t3\t", "row 8, column 5.*cut short"),
    "cut gzip": (gzip.compress(TSV.encode())[:-30], "cut short"),
    "cut GCT": (DIALECTS["GCT 1.2"].rsplit("AT1G01020")[0], "promises 6 rows"),
    "cut GEO": (DIALECTS["GEO"].rsplit("!", 1)[0], "stops before the end"),
    "thousands commas": ("gene\ta\tb\ng1\t9,800\t1,234\n", "row 2 .*column 2.*thousands"),
    "thousands points": ("gene;a;b\ng1;980;1.234\n", "stand for 1234"),
    "no ids": (FRAME.to_csv(index=False), "has no ids"),
    "Shift JIS": (with_row("\u3001\t1\t2\t3\t4\n").encode("shift-jis"), "not .* UTF-8"),
    "empty": ("", "is empty"),
    "header only": (HEADER, "no rows of numbers"),
    "R object": (gzip.compress(b"X\n\0\0\0\3\0\4"), "write.csv"),
    "salmon": ("Name\tLength\tEffectiveLength\tTPM\tNumReads\nt\t1\t1\t1\t1\n", "tximport"),
    "one STAR sample": ("N_unmapped\t1\t1\t1\ng1\t1\t2\t3\n", "one sample"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_every_fault_gets_one_message(read, fault):
    content, message = FAULTS[fault]
    with pytest.raises(tfc.InputError, match=rf"counts\.txt.*{message}"):
        read(content)


def test_a_zip_of_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "counts.zip", "w") as archive:
        archive.writestr("counts.tsv", TSV)
    assert_same(tfc.read_expression(tmp_path / "counts.zip"))


def test_the_largest_sheet_of_a_workbook_unless_one_is_named(tmp_path):
    small = FRAME.iloc[:2].set_axis([7157, 12])
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        small.to_excel(book, sheet_name="few")
        FRAME.rename(index={"NA": "N"}).to_excel(book, sheet_name="all", startrow=2, startcol=1)
    assert_same(tfc.read_expression(path), FRAME.rename(index={"NA": "N"}))
    assert list(tfc.read_expression(path, layer="few").index) == ["7157", "12"]
    with pytest.raises(tfc.InputError, match="no sheet 'x', only few, all"):
        tfc.read_expression(path, layer="x")


@pytest.mark.parametrize("frame", [FRAME, FRAME.rename_axis("gene").reset_index()])
def test_parquet(tmp_path, frame):
    frame.to_parquet(tmp_path / "counts.parquet")
    assert_same(tfc.read_expression(tmp_path / "counts.parquet"))


@pytest.mark.parametrize("name", ["a.tsv", "a.parquet", "a.h5ad", "a.h5", "matrix.mtx"])
def test_a_missing_file(tmp_path, name):
    with pytest.raises(tfc.InputError, match="does not exist"):
        tfc.read_expression(tmp_path / name)


@pytest.mark.parametrize("name", ["a.parquet", "a.h5ad", "a.h5", "a.xlsx"])
def test_a_damaged_file(read, name):
    with pytest.raises(tfc.InputError, match=f"{name} cannot be read"):
        read(b"PK\x03\x04 and no more", name)


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("a.h5ad", "anndata", "cells"),
        ("a.h5", "h5py", "cells"),
        ("a.parquet", "pyarrow", "parquet"),
    ],
)
def test_a_missing_extra_names_its_install_command(read, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(tfc.InputError, match=rf'pip install "\.\[{extra}\]"'):
        read("", name)


def test_a_matrix_too_large_for_memory_is_refused_with_the_figure(read, monkeypatch):
    monkeypatch.setattr("tfcollab._base.memory.memory_limit", lambda: 5e7)
    with pytest.raises(tfc.InputError, match=r"10,000 rows and 1,000 columns, needs about 0\.1 GB"):
        read(("g" + "\t1" * 1000 + "\n") * 10_000)


REAL_FILES = {
    "GSE19161_series_matrix.txt.gz": ((658, 61), {"sep": "\t", "comment": "!"}),
    "GSE64381.Rsubread.txt": ((1000, 40), {"sep": " "}),
    "Leukemia_hgu95av2.gct": ((12564, 48), {"sep": "\t", "skiprows": 2}),
    "bsubtilis_CR_line_endings.tsv": ((100, 266), {"sep": "\t"}),
    "counts_tximport_no.csv": ((1000, 4), {}),
    "salmon.merged.gene_counts.tsv": ((125, 5), {"sep": "\t"}),
}


@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files(shared_data, name):
    shape, options = REAL_FILES[name]
    path = shared_data / "data/formats" / name
    table = pd.read_csv(path, index_col=0, dtype=str, **options)
    expected = table.drop(columns=["Description", "gene_name"], errors="ignore").map(float)
    assert expected.shape == shape
    assert_same(tfc.read_expression(path), expected)


@pytest.mark.parametrize(
    ("name", "advice"),
    [("quant.sf", "tximport"), ("GSE99709_series_matrix.txt.gz", "RNA-Seq-counts.csv.gz")],
)
def test_real_files_without_a_matrix(shared_data, name, advice):
    with pytest.raises(tfc.InputError, match=advice):
        tfc.read_expression(shared_data / "data/formats" / name)
