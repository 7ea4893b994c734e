"""CPU time to save and load a result with 20,000 TFs.

python benches/saving.py [--measure spearman] [--repeats 3] [--keep FILE]

It uses only public names, so it also times an earlier release that is on PYTHONPATH. That is
why saving is not told to use one thread: pin the process to one core.
"""

import argparse
import pickle
import tempfile
import time
from pathlib import Path

from scale import CASES, bulk

import tfcollab as tfc


def analyse(measure):
    case = CASES["tfs"]
    expression, chosen = bulk(case), {"measure": measure} if measure else {}
    tfs = expression.index[: case.tfs]
    return tfc.run(expression, tfs, permutations=0, resamples=0, threads=1, **chosen)


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measure", help="in place of the default")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="keeps the result for next time, as a pickle")
    given = parser.parse_args()
    if given.keep and given.keep.exists():
        result = pickle.loads(given.keep.read_bytes())
    else:
        result = analyse(given.measure)
        if given.keep:
            given.keep.write_bytes(pickle.dumps(result))
    times = []
    for _ in range(given.repeats):
        with tempfile.TemporaryDirectory() as folder:
            times.append((seconds(result.save, folder), seconds(tfc.load, folder)))
            size = sum(file.stat().st_size for file in Path(folder).iterdir())
    saving, loading = map(min, zip(*times, strict=True))
    print(f"{len(result.edges):,} edges in {size / 1e6:,.0f} MB")
    print(f"CPU seconds: {saving:.2f} to save, {loading:.2f} to load")


if __name__ == "__main__":
    main()
