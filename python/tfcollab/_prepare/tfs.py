"""Finding the TFs in the matrix, which also tells which way round the matrix is."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from .._base.errors import InputError
from .._base.journal import Journal
from .._base.matrix import text_ids
from .._base.wording import count, some
from ..io._names import names_ids, names_symbols, plain
from ..io._source import Source
from .matching import AMBIGUOUS, Lookup, gene_key, hits


@dataclass(frozen=True)
class Found:
    """For each row of the TF list, the name that it gives and the gene that this is."""

    column: str
    names: list[str]
    genes: list[str]
    by_alias: int
    symbols: dict[str, str]


def orient(
    source: Source, tfs: pd.DataFrame, symbols: pd.DataFrame | None, journal: Journal
) -> tuple[Source, Found]:
    """The source with its genes in rows, and where the TFs are among them."""
    matrix = source.matrix
    if not min(matrix.values.shape):
        raise InputError(f"{source.name} holds no numbers.")
    rows = _find(tfs, matrix.genes, source.gene_info, symbols)
    columns = _find(tfs, matrix.samples, source.sample_info, symbols)
    in_rows, in_columns = len(hits(rows.genes)), len(hits(columns.genes))
    if matrix.labelled and in_columns > in_rows:
        source, found = source.transposed(), columns
        journal.steps.append("The TFs are among the columns, so the matrix was transposed.")
    else:
        found = rows
        if matrix.labelled and in_columns == in_rows > 0:
            journal.warnings.append(
                "The TF ids match rows and columns equally well. The rows were taken as genes."
            )

    listed, matched = set(found.names) - {""}, len(hits(found.genes))
    if matched < len(listed) / 3 or not matched:
        missed = sorted({n for n, g in zip(found.names, found.genes, strict=True) if n and not g})
        advice = (
            f"The list has ids like {_examples(missed or sorted(listed))}; the matrix has genes "
            f"like {_examples(sorted(map(str, source.matrix.genes)))} and samples like "
            f"{_examples(list(source.matrix.samples))}. Use the same kind of id in both, or give "
            "symbols: a table from the matrix's ids to the list's."
        )
        share = f"Only {matched:,}" if matched else "None"
        problem = f"{share} of the {count(len(listed), 'TF')} on the list"
        problem += f" {'is' if matched < 2 else 'are'} in the matrix. {advice}"
        if matched < 3:
            raise InputError(problem)
        journal.warnings.append(problem)
    if symbols is not None and not found.symbols:
        journal.warnings.append(
            f"No id in the table of symbols ({_examples(list(symbols.iloc[:, 0]))}) is in the "
            f"matrix ({_examples(sorted(map(str, source.matrix.genes)))})."
        )
    return source, found


def usable_tfs(found: Found, genes: pd.Index, journal: Journal) -> pd.Index:
    """The TFs that are among the genes that were kept. The others are listed with the reason."""
    matched = hits(found.genes)
    tfs = genes[genes.isin(matched)]
    dropped = {name: reason for kind, name, reason in journal.entries if kind == "gene"}
    lost = {gene: dropped.get(gene, "not a gene") for gene in matched.difference(tfs)}
    pairs = set(zip(found.names, found.genes, strict=True))
    missed = {name for name, gene in pairs if name and not gene}
    unclear = {name for name, gene in pairs if gene == AMBIGUOUS}
    if tfs.empty:
        reasons = some([f"{gene}: {reason}" for gene, reason in sorted(lost.items())], 3)
        raise InputError(f"None of the TFs in the matrix can be scored ({reasons}).")
    for reasons_by_id in (
        dict.fromkeys(missed, "not in the matrix"),
        dict.fromkeys(unclear, "matches several genes"),
        lost,
    ):
        journal.entries += [("tf", *entry) for entry in sorted(reasons_by_id.items())]

    respelled = sum(name != gene and gene in matched for name, gene in pairs) - found.by_alias
    details = {
        "matched by symbol": found.by_alias,
        "matched apart from letter case or version": respelled,
        "not in the matrix": len(missed),
        "matching several genes": len(unclear),
        "set aside as genes": len(lost),
    }
    told = "; ".join(f"{number:,} {what}" for what, number in details.items() if number > 0)
    journal.steps.append(
        f"Using {count(len(tfs), 'TF')} of {len({name for name, _ in pairs if name}):,} listed"
        + (f" ({told})." if told else ".")
    )
    return tfs


def labels_of(genes: pd.Index, found: Found, tfs: pd.DataFrame) -> pd.DataFrame:
    """Each gene's symbol and family, from the table of symbols, the matrix or the TF list."""

    def from_list(columns: list[str]) -> dict[str, str]:
        cells = tfs[columns[0]].tolist() if columns else []
        # Sorted, so that where a gene's rows disagree their order does not decide.
        pairs = sorted(zip(found.genes, cells, strict=False), reverse=True)
        return {gene: cell for gene, cell in pairs if cell}

    families = [name for name in tfs.columns if "family" in plain(name) or plain(name) == "dbd"]
    named = [name for name in tfs.columns if names_symbols(name) and name != found.column]
    known = {"symbol": from_list(named) | found.symbols, "family": from_list(families)}
    ids = genes.tolist()
    columns = {
        name: [labels.get(gene, "") for gene in ids] if labels else ""
        for name, labels in known.items()
    }
    return pd.DataFrame(columns, index=genes, dtype=str)


