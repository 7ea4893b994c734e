from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._base.progress import OnProgress
from ._method.clusters import Levels
from ._method.network import Network
from ._method.search import View

_Options: TypeAlias = Mapping[str, object]

__version__: str

def parse_rows(
    data: bytes, layout: object, missing: list[str], out: NDArray[np.float64]
) -> tuple[list[str], tuple[int, list[str], int | None] | None]: ...
def log2_plus_one(values: NDArray[np.float64]) -> None: ...
def geometric_means(rows: NDArray[np.float64]) -> NDArray[np.float64]: ...

DEFAULTS: dict[str, Any]
MAX_K: int
MEASURES: list[str]
ALGORITHMS: list[str]

def fewest_samples(measure: str) -> int: ...
def bytes_to_list(tfs: int, size: tuple[int, int], options: _Options, threads: int) -> int: ...
def bytes_to_associate(tfs: int, size: tuple[int, int], options: _Options) -> int: ...
def bytes_to_link(entries: int, edges: int) -> int: ...
def bytes_to_cluster(tfs: int, edges: int, options: _Options) -> int: ...
def expected_edges(offsets: NDArray[np.uintp], genes: NDArray[np.uint32]) -> int: ...
def instruction_sets() -> list[str]: ...
def top_genes(
    matrix: View,
    tfs: NDArray[np.uintp],
    options: _Options,
    threads: int | None,
    on_progress: OnProgress | None,
) -> tuple[NDArray[np.uintp], NDArray[np.uint32], NDArray[np.float64]]: ...
def associate(
    tfs: View, genes: View, options: _Options, threads: int | None, on_progress: OnProgress | None
) -> NDArray[np.float64]: ...
def build_network(
    k: int,
    offsets: NDArray[np.uintp],
    genes: NDArray[np.uint32],
    threads: int | None,
    on_progress: OnProgress | None,
) -> tuple[NDArray[np.uintp], NDArray[np.uint32], NDArray[np.uint16]]: ...
def check_cluster_options(options: _Options) -> None: ...
def decompose(
    network: Network,
    options: _Options,
    levels: Levels | None,
    groups: list[list[int]] | None,
    threads: int | None,
    on_progress: OnProgress | None,
) -> tuple[
    NDArray[np.uint32],
    NDArray[np.int64],
    NDArray[np.float64],
    NDArray[np.float64],
    NDArray[np.float64],
    tuple[float, float, float, float],
    float,
    float,
]: ...
def find_replicates(
    matrix: View, threads: int | None, on_progress: OnProgress | None
) -> NDArray[np.uintp]: ...
def null_top_genes(
    matrix: View,
    tfs: NDArray[np.uintp],
    options: _Options,
    shuffles: tuple[list[list[list[int]]], int, list[int]],
    threads: int | None,
    on_progress: OnProgress | None,
) -> list[tuple[NDArray[np.uintp], NDArray[np.uint32], NDArray[np.float64]]]: ...
