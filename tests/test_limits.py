"""Jobs that are too large are refused at once, and long ones say how long they will take."""

import re
import subprocess
import sys

import numpy as np
import pytest
import threadpoolctl

import tfcollab as tfc
from tfcollab import _core
from tfcollab._analyses import run
from tfcollab._base import memory, progress

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")

CAPPED = """
import resource, sys
import numpy, pandas, scipy.special
values = numpy.random.default_rng(0).normal(size=({genes}, {samples}))
values[:50] += values[-1]
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + {spare} * 2**20,) * 2)
from tfcollab._base.memory import reserve_no_addresses
reserve_no_addresses()  # As the command line does.
import tfcollab as tfc
try:
    print({call})
except tfc.InputError as error:
    print(error)
"""


def capped(call, *, genes, samples, spare):
    """What a call prints with only `spare` MB of addresses left. An abort fails the test."""
    return subprocess.check_output([sys.executable, "-c", CAPPED.format(**locals())], text=True)


@linux_only
def test_a_small_job_runs_under_a_tight_cap():
    call = "tfc.run(values, list(range(60)), threads=4)"
    assert capped(call, genes=2000, samples=60, spare=300).startswith("Result(")


@linux_only
@pytest.mark.parametrize(
    ("call", "genes", "samples", "what"),
    [
        ("tfc.top_genes(values, range(99), measure='kendall', threads=2)", 9000, 999, "Searching"),
        ("tfc.run(values, list(range(60)), k=5, threads=2)", 3000, 3000, "Searching"),
    ],
)
def test_a_large_job_under_a_cap_is_refused_with_the_figures(call, genes, samples, what):
    printed = capped(call, genes=genes, samples=samples, spare=200)
    assert re.match(rf"{what}.* needs about [\d.]+ GB of memory, but only [\d.]+ GB", printed)


def test_a_network_is_refused_by_a_fair_estimate_of_its_edges(monkeypatch):
    top = tfc.top_genes(np.random.default_rng(0).normal(size=(4000, 30)), range(4000))
    edges = len(tfc.build_network(top).weights)
    monkeypatch.setattr(memory, "_tightest", lambda threads: (1e6, 0))
    with pytest.raises(tfc.InputError, match="smaller k") as refusal:
        tfc.build_network(top)
    estimate = re.search(r"about ([\d,]+) edges", str(refusal.value))[1]
    assert int(estimate.replace(",", "")) == pytest.approx(edges, rel=0.15)


@pytest.mark.parametrize(
    ("genes", "samples", "options", "message"),
    [
        (20, 10_001, {"measure": "theil_sen"}, "at most 10000"),
        (5001, 10, {"algorithm": "affinity"}, "at most 5,000 TFs"),
    ],
)
def test_limits_are_checked_before_long_work(monkeypatch, genes, samples, options, message):
    monkeypatch.delattr(_core, "find_replicates")
    values = np.random.default_rng(0).normal(size=(genes, samples))
    with pytest.raises(tfc.InputError, match=message):
        tfc.run(values, list(range(genes)), **options)


def test_the_first_estimate_covers_the_statistics(monkeypatch, capsys):
    clock = iter([0, 10])
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": clock.__next__}))
    with progress.progress_of("Searching", True, repeats=30) as report:
        report(0.25)
    expected = "Searching: 25% done, about 30 s left, then about 20 min for the statistics\n"
    assert capsys.readouterr().err == expected


def test_setting_up_does_not_count_towards_the_pace(monkeypatch, capsys):
    clock = iter([0, 20, 21])
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": clock.__next__}))
    with progress.progress_of("Searching", True) as report:
        report(0)
        report(0.1)
    assert capsys.readouterr().err == "Searching: 10% done, about 9 s left\n"


def test_a_cap_on_addresses_lowers_the_default_threads(monkeypatch):
    monkeypatch.setattr(memory, "most_threads", lambda threads: 128)
    monkeypatch.setattr(memory, "_address_limit", lambda: 2**31)
    assert memory.default_threads() == 21


def test_blas_keeps_to_one_thread_and_is_restored(monkeypatch):
    def counts():
        return {library["num_threads"] for library in threadpoolctl.threadpool_info()}

    seen, activity = set(), run.activity
    monkeypatch.setattr(run, "activity", lambda *given: seen.update(counts()) or activity(*given))
    data = tfc.datasets.simulate()
    tfc.run(data.expression, data.tfs, permutations=0, resamples=0)
    with threadpoolctl.threadpool_limits(2):
        before = counts()
        tfc.run(data.expression, data.tfs, permutations=0, resamples=0, threads=1)
        assert counts() == before
    assert seen <= {1}
