"""Evidence that a TF binds near some genes: measured targets, or its motif in their promoters."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._base.digests import file_checksum
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.options import RunOptions
from .._base.progress import progress_of
from .._base.tails import hypergeometric_tail
from .._base.wording import count, examples
from .._prepare.gene_names import GeneNames
from .._prepare.matching import match_columns
from ..io._columns import incidence
from ..io._motifs import read_motifs, read_promoters
from ..io._targets import read_targets
from .annotation import ones
from .names import Directory

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SOURCES = ("targets", "motifs", "promoters")
TARGET_SHARE = 0.05
FEWEST_PROMOTERS, LONGEST_PROMOTER = 20, 1_000_000
_WORDS = re.compile(r"[^\s|;,:=()/]+")
# Around a TF's name: JASPAR's MA0004.1.Arnt, and HOCOMOCO's AHR_HUMAN.H11MO.0.B.
_STEM = re.compile(r"(?:[A-Z]{2}\d{4}\.\d+[._])?([^._]*)")
_TEST = "The genes' overlap with each TF's targets was tested with the hypergeometric distribution."


@dataclass(frozen=True, eq=False)
class Binding:
    """``holds`` is 1 for a TF's targets, which could have been any of the ``possible`` genes."""

    tfs: pd.Index
    genes: pd.Index
    holds: csr_array
    possible: NDArray[np.bool_]

    @classmethod
    def from_tables(
        cls, tfs: pd.Index, genes: pd.Index, targets: pd.DataFrame, possible: pd.DataFrame
    ) -> Binding:
        ends = (
            tfs.get_indexer(pd.Index(targets["tf"])),
            genes.get_indexer(pd.Index(targets["gene"])),
        )
        return cls(tfs, genes, ones(*ends, len(tfs), len(genes)), genes.isin(possible["gene"]))

    def tables(self) -> dict[str, pd.DataFrame]:
        tfs, genes = self.holds.sorted_indices().nonzero()
        return {
            "targets": pd.DataFrame({"tf": self.tfs[tfs], "gene": self.genes[genes]}),
            "possible_targets": pd.DataFrame({"gene": self.genes[self.possible]}),
        }

    def evidence(self, tfs: NDArray[Any], bound: NDArray[Any], asked: Any) -> dict[str, Any]:
        """Columns for these TFs, which bind so many of the ``asked`` possible targets.

        They have gaps for a TF whose targets are not known.
        """
        total, known = int(self.possible.sum()), np.diff(self.holds.indptr)[tfs].astype(np.int64)
        bound, expected = bound.astype(np.int64), known * asked / total
        p = np.where(known > 0, hypergeometric_tail(bound, total, known, asked), np.nan)
        return {
            "bound": pd.arrays.IntegerArray(bound, known == 0),
            "binding_fold": bound / np.where(expected > 0, expected, np.nan),
            "binding_p": p,
        }

    def of_members(self, members: pd.DataFrame, shared: pd.DataFrame) -> pd.DataFrame:
        """With how far each member's targets are its cluster's shared genes."""
        clusters = members["cluster"].to_numpy()
        rows = self.genes.get_indexer(pd.Index(shared["gene"]))
        kept, height = self.possible[rows], clusters.max(initial=0) + 1
        drawn = ones(shared["cluster"].to_numpy()[kept], rows[kept], height, len(self.genes))
        tfs = self.tfs.get_indexer(pd.Index(members["tf"]))
        bound = np.diff(self.holds[tfs].multiply(drawn[clusters]).tocsr().indptr)
        return members.assign(**self.evidence(tfs, bound, np.diff(drawn.indptr)[clusters]))


def read_binding(
    options: RunOptions, labels: pd.DataFrame, tfs: pd.Index, journal: Journal
) -> Binding | None:
    """From ``targets``, or from ``motifs`` and ``promoters``."""
    targets, motifs, promoters = options["targets"], options["motifs"], options["promoters"]
    if (motifs is None) != (promoters is None):
        raise InputError("motifs are looked for in promoters, so give both or neither.")
    if targets is None and motifs is None:
        return None
    if targets is not None and motifs is not None:
        raise InputError("Give either targets, or motifs and promoters.")
    tfs, genes = tfs.astype(str), labels.index.astype(str)
    names = Directory(labels.set_axis(genes), tfs)
    if targets is None:
        holds, possible = _scanned(options, names, journal)
    else:
        holds, possible = _listed(targets, names, journal), np.ones(len(genes), bool)
    return Binding(tfs, genes, holds.astype(bool).astype(np.int32), possible)


def _listed(source: Any, names: Directory, journal: Journal) -> csr_array:
    among = GeneNames.of_labels(names.labels)
    listed = read_targets(source, among.find, set(names.tfs))
    sets = among.within(listed, "the targets")
    holds: csr_array = _owners(sets.terms, names, "set of targets", journal) @ sets.holds
    journal.warnings += sets.warnings
    journal.steps.append(
        f"Using {count(holds.nnz, 'pair')} of a TF and its target. Of {len(listed.genes):,} "
        f"targets listed, {len(np.unique(sets.holds.indices)):,} are among the genes analysed."
    )
    journal.methods.append(f"The TFs' targets were taken from a table. {_TEST}")
    return holds


