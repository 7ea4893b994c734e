"""Telling the samples from the other columns of numbers: statistics, coordinates, ids, means.

Three things speak about a column: its values beside those of the samples, its name beside theirs,
and the sample sheet. It is left out where two agree. Where only its values are foreign, the user
has to decide.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.chunks import Floats
from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import Matrix
from .._base.wording import count, listed, some
from . import _names
from ._glance import USUAL_LOGGED, Glance
from ._source import Source

Flags = NDArray[np.bool_]

LEAST_SAMPLES = 3
_LEAST_ROWS = 30
_CHOOSE = "Name the columns that hold the samples with the option columns"


class _Values(NamedTuple):
    """Which columns' values are not like the samples'."""

    foreign: Flags
    """Numbers of another kind or size."""
    impossible: Flags
    """So foreign that no failed library or odd tissue explains them."""
    related: Flags
    """High in the genes where the samples are high, as their means and other units are too."""
    unrelated: Flags
    """Clearly not so, although the samples agree on which genes are high."""
    empty: Flags


def samples_only(source: Source, in_sheet: Flags, journal: Journal) -> Source:
    """Less the columns that are no samples. The genes must be in the rows."""
    if len(source.matrix.samples) < 2 or source.matrix.genes.empty:
        return source
    glance, names = Glance.at(source.matrix), source.matrix.samples
    shapes = np.array(list(map(_names.shape, names)))
    statistic, summary, describing = (
        _flags(test, names.tolist()) & ~in_sheet
        for test in (_names.names_statistic, _names.names_summary, _names.hints_at_genes)
    )
    if statistic.all() and len({_names.names_statistic(name) for name in names}) == 1:
        statistic[:] = False  # A table of nothing but fold changes is meant as it is.
    trusted = _first_enough(in_sheet, ~(statistic | summary | describing), ~statistic)
    values = _judge(glance, trusted)

    # Names count against a column only if the sound ones are named by a pattern.
    own = trusted & ~values.foreign & ~values.unrelated
    sound = Counter(shapes[own].tolist())
    patterned = 2 * sum(n for n in sound.values() if n > 1) > sound.total() >= LEAST_SAMPLES
    unlike = patterned & (np.array([sound[shape] for shape in shapes]) <= own)
    numbered = np.char.find(shapes, "0") >= 0
    all_shapes = Counter(shapes.tolist())
    series = numbered & np.array([all_shapes[shape] >= LEAST_SAMPLES for shape in shapes])
    unlisted = ~in_sheet & (in_sheet.sum() >= LEAST_SAMPLES)

    doubted = (unlike | unlisted | summary | describing) & ~in_sheet
    # A series that follows the samples is more samples, in a unit that is judged later.
    further = values.related & series & ~summary
    # So is one such as FDR_1 (first-degree relatives), if the name is all that speaks against it.
    statistic &= values.foreign | ~further | ~np.isin(shapes, ["a0", "a_0", "a-0", "a.0", "a 0"])
    out = statistic | (values.foreign & doubted & ~further)
    # Beside a test's known results, a lone column that does not follow the samples is another.
    if statistic.any() or any(map(_names.names_statistic, map(str, source.gene_info))):
        stray = values.foreign | (values.unrelated & unlike)
        out |= stray & ~(values.related | values.empty | series | in_sheet)
    position = _flags(_names.names_position, names.tolist())
    out |= unlike & ((summary & ~numbered) | (unlisted & ~series & ~position))
    out |= _means_of_others(glance, shapes, ~out, ~in_sheet & (summary | ~series))
    out |= _other_quantities(source, glance, values, ~out, in_sheet)

    odd = values.foreign & ~values.related & ~values.empty & ~out
    if (unclear := odd & ~in_sheet & (values.impossible | ~series)).any():
        raise InputError(
            f"{source.name}: {some(names[unclear])} may not be expression: the values are not "
            f"like those of {some(names[trusted & ~values.foreign], 3)}. {_CHOOSE}."
        )
    # Values cannot tell a fold change among ratios, or a spread among FPKM, from a sample.
    counted = values.related & (glance.whole == 1)
    unproven = unlike & ~in_sheet & (summary | ~(numbered | counted | position))
    lone = values.unrelated & (~series | (4 * values.unrelated.sum() < len(names)))
    apart = (odd | lone | unproven) & ~values.empty & ~out
    if apart.any() and len(glance.values) >= _LEAST_ROWS:
        journal.warnings.append(
            f"Kept as samples, although they are unlike the others: {some(names[apart])}. "
            "If they are no samples, name those that are in the option columns."
        )
    if not out.any():
        return source
    if (~out).sum() < LEAST_SAMPLES:
        raise InputError(
            f"{source.name} has too few samples ({some(names[~out]) or 'none'}), since "
            f"{some(names[out], 8)} are not expression. Give the values of every sample, not the "
            f"results of a test. Or else: {_CHOOSE.lower()}."
        )
    journal.set_aside("sample", names[out], "not expression, judging by name and values")
    journal.warnings.append(
        f"Left out {count(int(out.sum()), 'column')} of numbers that seem to be no samples: "
        f"{some(names[out], 12)}. To decide yourself, name the samples in the option columns."
    )
    return source.with_columns_as_info(out)


def coordinates(matrix: Matrix) -> Flags:
    """The columns called start or end whose values show that they are not samples of that name."""
    named = _flags(_names.names_position, matrix.samples.tolist())
    return named & _judge(Glance.at(matrix), ~named, named).foreign if named.any() else named


def _flags(test: Callable[[str], object], names: list[str]) -> Flags:
    return np.array([bool(test(name)) for name in names], dtype=bool)


def _first_enough(*choices: Flags) -> Flags:
    return next((one for one in choices if one.sum() >= LEAST_SAMPLES), np.ones_like(choices[0]))


def _judge(glance: Glance, trusted: Flags, named: Flags | bool = False) -> _Values:
    """Set each column against those of the trusted ones that agree with each other."""
    trusted = trusted if trusted.any() else ~trusted
    enough = len(glance.values) >= _LEAST_ROWS
    agreement = _agreement(glance.values, trusted)
    best = np.quantile(agreement[trusted], 0.75)
    # Samples agree on which genes are high, unless they are ratios or single cells.
    has_levels = enough and best > 0.6
    related = has_levels & (agreement > 0.75 * best)
    core = trusted & related if has_levels else trusted
    skew = glance.top / np.where(glance.middle > 0, glance.middle, 1)
    filled, negative, whole, distinct, top, usual_skew = (
        float(np.median(trait[core]))
        for trait in (
            glance.filled,
            glance.negative,
            glance.whole,
            glance.distinct,
            glance.top,
            skew,
        )
    )
    centred, unlogged = negative > 0.15, whole == 1 or top > USUAL_LOGGED
    full = glance.filled > max(0.5, 0.8 * filled)

    below_zero = (glance.negative > 0.02) & (negative == 0)
    huge = full & (glance.top > top * np.where(named, 5, 50 if unlogged else 10 if centred else 3))
    other_form = (glance.whole < 0.5) if whole == 1 else (glance.whole == 1) & (whole < 0.2)
    flat = has_levels & unlogged & full & (skew < 0.35 * usual_skew)
    constant = (full | has_levels) & np.isclose(
        glance.distinct * glance.filled * len(glance.values), 1
    )
    by_size = huge | (full & (glance.top < top / 4) & (not (centred or unlogged)))
    by_sign = below_zero | (full & centred & (glance.negative == 0))
    like_ids = full & (glance.whole == 1) & (glance.distinct == 1) & (distinct < 0.8)
    never_zero = (glance.filled > 0.98) & (filled < 0.2)
    foreign = other_form | (
        ~related & (by_size | never_zero | by_sign | flat | constant | like_ids)
    )
    foreign |= unlogged & (below_zero | (flat & (glance.top < USUAL_LOGGED)))
    # Beside unlogged data, a sample can be tiny for lack of reads.
    shallow = unlogged & ~other_form & ~below_zero & (glance.mean < np.median(glance.mean) / 20)
    thin = (glance.filled < filled / 2) | (~full & (filled < 0.5) & ~below_zero)
    # Whole numbers among logarithms are marks, such as 0 and 1, and no lack of reads.
    marks = other_form & (not unlogged) & (glance.filled > filled / 20) & (filled > 0.5)
    return _Values(
        foreign=foreign if enough else named & (huge | constant),
        impossible=below_zero | (huge & (flat | like_ids | (not unlogged))),
        related=related,
        unrelated=has_levels & (not centred) & (agreement < 0.3 * best),
        empty=shallow | (thin & ~marks),
    )


def _agreement(values: Floats, trusted: Flags) -> Floats:
    """Each column's rank correlation with the consensus of the trusted columns other than it."""
    ranks = _core.rank_columns(values)
    consensus = ranks[:, trusted].sum(axis=1)
    products, own = consensus @ ranks, trusted & ranks.any(axis=0)
    squares = consensus @ consensus - own * (2 * products - 1)
    return np.asarray((products - own) / np.sqrt(np.maximum(squares, 1e-9)))


