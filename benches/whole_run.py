"""Times the default command, from the files to the report, beside an earlier version.

python benches/whole_run.py EARLIER [FOLDER ...] [--repeats 3]

EARLIER is a folder that holds the other version's built package. Each FOLDER holds
expression.tsv.gz and tfs.txt. The demo is timed too. Prints the best seconds by the clock.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(arguments, threads, scratch, package=None):
    # pip compiles an installed package once, so both versions may keep their bytecode.
    settings = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
    settings |= {"OPENBLAS_NUM_THREADS": str(threads)} | (
        {"PYTHONPATH": package} if package else {}
    )
    with tempfile.TemporaryDirectory(dir=scratch) as out:
        command = [sys.executable, "-m", "tfcollab", *arguments, f"--threads={threads}"]
        start = time.perf_counter()
        subprocess.run(
            [*command, "--out", out], env=os.environ | settings, check=True, capture_output=True
        )
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier")
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    jobs = {"demo": ["demo"]} | {
        folder.name: ["run", folder / "expression.tsv.gz", "--tfs", folder / "tfs.txt"]
        for folder in given.folders
    }
    print("| Data | Earlier | This version | Ratio | Two threads | Gain |")
    print("| --- |" + " ---: |" * 5)
    with tempfile.TemporaryDirectory() as scratch:
        for name, job in jobs.items():
            ways = [(1, scratch, given.earlier), (1, scratch), (2, scratch)]
            rounds = [[seconds(job, *way) for way in ways] for _ in range(given.repeats)]
            old, one, two = map(min, zip(*rounds, strict=True))
            times = f"{old:.2f} | {one:.2f} | {old / one:.2f} | {two:.2f} | {one / two:.2f}"
            print(f"| {name} | {times} |", flush=True)


if __name__ == "__main__":
    main()
