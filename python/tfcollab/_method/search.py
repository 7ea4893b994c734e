"""Scores of TFs with genes: all of them, or each TF's best."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._base.chunks import Rows
from .._base.errors import InputError, NotFiniteError
from .._base.keywords import takes
from .._base.matrix import Matrix, as_matrix, id_order, sample_order, text_ids
from .._base.memory import most_threads, require_room
from .._base.options import PUBLISHED_MEASURES, AssociateOptions, SearchOptions
from .._base.progress import OnProgress, progress_of
from .top_genes import TopGenes

_IN_WORDS = {
    "whitened": "Pearson's correlation of whitened profiles",
    "components": "score",
    "spearman": "Spearman's rank correlation",
    "pearson": "Pearson's correlation",
    "kendall": "Kendall's tau-b",
    "weighted_rank": "weighted rank correlation",
    "hoeffding": "Hoeffding's D",
    "theil_sen": "Theil-Sen slope",
    "rank_theil_sen": "Theil-Sen slope of ranks",
    "distance": "distance correlation",
}
_PROFILES = {
    "whitened": "Each gene's z-scores were damped (asinh(z/2)) and whitened by (C + I)^-1/2, where "
    "C is the covariance between samples, scaled to a mean eigenvalue of 1. ",
    "components": "Each gene was ranked, and its trend with the number of genes detected in a cell "
    "was removed. Of the 4,000 most detected genes that are not TFs, up to 50 principal components "
    "above the Marchenko-Pastur edge were kept. A TF and a gene were scored by the products of "
    "their correlations with each component, over its standard deviation. A TF whose correlations "
    "did not exceed noise (chi-squared, p < 0.01) had no list, and ranked links were discounted by "
    "the share of noise in both TFs. ",
}
_UNSCALED = {"theil_sen": "unscaled Theil-Sen slope", "distance": "distance covariance"}


class View(NamedTuple):
    """A matrix as the core reads it, and the rows and columns to use (None for all).

    If batch means were removed, it has the ``batches`` of those columns, and the share of ``zeros``
    before.
    """

    values: object
    rows: NDArray[np.uintp] | None = None
    columns: NDArray[np.uintp] | None = None
    batches: NDArray[np.uintp] | None = None
    zeros: float | None = None

    @classmethod
    def of(cls, matrix: Matrix, rows: Any = None, columns: Any = None) -> View:
        def positions(chosen: Any) -> NDArray[np.uintp] | None:
            return None if chosen is None else _plain(chosen, np.uintp)

        values = matrix.values
        if isinstance(values, np.ndarray):
            stored: object = np.require(values, requirements="A")
        else:
            indices = _plain(values.indices, np.int32).view(np.uint32)
            data = _plain(values.data, np.float64)
            stored = (values.shape[1], positions(values.indptr), indices, data)
        view = cls(stored, positions(rows), positions(columns))
        if matrix.batches is None:
            return view
        labels = matrix.batches.labels[slice(None) if columns is None else columns]
        return view._replace(batches=positions(labels), zeros=1 - matrix.detection.mean())


class Search:
    """A search that is ready to run on all samples or on some.

    ``order`` puts the rows of the matrix in id order, unless they are already.
    """

    def __init__(
        self, matrix: Matrix, tfs: Iterable[Any], options: SearchOptions, order: Rows | None = None
    ) -> None:
        if not matrix.genes.is_unique:
            repeated = matrix.genes[matrix.genes.duplicated()][0]
            raise InputError(f"The gene {repeated} has several rows. prepare keeps one of each.")
        self.matrix, self.options, self.order = matrix, options, order
        self.genes = matrix.genes if order is None else matrix.genes.take(order)
        self.tf_rows = _find_rows(self.genes, tfs, labelled=matrix.labelled)
        """The TFs' positions in ``genes``, in rising order."""
        self.tfs = self.genes.take(self.tf_rows.astype(np.intp))

    @cached_property
    def data(self) -> _core.Expression:
        """With the samples in their own order, which random draws and sums of floats rest on.

        The core keeps the whitening or the components here, for the statistics to use again.
        """
        order = sample_order(self.matrix.samples)
        in_order = np.array_equal(order, np.arange(len(order)))
        return _core.Expression(View.of(self.matrix, self.order, None if in_order else order))

    def require_room(self, samples: Rows | None = None) -> None:
        """The core also checks its limits here."""
        size = len(self.genes), len(self.matrix.samples if samples is None else samples)
        what = "Searching {:,} genes by {:,} samples".format(*size)
        what += f" for the top {self.options['k']:,} of {len(self.tfs):,} TFs"
        advice = "Allow more memory, or use a smaller k or fewer threads, samples or TFs."
        threads = self.options["threads"]
        values = self.matrix.values.size  # Of a sparse matrix, those that it stores.
        needed = _core.bytes_to_list(
            len(self.tfs), size, values, self.options, most_threads(threads)
        )
        require_room(needed, what, advice, threads)

    def run(self, samples: Rows | None, on_progress: OnProgress) -> TopGenes:
        """On all samples or on these, which are then whitened on their own."""
        self.require_room(samples)
        measure, threads = self.options["measure"], self.options["threads"]
        # The papers' measures are quickest on the columns as they lie.
        data = _core.Expression(View.of(self.matrix, self.order, samples))
        if samples is None and measure not in PUBLISHED_MEASURES:
            data = self.data
        try:
            lists = _core.top_genes(data, self.tf_rows, self.options, threads, on_progress)
        except NotFiniteError as error:
            row, column = error.args
            columns = data.view.columns
            sample = self.matrix.samples[column if columns is None else columns[column]]
            raise _not_finite(self.genes[row], sample) from None
        return TopGenes(self.tfs, self.genes, measure, self.options["k"], *lists)


