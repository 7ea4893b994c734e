"""Finding the TFs in the matrix, which also tells which way round the matrix is."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import text_ids
from .._base.options import Preparing
from .._base.wording import count, examples, listed, some
from ..io._gene_sets import GeneSets
from ..io._names import names_ids, names_symbols, plain
from ..io._source import Source
from ..io._tf_lists import TfList, names_tfs, read_symbols, read_tfs
from .gene_names import GeneNames
from .genes import best_first
from .matching import Matches, match_columns
from .prepared import Prepared
from .reference import TF_ACTIVITY, Reference

LEAST_TFS = 3


@dataclass(frozen=True)
class Lists:
    """What the user gave to tell the TFs and to name the genes."""

    tfs: TfList | None
    symbols: pd.DataFrame | None
    reference: Reference | None

    @classmethod
    def read(cls, tfs: Any, options: Preparing) -> Lists:
        if tfs is None and not (options["species"] or options["annotation"]):
            raise InputError("tfs is missing. Give a list of TFs, a species or an annotation file.")
        symbols = options["symbols"]
        return cls(
            None if tfs is None else read_tfs(tfs),
            None if symbols is None else read_symbols(symbols),
            Reference.of(options),
        )


@dataclass(frozen=True)
class Found:
    """The ``column`` of the TF list that names the TFs, and the genes that these are."""

    tfs: TfList
    column: str
    matches: Matches
    genes: GeneNames
    gene_sets: GeneSets | None

    @property
    def names(self) -> list[str]:
        return self.tfs.table[self.column].tolist()


class _Axis:
    """The rows or the columns, on the supposition that they are the genes."""

    def __init__(self, index: pd.Index, info: pd.DataFrame, lists: Lists) -> None:
        self.genes, self.notes, self.gene_sets = GeneNames.of_matrix(index, info), Journal(), None
        if lists.symbols is not None:
            self.genes.add_table(lists.symbols, "the table of symbols", self.notes, leads=True)
        annotated: list[str] = []
        if lists.reference:
            annotated, self.gene_sets = lists.reference.describe(self.genes, self.notes)
        self.tfs = lists.tfs or TfList(pd.DataFrame({"id": annotated}, dtype=object))
        columns = {str(name): cells.tolist() for name, cells in self.tfs.table.items()}
        matched = match_columns(columns.values(), self.genes.lookups())
        self.matched = dict(zip(columns, matched, strict=True))
        self.size = max(matches.size for matches in matched)


def orient(source: Source, lists: Lists, journal: Journal) -> tuple[Source, Found]:
    """The source with its genes in rows, and where the TFs are among them."""
    matrix = source.matrix
    if not min(matrix.values.shape):
        raise InputError(f"{source.name} holds no numbers.")
    axis = _Axis(matrix.genes, source.gene_info, lists)
    if not source.oriented and axis.size <= len(matrix.samples):
        columns = _Axis(matrix.samples, source.sample_info, lists)
        if columns.size > axis.size:
            source, axis = source.transposed(), columns
            journal.steps.append("The TFs are among the columns, so the matrix was transposed.")
        elif columns.size == axis.size > 0:
            journal.warnings.append(
                "The TF ids match rows and columns equally well. The rows were taken as genes."
            )
    journal.steps += [*axis.tfs.steps, *axis.notes.steps]
    journal.warnings += [*axis.tfs.warnings, *axis.notes.warnings]
    if lists.reference and not lists.tfs:
        title, kind = lists.reference.title, f"the term {TF_ACTIVITY} or one below it"
        if axis.size < LEAST_TFS:
            problem = f"{title} can give {kind} to only {count(axis.size, 'gene')} of the matrix"
            raise InputError(" ".join([f"Too few TFs: {problem}.", *axis.notes.warnings]))
        said = f"The TFs were the genes with {kind} in {title}."
        journal.steps.append(said)
        journal.methods.append(said)
    column = _tf_column(axis.tfs.table, axis.matched, journal)
    found = Found(axis.tfs, column, axis.matched[column], axis.genes, axis.gene_sets)
    _check_share(found, source, journal)
    return source, found


def _tf_column(table: pd.DataFrame, matched: dict[str, Matches], journal: Journal) -> str:
    """The column that matches most genes, unless another names other genes in the same rows."""
    kinds = {name: len(set(table[name]) - {""}) for name in matched}

    def merit(name: str) -> tuple[int, int, int]:
        # Where nothing matches, the column that varies most gives the most telling examples.
        return (
            matched[name].size,
            -len(matched[name].indirect),
            kinds[name] * (not matched[name].size),
        )

    def disagree(a: str, b: str) -> bool:
        pairs = zip(
            map(matched[a].found.get, table[a]), map(matched[b].found.get, table[b]), strict=True
        )
        same = [not set(x).isdisjoint(y) for x, y in pairs if x and y]
        return 2 * sum(same) < len(same)

    best = max(matched, key=merit)
    of_genes = [name for name in matched if 3 * len(matched[name].found) >= max(kinds[name], 1)]
    rivals = [name for name in of_genes if name not in (best, "index") and disagree(best, name)]
    if not rivals:
        return best
    choices = [name for name in matched if name == best or name in rivals]
    if len(headed := list(filter(names_tfs, choices))) == 1:
        return headed[0]
    headed = headed or [name for name in choices if names_ids(name) or names_symbols(name)]
    # Regulators come before their targets, and each has many.
    first, *later = choices
    if all(2 * kinds[first] <= kinds[name] for name in later):
        headed = [first]
    shown = {name: f"{name} ({examples(table[name])})" for name in choices}
    if len(headed) != 1:
        raise InputError(
            f"The TF list names different genes in {listed(list(shown.values()))}. "
            "Keep one of these columns, or write TF above the one that holds the TFs."
        )
    taken = shown.pop(headed[0])
    journal.warnings.append(
        f"The TFs were taken from {taken} of the TF list, and not from "
        f"{listed(list(shown.values()))}. If that is wrong, write TF above the right column."
    )
    return headed[0]


def _check_share(found: Found, source: Source, journal: Journal) -> None:
    """Too few of the list's names in the matrix, or too many of the matrix's genes on the list."""
    names, matches, genes = set(found.names) - {""}, found.matches, source.matrix.genes
    journal.warnings += matches.warnings("the TF list")
    if len(matches.found) < len(names) / 3 or not matches.size:
        share = f"Only {matches.size:,}" if matches.size else "None"
        problem = (
            f"{share} of the {count(len(names), 'TF')} on the list "
            f"{'is' if matches.size < 2 else 'are'} in the matrix. The list has ids like "
            f"{examples(names.difference(matches.found))}; the matrix has genes like "
            f"{examples(genes)} and samples like {examples(source.matrix.samples)}. Use the same "
            "kind of id in both, or give symbols: a table from the matrix's ids to the list's."
        )
        if matches.size < LEAST_TFS:
            raise InputError(problem)
        journal.warnings.append(problem)
    if (found.tfs.marks or found.tfs.table.shape[1] > 1) and 2 * matches.size > len(genes) > 50:
        problem = (
            f"The TF list names {matches.size:,} of the matrix's {len(genes):,} genes, though at "
            "most a tenth of a genome are TFs. If it is a table of all genes, keep the TFs' rows"
        )
        if found.tfs.marks:
            raise InputError(f"{problem}, or rename {some(found.tfs.marks)} to is_TF.")
        journal.warnings.append(f"{problem}.")


def rank_rows(matches: Matches, source: Source) -> None:
    """Put the rows that share a name in the order in which those that share an id are kept."""
    shared = {gene for genes in matches.found.values() if genes[1:] for gene in genes}
    if shared:
        ids = text_ids(source.matrix.genes)
        rows = np.flatnonzero(ids.isin(shared))
        ranked = ids[rows[best_first(source.matrix, rows, pd.Index([""] * len(rows)))]].unique()
        rank = {gene: place for place, gene in enumerate(ranked)}
        for name, genes in matches.found.items():
            if genes[1:]:
                matches.found[name] = tuple(
                    sorted(genes, key=lambda gene: rank.get(gene, len(rank)))
                )


def usable_tfs(found: Found, genes: pd.Index, journal: Journal) -> pd.Index:
    """The TFs that are among the genes that were kept. The others are listed with the reason."""
    matches, names, kept = found.matches, set(found.names) - {""}, set(genes.tolist())
    gene_of = {
        name: next(filter(kept.__contains__, rows), rows[0]) for name, rows in matches.found.items()
    }
    tfs = genes[genes.isin(set(gene_of.values()))]
    dropped = {name: reason for kind, name, reason in journal.entries if kind == "gene"}
    lost = {gene: dropped.get(gene, "not a gene") for gene in set(gene_of.values()) - kept}
    missed = names - gene_of.keys() - matches.unclear
    if tfs.empty:
        reasons = some([f"{gene}: {reason}" for gene, reason in sorted(lost.items())], 3)
        raise InputError(f"None of the TFs in the matrix can be scored ({reasons}).")
    for reasons_by_id in (
        dict.fromkeys(missed, "not in the matrix"),
        dict.fromkeys(matches.unclear, "matches several genes"),
        lost,
    ):
        journal.entries += [("tf", *entry) for entry in sorted(reasons_by_id.items())]

    if several := sorted(name for name, rows in matches.found.items() if rows[1:]):
        journal.warnings.append(
            f"The matrix has several rows for {count(len(several), 'TF')} ({some(several, 3)}). "
            "The highest row of each is the TF, and the others count as ordinary genes."
        )
    if matches.unclear:
        journal.warnings.append(
            f"Left out {count(len(matches.unclear), 'TF')} whose name could mean several genes "
            f"({some(sorted(matches.unclear), 3)}). Spell these as the matrix does."
        )
    respelled = {name for name, gene in gene_of.items() if name != gene} - matches.indirect
    details = {
        "matched by symbol": len(matches.indirect),
        "matched apart from case, punctuation or version": len(respelled),
        "not in the matrix": len(missed),
        "matching several genes": len(matches.unclear),
        "set aside as genes": len(lost),
    }
    told = "; ".join(f"{number:,} {what}" for what, number in details.items() if number > 0)
    journal.steps.append(
        f"Using {count(len(tfs), 'TF')} of {len(names):,} listed" + (f" ({told})." if told else ".")
    )
    return tfs


def require_network(data: Prepared) -> None:
    """Refuse too few TFs for a network, and say what became of the others."""
    reasons = Counter(data.set_aside.query("kind == 'tf'")["reason"])
    if len(data.tfs) < LEAST_TFS and (lost := reasons.total()):
        told = "; ".join(f"{reason}: {number:,}" for reason, number in reasons.most_common())
        raise InputError(
            f"A network needs at least {LEAST_TFS} TFs, not {len(data.tfs)}. "
            f"{lost:,} of {lost + len(data.tfs):,} TFs were set aside ({told})."
        )


def labels_of(genes: pd.Index, found: Found) -> pd.DataFrame:
    """Each gene's names and family, from the table of symbols, the matrix or the TF list."""
    table = found.tfs.table

    def from_list(columns: list[str]) -> dict[str, str]:
        cells = table[columns[0]].tolist() if columns else []
        # Sorted, so that where a gene's rows disagree their order does not decide.
        pairs = sorted(
            zip(found.names, cells, strict=False), key=lambda pair: pair[1], reverse=True
        )
        return {g: cell for name, cell in pairs if cell for g in found.matches.found.get(name, ())}

    named = [name for name in table.columns if names_symbols(name) and name != found.column]
    labels = found.genes.labels(genes, from_list(named))
    families = from_list([n for n in table.columns if "family" in plain(n) or plain(n) == "dbd"])
    labels.insert(1, "family", [families.get(g, "") for g in genes.tolist()] if families else "")
    return labels
