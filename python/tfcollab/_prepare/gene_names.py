"""What the matrix's genes are called: their ids, symbols and aliases."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product

import pandas as pd

from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import text_ids
from .._base.wording import examples
from ..io._columns import incidence
from ..io._gene_sets import GeneSets
from ..io._names import names_ids, names_symbols, plain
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
        """Names for genes. One becomes the symbol of a gene that has none, and the rest aliases."""
        named = [pair for pair in pairs if pair[1] not in _NO_NAME]
        if as_symbols:
            new, several = dict(named), defaultdict[str, set[str]](set)
            for gene, name in named:
                if new[gene] != name:
                    several[gene] |= {name, new[gene]}
            new |= {gene: _usual(names) for gene, names in several.items()}
            self.symbols = new | self.symbols
        for gene, name in named:
            if name != self.symbols.get(gene) and name != gene:
                self.aliases[gene].add(name)

    def add_table(self, table: pd.DataFrame, title: str, journal: Journal, *, leads: bool) -> None:
        """Join a table of symbols by whichever column holds the ids."""
        columns = {str(name): column.tolist() for name, column in table.items()}
        found = dict(zip(columns, match_columns(columns.values(), self.lookups()), strict=True))
        key = max(found, key=lambda name: (found[name].size, -len(found[name].indirect)))
        if not found[key].size:
            journal.warnings.append(
                f"No id in {title} ({examples(columns[key])}) is in the matrix "
                f"({examples(self.ids)})."
            )
            return
        journal.warnings += found[key].warnings(title)
        label, *rest = others = [name for name in columns if name != key]
        if rest:
            label = max(others, key=lambda name: (names_symbols(name), _are_symbols(columns[name])))
        is_label = not names_symbols(key) or names_symbols(label)  # Else the ids are the symbols.
        earlier = list(self.symbols.items()) if leads else []
        if leads:
            self.symbols.clear()
        rows, ids = zip(columns[key], columns[label], strict=True), found[key].found
        self.add(((g, name) for id_, name in rows for g in ids.get(id_, ())), as_symbols=is_label)
        self.add(earlier, as_symbols=True)

    def add_source(self, genes: pd.DataFrame, found: Sequence[tuple[str, ...]]) -> None:
        """The names that another source has for the genes that :meth:`identify` found."""
        if "symbol" in genes:
            for heading, column in _names_in(genes).items():
                rows = zip(found, column, strict=True)
                pairs = ((gene, name) for ids, cell in rows for gene in ids for name in cell)
                self.add(pairs, as_symbols=heading == "symbol")

    @cached_property
    def _by_id(self) -> Lookup:
        return Lookup(self.ids)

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
        return [self._by_id, *(lookup for lookup in others if lookup.names)]

    def labels(self, genes: pd.Index, fallback: dict[str, str]) -> pd.DataFrame:
        """The ``symbol`` of these genes and, if any gene has them, their ``aliases``."""
        ids, symbols = genes.tolist(), fallback | self.symbols
        alike = (gene.casefold() == symbol.casefold() for gene, symbol in self.symbols.items())
        if _are_symbols(self.ids) and 2 * sum(alike) >= len(self.symbols):
            symbols = dict(zip(ids, ids, strict=True)) | symbols
        columns = {
            "symbol": [symbols.get(gene, "") for gene in ids] if symbols else [""] * len(ids)
        }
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
        ids, columns = incidence(found, self.ids)
        holds = rows @ sets.holds @ columns
        holds.sort_indices()
        return replace(sets, terms=terms, genes=pd.DataFrame({"id": ids}), holds=holds)

    def identify(self, genes: pd.DataFrame) -> tuple[list[tuple[str, ...]], Matches]:
        """The ids for each row of another source's genes, and the matches of its best column.

        Its columns are tried in order. A gene that one row has by a surer name is not also given
        to another row for sharing a nickname.
        """
        columns = _names_in(genes)
        uses = {name: Counter(chain.from_iterable(column)) for name, column in columns.items()}
        matched = dict(zip(uses, match_columns(uses.values(), self.lookups()), strict=True))
        ids: list[tuple[str, ...]] = [()] * len(genes)
        for directly, (heading, matches) in product((True, False), matched.items()):
            taken = set(chain.from_iterable(ids)) if len(columns) > 1 else set()
            usable = {
                name: found
                for name, found in matches.found.items()
                if (name not in matches.indirect) == directly
                and (
                    (taken.isdisjoint(found) and (heading != "aliases" or uses[heading][name] == 1))
                    or is_accession(name)
                )
            }
            for row, cell in enumerate(columns[heading] if usable else ()):
                if not ids[row] and (found := [usable[name] for name in cell if name in usable]):
                    ids[row] = sum(found, ()) if heading == "ids" else found[0]
        return ids, max(matched.values(), key=lambda matches: matches.size)


def _names_in(genes: pd.DataFrame) -> dict[str, list[list[str]]]:
    """Each row's names by column, less the aliases that are a gene's own symbol."""
    symbols = set(genes.get("symbol", ()))
    return {
        str(heading): [
            [name for name in cell.split("|") if name not in symbols or is_accession(name)]
            if heading in ("ids", "aliases")
            else [cell]
            for cell in column.tolist()
        ]
        for heading, column in genes.items()
    }


def _usual(symbols: set[str]) -> str:
    """MYB28 if there is an AtMYB28 too, and otherwise the shortest."""
    stems = {symbol[2:].casefold() for symbol in symbols}
    return min(symbols, key=lambda symbol: (symbol.casefold() not in stems, len(symbol), symbol))


def is_accession(name: str) -> bool:
    return bool(_ACCESSION.search(name))


def _share_of_accessions(names: Sequence[str]) -> float:
    some = sorted(filter(None, names))
    some = [name for name in some[:: len(some) // 500 + 1] if name not in _NO_NAME]
    return sum(is_accession(name) or " " in name for name in some) / len(some) if some else 1


def _are_symbols(names: Sequence[str]) -> bool:
    return _share_of_accessions(names) < 0.5
