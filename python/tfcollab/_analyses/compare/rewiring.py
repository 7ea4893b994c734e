"""Whether each TF goes with the same genes in two conditions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._base.blas import one_thread
from ..._base.chunks import Floats, Rows, dense_rows, row_blocks
from ..._base.journal import Journal
from ..._base.keywords import only
from ..._base.matrix import Matrix, Values
from ..._base.options import PipelineOptions, SearchOptions
from ..._base.progress import OnProgress, unreported
from ..._core import q_values
from ..._method.pipeline import Pipeline
from ..._method.search import Search
from ..._prepare.batch import remove_batch
from .conditions import FEWEST_FOR_WIRING, Groups, Pair
from .design import FEWEST_BLOCKS, standard_ranks
from .equalising import Reads, equalise

MOST_SAMPLES, MOST_BLOCKS = 2_000, 100
"""Of more samples some are drawn, and more blocks are joined."""


@dataclass(frozen=True, eq=False)
class Contrast:
    """Two conditions at equal size and level.

    Attributes
    ----------
    samples, blocks
        How many each side has, at least. Without a test there is no block.
    edges
        The positions ``a`` and ``b`` of two TFs, and their weight ``before`` and ``after``.
    levels
        The weight that a link exceeds on each side.
    evidence
        Labellings by TFs: the true one, and then each shuffle.
    """

    samples: int
    blocks: int
    edges: pd.DataFrame
    levels: Sequence[float]
    evidence: Floats | None = None


@dataclass(frozen=True, eq=False)
class Contraster:
    """All that a worker needs in order to contrast any two conditions.

    ``batches`` are the groups of samples whose means are to be removed.
    """

    matrix: Matrix
    tfs: pd.Index
    groups: Groups
    silent: dict[str, NDArray[np.bool_]]
    blocks: Rows
    batches: Rows | None
    reads: Reads | None
    options: PipelineOptions
    shuffles: int

    def __call__(self, pairs: Sequence[Pair], on_progress: OnProgress) -> list[Contrast]:
        contrasts = []
        for pair in pairs:
            contrasts.append(self._contrast(*pair))
            on_progress(len(contrasts) / len(pairs))
        return contrasts

    def _contrast(self, a: str, b: str) -> Contrast:
        if a not in self.groups or b not in self.groups:
            nothing = pd.DataFrame(0, range(0), ["a", "b", "before", "after"])
            return Contrast(0, 0, nothing, (np.nan, np.nan))
        random = np.random.default_rng([self.options["seed"], 1])
        sides = _matched(self.groups[a], self.groups[b], self.blocks, random)
        equal, sides = equalise(self.matrix, sides, self.reads, random)
        heard = ~self.matrix.genes.isin(self.tfs[self.silent[a] | self.silent[b]])
        equal = _only(equal.values[np.flatnonzero(heard)], equal.genes[heard], equal)
        if self.batches is not None:
            equal = without_batches(equal, self.batches[sides.ravel()])

        edges, levels = _networks(equal, self.tfs, self.options)
        blocks = min(len(np.unique(side)) for side in self.blocks[sides])
        if blocks < FEWEST_BLOCKS or not self.shuffles:
            return Contrast(sides.shape[1], 0, edges, levels)
        with one_thread():
            evidence = self._evidence(equal, self.blocks[sides.ravel()], random)
        return Contrast(sides.shape[1], blocks, edges, levels, evidence)

    def _evidence(self, equal: Matrix, blocks: Rows, random: np.random.Generator) -> Floats:
        """The squared changes in a TF's correlations with its top genes, relative to these."""
        search = Search(equal, self.tfs, only(SearchOptions, self.options, measure="spearman"))
        top, size = search.run(None, unreported), len(blocks) // 2
        ranks = np.empty(equal.values.shape, dtype=np.float32)
        for part in row_blocks(len(ranks), 2 * size):
            halves = dense_rows(equal.values, np.arange(len(ranks))[part]).reshape(-1, size)
            ranks[part] = standard_ranks(halves).reshape(-1, 2 * size)

        # Samples by blocks: the matrix that turns what samples add into a difference of means.
        member = pd.get_dummies(pd.factorize(blocks)[0] % MOST_BLOCKS).to_numpy(np.float32)
        difference = member * np.array([[-1], [1]], np.float32).repeat(size, axis=0) / size
        squares = ranks**2 @ difference
        # Ranking each side on its own shrinks a block by its share, which the shuffles undo.
        shrunk = 1 - member.reshape(2, size, -1).mean(axis=1).max(axis=0).clip(max=0.9)
        signs = random.choice([-1, 1], (self.shuffles, len(shrunk))) / shrunk
        signs = np.vstack([np.ones(len(shrunk)), signs])

        evidence = np.zeros((len(signs), len(self.tfs)))
        lists = np.split(top.rows, top.offsets[1:-1].astype(np.intp))
        for at, (tf, genes) in enumerate(zip(search.tf_rows, lists, strict=True)):
            products = ranks[genes] * ranks[tf]
            pooled = products.mean(axis=1, keepdims=True)
            # Genes by blocks: each block's part in the change of each correlation.
            parts = products @ difference - pooled / 2 * (squares[genes] + squares[tf])
            agreement = parts.T @ parts / max((pooled**2).sum(), 1e-9)
            np.fill_diagonal(agreement, 0)  # What each block gives alone is the same by chance.
            evidence[:, at] = (signs @ agreement * signs).sum(axis=1)
        return evidence


