"""What the matrix's genes are called: their ids, symbols and aliases."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import text_ids
from .._base.wording import examples
from ..io._columns import incidence
from ..io._gene_sets import GeneSets
from ..io._names import MISSING, names_ids, names_symbols, plain
from .matching import AMBIGUOUS, Lookup, Matches, match_columns

# A database's serial number, as in ENSG00000181449, 7157, b0001 and YAL001C.
_ACCESSION = re.compile(r"\d{4}|0\d\d|\d{3}[A-Za-z]|^[\W\d]*$")
# An id and a symbol in one: ID|SOX2, SOX2 (6657) or ENSG00000181449_SOX2.
_JOINED = re.compile(r"([^|]*)\|([^|]*)|(\S+) \((\S+)\)|(ENS[A-Z]*[\d.]+)[_:-](?!PAR_Y)(.+)")
_NO_NAME = {"", "NA", "-", "--", "---", "?", "N/A", "#N/A"}


@dataclass
class GeneNames:
    """The ``symbols`` and ``aliases`` (all other names) of the genes that have any, by id."""

    ids: list[str]
    symbols: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    @classmethod
    def of_matrix(cls, index: pd.Index, info: pd.DataFrame) -> GeneNames:
        """From the columns beside the values, and from ids that hold a symbol too."""
        names = cls(ids := text_ids(index).tolist())
        for heading, column in info.items():
            is_symbol = names_symbols(heading) or plain(heading) in ("name", "description")
            if is_symbol or names_ids(heading):
                cells = text_ids(pd.Index(column)).tolist()
                # GTEx has its symbols under Description, where others have sentences.
                if plain(heading) != "description" or not any(" " in c for c in cells[:100]):
                    names.add(zip(ids, cells, strict=True), as_symbols=is_symbol)
        joined = {
            gene: [half for half in found.groups() if half is not None]
            for gene in ids
            if not gene.isalnum() and (found := _JOINED.fullmatch(gene))
        }
        halves = sorted(zip(*joined.values(), strict=True), key=_share_of_accessions)
        for half in halves:
            is_symbol = half is halves[0] and _share_of_accessions(half) < 0.5
            names.add(zip(joined, half, strict=True), as_symbols=is_symbol)
        return names

    @classmethod
    def of_labels(cls, labels: pd.DataFrame) -> GeneNames:
        """From what :meth:`labels` gave."""
        names = cls(ids := labels.index.astype(str).tolist())
        names.add(zip(ids, labels["symbol"].tolist(), strict=True), as_symbols=True)
        for gene, aliases in zip(ids, labels.get("aliases", ()), strict=False):
            if aliases:
                names.aliases[gene].update(aliases.split("|"))
        return names

    def add(self, pairs: Iterable[tuple[str, str]], *, as_symbols: bool) -> None:
        """Names for genes. Of several symbols, the first by code point leads, in any order."""
        for gene, name in sorted(pairs) if as_symbols else pairs:
            if name in _NO_NAME:
                continue
            if as_symbols:
                self.symbols.setdefault(gene, name)
            if name != gene and name != self.symbols.get(gene):
                self.aliases[gene].add(name)

    def add_table(self, table: pd.DataFrame, journal: Journal) -> None:
        """Join a table of symbols by whichever column holds the ids. Its symbols lead."""
        columns = {str(name): column.tolist() for name, column in table.items()}
        lookups = self.lookups()
        found = dict(zip(columns, match_columns(columns.values(), lookups), strict=True))
        key = max(found, key=lambda name: (found[name].size, -len(found[name].indirect)))
        if not found[key].size:
            journal.warnings.append(
                f"No id in the table of symbols ({examples(columns[key])}) is in the matrix "
                f"({examples(self.ids)})."
            )
            return
        journal.warnings += found[key].warnings("the table of symbols")
        others = [name for name in columns if name != key]
        label = max(others, key=lambda name: (names_symbols(name), _are_symbols(columns[name])))
        is_label = not names_symbols(key) or names_symbols(label)  # Else the ids are the symbols.
        earlier = dict(self.symbols)
        self.symbols.clear()
        rows = zip(columns[key], columns[label], strict=True)
        pairs = [(gene, name) for id_, name in rows for gene in found[key].found.get(id_, ())]
        self.add(pairs, as_symbols=is_label)
        self.add(earlier.items(), as_symbols=True)

    def lookups(self) -> list[Lookup]:
        """By id, then by symbol, then by alias."""
        owners = defaultdict(list)
        for gene, aliases in self.aliases.items():
            for alias in aliases:
                owners[alias].append(gene)
        for alias, genes in owners.items():
            # The probes of a gene share its accession, but different genes share nicknames.
            if genes[1:] and not is_accession(alias):
                symbols = {self.symbols.get(gene, gene) for gene in genes}
                genes[:] = genes if len(symbols) == 1 else [AMBIGUOUS]
        pairs = [(alias, gene) for alias, genes in owners.items() for gene in genes]
        others = [
            Lookup(list(self.symbols.values()), values=list(self.symbols)),
            Lookup([alias for alias, _ in pairs], values=[gene for _, gene in pairs]),
        ]
        return [Lookup(self.ids), *(lookup for lookup in others if lookup.names)]

    def labels(self, genes: pd.Index, fallback: dict[str, str]) -> pd.DataFrame:
        """The ``symbol`` of these genes and, if any gene has them, their ``aliases``."""
        ids, symbols = genes.tolist(), fallback | self.symbols
        if not self.symbols and _are_symbols(self.ids):
            symbols = dict(zip(ids, ids, strict=True)) | fallback
        columns = {"symbol": [symbols.get(gene, "") for gene in ids]}
        if self.aliases:
            columns["aliases"] = [
                "|".join(sorted(self.aliases.get(gene, set()) - {symbol}))
                for gene, symbol in zip(ids, columns["symbol"], strict=True)
            ]
        return pd.DataFrame(columns, index=genes, dtype=str)

    def find(self, columns: Iterable[Iterable[str]]) -> list[dict[str, tuple[str, ...]]]:
        return [matches.found for matches in match_columns(columns, self.lookups())]

    def within(self, sets: GeneSets, what: str) -> GeneSets:
        """The sets with a column for each of these genes, and a row for each term in id order."""
        found, matches = self.identify(sets.genes)
        if not any(found):
            raise InputError(
                f"No gene of {what} is in the matrix. The sets name "
                f"{examples(sets.genes['id']) or 'no gene'}; the matrix has {examples(self.ids)}. "
                "Use the same kind of id in both, or add a table of symbols."
            )
        warnings = sets.warnings + matches.warnings(what)
        return replace(self.regrouped(sets, found), warnings=warnings)

    def regrouped(self, sets: GeneSets, found: Sequence[tuple[str, ...]]) -> GeneSets:
        """The same, given the ids that each of the sets' genes stands for."""
        terms = sorted(set(sets.terms))
        rows = incidence(zip(sets.terms), terms)[1].T.tocsr()
        holds = rows @ sets.holds @ incidence(found, self.ids)[1]
        holds.sort_indices()
        return replace(sets, terms=terms, genes=pd.DataFrame({"id": self.ids}), holds=holds)

    def identify(self, genes: pd.DataFrame) -> tuple[list[tuple[str, ...]], Matches]:
        """The ids for each row of another source's genes, and the matches of its best column.

        Its columns are names, surest first; ``aliases`` has several, joined by "|". A gene that
        one row has by a surer name is not also given to another row for sharing a nickname.
        """
        columns = [
            [cell.split("|") if name == "aliases" else [cell] for cell in column.tolist()]
            for name, column in genes.items()
        ]
        uses = [Counter(name for cell in column for name in set(cell)) for column in columns]
        matched = match_columns(uses, self.lookups())
        ids: list[tuple[str, ...]] = [()] * len(genes)
        for directly in (True, False):
            for heading, column, used, matches in zip(genes, columns, uses, matched, strict=True):
                taken = {gene for found in ids for gene in found} if len(columns) > 1 else set()
                usable = {
                    name: found
                    for name, found in matches.found.items()
                    if (name not in matches.indirect) == directly
                    and (
                        (taken.isdisjoint(found) and (heading != "aliases" or used[name] == 1))
                        or is_accession(name)
                    )
                }
                for row, cell in enumerate(column if usable else ()):
                    if not ids[row]:
                        ids[row] = next((usable[name] for name in cell if name in usable), ())
        return ids, max(matched, key=lambda matches: matches.size)


def is_accession(name: str) -> bool:
    return bool(_ACCESSION.search(name))


def _share_of_accessions(names: Sequence[str]) -> float:
    some = sorted(set(names).difference(MISSING))
    some = some[:: len(some) // 500 + 1]
    return sum(is_accession(name) or " " in name for name in some) / len(some) if some else 1


def _are_symbols(names: Sequence[str]) -> bool:
    return _share_of_accessions(names) < 0.5