def _means_of_others(
    glance: Glance, shapes: NDArray[np.str_], kept: Flags, suspect: Flags
) -> Flags:
    """Suspect columns that are a weighted mean or sum of other columns."""
    found = np.zeros_like(kept)
    if not (kept & suspect).any() or len(glance.values) < 3 * kept.sum():
        return found
    rows = glance.values[np.isfinite(glance.values[:, kept]).all(axis=1)]
    sizes = np.abs(rows[:, kept]).mean(axis=1)
    # Each gene counts alike, but in the lowest ones rounding would hide an exact fit.
    high = sizes > (np.median(sizes) if len(sizes) else 0)
    rows = rows[high] / sizes[high, np.newaxis]
    # Columns with a name of their own kind are tried together, as one mean can explain another.
    kinds = np.unique(shapes[kept & suspect])
    trials = [(shapes == shape, False) for shape in kinds if len(kinds) <= 10]
    for tried, by_values in [*trials, (_redundant(rows, kept), True)]:
        these, others = kept & suspect & tried, rows[:, kept & ~tried & ~found]
        if not (these.any() and LEAST_SAMPLES <= others.shape[1] < len(rows) - 10):
            continue
        weights = np.linalg.lstsq(others, rows[:, these], rcond=None)[0]
        missed = (others @ weights - rows[:, these]).std(axis=0)
        noise = np.median((others - others.mean(axis=1, keepdims=True)).std(axis=0))
        shares = weights / np.maximum(np.abs(weights).max(axis=0), 1e-9)
        is_mean = (shares.min(axis=0) > -0.1) & ((shares > 0.1).sum(axis=0) > 1)
        if by_values:  # With no name to speak against it, only a plain mean counts.
            is_mean &= np.abs(shares - shares.round()).max(axis=0) < 0.05
        found[these] |= is_mean & (missed < 0.02 * noise * weights.sum(axis=0))
    return found


