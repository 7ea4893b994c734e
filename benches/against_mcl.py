"""Times MCL beside the `mcl` program, which must be on the path, and compares their clusters.

python benches/against_mcl.py EXPRESSION TFS
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import tfcollab as tfc


def authentic_edges(network, found):
    edges = network.edges()[["tf_a", "tf_b", "weight"]]
    if network.links == "counted":
        return edges[edges["weight"] > found.levels.authentic]
    ends = pd.concat([edges.set_index(end)["weight"] for end in ("tf_a", "tf_b")])
    second = ends.sort_values(ascending=False).groupby(level=0).nth(1)
    bars = [edges[end].map(second).fillna(0) / 2 for end in ("tf_a", "tf_b")]
    return edges[edges["weight"] >= np.maximum(*bars) - 1e-6]


def ours(network):
    start = time.process_time()
    found = tfc.decompose(network, algorithm="mcl", threads=1, progress=False)
    return time.process_time() - start, found


def theirs(path):
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = ["mcl", path, "--abc", "-I", "2", "-o", "-"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    groups = {frozenset(line.split("\t")) for line in lines.splitlines() if line.count("\t") > 1}
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start, groups


data = tfc.prepare(*sys.argv[1:3])
for measure in ("spearman", "whitened"):
    network = tfc.build_network(tfc.top_genes(data.expression, data.tfs, measure=measure))
    found = ours(network)[1]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.abc")
        authentic_edges(network, found).to_csv(path, sep="\t", header=False, index=False)
        runs = [(ours(network)[0], *theirs(path)) for _ in range(5)]
    own, other = np.min([run[:2] for run in runs], axis=0)
    groups = {frozenset(tfs) for _, tfs in found.members.groupby("cluster")["tf"]}
    shared = f"{len(groups & runs[0][2])} of {len(groups)} clusters are among its {len(runs[0][2])}"
    print(f"{measure}: {own:.3f} s against {other:.3f} s, {other / own:.1f}x; {shared}")
