import errno
import inspect
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import tfcollab as tfc
from tfcollab.cli import main

RUN = "run matrix.tsv --tfs tfs.txt --out out"


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = tfc.datasets.simulate(genes=1000, tfs=40)
    data.expression.to_csv("matrix.tsv", sep="\t")
    Path("tfs.txt").write_text("\n".join(data.tfs))
    return data


def call(line, code=0):
    done = CliRunner().invoke(main, line, catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def refusal(line):
    done = call(line, 2)
    assert done.stdout == ""
    assert done.stderr.count("Error: ") == 1
    assert not Path("out").exists()
    return done.stderr


def test_run_saves_what_python_finds_and_shows_it(data):
    done = call(f"{RUN} -k 50 --algorithm triple_link --link-levels 1,0.7,0.5 --no-anchored")
    chosen = {"k": 50, "algorithm": "triple_link", "link_levels": (1, 0.7, 0.5), "anchored": False}
    assert tfc.load("out") == tfc.run("matrix.tsv", "tfs.txt", **chosen)
    assert all(tf in done.stdout for cluster in data.clusters for tf in cluster)
    assert "Results are in out" in done.stderr


def test_json_is_all_that_goes_to_standard_output():
    summary = json.loads(call(f"{RUN} --json").stdout)
    assert summary.items() >= {"out": "out", "tfs": 40, "significant": 4, "samples": 60}.items()


def test_no_cluster_is_a_success_that_says_so():
    assert "No cluster was found. No group of 30" in call(f"{RUN} --min-size 30").stdout


def test_the_demo_finds_known_biology_and_can_run_twice():
    call("demo")
    shown = call("demo").stdout
    cluster = tfc.load("tfcollab-demo").members.set_index("symbol")["cluster"]
    assert cluster["flhC"] == cluster["flhD"] == cluster["fliZ"] != cluster["gadE"]
    assert cluster["gadE"] == cluster["gadW"] == cluster["gadX"]
    assert "flhC" in shown
    assert "gadE" in shown


def test_the_demo_replaces_no_other_results():
    call("run matrix.tsv --tfs tfs.txt --out tfcollab-demo")
    assert "--overwrite" in refusal("demo")


def test_the_example_data_is_small():
    assert sum(f.stat().st_size for f in tfc.datasets.ecoli().tfs.parent.iterdir()) < 2.5e6


@pytest.mark.parametrize("network", ["first", "first/perl_matrix.txt", "square.tsv --k 50"])
def test_decompose_gives_what_run_would(network):
    measure = "spearman" if "perl" in network else "whitened"  # The tool's matrix holds counts.
    call(f"run matrix.tsv --tfs tfs.txt --out first --k 50 --perl-files --measure {measure}")
    tfc.load("first").network.to_frame().to_csv("square.tsv", sep="\t")
    call(f"decompose {network} --algorithm msga --out out")
    found = tfc.load("out")
    expected = tfc.run("matrix.tsv", "tfs.txt", k=50, measure=measure, algorithm="msga")
    columns = found.members.columns.drop("symbol")  # A matrix file has none.
    assert found.members[columns].equals(expected.members[columns])
    assert found.clusters.equals(expected.clusters[found.clusters.columns])


def test_decompose_needs_k_if_the_file_has_none():
    tfc.run("matrix.tsv", "tfs.txt").network.to_frame().to_csv("square.tsv", sep="\t")
    assert "--k" in refusal("decompose square.tsv --out out")


def test_typed_options_win_over_the_perl_config():
    Path("a.cfg").write_text("geneList=tfs.txt\nexpression=matrix.tsv\ntopPick=30\noutdir=out\n")
    call("run --config a.cfg")
    call("run --config a.cfg --k 100 --out other")
    wanted = {"algorithm": "triple_link", "normalize": "none", "k": 30}
    assert tfc.load("out").parameters.items() >= wanted.items()
    assert tfc.load("other").parameters.items() >= (wanted | {"k": 100}).items()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run matrix.tsv --out out", "tfs is missing"),
        ("run absent.tsv --tfs tfs.txt --out out", "absent.tsv"),
        ("run --config absent.cfg", "absent.cfg"),
        ("decompose absent.txt --out out", "absent.txt"),
        ("decompose . --out out", "not a results folder"),
        (f"{RUN} --min-link-share 1.5", "min_link_share"),
        (f"{RUN} --link-levels 1,x", "--link-levels"),
        (f"{RUN} --measure cosine", "spearman"),
        ("run absent.tsv --tfs tfs.txt --out tfs.txt", "tfs.txt is a file"),
        ("run absent.tsv --tfs tfs.txt --out tfs.txt/out", "Cannot write results"),
    ],
)
def test_bad_arguments_get_one_message(line, message):
    assert message in refusal(line)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.rename(index="x{}".format), "None of the 40 TFs"),
        (lambda table: table.iloc[:, :2], "samples"),
        (lambda table: table.astype(str).replace(str(table.iloc[70, 3]), "oops"), "oops"),
    ],
)
def test_bad_data_gets_one_message(data, spoil, message):
    spoil(data.expression).to_csv("matrix.tsv", sep="\t")
    assert message in refusal(RUN)


@pytest.mark.parametrize(
    ("failure", "code", "message"),
    [
        (KeyboardInterrupt(), 130, "Interrupted"),
        (MemoryError(), 1, "memory"),
        (OSError(errno.ENOSPC, "No space left on device"), 1, "No space"),
    ],
)
def test_failures_have_stable_exit_codes(monkeypatch, tmp_path, failure, code, message):
    def fail(_):
        raise failure

    monkeypatch.setattr("os.fsync", fail)
    assert message in call(RUN, code).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["matrix.tsv", "tfs.txt"]


def test_ids_outside_the_code_page_of_the_output_are_escaped(data):
    Path("symbols.tsv").write_text(f"gene\tsymbol\n{data.clusters[0][0]}\tNF-\u03baB\n", "utf-8")
    command = [sys.executable, "-m", "tfcollab", *RUN.split(), "--symbols", "symbols.tsv"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"NF-\u03baB" in shown


def test_ids_cannot_steer_the_terminal(capsys):
    from tfcollab.cli._terminal import show_clusters

    result = tfc.run("matrix.tsv", "tfs.txt")
    show_clusters(replace(result, clusters=result.clusters.assign(members="[/b]\x1b[2J:smile:")))
    assert "[/b]\\x1b[2J:smile:" in capsys.readouterr().out


@pytest.mark.parametrize("command", ["run", "evaluate", "compare"])
def test_a_command_has_the_options_and_defaults_of_python(command):
    defaults = main.commands[command].make_context(command, RUN.split()[1:]).params
    for name, parameter in inspect.signature(getattr(tfc, command)).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and name != "executor":
            assert defaults[name] == parameter.default, name


@pytest.mark.parametrize("command", ["", *main.commands])
def test_help_imports_nothing_heavy(command):
    line = [sys.executable, "-X", "importtime", "-m", "tfcollab", *command.split(), "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(f"Usage: tfcollab {command}")
    imported = {row.split("|")[-1].strip() for row in done.stderr.splitlines()}
    assert imported & {"click", "numpy", "pandas", "rich"} == {"click"}


def test_version():
    assert call("--version").stdout == f"tfcollab {tfc.__version__}\n"
