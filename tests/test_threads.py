"""Calls from several Python threads at once."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import tfcollab as tfc
from tfcollab._base.quiet import ignoring

SETTINGS = [
    {"measure": "spearman", "algorithm": "affinity"},
    {"measure": "pearson", "algorithm": "affinity", "seed": 1},
    {"measure": "kendall", "algorithm": "mcl"},
    {"measure": "distance", "algorithm": "msga"},
]


def test_threads_that_share_their_input_get_the_results_of_single_calls(tmp_path):
    data = tfc.datasets.simulate(genes=600, tfs=30, samples=40, counts=True)
    untouched, together = data.expression.copy(), threading.Barrier(len(SETTINGS))
    alone = [tfc.run(data.expression, data.tfs, **options) for options in SETTINGS]

    def analyse(options):
        together.wait()
        return tfc.run(data.expression, data.tfs, **options).save(tmp_path / options["measure"])

    with ThreadPoolExecutor(len(SETTINGS)) as pool:
        assert [tfc.load(folder) for folder in pool.map(analyse, SETTINGS)] == alone
    assert data.expression.equals(untouched)


def test_threads_leave_the_warning_filters_as_they_were():
    before = list(warnings.filters)
    entered, first_has_left = threading.Event(), threading.Event()

    def second():
        with ignoring(UserWarning):
            entered.set()
            first_has_left.wait()

    with ThreadPoolExecutor(1) as pool:
        with ignoring(Warning):
            pool.submit(second)
            entered.wait(0.2)
        first_has_left.set()
    assert warnings.filters == before
