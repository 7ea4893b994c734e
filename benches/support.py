"""Whether support in one half of the samples predicts clustering in the other.

python benches/support.py FOLDER [--splits 3]
"""

import argparse
from pathlib import Path

import numpy as np

import tfcollab as tfc
from tfcollab._base.keywords import checked
from tfcollab._base.options import RunOptions
from tfcollab._method.pipeline import Pipeline
from tfcollab._stats import assess, replicate_blocks


def repeats(data, replicates=None, **given):
    """Each TF's cluster in all of the prepared samples, and in each half of them."""
    options = checked(RunOptions, {"permutations": 0, **given})
    pipeline = Pipeline(data.matrix, data.tfs, options)
    outcome = pipeline.run()
    return outcome.found.labels, assess(pipeline, outcome, replicates, options).halves


def together(labels):
    """For each pair of TFs, whether they are in one cluster."""
    return ((labels[:, None] == labels) & (labels > 0))[np.triu_indices(len(labels), 1)]


def analyse(expression, tfs, seed):
    """For each pair of TFs, whether it is clustered together, and its support."""
    data = tfc.prepare(expression, tfs, normalize="none")
    found, halves = repeats(data, seed=seed)
    # A TF that is flat in this half is in no cluster.
    at = data.tfs.get_indexer(tfs)
    own, *again = (together(np.append(labels, 0)[at]) for labels in [found, *halves])
    return own, np.mean(again, axis=0)


def shares_that_return(folder, splits):
    """Of pairs clustered in one half, with high and with low support: their fate in the other."""
    data = tfc.prepare(folder / "expression.tsv.gz", folder / "tfs.txt")
    blocks, high, low = replicate_blocks(data), [], []
    for seed in range(splits):
        first = np.random.default_rng(seed).permutation(blocks.max() + 1)[blocks] % 2 == 0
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
