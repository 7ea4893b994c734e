import csv
import errno
import json
import os
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import tfcollab as tfc
from tfcollab._output.saving import tables
from tfcollab._output.saving.tables import read_table, storable, write_table
from tfcollab.cli import main

AWKWARD = ["NA", "nan", "007", "1e5", "=1+1", "+x", "-x", "@x", " =1", "'", "'=", "a\tb", 'a"b']
AWKWARD += ['"', "a\nb", "a\rb", "a,=1", " a ", "#a", "é基", "</script><b>", "True"]
AWKWARD += ["a\0b", "a\0c", "a\0", "a", "_x003D_1_x002B_1"]


@pytest.fixture(scope="module")
def result():
    data = tfc.datasets.simulate(genes=600, tfs=30, samples=20, counts=True)
    return tfc.run(data.expression, data.tfs, samples=data.samples, k=20)


@pytest.fixture(scope="module")
def other(result):
    return replace(result, members=result.members.iloc[1:], warnings=["Another result."])


def round_trip(table, folder):
    for path in (folder / "table.npz", folder / "table.tsv"):
        layout = json.loads(json.dumps(write_table(table, path)))
        pd.testing.assert_frame_equal(read_table(path, layout), table, check_exact=True)
    with path.open(encoding="utf-8", newline="") as file:
        return [cell for row in csv.reader(file, delimiter="\t") for cell in row]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


texts = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"))


@given(st.lists(texts | st.none(), max_size=6), texts, st.booleans())
def test_text_reads_back_and_is_no_formula(tmp_path_factory, cells, name, indexed):
    table = pd.DataFrame({name: pd.Series(cells, dtype=object)})
    if indexed:
        table.index = pd.Index(cells, dtype=object, name=name)
    stored = storable(table)
    assert [None if pd.isna(cell) else cell for cell in stored[name]] == cells
    written = round_trip(stored, tmp_path_factory.mktemp("text"))
    assert not [cell for cell in written if cell.lstrip().startswith(tuple("=+-@"))]


@given(st.lists(st.floats(), max_size=20))
def test_floats_read_back_exactly(tmp_path_factory, values):
    round_trip(storable(pd.DataFrame({"x": values}, dtype=float)), tmp_path_factory.mktemp("x"))


@pytest.mark.parametrize("threads", [1, 3])
def test_numbers_are_spelled_as_in_python(threads, tmp_path):
    rng = np.random.default_rng(0)
    tens = np.array([float(f"1e{power}") for power in range(-323, 309)])
    edges = [tens, np.nextafter(tens, 0), 2.0 ** np.arange(-1074, 1024), [0, -0.0, np.inf, -np.inf]]
    usual = rng.standard_normal(50_000) * 10.0 ** rng.integers(-8, 18, 50_000)
    values = np.concatenate([*edges, usual, np.frombuffer(rng.bytes(400_000))])
    table = pd.DataFrame({"x": values, "n": np.frombuffer(rng.bytes(8 * len(values)), np.int64)})
    write_table(table, tmp_path / "table.tsv", threads)
    rows = zip(table["x"].tolist(), table["n"].tolist(), strict=True)
    expected = [f"{x!r}\t{n}".replace("nan", "") for x, n in rows]
    assert (tmp_path / "table.tsv").read_text().splitlines()[1:] == expected
    round_trip(storable(table), tmp_path)


@pytest.mark.parametrize("distinct", [2**15, 2**15 + 1])
def test_more_values_than_fit_two_bytes_read_back(distinct, tmp_path):
    values = np.tile(np.arange(distinct) / 7, 2)
    round_trip(storable(pd.DataFrame({"x": values, "id": values.astype(str)})), tmp_path)


