"""CPU seconds of each feature on one thread, at its usual size and at ten times that.

python benches/features.py [FEATURE ...] [--data FOLDER]

A FEATURE is the start of a row's name. Python has its data in memory, and the core is the part of
that time spent in Rust. A command is timed from start to end, with imports, reading and writing.
Quick jobs get the best of three runs. Inputs are simulated. Needs Linux or macOS.
"""

import argparse
import copy
import resource
import subprocess
import sys
import tempfile
import time
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import scale

import tfcollab as tfc
from tfcollab._output.report.result import result_page
from tfcollab.io._ontology import read_pack

ONE = {"threads": 1, "progress": False}
PLAIN = {"permutations": 0, "resamples": 0, **ONE}
FLAGS = ["--permutations=0", "--resamples=0", "--threads=1", "--overwrite"]
GENES, TFS, MOTIFS = 20_000, 2_000, 500


class Inputs:
    """Files that are made when first needed, with one dimension so many `times` the usual."""

    def __init__(self, folder, times):
        self.folder, self.times, self.out = folder, times, folder / "out"

    def file(self, name, write):
        if not (path := self.folder / name).exists():
            write(path)
        return path

    def lines(self, name, lines):
        return self.file(name, lambda path: path.write_text("".join(f"{s}\n" for s in lines)))

    def bulk(self, samples):
        return scale.bulk(scale.Case(samples=samples))

    def cells(self, times):
        case = scale.Case(samples=10_000 * times)
        return self.file(f"cells{times}.h5ad", lambda path: scale.cells(case).write_h5ad(path))

    def saved(self, name, run):
        return self.file(name, lambda path: run().save(path))

    @cached_property
    def of_cells(self):
        def run():
            data = tfc.read_expression(self.cells(1))
            return tfc.run(data, data.var_names[:TFS], **PLAIN)

        return self.saved("of_cells", run)

    def of_bulk(self, times):
        def run():
            data, rng = self.bulk(200), np.random.default_rng(0)
            sizes = rng.lognormal(3, 1.3, 5_000).astype(int).clip(3, 5_000)
            sets = {f"set {n}": list(rng.choice(data.index, size)) for n, size in enumerate(sizes)}
            return tfc.run(data, data.index[: TFS * times], gene_sets=sets, **PLAIN)

        return self.saved(f"of_bulk{times}", run)

    def run(self, name, data, tfs=None, **options):
        """A run without statistics."""
        table = self.file(f"{name}.tsv", partial(data.to_csv, sep="\t"))
        options |= {} if tfs is None else {"tfs": self.lines(f"{name}.txt", tfs)}
        flags = [f"--{option}={value}" for option, value in options.items()]
        command = ["run", table, "--out", self.out, *FLAGS, *flags]
        return partial(tfc.run, data, **options, **PLAIN), command


def whitening(inputs):
    data = inputs.bulk(200 * inputs.times)
    return partial(tfc.top_genes, data, data.index[:TFS], measure="whitened", **ONE), None


def components(inputs):
    data = tfc.read_expression(inputs.cells(inputs.times))
    return partial(tfc.top_genes, data, data.var_names[:TFS], measure="components", **ONE), None


def plain_run(inputs):
    data = scale.bulk(scale.Case(genes=GENES * inputs.times, samples=50))
    return inputs.run(f"genes{inputs.times}", data, data.index[:TFS])


def species(inputs):
    data = scale.bulk(scale.Case(genes=GENES * inputs.times, samples=50))
    known = read_pack("human")["ids"].str.extract(r"(ENSG\d+)")[0].dropna().unique()[: len(data)]
    data.index = [*known, *(f"ENSG9{n:010}" for n in range(len(data) - len(known)))]
    return inputs.run(f"human{inputs.times}", data, species="human")


