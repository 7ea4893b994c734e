"""Agreement with the authors' scripts, on the networks that they were given."""

import math
from pathlib import Path

import pandas as pd

import tfcollab as tfc
from tfcollab._analyses.evaluate.agreement import dice
from tfcollab.io.perl import read_matrix

from . import DATA_SETS, labels


def measure(folder: Path) -> pd.DataFrame:
    rows = []
    for name in DATA_SETS:
        files = folder / "expected" / "clusters" / name
        weights, k = read_matrix(files / "matrix.txt.gz")
        network = tfc.Network.from_frame(weights, k=k)
        rounded = {"edge_threshold": math.floor(tfc.decompose(network).levels.authentic) - 0.5}
        as_the_scripts = {
            "ssga": rounded,
            "msga": rounded | {"min_size": 5},
            "triple_link": {"min_size": 2},
        }
        for algorithm, options in as_the_scripts.items():
            theirs = labels(_read_clusters(files / f"perl_{algorithm}.txt"), network.tfs)
            for kind, chosen in {"default": {}, "matched": options}.items():
                ours = tfc.decompose(network, algorithm=algorithm, **chosen).labels
                rows.append((name, algorithm, kind, dice(ours, theirs)))
    return pd.DataFrame(rows, columns=["data", "algorithm", "options", "dice"])


def _read_clusters(path: Path) -> pd.DataFrame:
    text = path.read_text()
    if text.startswith("cluster:"):
        clusters = [block.split()[1:] for block in text.split("cluster:")[1:]]
    else:
        clusters = [line.split("\t")[1].split() for line in text.splitlines()]
    rows = [(tf, number) for number, tfs in enumerate(clusters, start=1) for tf in tfs]
    return pd.DataFrame(rows, columns=["tf", "cluster"])