def test_every_type_of_column_reads_back(tmp_path):
    table = pd.DataFrame(
        {
            "int": [2**63 - 1, -1, 0],
            "small": np.array([1, 2, 3], np.uint16),
            "single": np.array([0.1, np.nan, 3], np.float32),
            "flag": [True, False, True],
            "some_ints": pd.array([2**62 + 1, None, 3], "Int64"),
            "some_flags": pd.array([True, None, False], "boolean"),
            "stage": pd.Categorical(["late", None, "early"], ["late", "early", "NA"], ordered=True),
            "day": pd.to_datetime(["2020-01-01", None, "2021-01-01"]),
            7: [1, "a", None],
        }
    )
    table["ratio"] = pd.array([0, None, 1], "Float64") / pd.array([0, 1, 2], "Float64")
    stored = storable(table)
    pd.testing.assert_frame_equal(stored.iloc[:, :7], table.iloc[:, :7], check_column_type=False)
    assert stored["7"].tolist()[:2] == ["1", "a"]
    for part in (stored, stored.iloc[:0], pd.DataFrame(), pd.DataFrame(index=["a", "b"])):
        round_trip(storable(part), tmp_path)


def test_a_result_loads_and_unpickles_equal(result, other, tmp_path):
    loaded = tfc.load(result.save(tmp_path / "a" / "b"))
    assert loaded == result == pickle.loads(pickle.dumps(result))
    assert loaded != other
    assert loaded != replace(result, scaling=None)
    assert loaded.network == result.network


def test_awkward_ids_survive(tmp_path):
    data = tfc.datasets.simulate(genes=500, tfs=30, samples=len(AWKWARD))
    ids = [name for name in AWKWARD if name == name.strip()]
    expression = data.expression.rename(index=dict(zip(data.tfs, ids, strict=False)))
    result = tfc.run(expression.set_axis(AWKWARD, axis=1), ids)
    loaded = tfc.load(result.save(tmp_path / "out"))
    assert loaded == result
    assert list(loaded.tf_expression.index) == sorted(ids)
    assert "=1+1" in set(loaded.members["tf"])

    graph = ElementTree.parse(tmp_path / "out" / "network.graphml")
    nodes = {n.get("id"): n.findtext("{*}data[@key='name']") for n in graph.iterfind(".//{*}node")}
    assert sorted(nodes.values()) == sorted(name.replace("\0", "\\x00") for name in ids)
    assert all(re.fullmatch(r"[A-Za-z0-9._:-]+", token) for token in nodes)  # An NMTOKEN.
    assert nodes["007"] == "007"
    ends = {e.get(end) for e in graph.iterfind(".//{*}edge") for end in ("source", "target")}
    assert ends and ends <= nodes.keys()


@pytest.mark.parametrize("kind", ["float16", "longdouble", "Float32", "Int8", "boolean", "string"])
def test_any_type_of_column_in_a_sample_sheet_is_saved(kind, tmp_path):
    data = tfc.datasets.simulate(genes=600, tfs=30, samples=20)
    doses = pd.Series([np.nan, *[0, 1] * 9, 1], data.expression.columns).astype(kind)
    result = tfc.run(data.expression, data.tfs, samples=doses.to_frame("dose"), k=20)
    loaded = tfc.load(result.save(tmp_path))
    assert loaded == result
    assert loaded.samples["dose"].isna().tolist() == [True] + [False] * 19
    assert pd.factorize(loaded.samples["dose"])[0].tolist() == [-1, *[0, 1] * 9, 1]


