"""What counting, clustering and the statistics cost beside one Spearman search, on one thread.

python benches/stage_costs.py EXPRESSION TFS
"""

import sys
import time
from functools import partial

import tfcollab as tfc
from tfcollab._method.clusters import ClusterOptions
from tfcollab._method.search import Search, SearchOptions
from tfcollab._stats import StatsOptions, assess, blocks_of

data = tfc.prepare(*sys.argv[1:3])
expression, search = data.expression, Search(data.matrix, data.tfs, SearchOptions())
top = search.run()
network = tfc.build_network(top)
found = tfc.decompose(network)


def statistics(threads):
    how = {"clustering": ClusterOptions(), "options": StatsOptions(), "threads": threads}
    assess(search, top, network, found, blocks=blocks_of(data, threads=threads), **how)


ALGORITHMS = ("ssga", "msga", "triple_link", "mcl")
stages = {
    "top_genes": partial(tfc.top_genes, expression, data.tfs),
    "build_network": partial(tfc.build_network, top),
    **{name: partial(tfc.decompose, network, algorithm=name) for name in ALGORITHMS},
    "statistics": statistics,
}
least = dict.fromkeys(stages, float("inf"))
for _ in range(5):
    for name, stage in stages.items():
        start = time.process_time()
        stage(threads=1)
        least[name] = min(least[name], time.process_time() - start)

for name, seconds in least.items():
    print(f"{name:14}{1000 * seconds:9.1f} ms of CPU time")
for name in ALGORITHMS:
    share = (least["build_network"] + least[name]) / least["top_genes"]
    print(f"build_network + {name}: {share:.2f} of a search")
once = least["top_genes"] + least["build_network"] + least["ssga"]
print(f"statistics: {least['statistics'] / once:.1f} times top_genes + build_network + ssga")
