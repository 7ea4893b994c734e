"""Time and peak memory at the papers' size, and at ten times each dimension.

python benches/scale.py [CASE ...] [--ways python command rust] [--data FOLDER]

`python` is a default `tfc.run` on data in memory. `command` is `tfcollab run` from start to end,
with reading, saving and the report. `rust` is the crate's `analyse` on the prepared
matrix (benches/scale.rs). Each runs once, in a process of its own. Needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    genes: int = 20_000
    tfs: int = 2_000
    samples: int = 200
    sparse: bool = False
    metacells: int | None = None


CASES = {
    "papers": Case(),
    "genes": Case(genes=200_000),
    "samples": Case(samples=2_000),
    "tfs": Case(tfs=20_000),
    "metacells": Case(samples=100_000, sparse=True, metacells=500),
    "cells": Case(samples=10_000, sparse=True),
    "atlas": Case(samples=100_000, sparse=True),
}
PROGRAMMES = 100
COUNTS_PER_CELL = 1_500


def bulk(case):
    """Logged values with planted clusters, rounded as a file would have them."""
    import tfcollab as tfc

    size = {"genes": case.genes, "samples": case.samples}
    data = tfc.datasets.simulate(**size, tfs=2_000, clusters=PROGRAMMES, cluster_size=10)
    return data.expression.round(3)


def cells(case):
    """Counts with about 94% zeros. Every second gene follows one of the programmes."""
    import anndata
    import numpy as np
    import pandas as pd
    from scipy.sparse import csr_array

    rng = np.random.default_rng(0)
    states = rng.standard_normal((case.samples, 10)) @ rng.standard_normal((10, PROGRAMMES)) / 4
    activity = np.exp(states + 0.5 * rng.standard_normal(states.shape))
    rates = rng.lognormal(0, 0.3, case.samples) * np.vstack([activity.T, np.ones(case.samples)])
    # Each count goes to a cell drawn from an urn, so no genes-by-cells array is needed.
    tickets = np.rint(20 * rates / rates.mean(axis=1, keepdims=True)).astype(int)
    urns = [np.arange(case.samples, dtype=np.int32).repeat(row) for row in tickets]
    levels = rng.lognormal(0, 1, case.genes)
    totals = rng.poisson(levels / levels.sum() * COUNTS_PER_CELL * case.samples)
    rows = []
    for gene, total in enumerate(totals):
        urn = urns[gene // 2 % PROGRAMMES if gene % 2 else -1]
        rows.append(np.unique(urn[rng.integers(len(urn), size=total)], return_counts=True))
    columns, counts = zip(*rows, strict=True)
    offsets = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    stored = np.concatenate(counts, dtype=np.float32), np.concatenate(columns), offsets
    matrix = csr_array(stored, shape=(case.genes, case.samples)).T.tocsr()
    obs = pd.DataFrame(index=pd.Index([f"C{n:06}" for n in range(case.samples)], dtype=object))
    var = pd.DataFrame(index=pd.Index([f"G{n:05}" for n in range(case.genes)], dtype=object))
    return anndata.AnnData(matrix, obs=obs, var=var)


def input_file(case, folder):
    return folder / ("expression.h5ad" if case.sparse else "expression.tsv")


def write_input(case, folder):
    folder.mkdir(parents=True, exist_ok=True)
    if case.sparse:
        data = cells(case)
        data.write_h5ad(input_file(case, folder))
    else:
        data = bulk(case)
        data.to_csv(input_file(case, folder), sep="\t")
    genes = data.var_names if case.sparse else data.index
    (folder / "tfs.txt").write_text("\n".join(genes[: case.tfs]) + "\n")


def run_in_python(case, folder):
    """Prints the seconds that the run itself takes, by the clock and of CPU."""
    import tfcollab as tfc

    run, expression = tfc.run, tfc.read_expression(input_file(case, folder))
    start, cpu = time.perf_counter(), time.process_time()
    run(expression, folder / "tfs.txt", metacells=case.metacells, progress=False)
    print(time.perf_counter() - start, time.process_time() - cpu)


def write_prepared(case, folder):
    """The prepared matrix as raw arrays, for benches/scale.rs."""
    import numpy as np

    import tfcollab as tfc

    data = tfc.prepare(input_file(case, folder), folder / "tfs.txt", metacells=case.metacells)
    values = data.matrix.values
    if isinstance(values, np.ndarray):
        values.tofile(folder / "values.f64")
    else:
        values.data.tofile(folder / "values.f64")
        values.indices.astype(np.uint32).tofile(folder / "columns.u32")
        values.indptr.astype(np.uintp).tofile(folder / "offsets.usize")
    data.matrix.genes.get_indexer(data.tfs).astype(np.uintp).tofile(folder / "tfs.usize")
    np.array(values.shape, dtype=np.uintp).tofile(folder / "shape.usize")


def elsewhere(work, *arguments):
    """A child inherits its parent's peak memory, so this process must stay small."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(work, *arguments).result()


def command_for(way, name, folder):
    case = CASES[name]
    if way == "python":
        return [sys.executable, __file__, name, "--data", folder.parent, "--child"]
    if way == "command":
        files = [input_file(case, folder), "--tfs", folder / "tfs.txt", "--out", folder / "out"]
        pooling = ["--metacells", str(case.metacells)] if case.metacells else []
        return [sys.executable, "-m", "tfcollab", "run", *files, *pooling, "--overwrite"]
    if not (folder / "shape.usize").exists():
        elsewhere(write_prepared, case, folder)
    build = ["cargo", "build", "-q", "--release", "--bench", "scale", "--message-format=json"]
    messages = subprocess.check_output(build, cwd=Path(__file__).parent).splitlines()
    return [next(filter(None, (json.loads(m).get("executable") for m in messages))), folder]


def measure(way, name, folder):
    command = command_for(way, name, folder)
    with (folder / f"{way}.log").open("w+") as log:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as child:
            printed = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
        if status:
            log.seek(0)
            sys.exit(log.read())
    if way == "python":
        wall, cpu = map(float, printed.split())
    elif way == "rust":  # Its CPU time includes loading the arrays.
        wall = float(printed)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{wall:.2f} | {cpu:.2f} | {peak / 1e9:.2f}"


def main():
    ways = ["python", "command", "rust"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--ways", nargs="+", choices=ways, default=ways)
    parser.add_argument("--data", type=Path, help="keeps the inputs and results for next time")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := set(given.cases) - set(CASES):
        parser.error(f"no case is called {unknown.pop()}")
    if given.child:
        return run_in_python(CASES[given.cases[0]], given.data / given.cases[0])
    print("| Case | Way | Seconds | CPU seconds | Peak GB |\n| --- | --- | ---: | ---: | ---: |")
    for name in given.cases or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(given.data or scratch, name)
            if not (folder / "tfs.txt").exists():
                elsewhere(write_input, CASES[name], folder)
            for way in given.ways:
                print(f"| {name} | {way} | {measure(way, name, folder)} |", flush=True)


if __name__ == "__main__":
    main()