def test_long_tables_are_saved_as_arrays(result, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MOST_ROWS_AS_TEXT", len(result.top_genes) - 1)
    assert tfc.load(result.save(tmp_path)) == result
    assert [file.name for file in tmp_path.glob("top_genes.*")] == ["top_genes.npz"]
    assert (tmp_path / "members.tsv").exists()


def test_saving_twice_gives_the_same_bytes(result, tmp_path):
    assert contents(result.save(tmp_path / "a")) == contents(result.save(tmp_path / "b"))


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_an_existing_folder_stays_the_same_folder(result, other, tmp_path):
    (out := tmp_path / "out").mkdir()
    out.chmod(0o2770)
    (out / ".DS_Store").touch()
    before = out.stat()
    assert tfc.load(result.save(out)) == result
    assert tfc.load(other.save(out, overwrite=True)) == other
    assert (out.stat().st_ino, out.stat().st_mode) == (before.st_ino, before.st_mode)
    assert not [entry for entry in out.iterdir() if entry.is_dir()]


def test_the_parent_of_an_existing_folder_need_not_be_writable(result, tmp_path, monkeypatch):
    def guarded(change):
        def changed(*arguments, **options):
            places = [Path(a) for a in arguments if isinstance(a, str | Path)]
            if any(place.parent == tmp_path for place in places):
                raise PermissionError(errno.EACCES, "Permission denied")
            return change(*arguments, **options)

        return changed

    (out := tmp_path / "out").mkdir()
    for name in ("mkdir", "rename", "rmdir"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    assert tfc.load(result.save(out)) == tfc.load(result.save(out, overwrite=True))
    with pytest.raises(tfc.InputError, match="Permission denied"):
        result.save(tmp_path / "new")


def test_edited_tables_are_kept_and_named(result, other, tmp_path, capsys):
    result.save(tmp_path)
    for number, kept in enumerate(["kept-members.tsv", "kept2-members.tsv"]):
        (tmp_path / "members.tsv").write_text(f"my notes {number}")
        assert tfc.load(other.save(tmp_path, overwrite=True)) == other
        assert (tmp_path / kept).read_text() == f"my notes {number}"
        assert f"Kept members.tsv as {kept}: it was changed" in capsys.readouterr().err
    assert len(list(tmp_path.glob("kept*"))) == 2


def test_the_runs_own_input_is_kept(result, tmp_path):
    sheet = result.save(tmp_path) / "samples.tsv"
    given = sheet.read_bytes()
    data = tfc.datasets.simulate(genes=600, tfs=30, samples=20, counts=True)
    fewer = tfc.run(data.expression.iloc[:, 2:], data.tfs, samples=sheet, k=20)
    assert tfc.load(fewer.save(tmp_path, overwrite=True)) == fewer
    assert [file.read_bytes() for file in tmp_path.glob("kept*")] == [given]


def test_the_demo_keeps_an_edited_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["demo"]).exit_code == 0
    Path("tfcollab-demo/shortlist.tsv").write_text("my notes")
    assert "as kept-shortlist.tsv" in CliRunner().invoke(main, ["demo"]).stderr
    assert Path("tfcollab-demo/kept-shortlist.tsv").read_text() == "my notes"


def test_results_are_replaced_only_when_asked(result, other, tmp_path):
    out = result.save(tmp_path / "out")
    with pytest.raises(tfc.InputError, match="--overwrite"):
        other.save(out)
    assert tfc.load(out) == result
    assert tfc.load(other.save(out, overwrite=True)) == other
    assert list(tmp_path.iterdir()) == [out]


def test_overwriting_keeps_the_users_files_and_drops_stale_ones(result, tmp_path):
    out = replace(result, scaling=None).save(tmp_path / "out")
    (out / "figures").mkdir()
    mine = {"figures/a.svg": "a", "notes.txt": "b", "scaling.tsv": "c"}
    for name, text in mine.items():
        (out / name).write_text(text)
    replace(result, top_genes=None).save(out, overwrite=True)
    for name in ("scaling.tsv", "figures/a.svg"):
        mine[f"kept-{name}"] = mine.pop(name)
    assert not (out / "figures").exists()
    assert {name: (out / name).read_text() for name in mine} == mine
    assert not (out / "top_genes.tsv").exists()


@pytest.mark.parametrize("name", ["clusters.tsv", "run.json"])
def test_a_folder_of_other_files_is_never_touched(result, tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(tfc.InputError, match="not tfcollab results"):
        result.save(tmp_path, overwrite=True)
    assert contents(tmp_path) == {Path(name): b'{"mine": 1}'}


@pytest.mark.parametrize("name", ["file", "file/out", ".", "", "x" * 300])
def test_impossible_places_are_refused(result, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("file").write_text("mine")
    with pytest.raises(tfc.InputError):
        result.save(name, overwrite=True)
    assert list(tmp_path.iterdir()) == [tmp_path / "file"]


def test_a_link_to_a_folder_stays_a_link(result, other, tmp_path):
    (link := tmp_path / "link").symlink_to(result.save(tmp_path / "real"))
    other.save(link, overwrite=True)
    assert link.is_symlink()
    assert tfc.load(tmp_path / "real") == other


def test_a_full_disk_leaves_things_as_they_were(result, other, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    out = result.save(tmp_path / "out")
    before = contents(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    for folder in (out, tmp_path / "new"):
        with pytest.raises(OSError, match="No space"):
            other.save(folder, overwrite=True)
    assert contents(tmp_path) == before
    assert list(tmp_path.iterdir()) == [out]


KILLED_AT_STEP = """
import os, pickle, sys
result, out, steps = pickle.load(sys.stdin.buffer)
def die(event, _):
    global steps
    if event == "os.rename" and (steps := steps - 1) < 0:
        os._exit(9)
sys.addaudithook(die)
result.save(out, overwrite=True)
"""


@pytest.mark.parametrize("renames", [0, 1, 9, 30])
def test_a_kill_loses_no_file_and_leaves_no_mixture(result, other, tmp_path, renames):
    out = result.save(tmp_path / "out")
    (out / "notes.txt").write_text("mine")
    before = set(contents(out).values())
    job = pickle.dumps((other, out, renames))
    assert subprocess.run([sys.executable, "-c", KILLED_AT_STEP], input=job).returncode == 9
    assert before <= {data for name, data in contents(out).items() if name.parts[0][0] != "."}
    assert (out / "run.json").exists() == (renames == 0)
    assert tfc.load(other.save(out, overwrite=True)) == other


@pytest.mark.parametrize("renames", [0, 1, 9, 30])
def test_a_failed_move_is_undone(result, other, tmp_path, monkeypatch, renames):
    def rename(source, target, real=os.rename):
        if next(calls) == renames:
            raise OSError(errno.EBUSY, "In use")
        real(source, target)

    result.save(tmp_path)
    (tmp_path / "members.tsv").write_text("my notes")
    before, calls = contents(tmp_path), iter(range(1000))
    monkeypatch.setattr(os, "rename", rename)
    with pytest.raises(OSError, match="In use"):
        other.save(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_figures_replace_nothing_unless_all_are_drawn(result, tmp_path, monkeypatch):
    def half(_, file):
        file.write_text("<svg")
        raise OSError(errno.ENOSPC, "No space left on device")

    tfc.figures.save_all(result, tmp_path, clusters=[])
    before = contents(tmp_path)
    monkeypatch.setattr(type(tfc.figures.network(result)), "savefig", half)
    with pytest.raises(OSError, match="No space"):
        tfc.figures.save_all(result, tmp_path, clusters=[], overwrite=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "newer tfcollab, in format version 99"),
        ({"kind": "Forecast"}, "newer tfcollab"),
        ({"format": "other"}, "not a results folder"),
        ({"tables": {}}, "damaged"),
    ],
)
def test_an_unknown_record_is_refused(result, tmp_path, change, message):
    record = result.save(tmp_path / "out") / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | change))
    with pytest.raises(tfc.InputError, match=message):
        tfc.load(record.parent)


def test_a_changed_or_missing_table_is_named(result, tmp_path):
    table = result.save(tmp_path / "out") / "members.tsv"
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(tfc.InputError, match=r"members\.tsv has changed"):
        tfc.load(table.parent)
    table.unlink()
    with pytest.raises(tfc.InputError, match=r"members\.tsv"):
        tfc.load(table.parent)
