"""The network of TFs, weighted by how far their lists overlap."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._base.checks import Whole
from .._base.columns import cells_of
from .._base.errors import InputError
from .._base.keywords import takes
from .._base.matrix import id_order
from .._base.memory import require_room, room
from .._base.options import NetworkOptions
from .._base.progress import OnProgress, progress_of
from .top_genes import TopGenes

MAX_WEIGHT = np.iinfo(np.uint16).max
MAX_K = np.iinfo(np.uint32).max
LINKS_IN_WORDS = {
    "counted": "Two TFs were linked by the number of genes on both their lists.",
    "ranked": "Two TFs were linked by the cosine of their lists, times their length k, where the "
    "gene of rank r counted k + 1 - r and the TF itself k.",
}
Weights = NDArray[np.uint16] | NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """How far the lists of each pair of TFs overlap, from 0 to ``k``, held sparse.

    With counted links a weight is the number of shared genes, and this is the papers' SCCM.

    Attributes
    ----------
    tfs
        The TFs, in id order.
    k
        The most genes that a TF's list could hold.
    offsets, partners, weights
        TF ``t`` has edges to the later TFs ``partners[offsets[t]:offsets[t + 1]]``, with the
        same slice of weights. So each edge is held once.
    shared
        For ranked links, the number of genes shared beside each weight, where it is known.
    """

    tfs: pd.Index
    k: int
    offsets: NDArray[np.uintp]
    partners: NDArray[np.uint32]
    weights: Weights
    shared: NDArray[np.uint16] | None = None

    def __post_init__(self) -> None:
        for array in (self.offsets, self.partners, self.weights):
            array.flags.writeable = False

    @property
    def links(self) -> str:
        """``"counted"`` or ``"ranked"``."""
        return "ranked" if self.weights.dtype.kind == "f" else "counted"

    @classmethod
    def from_frame(cls, square: pd.DataFrame, *, k: int) -> Network:
        """Make a network from a symmetric table of weights.

        Parameters
        ----------
        square
            The same TFs as rows and as columns, in any order. The diagonal is ignored. Whole
            numbers are taken for counted links, and fractions for ranked ones.
        k
            The length of the lists that the weights were counted on.

        Examples
        --------
        >>> ids = ["a", "b", "c"]
        >>> square = pd.DataFrame([[0, 7, 0], [7, 0, 2], [0, 2, 0]], index=ids, columns=ids)
        >>> Network.from_frame(square, k=10)
        Network(3 TFs, 2 edges, k=10)
        """
        if not isinstance(square, pd.DataFrame | np.ndarray) or square.ndim != 2:
            raise InputError(f"from_frame takes a DataFrame, not {type(square).__name__}.")
        square = pd.DataFrame(square)
        if square.shape[0] != square.shape[1]:
            raise InputError("A network must be square, not {} by {}.".format(*square.shape))
        tfs = _in_id_order(square.index)
        rows, columns = (_positions(ids, tfs) for ids in square.axes)
        _refuse_repeats(square.columns.astype(str))
        values = _numbers(square)[np.ix_(np.argsort(rows), np.argsort(columns))]
        np.fill_diagonal(values, 0)
        a, b = np.nonzero(values)
        weights = _checked_weights(values[a, b], a, b, tfs, k)
        for at in np.flatnonzero(weights != values[b, a])[:1]:
            raise InputError(
                f"A network must be symmetric, but {tfs[a[at]]} and {tfs[b[at]]} have the weight "
                f"{weights[at]} one way and {values[b[at], a[at]]:g} the other."
            )
        upper = a < b
        return cls._from_sorted(tfs, k, a[upper], b[upper], weights[upper])

    @classmethod
    def from_edges(cls, edges: pd.DataFrame, *, tfs: Iterable[Any], k: int) -> Network:
        """Make a network from a table such as :meth:`edges` gives.

        Parameters
        ----------
        edges
            The columns ``tf_a``, ``tf_b`` and ``weight``, with each pair at most once. The links
            are ranked if it has ``shared`` too, or weights with fractions.
        tfs
            All TFs, also those without an edge.
        k
            The length of the lists that the weights were counted on.
        """
        if missing := [name for name in ("tf_a", "tf_b", "weight") if name not in edges]:
            raise InputError(f"The table of edges has no column {missing[0]!r}.")
        ids = _in_id_order(tfs if isinstance(tfs, pd.Index) else pd.Index(list(tfs)))
        return cls._from_edges(edges, ids, k)

    @classmethod
    def _from_edges(cls, edges: pd.DataFrame, ids: pd.Index, k: int) -> Network:
        """With the TFs in the order given. Row numbers that became text would sort otherwise."""
        ends = [_positions(pd.Index(edges[name]), ids) for name in ("tf_a", "tf_b")]
        a, b = np.minimum(*ends), np.maximum(*ends)
        weights = _checked_weights(_numbers(edges["weight"]), a, b, ids, k, "shared" in edges)
        order = np.argsort(a * len(ids) + b, kind="stable")
        order = order[((a != b) & (weights > 0))[order]]
        a, b = a[order], b[order]
        for at in np.flatnonzero((a[1:] == a[:-1]) & (b[1:] == b[:-1]))[:1]:
            raise InputError(f"The edge of {ids[a[at]]} and {ids[b[at]]} is listed twice.")
        shared = edges["shared"].to_numpy(np.uint16)[order] if "shared" in edges else None
        return replace(cls._from_sorted(ids, k, a, b, weights[order]), shared=shared)

    @classmethod
    def _from_sorted(
        cls,
        tfs: pd.Index,
        k: int,
        a: NDArray[np.intp],
        b: NDArray[np.intp],
        weights: Weights,
    ) -> Network:
        offsets = np.searchsorted(a, np.arange(len(tfs) + 1)).astype(np.uintp)
        return cls(tfs, int(k), offsets, b.astype(np.uint32), weights)

    def ends(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """The positions in ``tfs`` of both ends of each edge, in the order of ``weights``."""
        counts = np.diff(self.offsets).astype(np.intp)
        return np.arange(len(self.tfs), dtype=np.uint32).repeat(counts), self.partners

    def edges(self) -> pd.DataFrame:
        """One row per linked pair: ``tf_a``, ``tf_b``, ``weight`` and, if ranked, ``shared``."""
        # With the type given, pandas neither inspects nor copies millions of ids.
        a, b = (
            pd.Series(cells_of(self.tfs)[at], dtype=self.tfs.dtype, copy=False)
            for at in self.ends()
        )
        columns = {"tf_a": a, "tf_b": b, "weight": self.weights.astype(self._wide_type)}
        if self.shared is not None:
            columns["shared"] = self.shared.astype(np.int64)
        return pd.DataFrame(columns, copy=False)

    def to_frame(self) -> pd.DataFrame:
        """The weights as a square table of TFs by TFs, with a zero diagonal."""
        square = np.zeros((len(self.tfs), len(self.tfs)), dtype=self._wide_type)
        a, b = self.ends()
        square[a, b] = square[b, a] = self.weights
        return pd.DataFrame(square, index=self.tfs, columns=self.tfs, copy=False)

    @property
    def _wide_type(self) -> np.dtype[Any]:
        return np.result_type(self.weights, np.int64)

    def __reduce__(self) -> tuple[type[Network], tuple[Any, ...]]:
        return type(self), tuple(vars(self).values())

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Network)
            and self.k == other.k
            and self.tfs.equals(other.tfs)
            and np.array_equal(self.offsets, other.offsets)
            and np.array_equal(self.partners, other.partners)
            and np.array_equal(self.weights, other.weights)
        )

    def __repr__(self) -> str:
        return f"Network({len(self.tfs):,} TFs, {len(self.weights):,} edges, k={self.k})"


@takes(NetworkOptions)
def build_network(top: TopGenes, **options: Unpack[NetworkOptions]) -> Network:
    """Weigh, for every pair of TFs, how far their lists overlap.

    Parameters
    ----------
    top
        The result of :func:`top_genes`, for three TFs or more.
    **options
    """
    if not isinstance(top, TopGenes):
        raise InputError(f"build_network takes the result of top_genes, not {type(top).__name__}.")
    with progress_of("Linking TFs", options["progress"]) as on_progress:
        return link_tfs(top, options, on_progress)


def link_tfs(top: TopGenes, options: NetworkOptions, on_progress: OnProgress) -> Network:
    links, threads = options["links"] or _core.usual_links(top.measure), options["threads"]
    refuse_too_few(top.tfs)
    # The estimate takes time, which is spared where even a complete network fits.
    if _core.bytes_to_link(len(top.rows), len(top.tfs) ** 2 // 2) > room(threads):
        edges = _core.expected_edges(top.offsets, top.rows)
        what = f"A network of about {float(f'{edges:.2g}'):,.0f} edges"
        size = _core.bytes_to_link(len(top.rows), edges)
        require_room(size, what, "Use a smaller k or fewer TFs.", threads)
    own_rows = top.genes.get_indexer(top.tfs).astype(np.uintp)
    lists = top.offsets, top.rows
    arrays = _core.link_tfs(top.k, lists, own_rows, top.reliability, links, threads, on_progress)
    return Network(top.tfs, top.k, *arrays)


def _in_id_order(ids: pd.Index) -> pd.Index:
    """Row numbers stay numbers, as they do for a bare array; all other ids become strings."""
    ids = (ids if pd.api.types.is_integer_dtype(ids) else ids.astype(str)).rename(None)
    refuse_too_few(ids)
    _refuse_repeats(ids)
    return ids[id_order(ids)]


def refuse_too_few(tfs: pd.Index) -> None:
    if len(tfs) < 3:
        raise InputError(f"A network needs at least 3 TFs, not {len(tfs)}.")


def _refuse_repeats(ids: pd.Index) -> None:
    if not ids.is_unique:
        raise InputError(f"The network names the TF {ids[ids.duplicated()][0]} twice.")


def _positions(ids: pd.Index, tfs: pd.Index) -> NDArray[np.intp]:
    positions = tfs.astype(str).get_indexer(ids.astype(str))
    if (positions < 0).any():
        raise InputError(f"{ids[positions < 0][0]} has weights but is not among the network's TFs.")
    return positions


def _numbers(table: pd.DataFrame | pd.Series[Any]) -> NDArray[np.float64]:
    try:
        return table.to_numpy(dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"A network's weights must be numbers: {error}.") from None


def _checked_weights(
    values: NDArray[np.float64],
    a: NDArray[np.intp],
    b: NDArray[np.intp],
    tfs: pd.Index,
    k: int,
    ranked: bool = False,
) -> Weights:
    most = min(Whole(1, MAX_K)("k", k), MAX_WEIGHT)
    for at in np.flatnonzero(~((values >= 0) & (values <= most)))[:1]:
        raise InputError(
            f"The weight of {tfs[a[at]]} and {tfs[b[at]]} is {values[at]:g}. A weight says how far "
            f"two lists overlap, so with k={k} it runs from 0 to {most}."
        )
    return values if ranked or (values != np.floor(values)).any() else values.astype(np.uint16)