def motifs(inputs):
    data, rng = inputs.bulk(50), np.random.default_rng(0)
    letters, length = np.frombuffer(b"AAACCGGTTT", np.uint8), 500 * inputs.times
    records = (f">{gene}\n{rng.choice(letters, length).tobytes().decode()}" for gene in data.index)
    counts = (rng.dirichlet([0.3] * 4, rng.integers(6, 22)).T * 99 for _ in range(MOTIFS))
    rows = ("\n".join(" ".join(f"{n:.0f}" for n in row) for row in motif) for motif in counts)
    files = {
        "motifs": inputs.lines("motifs.jaspar", map(">{}\n{}".format, data.index, rows)),
        "promoters": inputs.lines(f"promoters{inputs.times}.fa", records),
    }
    return inputs.run("genes1", data, data.index[:TFS], **files)


def regulators(inputs, is_first=True):
    result = tfc.load(folder := inputs.of_bulk(inputs.times))
    genes = list(result.labels.index[:100])
    result.regulators(genes, quiet=True)
    if not is_first:
        return partial(result.regulators, genes, quiet=True), None
    command = ["regulators", folder, "--genes", inputs.lines("query.txt", genes)]
    return lambda: copy.copy(result).regulators(genes, quiet=True), command


def explain(inputs):
    result = tfc.load(folder := inputs.of_bulk(inputs.times))
    return partial(result.explain, tf := result.members["tf"][0]), ["explain", folder, tf]


def score(inputs):
    return partial(tfc.load(inputs.of_bulk(1)).score, inputs.bulk(200 * inputs.times)), None


def annotate(inputs):
    cells, out = inputs.cells(inputs.times), inputs.out.with_suffix(".h5ad")
    command = ["annotate", inputs.of_cells, cells, "--out", out, "--overwrite"]
    return partial(tfc.load(inputs.of_cells).annotate, tfc.read_expression(cells)), command


def report(inputs):
    return partial(result_page, tfc.load(inputs.of_bulk(inputs.times))), None


FEATURES = {
    "whitened search": ("200 samples", whitening),
    "components search": ("10,000 cells", components),
    "run without statistics": ("20,000 genes", plain_run),
    "run, with the human pack": ("20,000 genes", species),
    f"run, with {MOTIFS} motifs": ("500 bases a gene", motifs),
    "regulators, first query": ("2,000 TFs", regulators),
    "regulators, later query": ("2,000 TFs", partial(regulators, is_first=False)),
    "explain": ("2,000 TFs", explain),
    "score": ("200 samples", score),
    "annotate": ("10,000 cells", annotate),
    "report": ("2,000 TFs", report),
}


def clocks():
    """The CPU seconds of this process, of the core's threads in it, and of its children."""
    own, children = time.process_time(), resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([own, own - time.thread_time(), children.ru_utime + children.ru_stime])


def timed(work):
    runs = []
    while len(runs) < 3 and np.sum(runs) < 2:
        start = clocks()
        work()
        runs.append(clocks() - start)
    return np.min(runs, axis=0)


def seconds(call, arguments):
    python, core, _ = timed(call)
    program = [sys.executable, "-m", "tfcollab", *(arguments or ())]
    command = partial(subprocess.run, program, check=True, capture_output=True)
    return python, core * (core > 0.01 * python), timed(command)[2] if arguments else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE")
    parser.add_argument("--data", type=Path, help="keeps the inputs for next time")
    given = parser.parse_args()
    print("| Feature | Usual size | Python | x10 | Core | x10 | Command | x10 |")
    print("| --- | --- |" + " ---: |" * 6)
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(given.data or scratch)).mkdir(parents=True, exist_ok=True)
        for name, (size, feature) in FEATURES.items():
            if name.startswith(tuple(given.features) or ""):
                both = np.transpose([seconds(*feature(Inputs(folder, n))) for n in (1, 10)])
                cells = (f"{float(f'{s:.2g}'):g}" if s else "" for s in both.ravel())
                print(f"| {name} | {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
