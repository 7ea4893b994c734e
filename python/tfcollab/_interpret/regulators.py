"""The TFs that go with a set of genes."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.columns import positions
from .._base.errors import InputError
from .._base.fdr import SIGNIFICANT
from .._base.tails import hypergeometric_tail
from .._base.wording import some
from .binding import Binding
from .names import Directory, shown_names
from .query import FEWEST_GENES, Asker, Query

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_GENES = 500
LEADING_TFS, LEADING_CLUSTERS, PARTNERS = 10, 3, 10


class Sources(NamedTuple):
    """The fields of a result that the ranking draws on."""

    clusters: pd.DataFrame
    members: pd.DataFrame
    tfs: pd.DataFrame
    labels: pd.DataFrame
    top_genes: pd.DataFrame | None
    gene_sets: pd.DataFrame | None
    gene_set_rows: pd.DataFrame | None
    targets: pd.DataFrame | None
    possible_targets: pd.DataFrame | None


class _Votes(NamedTuple):
    """The entries of the lists that hold a gene of the question, gene by gene."""

    genes: NDArray[np.intp]
    tfs: NDArray[np.intp]
    weights: NDArray[np.float64]


class Ranker:
    """What all questions to one result need."""

    def __init__(self, result: Sources) -> None:
        if (lists := result.top_genes) is None:
            raise InputError("This result has only a network. Ask one that run made from a matrix.")
        labels, tfs = result.labels, pd.Index(result.tfs["tf"])
        self.asker = Asker(Directory(labels, tfs), result.gene_sets, result.gene_set_rows)
        self.names, self.tf_rows = shown_names(labels), labels.index.get_indexer(tfs)
        self.tfs, self.owners, self.scores = tfs, lists["tf"].array, lists["score"].to_numpy()
        self.listed = positions(lists["gene"], labels.index)
        self.longest = lists["rank"].to_numpy().max(initial=0)
        self.about = _about_tfs(result, tfs)
        self.binding: Binding | None = None
        if result.targets is not None and result.possible_targets is not None:
            tables = result.targets, result.possible_targets
            self.binding = Binding.from_tables(tfs, labels.index, *tables)
            self.bound_by: csr_array = self.binding.holds.T.tocsr()

    def rank(self, genes: Any) -> pd.DataFrame:
        """See :meth:`Result.regulators`."""
        query = self.asker.ask(genes)
        votes, size = self._votes(query), len(self.tfs)
        score = np.bincount(votes.tfs, votes.weights, size)
        overlap = np.bincount(votes.tfs, minlength=size)
        columns: dict[str, Any] = {"score": score, "overlap": overlap}
        order, has_evidence = np.argsort(-score, kind="stable"), overlap > 0
        if self.binding is not None:
            bound = np.bincount(self.bound_by[query.rows].indices, minlength=size)
            asked = self.binding.possible[query.rows].sum()
            columns |= self.binding.evidence(np.arange(size), bound, asked)
            columns |= _joined(score, columns["binding_p"])
            order = order[np.argsort(-columns["combined"][order], kind="stable")]
            has_evidence |= bound > 0
        order = order[has_evidence[order]]
        about = {name: column[order] for name, column in self.about.items()}
        table = pd.DataFrame(
            {"rank": np.arange(1, len(order) + 1), "tf": about["tf"], "symbol": about["symbol"]}
            | {name: column[order] for name, column in columns.items()}
            | about
            | {"genes": self._genes(votes)[order]}
            | {"in_query": np.isin(self.tf_rows[order], query.rows)},
            copy=False,
        )
        table.attrs = {
            "summary": query.said,
            "found": len(query.rows),
            "missing": query.missing,
            "warnings": query.warnings + self._doubts(len(query.rows), overlap),
            "clusters": _leading_clusters(about, self.names[self.tf_rows[order]]),
        }
        return table

    def _votes(self, query: Query) -> _Votes:
        is_asked = np.zeros(len(self.names), bool)
        is_asked[query.rows] = True
        entries = np.flatnonzero(is_asked[self.listed])
        entries = entries[np.argsort(self.listed[entries], kind="stable")]
        genes, tfs = self.listed[entries], self.tfs.get_indexer(pd.Index(self.owners[entries]))
        # A gene on many lists says less about any one of their TFs.
        return _Votes(genes, tfs, self.scores[entries] ** 2 / np.sqrt(np.bincount(genes)[genes]))

    def _genes(self, votes: _Votes) -> NDArray[np.object_]:
        """For each TF, the genes that put it there, weightiest first."""
        order = np.lexsort((-votes.weights, votes.tfs))
        names = self.names[votes.genes[order]].tolist()
        tfs, starts = np.unique(votes.tfs[order], return_index=True)
        texts = np.full(len(self.tfs), "", dtype=object)
        texts[tfs] = [", ".join(names[a:b]) for a, b in pairwise([*starts.tolist(), len(names)])]
        return texts

    def _doubts(self, asked: int, overlap: NDArray[np.intp]) -> list[str]:
        if asked > MOST_GENES:
            return [
                f"The list is too long: beyond {MOST_GENES} genes, the ranking is little better "
                "than chance. Ask about one process, or the 100 strongest genes."
            ]
        if asked < FEWEST_GENES:
            return [f"With fewer than {FEWEST_GENES} genes, chance decides much of the ranking."]
        chance = hypergeometric_tail(overlap.max(), len(self.names), self.longest, asked)
        if chance * len(overlap) <= SIGNIFICANT:
            return []
        return [
            "The list is incoherent in these samples: no TF lists more of its genes than random "
            "genes would give. Do not rely on the scores."
        ]


def _about_tfs(result: Sources, tfs: pd.Index) -> dict[str, Any]:
    """The columns that do not depend on the question."""
    members = result.members.sort_values(["centrality", "tf"], ascending=[False, True])
    names, partners = shown_names(result.labels, members["tf"]), np.full(len(members), "", object)
    for rows in members.groupby("cluster").indices.values():
        central = names[rows[: PARTNERS + 1]].tolist()
        for place, row in enumerate(rows):
            partners[row] = ", ".join((central[:place] + central[place + 1 :])[:PARTNERS])
    named = result.clusters.set_index("cluster")["name"]
    about = members.assign(partners=partners, name=members["cluster"].map(named)).set_index("tf")
    texts = about[["name", "partners"]].astype(object).reindex(tfs, fill_value="")
    return {
        "tf": tfs.to_numpy(dtype=object),
        "symbol": result.labels["symbol"].reindex(tfs).to_numpy(dtype=object),
        "cluster": about["cluster"].astype("Int64").reindex(tfs).array,
        "cluster_name": texts["name"].to_numpy(),
        "partners": texts["partners"].to_numpy(),
    }


def _joined(score: NDArray[Any], binding_p: NDArray[np.float64]) -> dict[str, Any]:
    """Fisher's method on the score's rank and the p-value. By chance, -ln p has a mean of 1."""
    falling = np.sort(-score)
    above, through = (np.searchsorted(falling, -score, side) for side in ("left", "right"))
    evidence = np.nan_to_num(-np.log(binding_p.clip(np.finfo(float).tiny)), nan=1.0)
    mid_rank = (above + through + 1) / 2
    return {"score_rank": above + 1, "combined": evidence - np.log(mid_rank / len(score))}


def _leading_clusters(about: dict[str, Any], names: NDArray[np.object_]) -> list[dict[str, Any]]:
    """The clusters that hold most of the first TFs, each with its members among those."""
    found: dict[int, dict[str, Any]] = {}
    first = about["cluster"][:LEADING_TFS].tolist()
    for number, name, tf in zip(first, about["cluster_name"], names, strict=False):
        if number is not pd.NA:
            found.setdefault(number, {"cluster": number, "name": name, "tfs": []})["tfs"].append(tf)
    return sorted(found.values(), key=lambda one: -len(one["tfs"]))[:LEADING_CLUSTERS]


def notes_of(ranking: pd.DataFrame) -> list[str]:
    """What was asked, and what speaks against the answer."""
    return [ranking.attrs["summary"], *(f"Warning: {said}" for said in ranking.attrs["warnings"])]


def clusters_of(ranking: pd.DataFrame) -> list[str]:
    """A sentence on each leading cluster."""
    return [
        f"Cluster {one['cluster']}{' ({name})'.format(**one) * bool(one['name'])} holds "
        f"{some(one['tfs'], LEADING_TFS)}."
        for one in ranking.attrs["clusters"]
    ]
