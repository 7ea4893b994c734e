"""The CPU time of compare on one thread, with ever more conditions of 30 simulated samples.

python benches/compare_cost.py [CONDITIONS ...]
"""

import sys
import time

import numpy as np
import pandas as pd

import tfcollab as tfc


def seconds(conditions):
    data = tfc.datasets.simulate(genes=5000, tfs=300, samples=30 * conditions)
    sheet = pd.DataFrame({"group": np.arange(conditions).repeat(30)}, data.expression.columns)
    start = time.process_time()
    tfc.compare(data.expression, data.tfs, samples=sheet, by="group", threads=1, progress=False)
    return time.process_time() - start


seconds(2)  # Loads the libraries.
for number in list(map(int, sys.argv[1:])) or (2, 5, 20):
    print(f"{number} conditions: {seconds(number):.2f} s", flush=True)