def _redundant(rows: Floats, kept: Flags) -> Flags:
    """The few columns that the others predict, unless most are so, as in smoothed data."""
    part = rows[:, kept]
    sizes, axes = np.linalg.eigh(part.T @ part)
    exact = sizes < 1e-3 * np.median(sizes)
    found = np.zeros_like(kept)
    found[kept] = ((axes[:, exact] ** 2).sum(axis=1) > 0.4) & (exact.sum() < len(sizes) / 2)
    return found


def _other_quantities(
    source: Source, glance: Glance, values: _Values, kept: Flags, in_sheet: Flags
) -> Flags:
    """Refuse several quantities, such as counts and FPKM, unless the sheet names just one."""
    names = {name: at for at, name in enumerate(source.matrix.samples) if kept[at]}
    units = defaultdict(list)
    for name, at in names.items():
        units[_names.unit_of(name)].append(at)
    groups = {unit: columns for unit, columns in units.items() if unit}
    if len(groups) < 2:
        groups = {}
        for pair in _twins(names):
            first, second = pair.values()
            if len(set(map(_names.unit_of, pair))) > 1 or _differ(glance, values, first, second):
                groups |= pair
    out = np.zeros_like(kept)
    if sum(in_sheet[columns].any() for columns in groups.values()) == 1:
        for columns in groups.values():
            out[columns] |= not in_sheet[columns].any()
    elif groups:
        named = [source.matrix.samples[columns].tolist() for columns in groups.values()]
        pattern = _pattern(named[0]) if _pattern(named[0]) != "*" else "*_TPM"
        raise InputError(
            f"{source.name} holds several quantities, which cannot be analysed together: "
            f"{listed([f'({some(group, 2)})' for group in named[:4]])}. {_CHOOSE}: names, or a "
            f"pattern such as {pattern!r}."
        )
    return out


