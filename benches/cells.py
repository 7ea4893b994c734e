"""The method for single cells: error rates, what it finds in blood, and what auto should take.

python benches/cells.py [errors] [blood] [auto] [time] [--data FOLDER] [--runs 50]

FOLDER holds data/human_pbmc_sc and reference/known_groups_blood.tsv. For `time`, the other side is
benches/grnboost2.py.
"""

import argparse
import time
from functools import cache
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from cell_designs import DESIGNS
from scipy import sparse
from sklearn.metrics import roc_auc_score

import tfcollab as tfc
from tfcollab._method.pipeline import usual_measure

QUICK = {"resamples": 0, "progress": False}
INTERFERON = {"STAT1", "STAT2", "IRF7"}


def groups_of(result, *, significant=False):
    kept = result.clusters["cluster"][(result.clusters["q_value"] <= 0.05) | (not significant)]
    return [set(result.members["tf"][result.members["cluster"] == number]) for number in kept]


def mean_f1(found, groups):
    """Of the best cluster for each group."""
    best = (max([2 * len(c & g) / (len(c) + len(g)) for c in found], default=0) for g in groups)
    return np.mean(list(best))


def trial(name, seed, planted=0):
    """Whether a significant cluster is false, and the F1 of the significant ones."""
    draw, options = DESIGNS[name]
    data, tfs, groups = draw(seed, planted=planted)
    result = tfc.run(data, tfs, seed=seed, **QUICK, **options)
    assert result.parameters["measure"] == "components"
    found, groups = groups_of(result, significant=True), list(map(set, groups))
    false = any(all(len(cluster & group) < 3 for group in groups) for cluster in found)
    return false, mean_f1(found, groups) if groups else np.nan


def errors(given):
    seeds = range(given.first_seed, given.first_seed + given.runs)
    print(f"| Design | Of {len(seeds)} runs, with a false cluster | F1 of planted clusters |")
    for name in DESIGNS:
        false = sum(trial(name, seed)[0] for seed in seeds)
        f1 = np.mean([trial(name, seed, planted=3)[1] for seed in seeds[::10]])
        print(f"| {name} | {false} | {f1:.2f} |", flush=True)


@cache
def read_blood(folder):
    """The cells, the TFs, and the known groups among those."""
    own = folder / "data/human_pbmc_sc"
    counts, tfs = (
        tfc.read_expression(own / "expression.tsv.gz"),
        (own / "tfs.txt").read_text().split(),
    )
    obs = pd.read_table(own / "samples.tsv", index_col=0).loc[counts.columns]
    cells = anndata.AnnData(sparse.csr_matrix(counts.T), obs, pd.DataFrame(index=counts.index))
    lines = (folder / "reference/known_groups_blood.tsv").read_text().splitlines()
    return cells, tfs, [set(line.split()[1:]).intersection(tfs) for line in lines]


def interferon(result):
    """The row of the cluster that holds most of the interferon TFs, and whether it holds all."""
    numbers = result.members.query("tf in @INTERFERON")["cluster"]
    row = result.clusters.set_index("cluster").loc[numbers.mode()[0]]
    return row, (numbers == row.name).sum() == len(INTERFERON)


def held_out(cells, tfs, seed):
    """Fits a random half, and scores the other by its interferon cluster."""
    fitted = np.random.default_rng(seed).permutation(cells.n_obs) % 2 == 0
    result = tfc.run(cells[fitted], tfs, **QUICK)
    row, whole = interferon(result)
    scores = result.score(cells[~fitted])[str(row.name)]
    return row, whole, roc_auc_score(cells.obs["condition"][~fitted] == "stim", scores)


def blood(given):
    cells, tfs, groups = read_blood(given.data)
    for measure in ("auto", "spearman"):
        result = tfc.run(cells, tfs, measure=measure, progress=False)
        row, whole = interferon(result)
        print(
            f"{measure}: F1 {mean_f1(groups_of(result), groups):.2f}, largest cluster "
            f"{result.clusters['size'].max()}; together: {whole}, among {row['size']}, "
            f"q {row['q_value']:.3f}, stability {row['stability']:.2f}"
        )
    for seed in range(given.first_seed, given.first_seed + 10):
        row, whole, auroc = held_out(cells, tfs, seed)
        print(f"Half: {whole}, among {row['size']}, q {row['q_value']:.3f}, AUROC {auroc:.3f}")


def auto(given):
    """Known groups in pooled and in few cells, and false clusters in bulk data with many zeros."""
    cells, tfs, groups = read_blood(given.data)
    seeds, measures = range(given.first_seed, given.first_seed + 3), ("whitened", "components")
    print("| Data | Zeros | auto | F1, whitened | F1, components |")

    def row(name, draw):
        runs = {
            m: [tfc.run(*draw(s)[:1], tfs, measure=m, seed=s, **QUICK, **draw(s)[1]) for s in seeds]
            for m in measures
        }
        f1 = [np.mean([mean_f1(groups_of(run), groups) for run in runs[m]]) for m in measures]
        matrix = tfc.prepare(draw(seeds[0])[0], tfs, **draw(seeds[0])[1]).matrix
        zeros = 1 - matrix.detection.mean()
        print(
            f"| {name} | {zeros:.0%} | {usual_measure(matrix)} | {f1[0]:.2f} | {f1[1]:.2f} |",
            flush=True,
        )

    def some(seed, number):
        return cells[np.random.default_rng(seed).permutation(cells.n_obs)[:number]], {}

    def donors(seed):
        """The data names no donors, so each kind of cell is dealt out to eight at random."""
        kinds = tfc.prepare(cells, tfs, metacells=8, seed=seed).pools.set_index("cell")["sample"]
        sheet = pd.DataFrame(
            {"kind": kinds, "donor": np.random.default_rng(seed).integers(8, size=len(kinds))}
        )
        return cells, {"samples": sheet, "pseudobulk": ["kind", "donor"]}

    for number in (50, 100, 200, 400):
        row(f"{number} metacells", lambda _, number=number: (cells, {"metacells": number}))
    row("Pseudobulk", cache(donors))
    for number in (100, 200, 299, 300, 500):
        row(f"{number} cells", lambda seed, number=number: some(seed, number))

    false = 0
    for seed in range(given.first_seed, given.first_seed + given.runs):
        data = tfc.datasets.simulate(
            genes=3000, tfs=200, samples=120, replicates=10, clusters=0, zeros=0.75, seed=seed
        )
        result = tfc.run(data.expression, data.tfs, measure="components", seed=seed, **QUICK)
        false += bool(groups_of(result, significant=True))
    print(f"120 shallow samples in 12 groups, components: false in {false} of {given.runs} runs")


def timed(given):
    cells, tfs, _ = read_blood(given.data)
    for _ in range(3):
        start = time.process_time()
        tfc.run(cells, tfs, threads=1, progress=False)
        print(f"{time.process_time() - start:.2f} CPU seconds")


if __name__ == "__main__":
    parts = {"errors": errors, "blood": blood, "auto": auto, "time": timed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=1000)
    given = parser.parse_args()
    for part in given.parts:
        parts[part](given)