def _scanned(
    options: RunOptions, names: Directory, journal: Journal
) -> tuple[csr_array, NDArray[np.bool_]]:
    motifs = read_motifs(options["motifs"])
    owners = _owners([motif.title for motif in motifs], names, "motif", journal)
    used = np.unique(owners.indices)
    rows, promoters = _promoters(options["promoters"], names, journal)
    with progress_of("Scanning promoters", options["progress"]) as on_progress:
        wanted = [(motifs[at].title, motifs[at].counts) for at in used]
        found = _core.motif_targets(
            wanted, promoters, TARGET_SHARE, options["threads"], on_progress
        )
    motif = used.repeat(list(map(len, found)))
    matched = ones(motif, rows[np.concatenate(found)], len(motifs), len(names.labels))
    journal.methods.append(
        f"A TF's targets were the {TARGET_SHARE:.0%} of promoters with the best log-odds match to "
        f"its motif on either strand, with all that tied. {_TEST}"
    )
    return owners @ matched, np.isin(np.arange(len(names.labels)), rows)


def _owners(titles: Sequence[str], names: Directory, what: str, journal: Journal) -> csr_array:
    """TFs by titles: who is named in each. An id beats a symbol, and FOS::JUN names two."""
    words = [[w for w in _WORDS.findall(title)[:4] if w != "NA"] for title in titles]
    stems = [[m[1] for word in some if (m := _STEM.match(word))] for some in words]
    whole = [[title] for title in titles]
    found = names.of_tfs({word for some in (*whole, *words, *stems) for word in some})
    tfs = set(names.tfs)

    def named(*ways: list[str]) -> list[str]:
        for way in (ways[0], [word for word in ways[1] if word in tfs], *ways[1:]):
            if genes := [gene for word in way for gene in found.get(word, ())]:
                return [gene for gene in genes if gene in tfs]
        return []

    owners: csr_array = incidence(map(named, whole, words, stems), names.tfs)[1].T.tocsr()
    if not owners.nnz:
        raise InputError(
            f"No {what} ({examples(titles)}) is named after one of the TFs "
            f"({examples(names.tfs)}). Use the same ids, or add a table of symbols."
        )
    journal.steps.append(
        f"Found a {what} for {np.count_nonzero(np.diff(owners.indptr)):,} of {len(tfs):,} TFs; "
        f"{len(titles) - len(np.unique(owners.indices)):,} of {len(titles):,} name no TF."
    )
    return owners


def _promoters(
    source: Any, names: Directory, journal: Journal
) -> tuple[NDArray[np.intp], list[bytes]]:
    """The genes that have a promoter, by the word of the headers that names most of them."""
    headers, sequences = read_promoters(source)
    words = zip_longest(*(_WORDS.findall(header)[:12] for header in headers), fillvalue="")
    columns = [headers, *words]
    matched = list(zip(columns, match_columns(columns, names.lookups), strict=True))
    # Coordinates can pass for Entrez ids, so the first word that does nearly as well is taken.
    most = max(matches.size for _, matches in matched)
    ids, matches = next(pair for pair in matched if pair[1].size >= 0.9 * most)
    of_gene: dict[str, set[bytes]] = {}
    for name, sequence in zip(ids, sequences, strict=True):
        for gene in matches.found.get(name, ()):
            of_gene.setdefault(gene, set()).add(sequence)
    genes = names.labels.index
    if max(map(len, sequences)) > LONGEST_PROMOTER:
        raise InputError(
            f"The promoters hold a sequence of over {LONGEST_PROMOTER:,} bases, as a genome does. "
            "Give the 500 to 2,000 bases upstream of each gene, under its id."
        )
    if len(of_gene) < FEWEST_PROMOTERS:
        raise InputError(
            f"Only {len(of_gene)} of the promoters ({examples(headers)}) are named after a gene of "
            f"the matrix ({examples(genes)}). Use the same ids, or add a table of symbols."
        )
    covered = f"Found a promoter for {len(of_gene):,} of the {len(genes):,} genes analysed."
    (journal.steps if 2 * len(of_gene) > len(genes) else journal.warnings).append(covered)
    journal.warnings += matches.warnings("the promoters")
    # No site spans an N, so a gene with several promoters gets the best of them.
    joined = [b"N".join(several) for several in of_gene.values()]
    return genes.get_indexer(pd.Index(list(of_gene))), joined


def binding_inputs(options: RunOptions, binding: Binding | None) -> dict[str, Any]:
    """A file is described by its bytes, and a table in memory as it was used."""
    described = {}
    for name in SOURCES if binding else ():
        source = options.get(name)
        if isinstance(source, str | PathLike):
            described[name] = file_checksum(Path(source).expanduser())
        elif binding and source is not None:
            as_used = binding.tables()["targets"].to_csv(lineterminator="\n")
            described[name] = {"file": None, "sha256": hashlib.sha256(as_used.encode()).hexdigest()}
    return described
