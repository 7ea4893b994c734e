from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol, Self, TypeAlias, TypedDict, final

import numpy as np
from numpy.typing import NDArray

from ._base.progress import OnProgress
from ._method.clusters import Levels
from ._method.network import Network
from ._method.search import View
from ._output.lines import Piece

_Options: TypeAlias = Mapping[str, object]
_Floats: TypeAlias = NDArray[np.float64]
_Weights: TypeAlias = NDArray[np.uint16] | _Floats
"""From 0 to k. Their type tells the links: whole numbers if counted, floats if ranked."""
_Lists: TypeAlias = tuple[NDArray[np.uintp], NDArray[np.uint32], _Floats]
"""Offsets, genes and scores."""
_Edges: TypeAlias = tuple[
    NDArray[np.uintp], NDArray[np.uint32], _Weights, NDArray[np.uint16] | None
]
"""Offsets, partners, weights and, for ranked links, the number of genes shared."""
_Clusters: TypeAlias = tuple[
    NDArray[np.uint32],
    NDArray[np.int64],
    _Floats,
    _Floats,
    _Floats,
    tuple[float, float, float, float],
    float,
    float,
]
"""Members, sizes, mean weights, densities, cohesions, the levels, that of a link, and their cap.

With ranked links and no ``edge_threshold`` the authentic level is 0, as each TF has its own.
"""
_Grouping: TypeAlias = Callable[[NDArray[np.uintp], NDArray[np.uint32], _Weights], list[list[int]]]
"""From offsets, partners and weights to groups of TFs, in place of the algorithm."""
_Repeat: TypeAlias = tuple[Literal["null", "half"], int]

__version__: str

def most_rows(data: bytes, layout: object) -> int: ...
def parse_rows(
    data: bytes, layout: object, missing: list[str], out: _Floats, threads: int | None
) -> tuple[list[str], tuple[int, list[str], int | None] | None]: ...
def describe_columns(values: NDArray[np.float64]) -> NDArray[np.float64]: ...
def rank_columns(values: NDArray[np.float64]) -> NDArray[np.float64]: ...
def scale_and_log(values: _Floats, sizes: _Floats, unit: float, threads: int | None) -> None: ...
def geometric_means(rows: NDArray[np.float64]) -> NDArray[np.float64]: ...
def hypergeometric_tails(cases: _Floats) -> _Floats: ...
def f_tails(ratios: _Floats, fitted: float, left: float) -> _Floats: ...
def move_rows_up(values: _Floats, rows: NDArray[np.uintp]) -> None: ...
def code_texts(cells: NDArray[np.object_]) -> tuple[NDArray[np.signedinteger[Any]], list[str]]: ...
def code_floats(cells: _Floats) -> tuple[NDArray[np.int16], list[float]] | None: ...
def write_lines(
    write: Callable[[bytes], object], rows: int, pieces: Sequence[Piece], threads: int | None
) -> None: ...

DEFAULTS: dict[str, Any]
MAX_K: int
MEASURES: list[str]
"""The papers' measures."""
WHITENED: str
"""The name of the default method, which is taken wherever a measure is."""
COMPONENTS: str
"""That of the method for single cells."""
LINKS: list[str]
ALGORITHMS: list[str]

@final
class Expression:
    """A matrix that keeps its whitening, once a call has needed it. Pickling keeps only the view.

    The values must not change while it is in use. A view of some columns is whitened on its own.
    """

    def __new__(cls, view: View) -> Self: ...
    @property
    def view(self) -> View: ...
    @property
    def is_whitened(self) -> bool: ...
    @property
    def components(self) -> int | None:
        """How many stand out from noise, once a search among them has found that."""

def usual_links(measure: str) -> str:
    """The links that go with a measure, and that the option ``links=None`` stands for."""

def fewest_samples(measure: str) -> int: ...
def bytes_to_list(
    tfs: int, size: tuple[int, int], values: int, options: _Options, threads: int
) -> int: ...
def bytes_to_associate(tfs: int, size: tuple[int, int], values: int, options: _Options) -> int: ...
def bytes_to_link(entries: int, edges: int) -> int: ...
def bytes_to_cluster(tfs: int, edges: int, options: _Options) -> int: ...
def expected_edges(offsets: NDArray[np.uintp], genes: NDArray[np.uint32]) -> int: ...
def instruction_sets() -> list[str]: ...
def top_genes(
    data: Expression | View,
    tfs: NDArray[np.uintp],
    options: _Options,
    threads: int | None,
    on_progress: OnProgress | None,
) -> tuple[*_Lists, _Floats | None]:
    """The lists and, among components, each TF's reliability."""