def _twins(names: dict[str, int]) -> Iterator[dict[str, list[int]]]:
    """Pairs of endings, or of beginnings, that the same samples' names occur with."""
    stems: dict[tuple[int, str], dict[str, int]] = defaultdict(dict)
    for name, at in names.items():
        for side, affix, stem in _names.affixes(name):
            stems[side, affix][stem] = at
    least = max(2, len(names) // 12)
    common = [key for key, found in stems.items() if len(found) >= least]
    for one, other in combinations(common[:50], 2):
        shared = sorted(stems[one].keys() & stems[other].keys())
        most = 0.8 * min(len(stems[one]), len(stems[other]))
        if one[0] == other[0] and len(shared) >= max(least, most):
            yield {key[1]: [stems[key][stem] for stem in shared] for key in (one, other)}


def _differ(glance: Glance, values: _Values, first: list[int], second: list[int]) -> bool:
    """Whether twin columns are two quantities, and not two conditions such as tumour and normal."""
    if len(glance.values) < _LEAST_ROWS:
        return False
    kinds = [(glance.whole == 1, glance.whole < 0.5), (glance.negative > 0.1, glance.negative == 0)]
    for yes, no in [*kinds, (values.foreign & ~values.empty, ~values.foreign)]:
        if (yes[first] & no[second]).all() or (no[first] & yes[second]).all():
            return True
    # A confidence limit is on one side of its estimate in every gene. So are deeper counts.
    gaps = glance.values[:, first] - glance.values[:, second]
    fewer, more = sorted([(gaps > 0).sum(), (gaps < 0).sum()])
    return bool(more > 200 * fewer + 100 and (glance.whole[first] < 1).any())


def _pattern(names: list[str]) -> str:
    """What the names start and end with, around a star."""
    start, end = (
        "".join(
            same[0]
            for same in takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
        )
        for texts in (names, [name[::-1] for name in names])
    )
    return f"{start}*{end[::-1]}" if len(names) > 1 else names[0]


def check_several_samples(source: Source) -> Source:
    """Refuse the output of a quantifier for one sample, whose columns are ways to count."""
    matrix, names = source.matrix, source.matrix.samples.tolist()
    if source.vouched[1] or not 0 < len(names) <= 10:
        return source
    units = Counter(filter(None, map(_names.unit_of, names)))
    measures = len(units) > 1 and max(units.values()) < LEAST_SAMPLES
    # STAR has three ways to count, and writes no header above them.
    from_star = len(names) == 3 and ("N_unmapped" in matrix.genes[:1] or "unstranded" in names)
    if measures or from_star or (len(names) < 5 and any(map(_names.is_unit, names))):
        raise InputError(
            f"{source.name} holds several measures of one sample ({some(names, 6)}), and one "
            "sample is no matrix. Join the files of all samples into one table of genes by "
            "samples, for example with tximport or `salmon quantmerge`."
        )
    return source
