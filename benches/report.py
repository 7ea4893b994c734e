"""Times interpretation and the report beside the default statistics, on one thread.

python benches/report.py FOLDER [--repeats 5]

FOLDER holds expression.tsv.gz, tfs.txt, samples.tsv, symbols.tsv and go_bp.gmt.gz. Each repeat is a
new process, so that the imports which a stage needs count towards it.
"""

import argparse
import os
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

STAGES = {
    "blocks_of": "statistics",
    "assess": "statistics",
    "annotate": "reading the gene sets",
    "interpreted": "interpretation",
}


def one_run(folder):
    from tfcollab import _run

    spent = Counter()

    @contextmanager
    def timed(stage):
        start = time.process_time()
        yield
        spent[stage] += time.process_time() - start

    stages = {name: timed(stage)(getattr(_run, name)) for name, stage in STAGES.items()}
    with patch.multiple(_run, **stages):
        result = _run.run(
            folder / "expression.tsv.gz",
            folder / "tfs.txt",
            samples=folder / "samples.tsv",
            symbols=folder / "symbols.tsv",
            gene_sets=folder / "go_bp.gmt.gz",
            threads=1,
            progress=False,
        )
    with timed("report"):
        from tfcollab._output.report.result import result_page

        size = len(result_page(result).encode())
    return spent, size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        runs = list(pool.map(one_run, [given.folder] * given.repeats))
    best = {stage: min(spent[stage] for spent, _ in runs) for stage in runs[0][0]}
    print("| Stage | CPU seconds |\n| --- | --- |")
    for stage, seconds in best.items():
        print(f"| {stage} | {seconds:.2f} |")
    statistics = best.pop("statistics")
    print(f"\nThe other stages take {sum(best.values()) / statistics:.2f} times the statistics.")
    print(f"The report has {runs[0][1] / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
