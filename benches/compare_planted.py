"""How often compare tells planted kept, lost, gained and merely raised clusters apart.

python benches/compare_planted.py [RUNS] [FIRST_SEED]
"""

import sys

import numpy as np

import tfcollab as tfc

TRUTH = tfc.datasets.simulate()
KEPT, LOST, GAINED, RAISED = range(4)
EXPECTED = ("kept", "lost", "gained", "kept")
# The samples on each side, the noise, and whether the values are counts of about two reads.
DESIGNS = {
    "20 and 20": (20, 20, 0.6, False),
    "30 and 30": (30, 30, 0.6, False),
    "20 and 60": (20, 60, 0.6, False),
    "40 and 40, noisy": (40, 40, 1.0, False),
    "60 and 60, few reads": (60, 60, 0.6, True),
}


def condition(samples, seed, broken, raised, noise, counts):
    frame = tfc.datasets.simulate(samples=samples, seed=seed, noise=noise).expression
    random, rows = np.random.default_rng(seed), TRUTH.clusters[broken] + TRUTH.targets[broken]
    frame.loc[rows] = random.permuted(frame.loc[rows].to_numpy(), axis=1)
    frame = frame.sub(frame.mean(axis=1), axis=0) + 7
    frame.loc[TRUTH.clusters[RAISED] + TRUTH.targets[RAISED]] += raised
    return np.exp2(frame - 6).apply(random.poisson) if counts else frame


def outcome(first, second, noise, counts, seed):
    """Whether each planted cluster has its status, and whether a steady one is called changed."""
    a = condition(first, 2 * seed, GAINED, 0, noise, counts)
    b = condition(second, 2 * seed + 1, LOST, 3, noise, counts)
    found = tfc.compare({"a": a, "b": b}, TRUTH.tfs, threads=1, progress=False)
    keys, statuses = ["found_in", "cluster"], []
    leading = found.members.groupby(keys).head(6)
    for planted in TRUTH.clusters:
        held = leading[leading["tf"].isin(planted)].groupby(keys).size()
        statuses.append(set(found.changes.merge(held[held > 3].reset_index()[keys])["status"]))
    wrong = (statuses[KEPT] | statuses[RAISED]) & {"lost", "gained"}
    return [*(got == {wanted} for got, wanted in zip(statuses, EXPECTED, strict=True)), bool(wrong)]


runs, start = (*map(int, sys.argv[1:]), 0, 0)[:2]
print("| Samples | Kept | Lost | Gained | Raised, and kept | Falsely changed |")
for name, design in DESIGNS.items():
    totals = np.sum([outcome(*design, start + seed) for seed in range(runs or 20)], axis=0)
    print(f"| {name} | {' | '.join(map(str, totals))} |", flush=True)
