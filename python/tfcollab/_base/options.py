"""Every option, declared once: its type, range, help and default.

Keywords, docstrings, checks and command-line flags all follow from here (see keywords.py). Options
that the Rust API has too take their defaults, and the ranges of their numbers, from the core.
Groups come first, and then what each function takes.
"""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Annotated as Has
from typing import Any, TypedDict

from .. import _core
from .checks import Data, File, Flag, Level, Name, Number, OneOf, Several, Whole, Workers
from .keywords import Option, checked

PUBLISHED_MEASURES = tuple(_core.MEASURES)
MEASURES = (_core.WHITENED, _core.COMPONENTS, *PUBLISHED_MEASURES)
ALGORITHMS = (*_core.ALGORITHMS, "affinity")
SPECIES = ("human", "mouse", "arabidopsis", "yeast", "fly", "worm", "zebrafish")

_K, _COLUMN = Whole(1, _core.MAX_K), Name("column")
_SHUFFLES = Whole(20, 10_000, or_zero="with fewer, a lone cluster could never be significant")

_input, _preparing = partial(Option, "Input"), partial(Option, "Preparing")
_search, _clusters = partial(Option, "Top genes"), partial(Option, "Clusters")
_statistics, _settings = partial(Option, "Statistics"), partial(Option, "Settings")
_conditions, _running = partial(Option, "Conditions"), partial(Option, "Running")


# fmt: off
class Preparing(TypedDict, total=False):
    samples: Has[Any, _input(
        Data(), "A sample sheet with one row per sample, which is joined by name.", None)]
    symbols: Has[Any, _input(
        Data(), "A table of gene ids and the symbols to show.", None)]
    species: Has[str | None, _input(
        OneOf(SPECIES), f"Take TFs, symbols and GO processes from: {', '.join(SPECIES)}. "
        "All but human are downloaded once.", None)]
    annotation: Has[Any, _input(
        File(several=True), "Take TFs, symbols and GO sets from a GAF file, or a table such as "
        "TAIR's. There may be several, and tables of aliases.", None)]
    ontology: Has[Any, _input(
        File(), "An OBO file, by which genes also join the ancestors of their terms.", None)]
    layer: Has[str | None, _input(
        Name("layer"), "The layer of an AnnData (raw for its .raw), or a workbook's sheet.", None)]
    columns: Has[str | Sequence[str] | None, _input(
        Several(_COLUMN), "The matrix's columns that hold expression: names, or patterns such as "
        "'*_TPM'.", None, otherwise="they are told by their names and values")]
    normalize: Has[str, _preparing(
        OneOf(("auto", "log", "none")),
        "log scales for depth and logs, none does not, and auto does so for unlogged data.",
        "auto")]
    batch: Has[str | None, _preparing(
        _COLUMN, "Remove each gene's mean in the groups of this sample-sheet column.", None)]
    pseudobulk: Has[str | Sequence[str] | None, _preparing(
        Several(_COLUMN), "Sum the cells that agree in these sample-sheet columns.", None)]
    metacells: Has[int | None, _preparing(
        Whole(3, 1_000_000), "Sum similar cells into about this many metacells.", None)]
    metacells_within: Has[str | Sequence[str] | None, _preparing(
        Several(_COLUMN), "Sample-sheet columns whose groups no metacell may mix.", None)]


class Annotating(TypedDict, total=False):
    gene_sets: Has[Any, _input(
        Data(), "Terms to look for among each cluster's genes: a GMT file or a table of genes and "
        "terms. In Python, also a mapping from terms to genes.", None)]


class Targets(TypedDict, total=False):
    targets: Has[Any, _input(
        Data(), "A table of TFs and the genes that they bind, as from ChIP, DAP-seq or CollecTRI. "
        "In Python, also a mapping from TFs to genes.", None)]
    motifs: Has[Any, _input(
        Data(), "The TFs' binding motifs, from JASPAR or MEME, to look for in promoters.", None)]
    promoters: Has[Any, _input(
        Data(), "For motifs: a FASTA file with the sequence upstream of each gene.", None)]


class Measure(TypedDict, total=False):
    measure: Has[str, _search(
        OneOf(MEASURES), f"How a TF and a gene are scored: {', '.join(MEASURES)}.")]


class AutoMeasure(TypedDict, total=False):
    measure: Has[str, _search(
        OneOf(("auto", *MEASURES)), "How a TF and a gene are scored. auto is components for single "
        "cells, and whitened for other data. The papers' measures give the published method: "
        f"{', '.join(PUBLISHED_MEASURES)}.", "auto")]


class ListLength(TypedDict, total=False):
    k: Has[int, _search(_K, "The most genes on each TF's list.")]


class Scoring(TypedDict, total=False):
    scaled: Has[bool, _search(
        Flag(), "Off gives the raw Theil-Sen slope and the distance covariance, which favour "
        "genes with a wide spread.")]
    absolute: Has[bool, _search(
        Flag(), "Go by the magnitude of a score, so that repressed genes count too.")]


class Linking(TypedDict, total=False):
    links: Has[str | None, _clusters(
        OneOf(_core.LINKS), "counted weighs an edge by the genes that two lists share, and ranked "
        "also by how high they stand.", None,
        otherwise="counted for the papers' measures, and ranked for the others")]


