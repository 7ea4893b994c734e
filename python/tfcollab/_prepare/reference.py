"""What annotation files, or a species, say of the matrix's genes: names, TFs and GO sets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from .._base.errors import InputError
from .._base.journal import Journal
from .._base.options import Preparing
from .._base.wording import count, examples, listed
from ..io import _species
from ..io._columns import Column, columns_of_rows
from ..io._gene_sets import GeneSets, from_gaf, from_table, is_gaf
from ..io._names import names_ids, names_symbols
from ..io._ontology import Ontology, packed_ontology, read_ontology
from ..io._tables import rows_in
from ..io._term_tables import GO_ID, Finder
from .gene_names import GeneNames

TF_ACTIVITY = "GO:0003700"
_NUMBER = r"(?<![^|])X?\d+(?![^|])"  # Among names joined by "|". R writes 17 as X17.


@dataclass
class Reference:
    """The files as read. Which column of a table holds the genes depends on the matrix."""

    title: str
    species: str | None
    ontology: Ontology | None
    tables_of_names: dict[str, pd.DataFrame] = field(default_factory=dict)
    annotations: dict[str, Callable[[Finder], GeneSets]] = field(default_factory=dict)

    @classmethod
    def of(cls, options: Preparing) -> Reference | None:
        species, given = options["species"], options["ontology"]
        paths = [Path(file).expanduser() for file in options["annotation"] or ()]
        if not (paths or species):
            return None
        titles = [path.name for path in paths]
        ontology = None if given is None else read_ontology(given)
        if species == "human":
            titles.append(f"the human annotation ({_species.HUMAN_RELEASE})")
            ontology = ontology or packed_ontology()
        elif species:
            titles.append(f"the {species} annotation (Gene Ontology, {_species.GO_RELEASE})")
            paths.append(_species.annotation_file(species))
            ontology = ontology or read_ontology(_species.ontology_file())
        reference = cls(listed(titles), species, ontology)
        for path in paths:
            reference._read(path)
        if species == "human":
            human = _species.human_genes()
            reference.annotations[titles[-1]] = lambda _: human
        if not reference.annotations:
            raise InputError(
                f"No column of {reference.title} holds GO ids. The annotation must have a GAF "
                "file or a table of genes and GO terms. Give names alone as symbols."
            )
        return reference

    def _read(self, path: Path) -> None:
        rows = rows_in(path)
        head = list(islice(rows, 200))
        if is_gaf(head):
            sets = from_gaf(chain(head, rows), path.name)
            self.annotations[str(path)] = lambda _: sets
            return
        columns = columns_of_rows(chain(head, rows))
        if any(column.mostly(GO_ID.search) for column in columns):
            self.annotations[str(path)] = partial(from_table, columns, path.name, only_go=True)
            columns = [c for c in columns if c.heading and names_ids(c.heading)]
            if columns[1:] and any(names_symbols(column.heading) for column in columns):
                self.tables_of_names[path.name] = _table(columns).drop_duplicates()
        elif columns[1:]:
            self.tables_of_names[path.name] = _table(columns)
        else:
            raise InputError(f"{path} gives genes neither GO terms nor names.")

    def describe(self, genes: GeneNames, journal: Journal) -> tuple[list[str], GeneSets]:
        """Add to the genes' names. Returns the TFs among them, and their GO sets."""
        from scipy.sparse import csr_array, vstack

        tables = dict(self.tables_of_names)
        if (ensembl := _species.ensembl_symbols(self.species or "", genes.ids)) is not None:
            tables[f"Ensembl {_species.ENSEMBL_RELEASE}"] = ensembl
        for name, table in tables.items():
            genes.add_table(table, name, journal, leads=False)
        parts = [
            _among(genes, read(genes.find), Path(name).name, journal)
            for name, read in self.annotations.items()
        ]
        sets = replace(
            parts[0],
            terms=[term for part in parts for term in part.terms],
            holds=csr_array(vstack([part.holds for part in parts], format="csr")),
            descriptions={term: text for p in parts for term, text in p.descriptions.items()},
            steps=[],
            warnings=[],
        )
        # A slim ontology lacks the kinds of TF, and the packed one lacks the newest.
        kinds = packed_ontology().below(TF_ACTIVITY)
        kinds |= self.ontology.below(TF_ACTIVITY) if self.ontology else set()
        held = sets.holds[np.flatnonzero([term in kinds for term in sets.terms])]
        return sets.genes["id"].iloc[np.unique(held.indices)].tolist(), sets

    def gene_sets(self, sets: GeneSets, genes: pd.Index) -> GeneSets:
        """The sets among the genes that were kept, with all the ancestors and names there are."""
        kept = np.flatnonzero(sets.genes["id"].isin(genes))
        sets = replace(sets, genes=sets.genes.iloc[kept], holds=sets.holds[:, kept])
        if self.ontology:
            sets = self.ontology.propagated(sets)
        if self.species and self.ontology:
            processes = self.ontology.processes | packed_ontology().processes
            rows = np.flatnonzero([term in processes for term in sets.terms])
            sets = replace(sets, terms=[sets.terms[row] for row in rows], holds=sets.holds[rows])
        return packed_ontology().named(sets)


def _table(columns: list[Column]) -> pd.DataFrame:
    return pd.DataFrame({c.name: np.array(c.cells, dtype=object)[c.codes] for c in columns})


def _among(genes: GeneNames, sets: GeneSets, name: str, journal: Journal) -> GeneSets:
    """One source's sets on the matrix's genes, which get its names for them."""
    ids = set(genes.ids)
    # Row numbers would pass for Entrez ids, which never run on without a gap.
    numbered = all(str(number) in ids for number in range(1, len(ids)))
    names = sets.genes.replace(_NUMBER, "", regex=True) if numbered else sets.genes
    found, matches = genes.identify(names)
    known = {gene for ids in found for gene in ids}
    journal.steps += [f"Found {count(len(known), 'gene')} in {name}.", *sets.steps]
    journal.warnings += sets.warnings + matches.warnings(name)
    if len(known) < min(len(genes.ids), len(found)) / 3:
        theirs = [examples(cells) for heading, cells in sets.genes.items() if heading != "aliases"]
        journal.warnings.append(
            f"{name} has only {len(known):,} of the matrix's genes. It names "
            f"{'; '.join(theirs)}; the matrix has {examples(genes.ids)}. Check the species, or add "
            "a table of symbols."
        )
    pairs = (
        (ids[0], symbol)
        for ids, symbol in zip(found, sets.genes.get("symbol", ()), strict=False)
        if ids
    )
    recased = sorted((gene, s) for gene, s in pairs if gene != s and gene.upper() == s.upper())
    if 2 * len(recased) > len(known):
        journal.warnings.append(
            f"The matrix's symbols match {name} only apart from their case "
            f"({' for '.join(recased[0])}), as those of mouse and human do. Check the species."
        )
    genes.add_source(sets.genes, found)
    return genes.regrouped(sets, found)
