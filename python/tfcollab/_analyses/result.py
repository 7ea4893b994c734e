"""What a run finds, as tables."""

from __future__ import annotations

import sys
import weakref
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from .._base.wording import some
from .._interpret.explain import Explanation, Tables, explain
from .._interpret.regulators import Ranker, Sources, notes_of
from .._interpret.shortlist import first_to_test
from .._interpret.standing import explanations, has, only_follows, stabilities
from .._method.network import Network
from .saved import BINARY, Saved
from .scoring import Scoring

_IN_NOTEBOOK = 10
_RANKERS: dict[int, Ranker] = {}
"""By the id of a living result, and not in it: its attributes are what is saved and compared."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(Saved, Scoring):
    """Clusters of TFs, with the evidence for them and a record of how they were found.

    Tables that need expression data are None if only a network was clustered.

    Attributes
    ----------
    clusters
        One row per cluster: ``cluster``, ``size``, ``mean_weight``, ``density``, ``cohesion``;
        after a search ``statistic``, ``q_value``, ``significant``, ``stability`` with its
        ``stability_error``, and ``stable``; the column that it is most ``explained_by``, the share
        ``explained``, whether it ``follows`` that column, and ``confounded``; its ``name`` and
        ``members``. :attr:`ranked` sorts them by credibility.
    members
        One row per clustered TF, in joining order: ``tf``, ``cluster``, ``symbol``, ``family``,
        ``centrality`` and, after a search, ``support``. With evidence of binding, how many of the
        cluster's shared genes it has ``bound``, with ``binding_fold`` and ``binding_p``.
    note
        Why there is no cluster; otherwise None.
    tfs
        Every TF that was analysed: ``tf`` and, after a search, the ``list_length`` of its genes
        and its ``detection`` rate; for cells also its ``reliability``, which is 0 without a list.
    edges, links
        One row per pair of TFs whose lists overlap: ``tf_a``, ``tf_b``, ``weight`` and, for ranked
        links, the genes ``shared``. ``links`` has those that the algorithm counted.
    levels, link_level
        The weights that edges had to exceed (``high``, ``mid``, ``low`` and ``authentic``), and
        the least for a link. With ranked links that is 0, as each TF has a level of its own.
    labels
        The ``symbol`` and ``family`` of every gene that was analysed, by id.
    top_genes
        Each TF's list: ``tf``, ``gene``, ``rank``, ``score``.
    tf_expression
        The prepared values, TFs by samples.
    samples
        The sample sheet, by sample.
    scaling
        Each sample's ``depth`` (an estimate, if the data came logged) and ``size_factor``.
    set_aside
        Every dropped or merged gene, TF and sample: ``kind``, ``id``, ``reason``.
    pools
        If cells were pooled, the ``sample`` that each ``cell`` went into.
    blocks
        The ``block`` of replicates that each ``sample`` counted as in the associations.
    null_clusters
        Every cluster of the null copies: ``copy``, ``size``, ``mean_weight``, ``statistic``.
    weight_counts
        The pairs of TFs with each ``weight``: ``observed``, and the mean per ``null`` copy.
    shortlist
        The TFs to test first: ``rank``, ``tf``, ``symbol``, ``family``, ``cluster``, ``score``, the
        figures behind the score, and the ``reason``.
    shared_genes
        The genes on the lists of a quarter of a cluster's members or more: ``cluster``, ``gene``,
        ``symbol``, ``count``, ``share``, ``positive``, ``negative``, ``mean_score``.
    enrichment
        With ``gene_sets``, the terms enriched (q <= 0.05) in each cluster's shared genes or TFs.
    gene_sets, gene_set_rows
        The sets that were given (``term``, ``description``, ``size``) and, one set after another,
        each of their genes as a ``row`` of ``labels``.
    targets, possible_targets
        With evidence of binding: each ``tf`` and ``gene`` that it binds, and every ``gene`` that
        could have been a target.
    activity
        Clusters by samples: the first principal component of each cluster's TFs.
    associations
        How far each cluster's activity goes with each ``column`` of the sample sheet.
    steps, warnings, methods
        What was done to the data, what deserves a second look, and the Methods, as sentences.
    parameters, inputs, package_version
        Every option that can affect the result, the inputs' checksums, and the version that ran.
    """

    clusters: pd.DataFrame
    members: pd.DataFrame
    note: str | None
    tfs: pd.DataFrame
    edges: pd.DataFrame
    links: pd.DataFrame
    levels: dict[str, float]
    link_level: float
    labels: pd.DataFrame
    top_genes: pd.DataFrame | None = None
    tf_expression: pd.DataFrame | None = field(default=None, metadata=BINARY)
    samples: pd.DataFrame | None = None
    scaling: pd.DataFrame | None = None
    set_aside: pd.DataFrame | None = None
    pools: pd.DataFrame | None = None
    blocks: pd.DataFrame | None = None
    null_clusters: pd.DataFrame | None = None
    weight_counts: pd.DataFrame | None = None
    shortlist: pd.DataFrame | None = None
    shared_genes: pd.DataFrame | None = None
    enrichment: pd.DataFrame | None = None
    gene_sets: pd.DataFrame | None = None
    gene_set_rows: pd.DataFrame | None = field(default=None, metadata=BINARY)
    targets: pd.DataFrame | None = None
    possible_targets: pd.DataFrame | None = None
    activity: pd.DataFrame | None = None
    associations: pd.DataFrame | None = None

    @property
    def ranked(self) -> pd.DataFrame:
        """``clusters`` by stability: the significant, those that follow a column, the rest."""
        clusters = self.clusters
        tier = 2 * has(clusters, "significant", True) + only_follows(clusters)
        stability = clusters.reindex(columns=["stability"]).fillna(0).to_numpy(float).ravel()
        return clusters.iloc[np.lexsort((-stability, -tier))].reset_index(drop=True)

    @property
    def network(self) -> Network:
        """The network that was clustered, which :func:`decompose` can cluster another way."""
        return Network._from_edges(
            self.edges, pd.Index(self.tfs["tf"].rename(None)), self.parameters["k"]
        )

    def regulators(self, genes: Any, *, quiet: bool = False) -> pd.DataFrame:
        """Rank the TFs that go with a set of genes.

        Parameters
        ----------
        genes
            A list of ids, symbols or aliases, a file of them, or the name of a gene set.
        quiet
            Do not say on standard error how many were found, and what speaks against the answer.

        Returns
        -------
        A row for each TF with any evidence, best first: ``rank``, ``tf``, ``symbol``, ``score``,
        the ``overlap`` of its list with the genes, its ``cluster``, ``cluster_name`` and
        ``partners``, the ``genes`` that put it there, and whether it is itself ``in_query``.
        Evidence of binding adds ``bound``, ``binding_fold``, ``binding_p``, the ``score_rank``,
        and the ``combined`` evidence that then decides the rank. ``attrs`` has the ``summary``,
        the number ``found``, the names ``missing``, ``warnings`` and the leading ``clusters``.

        Examples
        --------
        >>> import tfcollab as tfc
        >>> data = tfc.datasets.simulate(clusters=2, cluster_size=5)
        >>> ranking = tfc.run(data.expression, data.tfs).regulators(data.targets[1])
        >>> set(ranking["tf"].head(5)) == set(data.clusters[1])
        True
        """
        if id(self) not in _RANKERS:
            _RANKERS[id(self)] = Ranker(Sources(*(getattr(self, name) for name in Sources._fields)))
            weakref.finalize(self, _RANKERS.pop, id(self), None)
        ranking = _RANKERS[id(self)].rank(genes)
        if not quiet:
            print(*notes_of(ranking), sep="\n", file=sys.stderr)
        return ranking

    def explain(self, tf: str) -> Explanation:
        """A TF's cluster, partners and top genes; for any gene, the TFs that list it.

        Parameters
        ----------
        tf
            The id, symbol or alias of a TF or of another gene.

        Examples
        --------
        >>> import tfcollab as tfc
        >>> data = tfc.datasets.simulate(clusters=1, cluster_size=5)
        >>> first, *others = data.clusters[0]
        >>> about = tfc.run(data.expression, data.tfs).explain(first)
        >>> set(about.partners["tf"].head(4)) == set(others)
        True
        """
        return explain(Tables(*(getattr(self, name) for name in Tables._fields)), tf)

    def summary(self) -> dict[str, Any]:
        """The main counts, as plain values."""
        return {
            "genes": None if self.top_genes is None else len(self.labels),
            "samples": None if self.samples is None else len(self.samples),
            "tfs": len(self.tfs),
            "edges": len(self.edges),
            "clusters": len(self.clusters),
            "clustered_tfs": len(self.members),
            "significant": _passing(self, "significant"),
            "significant_and_stable": _passing(self, "significant", "stable"),
            "note": self.note,
        }

    def _repr_html_(self) -> str:
        """The verdict, warnings and leading clusters, in the notebook's own style."""
        said = [f"Warning: {warning}" for warning in self.warnings]
        if first := first_to_test(self.shortlist):
            said.append(f"TFs to test first: {first}.")
        said.append(
            "See .clusters, .regulators(genes) and .explain(gene); .save(folder) writes a report."
        )
        leading = self.ranked.head(_IN_NOTEBOOK)
        shown = {"stability": stabilities(leading), "explained_by": explanations(leading)}
        leading = leading.assign(**shown)
        leading = leading.filter(["cluster", "name", "size", "q_value", *shown, "members"])
        table = leading.to_html(index=False, border=0, na_rep="", float_format="{:.2g}".format)
        # Without these classes, a notebook would typeset a name such as $x_1$.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>{escape(self.note or f'{headline(self)}. {verdict(self)}')}</b></p>"
            f"{table if len(leading) else ''}{''.join(f'<p>{escape(s)}</p>' for s in said)}</div>"
        )

    def __repr__(self) -> str:
        return f"Result({self.note or f'{headline(self)}. {verdict(self)}'})"