def search_method(options: SearchOptions) -> str:
    measure = (_IN_WORDS if options["scaled"] else _IN_WORDS | _UNSCALED)[options["measure"]]
    extreme = "largest absolute" if options["absolute"] else "highest positive"
    listed = f"For each TF, up to {options['k']:,} genes with the {extreme} {measure} were listed."
    return _PROFILES.get(options["measure"], "") + listed


@takes(SearchOptions)
def top_genes(expression: Any, tfs: Iterable[Any], **options: Unpack[SearchOptions]) -> TopGenes:
    """Find each TF's most associated genes, exactly.

    Only scores above 0 enter a list, and equal scores are listed in id order. Other TFs count as
    genes. A constant gene has no score, and so is on no list.

    Parameters
    ----------
    expression
        Genes by samples: a DataFrame, an array or a SciPy sparse matrix; or an AnnData. The
        values are used as given; see :func:`prepare`.
    tfs
        Ids of rows of ``expression``, or row numbers if it has no ids.
    **options

    Examples
    --------
    >>> values = [[1, 2, 3, 4, 5], [2, 1, 4, 3, 5], [1, 2, 3, 5, 4], [5, 4, 3, 2, 1]]
    >>> top_genes(values, [0], k=3).to_frame()
       tf  gene  rank  score
    0   0     2     1    0.9
    1   0     1     2    0.8
    """
    matrix = as_matrix(expression)
    in_order = matrix.genes.is_monotonic_increasing
    search = Search(matrix, tfs, options, None if in_order else id_order(matrix.genes))
    with progress_of("Searching", options["progress"]) as on_progress:
        return search.run(None, on_progress)


