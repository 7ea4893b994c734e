"""How often a cluster is wrongly called significant, and whether real ones are found.

python benches/calibration.py [--runs 100] [--data FOLDER] [designs] [settings] [real]
"""

import argparse
from pathlib import Path

import numpy as np

import tfcollab as tfc
from tfcollab._base.options import ALGORITHMS, MEASURES

SIZE = {"genes": 1500, "tfs": 100, "samples": 30, "clusters": 0}
PLANTED = {"clusters": 1, "cluster_size": 6}
DESIGNS = {
    "noise, 8 samples": {"samples": 8},
    "noise, 30 samples": {},
    "noise, 100 samples": {"samples": 100},
    "noise, 10 x 3 replicates": {"replicates": 3},
    "noise, 6 x 10 replicates": {"samples": 60, "replicates": 10},
    "gene modules, unrelated TFs": {"modules": 8},
    "counts, 30-fold range of depth": {"depth_range": 30},
    "counts, 80% zeros": {"samples": 100, "zeros": 0.8},
    "one planted cluster": PLANTED,
}


def trial(design, seed, **options):
    """Whether the run has any cluster, a false significant one, and the planted one significant.

    A cluster is true if it holds at least three planted TFs. It finds them if it holds all.
    """
    data = tfc.datasets.simulate(**SIZE | design, seed=seed)
    result = tfc.run(data.expression, data.tfs, resamples=0, seed=seed, progress=False, **options)
    planted = result.members["tf"].isin(np.ravel(data.clusters)).groupby(result.members["cluster"])
    held = planted.sum().to_numpy()[result.clusters["significant"].to_numpy()]
    return len(result.clusters) > 0, (held < 3).any(), (held == PLANTED["cluster_size"]).any()


def tally(design, runs, **options):
    return np.sum([trial(design, seed, **options) for seed in range(runs)], axis=0)


def designs(arguments):
    print("| Data | Runs with a cluster | With a false significant one | Planted one found |")
    for name, design in DESIGNS.items():
        some, false, found = tally(design, arguments.runs)
        print(f"| {name} | {some} | {false} | {found if design is PLANTED else ''} |", flush=True)


def settings(arguments):
    print("| Setting | False on noise | False beside a planted cluster | Planted one found |")
    others = [("measure", name) for name in MEASURES if name != "spearman"]
    others += [("algorithm", name) for name in ALGORITHMS if name != "ssga"]
    for option, name in others:
        _, on_noise, _ = tally({}, arguments.runs, **{option: name})
        _, beside, found = tally(PLANTED, arguments.runs, **{option: name})
        print(f"| `{name}` | {on_noise} | {beside} | {found} |", flush=True)


def real_and_scrambled(folder):
    """The summaries of a run on real data, and of one with each TF's values in random order."""
    data = tfc.prepare(folder / "expression.tsv.gz", folder / "tfs.txt")
    scrambled = data.expression.copy()
    rows = scrambled.loc[data.tfs].to_numpy()
    scrambled.loc[data.tfs] = np.random.default_rng(0).permuted(rows, axis=1)
    matrices = (data.expression, scrambled)
    return [tfc.run(m, data.tfs, resamples=0, progress=False).summary() for m in matrices]


def real(arguments):
    print("| Data | Significant | With TF rows scrambled |")
    for name in ("ecoli_precise", "arabidopsis_small") if arguments.data else ():
        counts = real_and_scrambled(arguments.data / name)
        cells = " | ".join("{significant} of {clusters}".format(**count) for count in counts)
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (designs, settings, real)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--data", type=Path, help="holds NAME/expression.tsv.gz and NAME/tfs.txt")
    given = parser.parse_args()
    for part in given.parts:
        parts[part](given)
