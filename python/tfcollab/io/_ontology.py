"""The Gene Ontology, from an OBO file or as it comes with the package."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path

import pandas as pd

from .._base.errors import InputError
from ._columns import incidence
from ._files import read_text
from ._gene_sets import GeneSets

PACKS = Path(__file__).with_name("packs")
_TAG = re.compile(
    r"^(id|name|namespace|alt_id|is_a|relationship(?=: part_of)):(?: part_of)? +(.+)", re.MULTILINE
)


@dataclass
class Ontology:
    """Each term's name, and its ``parents``: what it is, or is part of.

    A term that was merged into another has that as its ``successor``.
    """

    names: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)
    successor: dict[str, str] = field(default_factory=dict)
    processes: set[str] = field(default_factory=set)

    def below(self, term: str) -> set[str]:
        """The term and all its descendants, by their former ids too."""
        children = defaultdict(list)
        for child, parents in self.parents.items():
            for parent in parents:
                children[parent].append(child)
        found = _reached(term, children)
        return found | {former for former, now in self.successor.items() if now in found}

    def propagated(self, sets: GeneSets) -> GeneSets:
        """With each gene also in the ancestors of its terms."""
        now = (self.successor.get(term, term) for term in sets.terms)
        terms, ancestors = incidence(_reached(term, self.parents) for term in now)
        return self.named(replace(sets, terms=terms, holds=ancestors.T.tocsr() @ sets.holds))

    def named(self, sets: GeneSets) -> GeneSets:
        """With names for the terms that have none."""
        names = {term: self.names.get(self.successor.get(term, term), "") for term in sets.terms}
        return replace(sets, descriptions={t: n for t, n in names.items() if n} | sets.descriptions)


def _reached(start: str, links: dict[str, list[str]]) -> set[str]:
    found, last = {start}, {start}
    while last := {other for term in last for other in links.get(term, ())} - found:
        found |= last
    return found


def read_ontology(source: str | PathLike[str]) -> Ontology:
    path, ontology = Path(source).expanduser(), Ontology()
    for stanza in read_text(path)[0].decode().split("[Term]\n")[1:]:
        tags = defaultdict(list)
        for tag, value in _TAG.findall(stanza.partition("\n[")[0]):
            tags[tag].append(value.strip() if tag == "name" else value.split()[0])
        for term in tags["id"]:
            ontology.names[term] = "".join(tags["name"])
            ontology.parents[term] = tags["is_a"] + tags["relationship"]
            ontology.successor |= dict.fromkeys(tags["alt_id"], term)
            ontology.processes |= {term} if "biological_process" in tags["namespace"] else set()
    if not ontology.names:
        raise InputError(f"{path} has no [Term]. The ontology must be an OBO file: go-basic.obo.")
    return ontology


def read_pack(name: str) -> pd.DataFrame:
    return pd.read_csv(PACKS / f"{name}.tsv.xz", sep="\t", dtype=object, na_filter=False, quoting=3)


@cache
def packed_ontology() -> Ontology:
    terms, names, aspects, parents, former = (
        cells.tolist() for _, cells in read_pack("go").items()
    )
    return Ontology(
        dict(zip(terms, names, strict=True)),
        {term: cell.split("|") for term, cell in zip(terms, parents, strict=True) if cell},
        {old: t for t, cell in zip(terms, former, strict=True) if cell for old in cell.split("|")},
        {term for term, aspect in zip(terms, aspects, strict=True) if aspect == "BP"},
    )


def with_packed_names(sets: GeneSets) -> GeneSets:
    """With the names of GO terms, if these are the ontology's own and came without."""
    unnamed = [term for term in set(sets.terms) - sets.descriptions.keys() if term[:3] == "GO:"]
    if not unnamed:
        return sets
    named = packed_ontology().named(sets)
    return (
        named if sum(map(named.descriptions.__contains__, unnamed)) > 0.8 * len(unnamed) else sets
    )