@takes(AssociateOptions)
def associate(a: Any, b: Any, **options: Unpack[AssociateOptions]) -> Any:
    """Score every row of ``a``, as a TF, with every row of ``b``.

    Parameters
    ----------
    a, b
        Matrices as for :func:`top_genes`, or single profiles, over the same samples. If both name
        their samples, these are matched by name. Both are whitened as the genes of ``b`` say.
    **options

    Returns
    -------
    DataFrame or ndarray
        Rows of ``a`` by rows of ``b``, labelled if either is. A constant profile scores NaN.

    Examples
    --------
    >>> associate([[1, 2, 3, 4, 5]], [[1, 2, 3, 5, 4], [5, 4, 3, 2, 1]], measure="kendall")
    array([[ 0.8, -1. ]])
    """
    threads = options["threads"]
    tfs, genes = as_matrix(_as_rows(a), name="a"), as_matrix(_as_rows(b), name="b")
    columns = _same_samples(tfs.samples, genes.samples)
    what = f"Scoring all {len(tfs.genes):,} by {len(genes.genes):,} pairs"
    size = _core.bytes_to_associate(len(tfs.genes), genes.values.shape, genes.values.size, options)
    require_room(size, what, "Use top_genes, or fewer rows.", threads)
    with progress_of("Scoring", options["progress"]) as on_progress:
        try:
            views = View.of(tfs), View.of(genes, columns=columns)
            scores = _core.associate(*views, options, threads, on_progress)
        except NotFiniteError as error:
            row, column = error.args
            raise _not_finite([*tfs.genes, *genes.genes][row], tfs.samples[column]) from None
    if options["absolute"]:
        np.abs(scores, out=scores)
    if tfs.labelled or genes.labelled:
        return pd.DataFrame(scores, index=_labels(a, tfs), columns=_labels(b, genes), copy=False)
    return scores


def _plain(values: Any, dtype: Any) -> NDArray[Any]:
    return np.require(np.asarray(values, dtype=dtype), requirements=["C", "A"])


def _find_rows(genes: pd.Index, tfs: Iterable[Any], *, labelled: bool) -> NDArray[np.uintp]:
    if isinstance(tfs, str | bytes | pd.DataFrame) or not isinstance(tfs, Iterable):
        raise InputError(f"tfs must be a list of ids, not a {type(tfs).__name__}.")
    if isinstance(tfs, np.ndarray) and tfs.ndim != 1:
        raise InputError(f"tfs must be a list of ids, not an array of {tfs.ndim} dimensions.")
    wanted = pd.Index(tfs if isinstance(tfs, np.ndarray) else list(tfs), tupleize_cols=False)
    if wanted.empty:
        raise InputError("No TF was given.")
    if not labelled and wanted.inferred_type != "integer":
        raise InputError(f"This matrix has no ids, so tfs must be row numbers, not {wanted[0]!r}.")
    rows = genes.get_indexer(text_ids(wanted) if labelled else wanted)
    if (missing := wanted[rows < 0]).size:
        raise InputError(
            f"{len(missing):,} of {len(wanted):,} TFs are not in the matrix, such as {missing[0]}."
            + (" prepare matches ids, and sets the rest aside." if labelled else "")
        )
    return np.flatnonzero(np.bincount(rows)).astype(np.uintp)


def _as_rows(profiles: Any) -> Any:
    if isinstance(profiles, pd.Series):
        return profiles.to_frame().T
    if isinstance(profiles, np.ndarray):
        return profiles[np.newaxis] if profiles.ndim == 1 else profiles
    is_flat = isinstance(profiles, list | tuple) and all(map(np.isscalar, profiles[:1]))
    return [profiles] if is_flat else profiles


def _same_samples(ours: pd.Index, theirs: pd.Index) -> NDArray[np.intp] | None:
    """Where ``theirs`` has each of ``ours``; None if they go by position."""
    if any(isinstance(names, pd.RangeIndex) for names in (ours, theirs)) or ours.equals(theirs):
        return None
    if (lone := ours.symmetric_difference(theirs)).size:
        raise InputError(f"a and b must have the same samples, but only one has {lone[0]}.")
    if not (ours.is_unique and theirs.is_unique):
        raise InputError("a and b differ in the order of their samples, and some names repeat.")
    return theirs.get_indexer(ours)


def _labels(given: Any, matrix: Matrix) -> pd.Index:
    """A DataFrame's own labels, which need not be text."""
    return given.index if isinstance(given, pd.DataFrame) else matrix.genes


def _not_finite(gene: object, sample: object) -> InputError:
    return InputError(
        f"The value in row {gene}, column {sample} is missing or infinite. "
        "prepare fills missing values."
    )
