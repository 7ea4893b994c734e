"""Folders saved in any format version load whole. Change the code, never these folders."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tfcollab as tfc

SAVED = Path(__file__).parent / "data" / "format-1"
FOLDERS = sorted(SAVED.parent.glob("format-*/*"))
every_folder = pytest.mark.parametrize("folder", FOLDERS, ids=lambda f: f"{f.parent.name}/{f.name}")
ABOUT_THE_FOLDER = {"format", "format_version", "kind", "tables", "files"}


def as_written(value):
    return "" if pd.isna(value) else str(value)


@every_folder
def test_every_value_and_cell_is_loaded(folder):
    record = json.loads((folder / "run.json").read_bytes())
    loaded = tfc.load(folder)
    assert type(loaded) is getattr(tfc, folder.name.title())
    for name in record.keys() - ABOUT_THE_FOLDER:
        assert getattr(loaded, name) == record[name], name
    for name, layout in record["tables"].items():
        table, file = getattr(loaded, name), folder / layout["file"]
        if file.suffix == ".npz":
            with np.load(file) as arrays:
                if "columns" in layout:  # A long table, and not a labelled matrix.
                    assert np.array_equal(table.iloc[:, 0], arrays["column_0"])
                    continue
                assert np.array_equal(table, arrays["values"])
                assert table.index.tolist() == arrays["rows"].tolist()
                assert table.columns.tolist() == arrays["columns"].tolist()
            continue
        table = table.reset_index() if layout["indexed"] else table
        with file.open(encoding="utf-8", newline="") as lines:
            for column, *cells in zip(*csv.reader(lines, delimiter="\t"), strict=True):
                written = [cell.removeprefix("'") for cell in cells]
                assert list(map(as_written, table[column].tolist())) == written, (name, column)


@every_folder
def test_it_can_be_saved_again(folder, tmp_path):
    loaded = tfc.load(folder)
    assert tfc.load(loaded.save(tmp_path / "again")) == loaded


def test_the_result():
    result = tfc.load(SAVED / "result")
    assert result.clusters["members"].tolist() == [
        "TF5, TF6, TF7, TF8",
        "NF-\u03baB, =1+1, TF4, TF3",
    ]
    assert result.clusters["mean_weight"].tolist() == [59 / 6, 56 / 6]
    assert result.clusters["significant"].tolist() == [True, True]
    assert result.set_aside["id"].tolist() == ["absent"]
    assert result.explain("=1+1").cluster == 2
    assert result.network.k == 12


def test_the_evaluation():
    settings = tfc.load(SAVED / "evaluation").settings
    assert settings["algorithm"].tolist() == ["ssga", "mcl"]
    assert settings["clustered_tfs"].tolist() == [8, 8]
    assert settings["min_link_share"].isna().tolist() == [False, True]


def test_the_comparison():
    comparison = tfc.load(SAVED / "comparison")
    assert comparison.changes["status"].tolist() == ["kept", "lost", "kept"]
    assert comparison.ranked.loc[0, "members"] == "TF1, TF2, TF4, TF3"
    assert comparison.summary()["conditions"] == ["control", "treated"]
