"""Times writing the report of a saved run, and gives its size.

python benches/report.py RESULTS [--repeats 5]
"""

import argparse
import time
from pathlib import Path

import tfcollab as tfc
from tfcollab._output.report.result import result_page


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    result, seconds = tfc.load(given.results), []
    for _ in range(given.repeats):
        start = time.process_time()
        page = result_page(result)
        seconds.append(time.process_time() - start)
    print(f"{min(seconds):.2f} CPU seconds, {len(page.encode()) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
