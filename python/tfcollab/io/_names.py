"""What the names of rows and columns in expression tables mean."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from .._base.errors import InputError
from .._base.wording import some

MISSING = ["", "na", "n/a", "nan", "null", "none", "#n/a", "<na>"]
YES, NO = {"yes", "y", "true", "t", "1", "x"}, {"no", "n", "false", "f", "0"}
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")

# What HTSeq and STAR count besides genes, and what people add in a spreadsheet.
_HTSEQ = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]
SUMMARIES = [
    *_HTSEQ,
    *(f"__{name}" for name in _HTSEQ),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
    *("total", "Total", "TOTAL", "Totals", "Grand Total", "sum", "Sum"),
    *("mean", "Mean", "average", "Average"),
]

_ID = re.compile(
    r"(ensembl|entrez|ncbi|hgnc|hugo|mgi|external|tracking|target)?"
    r"(gene|transcript|feature|probe|probeset|locus|orf|yorf|agi|sample|cell|barcode|row)?"
    r"(stable)?(ids?|names?|symbols?|tag|accession)?|genes|samples|cells|idref|index"
    r"|unnamed0\d?"
)
_SYMBOL = re.compile(r"(gene|feature|hgnc|hugo|mgi|externalgene|geneshort)(name|symbol)s?|symbols?")
# What R, pandas and people write above row numbers, and what we call a column without a name.
_UNNAMED = re.compile(r"(x|unnamed|column|level)?\d*|index|row(number|names?)?|n[or]?|order|rank")
_ROW_NUMBER = re.compile(r"0|[1-9]\d{0,8}")
_ANNOTATION = re.compile(
    r"(gene|transcript|tx|exon|effective|eff)?"
    r"((length|len|width|start|end|stop)(bp|position)?|chr|chrom|chromosome|strand|description)"
    r"|seqnames|gweight|basemean|log2foldchange|lfcse|logfc|logcpm|aveexpr|pvalue|padj|adjpval|fdr"
)
_POSITIONS = ("start", "end", "stop")

# These are sought among the words of a name. They only add to what a column's values say, apart
# from the statistics, after which no sample is named.
_STATISTIC = re.compile(
    r"\b([pq] ?val(ue)?s?|p ?adj(ust(ed)?)?|adj p|fdr|fold ?change|log ?(2 |10 )?fc|lfc ?se"
    r"|base ?mean|ave ?expr|conf (lo|hi)\w*|test stat\w*)\b"
)
_SUMMARY = re.compile(
    r"\b(means?|avg|ave|average|median|sum|total|max|(?<!\d )min(?! \d)|sd|se|sem"
    r"|std\w*|var|variance|cv|ci|stat|score)\b"
)
_OF_GENES = re.compile(r"\b(length|start|end|stop|position|chr|chromosome|gc|id|entrez\w*)\b")
_UNIT = re.compile(r"\b(?:(?:read)?(count)s?|(?:num)?(read)s|([fr]pkm|[tc]pm|tmm|vst|rlog))\b")
_TRAIT = re.compile(
    r"(?i:(\w+[ ._])?(age|sex|gender|batch|bmi|pmi|e?weight|height|dose|time|timepoint|days?|hours"
    r"|temperature|stage|grade|group|condition|treatment|replicate|lane|purity|survival|status"
    r"|(library|lib)[ ._]?size|size[ ._]?factors?)([ ._]\D+)?)|RIN"
)


def plain(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name)).casefold()


def names_ids(name: object) -> bool:
    """Whether this is what people write above a column of ids, or leave blank there."""
    return bool(_ID.fullmatch(plain(name)))


def names_symbols(name: object) -> bool:
    return bool(_SYMBOL.fullmatch(plain(name)))


def names_loci(name: object) -> bool:
    """Whether this heads ids of genes, unlike those of their probes or transcripts."""
    return bool(re.fullmatch(r"(ensembl|entrez|ncbi)?(gene|locus)?(stable)?(id|tag)?", plain(name)))


def describes_genes(name: object) -> bool:
    return bool(_ANNOTATION.fullmatch(plain(name)))


def numbers_rows(name: object, cells: Sequence[str]) -> bool:
    """Whether a column holds row numbers, perhaps after sorting or filtering.

    They would match Entrez ids and numbered samples, but real ids run far higher than the rows.
    """
    if not (_UNNAMED.fullmatch(plain(name or "")) and all(map(_ROW_NUMBER.fullmatch, cells))):
        return False
    numbers, rows = set(map(int, cells)), len(cells)
    return len(numbers) == rows > 0 and min(numbers) <= rows and max(numbers) <= 30 * rows


def words(name: str) -> str:
    """A name in lower case, with spaces between its words and numbers."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)).lower()