def drawn(groups: Groups, seed: int) -> Groups:
    """The conditions that are large enough, and the samples that their wiring is compared on."""
    random = np.random.default_rng([seed, 0])
    return {
        name: own[np.sort(random.permutation(len(own))[:MOST_SAMPLES])]
        for name, own in groups.items()
        if len(own) >= FEWEST_FOR_WIRING
    }


def _matched(a: Rows, b: Rows, blocks: Rows, random: np.random.Generator) -> Rows:
    """As many samples of each, as more give heavier weights: first facing ones, then by block."""
    lots, size = random.random(blocks.max() + 1), min(len(a), len(b))
    sides = []
    for own, other in ((a, b), (b, a)):
        own = random.permutation(own)
        place = pd.Series(own).groupby(blocks[own]).cumcount().to_numpy()
        faces = place < np.bincount(blocks[other], minlength=len(lots))[blocks[own]]
        sides.append(own[np.lexsort((lots[blocks[own]], ~faces))[:size]])
    return np.array(sides)


def without_batches(matrix: Matrix, batches: Rows) -> Matrix:
    """A copy with all its genes. Those that only the batches moved are flat."""
    if np.unique(batches, return_counts=True)[1].max() == 1:
        return matrix
    copy = Matrix(matrix.values.copy(), matrix.genes, matrix.samples)
    left = remove_batch(copy, pd.DataFrame({"batch": batches}), "batch", Journal())
    return left if len(left.genes) == len(matrix.genes) else _only(left.values, left.genes, matrix)


def _only(values: Values, genes: pd.Index, among: Matrix) -> Matrix:
    """A matrix like ``among`` in which these genes have these values, and the others are flat."""
    from scipy.sparse import csr_array

    ends = among.genes.get_indexer(genes), np.arange(len(genes))
    placing = csr_array((np.ones(len(genes)), ends), shape=(len(among.genes), len(genes)))
    placed = placing @ values
    placed = placed if isinstance(placed, np.ndarray) else csr_array(placed).sorted_indices()
    return Matrix(placed, among.genes, among.samples)


def _networks(
    equal: Matrix, tfs: pd.Index, options: PipelineOptions
) -> tuple[pd.DataFrame, list[float]]:
    """The edges of both halves of the samples, and the weight that a link exceeds in each."""
    from scipy.sparse import csr_array

    # Two networks are compared at one level for all TFs, as counted links have it.
    is_set = options["edge_threshold"] is not None or options["edge_level"] is not None
    options = only(
        PipelineOptions, options, algorithm="ssga", **{} if is_set else {"edge_level": 1}
    )
    halves = np.arange(len(equal.samples)).reshape(2, -1)
    outcomes = list(map(Pipeline(equal, tfs, options, halves[0]).run, halves))
    before, after = (
        csr_array((one.weights, one.partners, one.offsets), (len(tfs), len(tfs)), dtype=float)
        for one in (outcome.network for outcome in outcomes)
    )
    both = (before + 1j * after).tocoo()  # As one complex number, both weights of an edge meet.
    edges = {"a": both.row, "b": both.col, "before": both.data.real, "after": both.data.imag}
    return pd.DataFrame(edges), [one.found.levels.authentic for one in outcomes]


def tested(contrasts: Sequence[Contrast], tfs: int) -> tuple[Floats, float | None]:
    """Contrasts by TFs of q-values, NaN without a test; and the p-value of any change at all.

    TFs rise and fall together, so no q-value is taken to be less than that p-value.
    """
    found = np.full((len(contrasts), tfs), np.nan)
    evidence = {at: one.evidence for at, one in enumerate(contrasts) if one.evidence is not None}
    if not evidence:
        return found, None
    together = np.hstack(list(evidence.values()))
    observed, null, best = together[0], together[1:], together.max(axis=1)
    p_value = float(np.mean(best >= best[0]))
    rates = np.maximum(q_values(observed, null.ravel(), len(null)), p_value)
    found[list(evidence)] = np.where(observed > 0, rates, 1).reshape(-1, tfs)
    return found, p_value
