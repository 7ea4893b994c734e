"""Matrices and sample sheets as tools write them. All ids and values in the files are invented."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

import tfcollab as tfc

FILES = Path(__file__).parent / "data/awkward"
COUNTS = pd.read_table(FILES / "counts.tsv", index_col=0)
TISSUES = [name.split("_")[0] for name in COUNTS]


def prepare(matrix, tfs="tfs.txt", samples=None, **options):
    path = FILES / matrix if isinstance(matrix, str) else matrix
    folder = path.parent if isinstance(matrix, str) else FILES
    samples = FILES / samples if isinstance(samples, str) else samples
    return tfc.prepare(path, folder / tfs, samples=samples, k=10, **options)


def warnings(data):
    return " ".join(warning for warning in data.warnings if "There are only" not in warning)


def assert_counts(data, expected="counts.tsv"):
    np.testing.assert_array_equal(data.expression, prepare(expected).expression)


@pytest.mark.parametrize(
    ("name", "expected", "warned_of"),
    [
        ("deseq2_results_and_counts.csv", "counts.tsv", "stat"),
        ("numeric_id_column.tsv", "counts.tsv", "NCBI gene"),
        ("samples_in_rows_with_traits.csv", "counts.tsv", "age, RIN"),
        ("second/deseq2_before.csv", "second/counts.tsv", "stat"),
        ("second/hidden.xlsx", "second/counts.tsv", ""),
    ],
)
def test_only_the_counts_are_read(name, expected, warned_of):
    assert_counts(data := prepare(name), expected)
    assert warned_of in warnings(data)


@pytest.mark.parametrize(
    "name",
    [
        "provider_gene_chr.xls",
        "provider_gene_chr_numeric.xls",
        "annotation_then_coordinates.csv",
        "dataset.soft",
        "cells.loom",
        "thousands.csv",
    ],
)
def test_the_twelve_samples_are_found(name):
    data = prepare(name)
    assert list(data.samples.index) == list(COUNTS) and len(data.matrix.genes) == 120
    assert "normalise" not in warnings(data)


def test_statistics_beside_logged_values():
    data = prepare("second/deseq2_vst.csv")
    assert data.expression.shape == (200, 12) and data.size_factors is None


def test_two_units_are_refused_until_one_is_chosen():
    with pytest.raises(tfc.InputError, match=r"leaf_1_count.*leaf_1_fpkm.*'\*_count'"):
        prepare("counts_and_fpkm.tsv")
    assert_counts(prepare("counts_and_fpkm.tsv", columns="*_count"))
    sheet = pd.DataFrame({"tissue": TISSUES}, index=COUNTS.columns + "_count")
    assert_counts(prepare("counts_and_fpkm.tsv", samples=sheet))


def test_one_sample_is_no_matrix():
    with pytest.raises(tfc.InputError, match="one sample is no matrix"):
        prepare("second/gdc_star.tsv")


def test_traits_join_the_sample_sheet():
    sheet = prepare("samples_in_rows_with_traits.csv").samples
    assert sheet.loc["leaf_1"].to_dict() == {"tissue": "leaf", "age": 29, "RIN": 8.6}


def test_thousands_commas():
    expected = pd.read_csv(FILES / "thousands.csv", index_col=0, thousands=",")
    np.testing.assert_array_equal(tfc.read_expression(FILES / "thousands.csv"), expected)


def test_loci_that_share_a_symbol_both_stay():
    data = prepare("symbol_before_id.tsv", "tfs_symbols.txt")
    assert_counts(data)
    assert list(data.labels["symbol"][["XG0001", "XG0002"]]) == ["Abc1", "Abc1"]


def test_soft_has_symbols():
    assert prepare("dataset.soft").labels["symbol"]["XG0002"] == "Abc2"


def test_a_series_matrix_brings_its_annotations():
    assert list(prepare("series_matrix_with_values.txt").samples["tissue"]) == TISSUES


def test_gct_marks_missing_annotations():
    sheet = prepare("second/g13.gct").samples
    np.testing.assert_array_equal(sheet["dose"], [np.nan, 1, 10] * 4)
    np.testing.assert_array_equal(sheet["time"], [np.nan, 6, 24] * 4)


def test_10x_files_as_geo_names_them():
    data = tfc.read_expression(FILES / "second/geo_10x/GSM1_matrix_a.mtx.gz")
    assert data.shape == tfc.read_expression(FILES / "second/geo_10x").shape == (12, 200)


def test_raw_is_mentioned_and_read():
    assert "--layer raw" in warnings(prepare("seuratdisk_like.h5ad"))
    data = prepare("seuratdisk_like.h5ad", layer="raw")
    assert (len(data.tfs), len(data.matrix.genes)) == (12, 120)


def test_an_anndata_is_never_transposed():
    genes = pd.DataFrame(index=[str(n) for n in (3, 5, 7, *range(1000, 1009))])
    cells = anndata.AnnData(
        COUNTS.to_numpy(), obs=pd.DataFrame(index=map(str, range(120))), var=genes
    )
    assert list(tfc.prepare(cells, ["3", "5", "7", "20", "21", "22"]).tfs) == ["3", "5", "7"]


def test_a_tf_of_one_triplicate_is_kept():
    data = prepare("tf_in_one_triplicate.tsv")
    assert "XG0001" in data.tfs and "fewer than 3 of their values" in " ".join(data.methods)


@pytest.mark.parametrize(
    ("matrix", "sheet"),
    [
        ("counts_gsm.tsv", "SraRunTable_two_runs.csv"),
        ("counts_gsm.tsv", "series_matrix_as_sheet.txt"),
        ("counts.tsv", "design_samples_in_columns.csv"),
        ("counts.tsv", "samples_windows.csv"),
    ],
)
def test_sheets(matrix, sheet):
    found = prepare(matrix, samples=sheet).samples
    assert list(found["tissue"]) == TISSUES and not {"Run", "Bases"} & set(found)


def test_windows_text():
    assert (
        prepare("counts.tsv", samples="samples_windows.csv").samples["treatment"].iloc[0]
        == "5 \xb5M"
    )


def test_no_break_spaces_and_thousands_in_a_sheet():
    sheet = prepare("counts.tsv", samples="samples_nbsp.csv").samples
    assert sheet["tissue"].nunique() == 3 and list(sheet["dose"][:4]) == [0.5, 1.25, 2.5, 1500.5]


def test_a_word_among_numbers_in_a_sheet_is_named():
    sheet = pd.DataFrame({"dose": ["1", "2", "4", "<8"] * 3}, index=COUNTS.columns)
    assert "because of <8" in warnings(prepare("counts.tsv", samples=sheet))


def test_rows_that_disagree_name_the_column():
    sheet = pd.DataFrame({"tissue": [*TISSUES, "root"]}, index=[*COUNTS, "leaf_1"])
    with pytest.raises(tfc.InputError, match="about leaf_1 in tissue"):
        prepare("counts.tsv", samples=sheet)


@pytest.mark.parametrize("dtype", ["float16", "Float32", "Int64", "int64[pyarrow]"])
def test_narrow_and_nullable_types(dtype, tmp_path):
    counts = COUNTS.clip(upper=2000)
    sheet = pd.DataFrame({"dose": [None, *range(11)]}, index=COUNTS.columns).astype(dtype)
    sheet["treated"] = pd.array([None, *[True, False] * 5, True], dtype="boolean")
    sheet["tissue"] = pd.array([None, *TISSUES[1:]], dtype="string")
    frame = counts.astype(dtype).assign(length=pd.Series(900, counts.index, dtype=dtype))
    assert_counts(data := prepare(frame, samples=sheet), counts)
    np.testing.assert_array_equal(data.samples["dose"], [np.nan, *range(11)])
    options = {"k": 10, "permutations": 0, "resamples": 0}
    tfc.run(frame, FILES / "tfs.txt", samples=sheet, **options).save(tmp_path / "out")
    assert list(tfc.load(tmp_path / "out").samples["tissue"][1:]) == TISSUES[1:]


def test_a_data_set_of_geo_with_subsets_and_annotations(tmp_path):
    subsets = "".join(
        f"^SUBSET = GDS0_{tissue}\n!subset_description = {tissue}\n!subset_sample_id = "
        f"{','.join(COUNTS.filter(like=tissue))}\n!subset_type = tissue\n"
        for tissue in ("leaf", "root", "stem")
    )
    table = COUNTS.assign(**{"Gene title": "a, b", "Gene ID": range(5000, 5120), "GI": 88_000_123})
    table.insert(0, "IDENTIFIER", "Abc")
    (path := tmp_path / "GDS0_full.soft").write_text(
        f"^DATABASE = Geo\n^DATASET = GDS0\n{subsets}^DATASET = GDS0\n#ID_REF = Platform id\n"
        f"!dataset_table_begin\n{table.to_csv(sep=chr(9), index_label='ID_REF')}"
        "!dataset_table_end\n"
    )
    assert_counts(data := prepare(path))
    assert list(data.samples["tissue"]) == TISSUES


def test_a_second_sheet_of_like_size_is_named(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        COUNTS.to_excel(book, sheet_name="counts")
        (COUNTS / 7).to_excel(book, sheet_name="FPKM")
    assert "Read the sheet 'counts', not FPKM" in warnings(prepare(path))