def shape(name: str) -> str:
    """What the names of a series share: leaf_1 and root_12 are both a_0."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", name))


def affixes(name: str) -> Iterator[tuple[int, str, str]]:
    """Each way to cut a word or two off the end (1) or the start (0): side, affix and the rest."""
    yield from ((side, "", name) for side in (0, 1))
    for cut in re.finditer(r"[\W_]+", name):
        before, after = name[: cut.start()], name[cut.end() :]
        for side, affix, rest in ((0, before, after), (1, after, before)):
            if rest and not re.search(r"(?<!log)\d", affix):
                yield side, affix or cut[0], rest


def names_statistic(name: str) -> str:
    """The result of a test that this names, if any."""
    found = _STATISTIC.search(words(name)) or _STATISTIC.search(name.lower())
    return plain(found[0]) if found else ""


def names_summary(name: str) -> bool:
    return bool(_SUMMARY.search(words(name)))


def names_position(name: object) -> bool:
    """Whether this may head coordinates, but also a sample of a time course."""
    return plain(name) in _POSITIONS


def hints_at_genes(name: str) -> bool:
    return describes_genes(name) or bool(_OF_GENES.search(words(name)))


def names_trait(name: str) -> bool:
    return bool(_TRAIT.fullmatch(name))


def unit_of(name: str) -> str:
    """The units of expression that a name mentions."""
    return " ".join(
        sorted({"count" if any(unit[:2]) else unit[2] for unit in _UNIT.findall(words(name))})
    )


def is_unit(name: str) -> bool:
    """Whether a name is only a unit, with nothing to tell one sample from another."""
    return bool(
        re.fullmatch(rf"((num|est|expected|raw) )?{_UNIT.pattern}", words(name))
    ) and not re.search(r"\d", name)


def holds_labels(name: str, numeric: Sequence[str], cells: Sequence[object]) -> bool:
    """Whether a column with some words holds labels (1, 2, X, MT), and is no faulty sample."""
    shapes = Counter(map(shape, numeric))
    unlike = shapes[shape(name)] < 3 and 2 * max(shapes.values()) > len(numeric)
    said = [cell for cell in map(str, cells) if cell.casefold() not in MISSING]
    few = len(set(said)) <= min(len(cells) // 4, 100)
    worded = 2 * sum(bool(re.search(r"[^\d.,eE+-]", cell)) for cell in said) > len(said)
    return (unlike or hints_at_genes(name)) and (few or worded)


def sample_columns(
    names: Sequence[object], numeric: Sequence[bool], chosen: Sequence[str] | None = None
) -> list[bool]:
    """The chosen columns, or else the numeric ones less those whose names describe the gene."""
    if chosen is not None:
        return _chosen(list(map(str, names)), numeric, chosen)
    # Short names are also those of genes, which are the columns if the samples are the rows.
    is_sample = [
        flag and not (len(str(name)) > 5 and describes_genes(name))
        for name, flag in zip(names, numeric, strict=True)
    ]
    for column, name in enumerate(names[:2]):
        # R gives these names to the row numbers of a file that it reads, before the ids.
        if name in ("X", "...1") and not all(numeric[column + 1 : column + 2]):
            is_sample[column] = False
    for columns in (range(len(names)), reversed(range(len(names)))):
        for column in columns:
            name = plain(names[column])
            if names_position(name):
                continue
            if describes_genes(name) or (len(name) > 1 and _is_id_column(name)):
                is_sample[column] = False
            elif is_sample[column]:
                break
    return is_sample


def _chosen(names: list[str], numeric: Sequence[bool], chosen: Sequence[str]) -> list[bool]:
    """Names are taken as they are. Patterns match only columns of numbers."""
    known = set(names)
    wanted = known.intersection(chosen)
    for pattern in sorted(set(chosen) - known):
        pairs = zip(names, numeric, strict=True)
        if not (found := [name for name, flag in pairs if flag and fnmatchcase(name, pattern)]):
            raise InputError(
                f"columns names {pattern!r}, but the matrix has no such column of numbers. "
                f"It has {some([name for name in names if name], 12)}."
            )
        wanted.update(found)
    return [name in wanted for name in names]


def _is_id_column(name: str) -> bool:
    return names_ids(name) and name not in ("sample", "cell", "cells", "tag")