class Algorithm(TypedDict, total=False):
    algorithm: Has[str, _clusters(
        OneOf(ALGORITHMS), f"How the network is split: {', '.join(ALGORITHMS)}.")]
    min_link_share: Has[float, _clusters(
        Number(), "ssga, msga: the share of a cluster's members that a TF must be linked to.")]


class Clustering(TypedDict, total=False):
    min_size: Has[int, _clusters(
        Whole(2, 2**32 - 1), "Smaller clusters are dropped at the end.")]
    edge_threshold: Has[float | None, _clusters(
        Number(), "The weight that a link must exceed.",
        otherwise="half of each TF's second greatest weight; for counted links, the mean weight "
        "plus one standard deviation")]
    edge_level: Has[float | None, _clusters(
        Number(), "That weight, as standard deviations above the mean weight.")]
    weight_share: Has[float, _clusters(
        Number(), "The part of cohesion, from 0 to 1, that is weight and not density.")]
    link_levels: Has[tuple[float, float, float], _clusters(
        Several(Number(), 3), "triple_link: its levels, in standard deviations above the mean.")]
    anchored: Has[bool, _clusters(
        Flag(), "triple_link: a weak link to an early member keeps a TF out.")]
    inflation: Has[float, _clusters(
        Number(), "mcl: from 1.1 to 10; higher values give smaller clusters.")]


class Replicates(TypedDict, total=False):
    replicates: Has[str | None, _statistics(
        _COLUMN, "The sample-sheet column in which replicates share a value, to keep them "
        "together.", None)]


class Testing(TypedDict, total=False):
    permutations: Has[int, _statistics(
        _SHUFFLES, "Null copies for q-values: 0 for no test, or at least 20.")]
    resamples: Has[int, _statistics(
        Whole(0, 10_000), "Random halves of the samples for stability; 0 for none.")]


class Settings(TypedDict, total=False):
    algorithms: Has[Iterable[str], _settings(
        Several(OneOf(ALGORITHMS)), f"Any of {', '.join(ALGORITHMS)}.",
        ("ssga", "msga", "triple_link"))]
    measures: Has[Iterable[str], _settings(
        Several(OneOf(MEASURES)), f"Any of {', '.join(MEASURES)}.", (_core.DEFAULTS["measure"],))]
    ks: Has[Iterable[int], _settings(
        Several(_K), "Lengths of the gene lists.", (_core.DEFAULTS["k"],))]
    min_link_shares: Has[Iterable[float], _settings(
        Several(Number()), "Values of min_link_share, for which only ssga and msga are repeated.",
        (_core.DEFAULTS["min_link_share"],))]
    leading: Has[int, _settings(
        Whole(2, 500), "How many of each setting's first clusters the indices and tests use.", 30)]


class Conditions(TypedDict, total=False):
    by: Has[str | None, _conditions(
        _COLUMN, "For one matrix, the sample-sheet column that holds the conditions.", None)]
    conditions: Has[str | Sequence[str] | None, _conditions(
        Several(Level()),
        "Those to compare, the reference first. One alone is set against all other samples.", None,
        otherwise="all in rising order, after any with a name such as control")]
    all_pairs: Has[bool, _conditions(
        Flag(), "Compare each two conditions, and not only each with the reference.", False)]
    permutations: Has[int, _statistics(
        _SHUFFLES, "Shuffles of the labels for rewiring: 0 for no test, or at least 20.", 200)]


class Seed(TypedDict, total=False):
    seed: Has[int, _running(Whole(0, 2**32 - 1), "Fixes every random choice.")]


class Threads(TypedDict, total=False):
    threads: Has[int | None, _running(
        Whole(1, 1024), "How many threads to use. Results do not change.", None,
        otherwise="all that this process may use", recorded=False)]


class Running(Threads, total=False):
    progress: Has[bool, _running(
        Flag(), "Say on standard error how far long work is.", True, recorded=False)]


class Spreading(TypedDict, total=False):
    executor: Has[Executor | None, _running(
        Workers(), "A concurrent.futures.Executor to spread the repeated searches over, each "
        "worker with so many threads. Results do not change.", None, recorded=False)]


class PrepareOptions(Preparing, ListLength, Seed, Threads): ...
class AssociateOptions(Measure, Scoring, Running): ...
class SearchOptions(Measure, ListLength, Scoring, Running): ...
class NetworkOptions(Linking, Running): ...
class ClusterOptions(Algorithm, Clustering, Seed, Running): ...
class _AfterMeasure(ListLength, Scoring, Linking, Algorithm, Clustering, Seed, Running): ...
class PipelineOptions(Measure, _AfterMeasure): ...
class StatsOptions(PipelineOptions, Testing): ...
class RunOptions(Annotating, Preparing, AutoMeasure, _AfterMeasure, Testing, Replicates,
                 Targets, Spreading): ...
class EvaluateOptions(Preparing, Settings, Scoring, Linking, Clustering, Seed, Running,
                      Spreading): ...
class CompareOptions(Annotating, Preparing, Conditions, AutoMeasure, _AfterMeasure, Replicates,
                     Spreading): ...


def allowed_threads(threads: int | None) -> int | None:
    """The option, checked, for a function that takes no other."""
    return checked(Threads, {"threads": threads})["threads"]
