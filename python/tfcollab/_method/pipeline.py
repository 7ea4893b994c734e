"""The chain from prepared data to clusters. Every analysis goes through it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .. import _core
from .._base.chunks import Rows
from .._base.keywords import only
from .._base.matrix import Matrix
from .._base.options import PipelineOptions
from .._base.progress import Watch, unwatched
from .._base.wording import count
from . import affinity
from .clusters import Clustering, clustering_method, find_clusters
from .network import LINKS_IN_WORDS, Network, link_tfs, refuse_too_few
from .search import Search, search_method
from .top_genes import TopGenes, shortened

SEARCHING, LINKING, CLUSTERING = "Searching", "Linking TFs", "Clustering"
FEWEST_CELLS, LEAST_ZEROS = 300, 0.7


def usual_measure(matrix: Matrix) -> str:
    """What ``auto`` stands for. Whitening would lift the noise of single cells."""
    is_cells = len(matrix.samples) >= FEWEST_CELLS and 1 - matrix.detection.mean() > LEAST_ZEROS
    return _core.COMPONENTS if is_cells else _core.WHITENED


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one pass through the pipeline found."""

    options: PipelineOptions
    top: TopGenes
    network: Network
    found: Clustering

    @property
    def warnings(self) -> list[str]:
        top, short = self.top, self.top.lengths < self.top.k
        if top.reliability is not None:
            short &= top.reliability > 0
        if not short.any():
            return []
        return [
            f"For {short.sum():,} of {len(short):,} TFs, fewer than {top.k:,} genes score above 0, "
            f"so their lists are shorter (the shortest has {top.lengths.min():,})."
        ]

    def methods(self, *, own_levels: bool = True) -> list[str]:
        """Each stage's sentence. Without ``own_levels``, they hold for other samples too."""
        links, found = self.network.links, self.found if own_levels else None
        clustering = clustering_method(self.options, links, found)
        return [search_method(self.options), LINKS_IN_WORDS[links], clustering]


class Pipeline:
    """Lists, network and clusters for a prepared matrix, whose rows are in id order.

    Making one checks its limits, so that no long work ends in a refusal. It pickles, with the
    data, for an executor. ``samples`` are the columns to use, or None for all. Its ``options``
    leave nothing open: they name the measure and the links that it uses.
    """

    def __init__(
        self, matrix: Matrix, tfs: pd.Index, options: Mapping[str, Any], samples: Rows | None = None
    ) -> None:
        measure = usual_measure(matrix) if options["measure"] == "auto" else options["measure"]
        links = options["links"] or _core.usual_links(measure)
        self.options = only(PipelineOptions, options, measure=measure, links=links)
        self.samples, self.is_auto = samples, options["measure"] == "auto"
        self.search = Search(matrix, tfs, self.options)
        refuse_too_few(self.search.tfs)
        self.search.require_room(samples)
        if self.options["algorithm"] == "affinity":
            affinity.check_size(len(self.search.tfs))

    def run(self, samples: Rows | None = None, *, watch: Watch = unwatched) -> Outcome:
        """On its own samples, or on these."""
        return next(self.variants([self.options], samples, watch=watch))

    def variants(
        self,
        settings: Sequence[PipelineOptions],
        samples: Rows | None = None,
        *,
        watch: Watch = unwatched,
    ) -> Iterator[Outcome]:
        """From one search, the outcomes of settings that cluster otherwise or have a lower k."""
        with watch(SEARCHING) as on_progress:
            top = self.search.run(self.samples if samples is None else samples, on_progress)
        earlier = None
        for options in settings:
            yield (earlier := _finish(top, options, watch, earlier))

    @property
    def is_of_cells(self) -> bool:
        return self.options["measure"] == _core.COMPONENTS

    def steps(self, outcome: Outcome) -> list[str]:
        """Why it took its measure and, for cells, how much stood out from noise."""
        matrix, reliability, said = self.search.matrix, outcome.top.reliability, []
        if self.is_auto:
            said.append(
                f"Chose the measure {self.options['measure']}: with {len(matrix.samples):,} "
                f"columns and {1 - matrix.detection.mean():.0%} zeros, the data is "
                f"{'' if self.is_of_cells else 'not '}taken for single cells."
            )
        if reliability is not None and (found := self.search.data.components) is not None:
            said.append(
                f"Found {count(found, 'component')} above the noise, and "
                f"{(reliability > 0).sum():,} of {len(reliability):,} TFs that follow them. "
                "The other TFs have no list."
            )
        return said

    def warnings(self, outcome: Outcome) -> list[str]:
        """The outcome's, and for cells those that take the data to tell."""
        said = outcome.warnings
        if self.is_of_cells and self.search.data.components == 0:
            said.append(
                "No component stands out from noise: beyond their depth, the cells do not differ "
                "enough to tell TFs apart. Use more cells, or more kinds of them."
            )
        elif self.is_of_cells and self.search.matrix.detection.mean() > 0.5:
            said.append(
                "The measure components is for single cells, and most of these values are not "
                "zero. In other data, its q-values take groups of samples for real programmes."
            )
        return said

    @property
    def grouping(self) -> affinity.Grouping | None:
        """For the core, which follows this chain itself for null copies and halves."""
        if self.options["algorithm"] != "affinity":
            return None
        return affinity.Grouping(self.search.tfs, self.options["k"], self.options["seed"])


def _finish(
    top: TopGenes, options: PipelineOptions, watch: Watch, earlier: Outcome | None
) -> Outcome:
    if earlier is not None and earlier.top.k == options["k"]:
        top, network = earlier.top, earlier.network
    else:
        top = shortened(top, options["k"])
        with watch(LINKING) as on_progress:
            network = link_tfs(top, options, on_progress)
    with watch(CLUSTERING) as on_progress:
        found = find_clusters(network, options, on_progress)
    return Outcome(options, top, network, found)
