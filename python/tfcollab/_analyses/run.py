"""The whole analysis: the stages, one after another."""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np
import pandas as pd

from .._base.blas import one_thread
from .._base.chunks import Rows
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.keywords import only, recorded, takes
from .._base.memory import require_room
from .._base.options import PrepareOptions, RunOptions
from .._base.progress import progress_of
from .._base.wording import count
from .._interpret import associations, enrichment
from .._interpret.activity import activity
from .._interpret.annotation import Annotation
from .._interpret.binding import binding_inputs, read_binding
from .._interpret.confounding import confounding_warnings, design_columns
from .._interpret.depth import estimated_depth
from .._interpret.names import cluster_names
from .._interpret.query import gene_set_tables
from .._interpret.shared import centrality, shared_genes
from .._interpret.shortlist import shortlist
from .._method.network import Network
from .._method.pipeline import SEARCHING, Pipeline
from .._method.top_genes import TopGenes
from .._prepare import Prepared, prepare, require_network
from .._stats import assess, named_replicates, replicate_blocks, searches_for
from .checksums import checksums
from .fields import annotation_of, cluster_tables, network_fields, tf_table, with_columns
from .result import Result

QUICK_TO_COMPARE = 2_000
_TABLE_BYTES_PER_EDGE, _TABLE_BYTES_PER_VALUE = 48, 32


@takes(RunOptions)
def run(expression: Any, tfs: Any = None, **options: Unpack[RunOptions]) -> Result:
    """Find the groups of TFs that share their most closely associated genes.

    Parameters
    ----------
    expression
        The path of an expression matrix, or a DataFrame or AnnData.
    tfs
        The path of a TF list, or the TFs' ids. By default, those of ``species`` or ``annotation``.
    **options

    Examples
    --------
    >>> import tfcollab as tfc
    >>> data = tfc.datasets.simulate(clusters=2, cluster_size=5)
    >>> result = tfc.run(data.expression, data.tfs)
    >>> cluster = result.members.set_index("tf")["cluster"]
    >>> [cluster[planted].nunique() for planted in data.clusters]
    [1, 1]
    """
    sources = options["gene_sets"], options["species"], options["annotation"]
    if options["ontology"] is not None and all(source is None for source in sources):
        raise InputError("ontology only widens gene sets. Give gene_sets or annotation too.")
    data = prepare(expression, tfs, **only(PrepareOptions, options))
    require_network(data)
    annotation, show = annotation_of(data, options), options["progress"]
    binding = read_binding(options, data.labels, data.tfs, bound := Journal())
    pipeline = Pipeline(data.matrix, data.tfs, options)
    column = options["replicates"]
    named = None if column is None else named_replicates(data.samples, column)

    later = {SEARCHING: 0 if options["executor"] or pipeline.is_of_cells else searches_for(options)}
    outcome = pipeline.run(watch=lambda task: progress_of(task, show, repeats=later.get(task, 0)))
    _require_room_for_tables(outcome.network, len(data.samples))
    with progress_of("Testing the clusters", show) as on_progress:
        tested = assess(pipeline, outcome, named, options, on_progress)

    journal = Journal(
        steps=[*data.steps, *bound.steps, *pipeline.steps(outcome)],
        warnings=[*data.warnings, *bound.warnings, *pipeline.warnings(outcome), *tested.warnings],
        methods=[*data.methods, *outcome.methods(), *tested.methods, *bound.methods],
    )
    clusters, members = cluster_tables(outcome.found, data.labels)
    members = members.join(tested.members)
    tables = network_fields(outcome.network, outcome.found, data.labels, options)
    tables |= _data_fields(data, outcome.top) | {
        "clusters": with_columns(clusters, tested.clusters),
        "members": members.assign(centrality=centrality(members, outcome.network)),
        "blocks": _blocks(data, named, pipeline.is_of_cells, options, journal),
        "null_clusters": tested.null_clusters,
        "weight_counts": tested.weight_counts,
    }
    tables |= _genes_and_terms(tables, annotation, journal)
    tables |= _activity(tables, options, journal)
    names = cluster_names(tables["clusters"], tables.get("enrichment"))
    tables["clusters"] = with_columns(tables["clusters"], names.to_frame("name"))
    if binding is not None:
        members = binding.of_members(tables["members"], tables["shared_genes"])
        tables |= binding.tables() | {"members": members}
    return Result(
        **tables,
        shortlist=shortlist(tables["clusters"], tables["members"], tables["shared_genes"]),
        parameters=recorded(RunOptions, {**options, **pipeline.options}),
        inputs=checksums(data, expression, tfs, options)
        | binding_inputs(options, binding)
        | ({"gene_sets": annotation.source} if annotation else {}),
        steps=journal.steps,
        warnings=journal.warnings,
        methods=journal.methods,
    )


