"""What each stage of the default method costs, in CPU time on one thread.

python benches/stage_costs.py EXPRESSION TFS
"""

import sys
import time
from functools import partial

import tfcollab as tfc

data = tfc.prepare(*sys.argv[1:3])
given = data.expression, data.tfs
top = tfc.top_genes(*given, measure="whitened")
network = tfc.build_network(top)
run = partial(tfc.run, *given, normalize="none")
stages = {
    "top_genes, pearson": partial(tfc.top_genes, *given, measure="pearson"),
    "top_genes, whitened": partial(tfc.top_genes, *given, measure="whitened"),
    "build_network": partial(tfc.build_network, top),
    **{
        name: partial(tfc.decompose, network, algorithm=name)
        for name in ("ssga", "msga", "triple_link", "mcl")
    },
    "run, no statistics": partial(run, permutations=0, resamples=0),
    "run, q-values": partial(run, resamples=0),
    "run": run,
}
for name, stage in stages.items():
    seconds = []
    for _ in range(3):
        start = time.process_time()
        stage(threads=1, progress=False)
        seconds.append(time.process_time() - start)
    print(f"{name:22}{1000 * min(seconds):9.1f} ms")
