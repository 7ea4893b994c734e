"""How often compare reports a change between conditions that were dealt out at random.

python benches/compare_null.py FOLDER [--runs 100] [--first-seed 0] [--every 1] [--deals ...]

FOLDER holds expression.tsv.gz, tfs.txt and samples.tsv. No option of compare names any column.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import tfcollab as tfc

# Whether whole studies are dealt, whether compare gets the sheet, and the first side's share.
DEALS = {
    "samples": (False, True, 1 / 2),
    "samples-1:3": (False, False, 1 / 4),
    "studies": (True, True, 1 / 2),
    "studies-1:3": (True, True, 1 / 4),
    "hidden-studies": (True, False, 1 / 2),
    "hidden-studies-1:3": (True, False, 1 / 4),
    "three-samples": (False, False, None),
}


def alarms(expression, tfs, sheet, studies, deal, seed):
    """For rewiring and then for responses: whether any was reported, and whether it was tested."""
    by_study, shown, share = DEALS[deal]
    units = studies if by_study else np.arange(len(studies))
    lots = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    first = lots < (share * (units.max() + 1) if share else 3)
    sheet = (sheet if shown else sheet[[]]).assign(label=np.where(first, "a", "b"))
    if share is None:
        expression, sheet = expression.loc[:, lots < 6], sheet[lots < 6]
    how = {"samples": sheet, "by": "label", "seed": seed, "progress": False, "threads": 1}
    found = tfc.compare(expression, tfs, **how).summary()
    p_value, responding = found["p_value"], found["responding"]
    return (p_value or 1) <= 0.05, p_value is not None, bool(responding), responding is not None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--study", help="the column of studies; by default project or series")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--every", type=int, default=1, help="use only every so many genes")
    parser.add_argument("--deals", nargs="+", choices=DEALS, default=list(DEALS))
    given = parser.parse_args()
    inputs = given.folder / "expression.tsv.gz", given.folder / "tfs.txt"
    data = tfc.prepare(*inputs, samples=given.folder / "samples.tsv")
    expression, sheet = data.expression.iloc[:: given.every], data.samples
    tfs = data.tfs.intersection(expression.index)
    column = given.study or ("project" if "project" in sheet else "series")
    studies = pd.factorize(sheet[column], use_na_sentinel=False)[0]
    print(f"{given.folder.name}: {len(expression):,} genes, {len(tfs):,} TFs, {given.runs} runs")
    print("| Dealt out | Any rewiring | Any response |")
    for deal in given.deals:
        seeds = range(given.first_seed, given.first_seed + given.runs)
        counts = np.sum([alarms(expression, tfs, sheet, studies, deal, s) for s in seeds], axis=0)
        print("| {} | {} of {} | {} of {} |".format(deal, *counts), flush=True)