def associate(
    tfs: View,
    genes: Expression | View,
    options: _Options,
    threads: int | None,
    on_progress: OnProgress | None,
) -> _Floats:
    """All scores. Whitening takes its map from ``genes``, and applies it to both sides."""

def link_tfs(
    k: int,
    lists: tuple[NDArray[np.uintp], NDArray[np.uint32]],
    tfs: NDArray[np.uintp],
    reliability: _Floats | None,
    links: str,
    threads: int | None,
    on_progress: OnProgress | None,
) -> _Edges:
    """The network of some lists. ``tfs`` are the TFs' own numbers among the genes."""

def weight_counts(network: Network) -> NDArray[np.int64]:
    """How many pairs of TFs have each weight from 0 to k, to the nearest whole number."""

def edge_flags(network: Network, options: _Options) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each edge, whether the algorithm takes it for a link, and whether it is authentic."""

def check_cluster_options(options: _Options) -> None: ...
def decompose(
    network: Network,
    options: _Options,
    levels: Levels | None,
    groups: list[list[int]] | None,
    threads: int | None,
    on_progress: OnProgress | None,
) -> _Clusters: ...

class _Subject(Protocol):
    """What is tested, with a label for each column of the view.

    Samples with the same label stay in one half. Beside the options of the pipeline, ``options``
    has ``permutations``, ``resamples`` and ``seed``.
    """

    @property
    def data(self) -> Expression: ...
    @property
    def tfs(self) -> NDArray[np.uintp]: ...
    @property
    def options(self) -> _Options: ...
    @property
    def grouping(self) -> _Grouping | None: ...
    @property
    def replicates(self) -> NDArray[np.uintp] | None: ...

class _Assessment(TypedDict, total=False):
    """The first group is there if null copies were made, and the second if halves were."""

    statistic: _Floats
    q_value: _Floats
    null_copy: NDArray[np.int64]  # From 0. This and the next three have an entry per null cluster.
    null_size: NDArray[np.int64]
    null_mean_weight: _Floats
    null_statistic: _Floats
    null_weight_counts: _Floats  # The mean of the copies' weight_counts.

    stability: _Floats
    stability_error: _Floats  # Over splits; NaN if there is only one.
    support: _Floats  # For each member.
    halves: list[NDArray[np.int32]]  # Each TF's cluster, or 0.

def plan_repeats(
    subject: _Subject, threads: int | None
) -> tuple[list[_Repeat], str | None, str | None]:
    """The repeats to make, why there will be no q-values, and why no stability."""

def bytes_to_repeat(subject: _Subject, repeats: Sequence[_Repeat], edges: int, threads: int) -> int:
    """At most, beside what ``subject.data`` holds already, if a network has so many edges."""

def run_repeats(
    subject: _Subject,
    repeats: Sequence[_Repeat],
    levels: Levels,
    threads: int | None,
    on_progress: OnProgress | None,
) -> list[object]:
    """An outcome for each repeat, which can be pickled. ``levels`` are the observed ones."""

def combine_repeats(
    subject: _Subject,
    lists: _Lists,
    clusters: tuple[NDArray[np.uint32], NDArray[np.int64], _Floats],
    outcomes: Sequence[object],
    threads: int | None,
) -> _Assessment:
    """Tests the observed members, sizes and mean weights against outcomes in any order."""

def q_values(observed: _Floats, null: _Floats, copies: int) -> _Floats:
    """For each observed statistic, the least false discovery rate of a bar that it reaches."""

def find_replicates(
    matrix: View, threads: int | None, on_progress: OnProgress | None
) -> NDArray[np.uintp]: ...
def motif_targets(
    motifs: list[tuple[str, list[list[float]]]],
    promoters: list[bytes],
    share: float,
    threads: int | None,
    on_progress: OnProgress | None,
) -> list[NDArray[np.uint32]]: ...
