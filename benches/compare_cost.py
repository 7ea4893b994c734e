"""What compare costs beyond its searches, in CPU time on one thread.

python benches/compare_cost.py EXPRESSION TFS SAMPLES COLUMN [CONDITION ...]

Reading and preparing the data are timed apart, since any analysis needs them.
"""

import sys
import time
from collections import Counter

import scipy.sparse  # noqa: F401  # Loaded now, so that the import is not timed.

import tfcollab as tfc
from tfcollab._analyses.compare import analysis, study
from tfcollab._method import pipeline
from tfcollab._method.search import Search

seconds, calls = Counter(), Counter()


def timed(owner, name, stage):
    work = getattr(owner, name)

    def run(*args, **options):
        start = time.process_time()
        outcome = work(*args, **options)
        seconds[stage] += time.process_time() - start
        calls[stage] += 1
        return outcome

    setattr(owner, name, run)


timed(analysis, "compare", "all")
timed(analysis, "prepare", "prepare")
timed(Search, "run", "top genes")
timed(pipeline, "link_tfs", "network")
timed(pipeline, "find_clusters", "clusters")
timed(study, "find_blocks", "replicates")
timed(study, "equalise", "equalising")
timed(analysis, "tables_of", "tables")

expression, tfs, samples, by, *conditions = sys.argv[1:]
how = {"samples": samples, "by": by, "conditions": conditions or None}
print(analysis.compare(expression, tfs, **how, threads=1, progress=False))
for stage, spent in seconds.items():
    print(f"{stage:12}{spent:8.2f} s{calls[stage]:6} calls")
searches = seconds["top genes"] + seconds["network"] + seconds["clusters"]
rest = seconds["all"] - seconds["prepare"] - searches
print(f"tfcollab {tfc.__version__}: {rest / searches:.0%} beyond the {calls['top genes']} searches")
