"""An evaluation, from the data to its tables."""

from __future__ import annotations

from functools import partial
from itertools import chain, groupby
from typing import Any, Unpack

import pandas as pd

from ..._base.keywords import only, recorded, takes
from ..._base.options import EvaluateOptions, PrepareOptions
from ..._base.progress import progress_of
from ..._base.tasks import run_jobs
from ..._base.wording import some
from ..._method.pipeline import Pipeline
from ..._prepare import prepare, require_network
from ..checksums import checksums
from .contrasts import agreement_table, consensus_table, overlap_table, t_test_table
from .evaluation import Evaluation
from .settings import combinations
from .trials import run_trials


@takes(EvaluateOptions)
def evaluate(expression: Any, tfs: Any = None, **options: Unpack[EvaluateOptions]) -> Evaluation:
    """Cluster one data set in several ways, and compare them as Ji et al. 2017 do.

    Every combination of the listed values is a setting, and has the clusters that :func:`run`
    would find. Genes are searched once per measure, and no cluster is tested against chance.

    Parameters
    ----------
    expression, tfs
        As for :func:`run`.
    **options

    Examples
    --------
    >>> import tfcollab as tfc
    >>> data = tfc.datasets.simulate(clusters=3, cluster_size=4)
    >>> evaluation = tfc.evaluate(data.expression, data.tfs, algorithms=["ssga"], ks=[50, 100])
    >>> evaluation.settings[["setting", "clusters"]]
                     setting  clusters
    0   ssga/spearman/50/0.6         3
    1  ssga/spearman/100/0.6         3
    """
    settings = combinations(options)
    data = prepare(expression, tfs, **only(PrepareOptions, options, k=max(options["ks"])))
    require_network(data)
    for setting in settings:
        Pipeline(data.matrix, data.tfs, setting.options)  # Checks its limits, before any work.
    jobs = [list(group) for _, group in groupby(settings, key=lambda one: one.options["measure"])]
    work, executor = partial(run_trials, data, options["leading"]), options["executor"]
    with progress_of("Evaluating", options["progress"]) as on_progress:
        trials = list(chain(*run_jobs(work, jobs, executor=executor, on_progress=on_progress)))

    stacked: dict[str, Any] = {
        name: pd.concat(trial.tables[name] for trial in trials) for name in trials[0].tables
    }
    return Evaluation(
        **stacked,
        tests=t_test_table(trials),
        agreement=agreement_table(trials),
        overlaps=overlap_table(trials),
        consensus=consensus_table(trials, data.labels.loc[data.tfs, "symbol"]),
        set_aside=data.set_aside,
        parameters=recorded(EvaluateOptions, options),
        inputs=checksums(data, expression, tfs, options),
        steps=list(data.steps),
        warnings=list(dict.fromkeys(chain(data.warnings, *(one.warnings for one in trials)))),
        methods=[*data.methods, _method(options)],
    )


def _method(options: EvaluateOptions) -> str:
    return (
        "TFs were clustered under each combination of "
        f"algorithm ({some([*options['algorithms']])}), "
        f"measure ({some([*options['measures']], 10)}), list length ({some([*options['ks']], 20)}) "
        f"and, for SSGA and MSGA, θ ({some([*options['min_link_shares']], 20)}). Up to "
        f"{options['leading']} leading clusters of each setting were compared by the DB, DB*, XB "
        "and XB* indices of Ji et al. 2017, with absolute correlations as similarities, and by "
        "Student's unpaired t-test."
    )
