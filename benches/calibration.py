"""How often a cluster is wrongly called significant, and whether real ones are found.

python benches/calibration.py [--runs 20] [--first-seed 1000] [designs] [settings] [large]
"""

import argparse

import designs
import numpy as np
import pandas as pd

import tfcollab as tfc
from tfcollab._base.options import ALGORITHMS, PUBLISHED_MEASURES

SAMPLED = ("independent 30", "two groups", "nested", "time course, AR(1)", "kinship", "duplicates")


def trial(draw, seed, *, batches=0, **options):
    """Whether the run was tested, has a false significant cluster, and has found all planted ones.

    A significant cluster is true if it holds three TFs of a planted group, and finds the group if
    it holds five of its six.
    """
    expression, tfs, planted = draw(seed)
    if batches:
        sheet = pd.DataFrame({"run": np.arange(expression.shape[1]) % batches}, expression.columns)
        options |= {"samples": sheet, "batch": "run"}
    result = tfc.run(expression, tfs, resamples=0, seed=seed, progress=False, **options)
    significant = result.clusters.loc[result.clusters["q_value"] <= 0.05, "cluster"]
    members = [set(result.members["tf"][result.members["cluster"] == n]) for n in significant]
    held = np.array([[len(tfs.intersection(group)) for group in planted] for tfs in members])
    held = held.reshape(len(members), len(planted))
    tested = result.clusters["q_value"].notna().all()
    found = bool(planted) and (held.max(axis=0, initial=0) >= 5).all()
    return tested, (held.max(axis=1, initial=0) < 3).any(), found


def tally(name, seeds, **options):
    """Of these runs, how many were tested, had a false cluster, and found a planted one."""
    null, planted = (
        np.sum([trial(kind[name], seed, **options) for seed in seeds], axis=0)
        for kind in (designs.NULL, designs.PLANTED)
    )
    return np.array([null[0], null[1], planted[2]])


def by_design(seeds):
    print("| Design | Default: tested, false, found | Published: tested, false, found |")
    rows = []
    for name in designs.NULL:
        rows.append([tally(name, seeds), tally(name, seeds, measure=designs.measure_of(name))])
        print(f"| {name} | {rows[-1][0]} | {rows[-1][1]} |", flush=True)
    print("| All {} | {} | {} |".format(len(rows) * len(seeds), *np.sum(rows, axis=0)))


def by_setting(seeds):
    print(f"| Setting | Of {len(SAMPLED) * len(seeds)} runs: tested, false, found |")
    settings = [{"measure": name} for name in PUBLISHED_MEASURES]
    settings += [{"algorithm": name} for name in ALGORITHMS]
    for options in [*settings, {"absolute": True}, {"batches": 3}]:
        total = sum(tally(name, seeds, **options) for name in SAMPLED)
        print(f"| {options} | {total} |", flush=True)


def large(seeds):
    """2,000 samples, in triplicates within 20 studies."""
    levels = (np.arange(2000) // 100, 1), (np.arange(2000) // 3, 0.7)
    structure = designs.groups(*levels, noise=0.4)
    for clusters in (0, 1):
        runs = [
            trial(lambda s, n=clusters: designs.make(structure, s, clusters=n), s) for s in seeds
        ]
        print(
            f"{clusters} planted, of {len(seeds)} runs: tested, false, found", np.sum(runs, axis=0)
        )


if __name__ == "__main__":
    parts = {"designs": by_design, "settings": by_setting, "large": large}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1000)
    given = parser.parse_args()
    for part in given.parts:
        parts[part](range(given.first_seed, given.first_seed + given.runs))