def _blocks(
    data: Prepared, named: Rows | None, are_cells: bool, options: RunOptions, journal: Journal
) -> pd.DataFrame | None:
    """The replicates that count once in the associations. Finding them takes time."""
    labels, has_traits = named, len(data.samples.columns) > 0 or data.depth is not None
    if labels is None:
        if (
            are_cells
            or len(data.samples) > QUICK_TO_COMPARE
            or not (has_traits or searches_for(options))
        ):
            return None
        with progress_of("Finding replicates", options["progress"]) as on_progress:
            labels = replicate_blocks(data, options["threads"], on_progress)
    numbers = pd.factorize(labels)[0].astype(np.int64) + 1
    if has_traits and numbers.max() < len(numbers):
        origin = "found from the data" if named is None else f"by {options['replicates']!r}"
        blocks = count(numbers.max(), "independent block")
        journal.steps.append(f"The associations treat the samples as {blocks}, {origin}.")
    return pd.DataFrame({"sample": data.matrix.samples.astype(str), "block": numbers})


def _require_room_for_tables(network: Network, samples: int) -> None:
    """The tables come last, but running out of memory then would waste the statistics."""
    tfs, edges = len(network.tfs), len(network.weights)
    what = f"A result with {edges:,} edges, and {tfs:,} TFs by {samples:,} samples,"
    size = _TABLE_BYTES_PER_EDGE * edges + _TABLE_BYTES_PER_VALUE * tfs * samples
    require_room(size, what, "Use a smaller k, fewer TFs, or metacells.", 1)


def _data_fields(data: Prepared, top: TopGenes) -> dict[str, Any]:
    """What a result keeps of the data, so that it can be shown without the input files."""
    matrix, tfs = data.matrix, top.tfs.astype(str).rename("tf")
    samples = matrix.samples.astype(str).rename("sample")
    depth = estimated_depth(matrix.values) if data.depth is None else data.depth
    scaling = {"depth": depth, "size_factor": data.size_factors}
    known = {name: np.asarray(column) for name, column in scaling.items() if column is not None}
    return {
        "tfs": tf_table(top, matrix),
        "top_genes": top.to_frame().astype({"tf": str, "gene": str}),
        "tf_expression": pd.DataFrame(matrix.dense_rows(top.tfs), tfs, samples),
        "samples": data.samples.set_axis(samples),
        "scaling": pd.DataFrame(known, index=samples) if known else None,
        "set_aside": data.set_aside,
        "pools": data.pools,
    }


def _genes_and_terms(
    tables: dict[str, Any], annotation: Annotation | None, journal: Journal
) -> dict[str, Any]:
    members, labels = tables["members"], tables["labels"]
    shared = shared_genes(members, tables["top_genes"], labels)
    if annotation is None:
        return {"shared_genes": shared}
    journal.steps.append(annotation.step)
    journal.warnings += annotation.warnings
    journal.methods += [enrichment.METHOD] if len(members) else []
    terms = enrichment.enrichment(annotation, shared, members, tables["tfs"]["tf"], labels)
    return {"shared_genes": shared, "enrichment": terms} | gene_set_tables(annotation)


def _activity(tables: dict[str, Any], options: RunOptions, journal: Journal) -> dict[str, Any]:
    """Each cluster's activity, what it goes with, and so whether the cluster is confounded."""
    clusters, samples, blocks = tables["clusters"], tables["samples"], tables["blocks"]
    traits = list(associations.traits_of(samples, tables["scaling"], options["batch"]))
    units = np.arange(len(samples)) if blocks is None else blocks["block"].to_numpy()
    with one_thread():
        scores = activity(tables["members"], tables["tf_expression"])
        tests = associations.associations(scores, traits, units)
    if len(tests):
        journal.methods.append(associations.METHOD)
        journal.steps += ["The associations treat all samples as independent."] * (blocks is None)
    journal.warnings += confounding_warnings(tests)
    clusters = with_columns(clusters, design_columns(clusters["cluster"], tests))
    return {"clusters": clusters, "activity": scores, "associations": tests}
