"""Finding the ids of one file in another, where they may be spelled a little differently.

TFs, symbols, gene sets and samples are all matched by `match_columns`. One name may differ in case
or punctuation. An end is only cut off a whole list, since NKX2-1 and NKX2-5 are not one gene.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

AMBIGUOUS = "\0"
_VERSIONED = re.compile(r"(ens[a-z]*\d+)\.\d+|(\d+)\.0")
_PUNCTUATION = re.compile(r"[\W_]")
# After a stem with a letter and a digit: .1, .t1, _P001, _i2, -RA, -mRNA-1 or .1.p.
_ISOFORM = re.compile(
    r"((?=.*[a-z]).*\d[a-z]?)[._-]((t|p|i|mrna[.-]?)?\d{1,3}(\.p)?|[rp][a-z])", re.IGNORECASE
)
# Cutting must find this many times more than whole names do, and one name in so many.
_CLEARLY = 5


def gene_key(name: str) -> str:
    """Without case, an Ensembl version or the .0 of 7157.0. Glyma.01G000100 keeps its dot."""
    name = name.strip().casefold().removeprefix("gene:").removeprefix("gene-")  # From GFF files.
    versioned = "." in name and _VERSIONED.fullmatch(name)
    return versioned[1] or versioned[2] if versioned else name


def sample_key(name: str) -> str:
    """Without what featureCounts (a BAM file's path) and R (X1.a for 1-a, 1 for 01) change."""
    name = name.strip().casefold()
    if name.endswith(".bam"):
        # STAR appends "Aligned" to any prefix, which may be the sample's folder.
        name = re.sub(r"([._/]?aligned\b[^/]*|[._](sorted|markdup)\b[^/]*)?\.bam$", "", name)
        name = name.rpartition("/")[2]
    return _dotted(re.sub(r"^x?0*(?=\d+$)", "", name))


def _may_be_dotted(key: str) -> bool:
    return not key.isalnum() or key[0] in "x0123456789"


def _dotted(key: str) -> str:
    """Alike for R's dots and leading X, Seurat's dashes, and what they replaced."""
    if key[:1] == "x" and key[1:2].isdigit():
        key = key[1:]
    return key if key.isalnum() else _PUNCTUATION.sub(".", key)


class Lookup:
    """Finds names exactly or, failing that, by their key.

    Each name stands for a value, by default itself. A repeated name stands for several, as a symbol
    does for its probes. Different names with one key, such as Dl and dl, are `AMBIGUOUS`.
    """

    def __init__(
        self,
        names: Sequence[str],
        key: Callable[[str], str] = gene_key,
        values: Sequence[str] | None = None,
    ) -> None:
        self.names, self.key, self.values = names, key, names if values is None else values

    @cached_property
    def exact(self) -> dict[str, tuple[str, ...]]:
        table: dict[str, tuple[str, ...]] = dict(zip(self.names, zip(self.values), strict=True))
        if len(table) < len(self.names) and self.values is not self.names:
            shared: dict[str, set[str]] = {}
            for name, value in zip(self.names, self.values, strict=True):
                if table[name][0] != value:
                    shared.setdefault(name, set(table[name])).add(value)
            table |= {name: tuple(sorted(values)) for name, values in shared.items()}
        table.pop("", None)
        return table

    @cached_property
    def _by_key(self) -> dict[str, tuple[str, ...]]:
        return _rekeyed(self.exact, self.key)

    @cached_property
    def _by_dots(self) -> dict[str, tuple[str, ...]]:
        return _rekeyed({k: v for k, v in self._by_key.items() if _may_be_dotted(k)}, _dotted)

    def every(self, name: str, beside: Collection[str] = ()) -> tuple[str, ...]:
        """All that a name stands for. A list that has A-1 ``beside`` A.1 means two things."""
        if found := self.exact.get(name) or self._by_key.get(key := self.key(name)):
            return found
        found = self._by_dots.get(_dotted(key), ()) if _may_be_dotted(key) else ()
        return () if found and found[0] in beside else found

    def find(self, name: str) -> str:
        """The one value of a name: "" if it has none, and `AMBIGUOUS` if it has several."""
        found = self.every(name)
        return AMBIGUOUS if len(found) > 1 else "".join(found)

    @cached_property
    def shortened(self) -> list[tuple[_Cut, Lookup]]:
        return [
            (cut, Lookup(list(map(cut, self.names)), self.key, self.values))
            for cut in _cuts(self.exact, self.key)
        ]


def _rekeyed(
    table: dict[str, tuple[str, ...]], key: Callable[[str], str]
) -> dict[str, tuple[str, ...]]:
    keys = list(map(key, table))
    rekeyed = dict(zip(keys, table.values(), strict=True))
    if len(rekeyed) < len(table):
        pairs = zip(keys, table.values(), strict=True)
        rekeyed |= {name: (AMBIGUOUS,) for name, values in pairs if rekeyed[name] != values}
    return rekeyed


@dataclass
class Matches:
    """What a list's names stand for.

    Attributes
    ----------
    unclear
        The names that could be any of several.
    indirect
        Those that the first lookup lacked.
    cut
        If ends had to be cut off, an example in words.
    """

    found: dict[str, tuple[str, ...]] = field(default_factory=dict)
    unclear: set[str] = field(default_factory=set)
    indirect: set[str] = field(default_factory=set)
    cut: str = ""

    @cached_property
    def size(self) -> int:
        """How many different things were found."""
        return len(set(self.found.values()))

    def warnings(self, what: str) -> list[str]:
        said = f"The names in {what} match the matrix only when cut short, so {self.cut}."
        return [said] if self.cut else []


def match_columns(columns: Iterable[Iterable[str]], lookups: Sequence[Lookup]) -> list[Matches]:
    """Each column's names in the first lookup that has them, whole unless next to none match so."""
    lists = [set(column) - {""} for column in columns]
    whole = [_match(names, lookups) for names in lists]
    bar = _CLEARLY * max((matches.size for matches in whole), default=0)

    def best(names: set[str], matches: Matches) -> Matches:
        if (most := min(len(names), len(lookups[0].names))) <= bar:
            return matches
        cut = max(_when_cut(names, lookups), key=lambda found: found.size, default=matches)
        return cut if cut.size > max(bar, min(most / _CLEARLY, 50), 1) else matches

    return list(map(best, lists, whole))


def _match(names: set[str], lookups: Sequence[Lookup]) -> Matches:
    matches, left = Matches(), names
    for lookup in lookups:
        if not left:
            break
        exact = lookup.exact
        found = {n: values for n in left if (values := exact.get(n) or lookup.every(n, names))}
        left = left.difference(found)
        matches.unclear.update(name for name, values in found.items() if AMBIGUOUS in values)
        matches.found |= {name: found[name] for name in found.keys() - matches.unclear}
        if lookup is not lookups[0]:
            matches.indirect.update(found.keys() - matches.unclear)
    return matches


_Cut = Callable[[str], str]


def _when_cut(names: set[str], lookups: Sequence[Lookup]) -> Iterator[Matches]:
    """The matches under each way to shorten one side, or both."""
    cuts = list(_cuts(names, lookups[0].key))
    ways = [(cut, lookups) for cut in cuts]
    for _, short in lookups[0].shortened:
        ways.append((str, [short]))
        # Two versions of an id share a stem, but so do the genes scaffold1.1 and scaffold1.2.
        if len(short.exact) > 0.95 * len(lookups[0].exact):
            ways += [(cut, [short]) for cut in cuts if cut in (_no_isoform, _no_isoforms)]
    for cut, among in ways:
        stems = {name: cut(name) for name in names}
        of_stems = _match(set(stems.values()), among)
        found = {name: of_stems.found[s] for name, s in stems.items() if s in of_stems.found}
        if found:
            unclear = {name for name, stem in stems.items() if stem in of_stems.unclear}
            example = min(found, key=lambda name: (name in found[name], name))
            yield Matches(found, unclear, cut=f"{example} was taken for {found[example][0]}")


def _cuts(names: Collection[str], key: Callable[[str], str]) -> Iterator[_Cut]:
    """The ways to shorten most of these names: by an isoform's number, or by an end they share."""
    some = sorted(names)[:: len(names) // 50 + 1]
    middle = some[len(some) // 2] if some else ""
    # A sample's number is no isoform: leaf_1 and leaf_2 must not both become the tissue.
    cuts: list[_Cut] = [_no_isoform, _no_isoforms] if key is gene_key else []
    for mark in _PUNCTUATION.finditer(middle[:100]):
        if any(map(str.isalpha, end := middle[mark.start() :])):
            cuts += [partial(_no_end, end), partial(_no_start, middle[: mark.end()])]
    for cut in cuts:
        before = list(map(_no_isoform, some)) if cut is _no_isoforms else some
        if sum(cut(name) != old for name, old in zip(some, before, strict=True)) > 0.7 * len(some):
            yield cut


def _no_isoform(name: str) -> str:
    return found[1] if len(name) < 100 and (found := _ISOFORM.fullmatch(name)) else name


def _no_isoforms(name: str) -> str:
    """For a version and an isoform, as in Solyc01g005000.2.1."""
    return _no_isoform(_no_isoform(name))


def _no_end(end: str, name: str) -> str:
    return name.removesuffix(end)


def _no_start(start: str, name: str) -> str:
    return name.removeprefix(start)


def hits(found: Iterable[str]) -> set[str]:
    return set(found) - {"", AMBIGUOUS}