def headline(result: Result) -> str:
    count = len(result.clusters)
    held = "cluster holds" if count == 1 else "clusters hold"
    return f"{count:,} {held} {len(result.members):,} of {len(result.tfs):,} TFs"


def verdict(result: Result) -> str:
    """How many of the clusters can be believed, and how many others the design explains."""
    following = result.clusters[only_follows(result.clusters)]
    if following.empty:
        return _passed(result)
    columns = some(following["explained_by"].value_counts().index, 3)
    verb = "follows" if len(following) == 1 else "follow"
    return f"{_passed(result)} Of the rest, {len(following):,} {verb} {columns}."


def _passed(result: Result) -> str:
    significant, stable = _passing(result, "significant"), _passing(result, "stable")
    both = _passing(result, "significant", "stable")
    if significant is None:
        untested = "None was tested against chance"
        return f"{untested}." if stable is None else f"{untested}; {_so_many(stable)} stable."
    if not significant:
        return "None is significant: such clusters could have arisen by chance, or from the design."
    if both is None:
        return f"{_so_many(significant)} significant; stability was not measured."
    if not both:
        return f"None is both significant and stable, though {_so_many(significant)} significant."
    rest = f", and {_so_many(significant - both)} only significant" if significant > both else ""
    doubtful = _passing(result, "significant", "stable", "confounded")
    though = f" ({doubtful:,} of them confounded)" if doubtful else ""
    return f"{_so_many(both)} both significant and stable{though}{rest}."


def _so_many(number: int) -> str:
    return f"{number or 'none'} {'are' if number > 1 else 'is'}"


def _passing(result: Result, *tests: str) -> int | None:
    """How many clusters pass all these tests; None if one was not made."""
    if not set(tests) <= set(result.clusters.columns):
        return None
    passed = result.clusters[list(tests)]
    return None if passed.isna().any(axis=None) else int(passed.all(axis="columns").sum())
