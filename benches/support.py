"""Whether support in one half of the samples predicts clustering in the other.

python benches/support.py FOLDER [--splits 3]
"""

import argparse
from pathlib import Path

import numpy as np

import tfcollab as tfc
from tfcollab._method.clusters import ClusterOptions
from tfcollab._method.search import Search, SearchOptions
from tfcollab._stats import StatsOptions, assess, blocks_of


def together(labels):
    """For each pair of TFs, whether they are in one cluster."""
    return ((labels[:, None] == labels) & (labels > 0))[np.triu_indices(len(labels), 1)]


def analyse(expression, tfs, seed):
    """For each pair of TFs, whether it is clustered together, and its support."""
    data = tfc.prepare(expression, tfs, normalize="none")
    search = Search(data.matrix, data.tfs, SearchOptions())
    top = search.run()
    network = tfc.build_network(top)
    found = tfc.decompose(network)
    how = {"clustering": ClusterOptions(seed=seed), "options": StatsOptions(permutations=0)}
    halves = assess(search, top, network, found, blocks=blocks_of(data), **how).halves
    # A TF that is flat in this half is in no cluster.
    at = data.tfs.get_indexer(tfs)
    own, *repeats = (together(np.append(labels, 0)[at]) for labels in [found.labels, *halves])
    return own, np.mean(repeats, axis=0)


def shares_that_return(folder, splits):
    """Of pairs clustered in one half, with high and with low support: their fate in the other."""
    data = tfc.prepare(folder / "expression.tsv.gz", folder / "tfs.txt")
    blocks, high, low = blocks_of(data), [], []
    for seed in range(splits):
        first = np.isin(np.arange(len(data.samples)), blocks.half(seed, 0))
        halves = [analyse(data.expression.loc[:, side], data.tfs, seed) for side in (first, ~first)]
        for (here, support), (there, _) in (halves, halves[::-1]):
            high.append(there[here & (support >= 0.5)])
            low.append(there[here & (support < 0.25)])
    return np.concatenate(high).mean(), np.concatenate(low).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds NAME/expression.tsv.gz and NAME/tfs.txt")
    parser.add_argument("--splits", type=int, default=3)
    given = parser.parse_args()
    print("| Data | Support of 0.5 or more | Below 0.25 | Ratio |")
    for name in ("ecoli_precise", "yeast_stress", "arabidopsis_small"):
        high, low = shares_that_return(given.data / name, given.splits)
        print(f"| {name} | {high:.0%} | {low:.0%} | {high / low:.1f} |", flush=True)