def _find(
    tfs: pd.DataFrame, index: pd.Index, info: pd.DataFrame, table: pd.DataFrame | None
) -> Found:
    """Try each column of the list on the ids, then on the genes' other names."""
    ids = text_ids(index).tolist()
    symbols: dict[str, str] = {}
    aliases = []
    for name, column in info.items():
        if names_symbols(name) or names_ids(name) or plain(name) == "description":
            cells = text_ids(pd.Index(column)).tolist()
            # GTEx has its symbols under Description, where others have sentences.
            if plain(name) == "description" and any(" " in cell for cell in cells[:100]):
                continue
            aliases.append(Lookup(cells, gene_key, ids))
            if names_symbols(name) or plain(name) in ("name", "description"):
                symbols = _labels(ids, cells) | symbols
    if any("|" in gene for gene in ids):  # StringTie and TCGA join an id and a symbol.
        for part in (0, 2):
            aliases.append(Lookup([gene.partition("|")[part] for gene in ids], gene_key, ids))
    if table is not None and (given := _symbols_of(ids, table)):
        aliases.insert(0, Lookup(list(given.values()), gene_key, list(given)))
        symbols |= given
    by_id = Lookup(ids, gene_key)

    def attempt(column: str) -> Found:
        names = tfs[column].tolist()
        genes = list(map(by_id.find, names))
        direct = len(hits(genes))
        for alias in aliases:
            genes = [gene or alias.find(name) for name, gene in zip(names, genes, strict=True)]
        return Found(column, names, genes, len(hits(genes)) - direct, symbols)

    # Where nothing matches, the column that varies most gives the most telling examples.
    attempts = list(map(attempt, tfs.columns))
    if not any(hits(found.genes) for found in attempts):
        return max(attempts, key=lambda found: len(set(found.names)))
    return max(attempts, key=lambda found: (len(hits(found.genes)), -found.by_alias))


def _symbols_of(ids: list[str], table: pd.DataFrame) -> dict[str, str]:
    """Join the table by whichever of its columns holds the ids."""
    keys = set(map(gene_key, ids))
    columns = {str(name): column.tolist() for name, column in table.items()}
    key = max(columns, key=lambda name: len(keys.intersection(map(gene_key, columns[name]))))
    others = [name for name in columns if name != key]
    label = next((name for name in others if names_symbols(name)), others[0])
    labels = _labels(columns[key], columns[label])
    lookup = Lookup(list(labels), gene_key)
    return {gene: labels[name] for gene in ids if (name := lookup.find(gene)) in labels}


def _labels(ids: list[str], symbols: list[str]) -> dict[str, str]:
    """Of an id's several symbols, the first by code point, whatever the order of the rows."""
    labels: dict[str, str] = {}
    for gene, symbol in zip(ids, symbols, strict=True):
        if gene and symbol not in ("", "NA") and (gene not in labels or symbol < labels[gene]):
            labels[gene] = symbol
    return labels


def _examples(ids: list[str]) -> str:
    """Three from across the list, since the first ids of a file are often untypical."""
    spread = dict.fromkeys(ids[len(ids) * quarter // 4] for quarter in (1, 2, 3)) if ids else []
    return ", ".join(repr(str(name)[:40]) for name in spread)
