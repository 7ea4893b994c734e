"""The CPU time of arboreto's GRNBoost2 on the blood cells: 150 random genes, scaled up to all.

python benches/grnboost2.py FOLDER/data/human_pbmc_sc

arboreto needs an environment of its own: pip install arboreto "numpy<2" "dask==2023.12.1"
Each gene is fitted as `grnboost2` does it, but without Dask, whose time is so left out.
"""

import sys
import time
from pathlib import Path

import pandas as pd
from arboreto.core import SGBM_KWARGS, infer_partial_network

TARGETS = 150

folder = Path(sys.argv[1])
counts = pd.read_table(folder / "expression.tsv.gz", index_col=0).astype(float)
tfs = (folder / "tfs.txt").read_text().split()
regulators = counts.loc[tfs].T.to_numpy()
start, links = time.process_time(), 0
for gene, values in counts.sample(TARGETS, random_state=0).iterrows():
    links += len(infer_partial_network("GBM", SGBM_KWARGS, regulators, tfs, gene, values, seed=0))
spent = time.process_time() - start
print(
    f"{links:,} links in {spent:.1f} CPU seconds; {spent * len(counts) / TARGETS:.0f} for all genes"
)
