"""Expression data that is already in memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from .._base.errors import InputError
from .._base.matrix import as_matrix, is_anndata, matrix_of_cells, plain_types, text_ids
from ._layers import choose_layer
from ._names import (
    MISSING,
    holds_labels,
    names_ids,
    names_statistic,
    names_symbols,
    plain,
    sample_columns,
)
from ._source import Source


def from_object(
    expression: Any,
    layer: str | None,
    name: str = "The expression matrix",
    columns: Sequence[str] | None = None,
    *,
    by_cell: bool = False,
) -> Source:
    if is_anndata(expression):
        layers, raw = {key: one for key, one in expression.layers.items() if key}, expression.raw
        others = layers if raw is None or "raw" in layers else layers | {"raw": raw.X}
        chosen, note = choose_layer(layer, expression.X, others, name)
        var = raw.var if chosen == "raw" and chosen not in layers else expression.var
        raw_genes = 0 if raw is None or layer else raw.n_vars
        values = others.get(chosen, expression.X)
        return from_cells(values, expression.obs, var, name, note, raw_genes, by_cell=by_cell)
    if layer is not None:
        raise InputError(f"{name} is not an AnnData, so leave out layer={layer!r}.")
    if isinstance(expression, pd.DataFrame):
        return from_frame(expression, name, columns)
    return Source.of(as_matrix(expression), name).settled()


def from_cells(
    values: Any,
    obs: pd.DataFrame,
    var: pd.DataFrame,
    name: str,
    note: str | None = None,
    raw_genes: int = 0,
    *,
    by_cell: bool = False,
) -> Source:
    """From the parts of an AnnData, which has its cells in rows."""
    notes = (note,) if note else ()
    genes, var = text_ids(var.index), plain_types(var)
    # Some converters number the genes, and put their names in a column.
    if genes[:1].isin(["0"]).any() and genes.tolist() == list(map(str, range(len(genes)))):
        genes = next(
            (
                pd.Index(var[c])
                for c in var
                if plain(c) and (names_ids(c) or plain(c) == "features")
            ),
            genes,
        )
    matrix = matrix_of_cells(values, obs.index, genes, by_cell=by_cell)
    source = Source.of(matrix, name, gene_info=var, sample_info=obs, notes=notes).settled()
    if raw_genes > len(genes):
        fewer = f"X has {len(genes):,} genes of raw's {raw_genes:,}. Use all with --layer raw."
        return replace(source, warnings=(fewer,))
    return source


def from_frame(frame: pd.DataFrame, name: str, columns: Sequence[str] | None) -> Source:
    """Columns of text describe the rows, and give their ids if the index only numbers them."""
    frame = frame.set_axis(_flat(frame.columns), axis=1) if frame.columns.nlevels > 1 else frame
    if frame.index.nlevels > 1:
        frame = frame.reset_index(list(range(1, frame.index.nlevels)), allow_duplicates=True)
    names = list(map(str, frame.columns))
    numeric = [
        pd.api.types.is_numeric_dtype(dtype) or _holds_numbers(frame.iloc[:, column], names)
        for column, dtype in enumerate(frame.dtypes)
    ]
    is_sample = sample_columns(names, numeric, columns)
    if all(is_sample):
        return Source.of(as_matrix(frame, name=name), name).annotated(frame)
    unchosen = sample_columns(names, numeric) if columns else is_sample
    info = frame.loc[:, [not (a or b) for a, b in zip(is_sample, unchosen, strict=True)]]
    info = info.loc[:, ~info.columns.duplicated()]
    values = frame.loc[:, is_sample]
    # A few rows picked from many keep their high numbers. Those may also be Entrez ids, which a
    # column of symbols should not displace.
    has_ids = any(names_ids(column) and not names_symbols(column) for column in info.columns)
    if has_ids and pd.api.types.is_integer_dtype(frame.index) and frame.index.name is None:
        values = values.reset_index(drop=True)
    return Source.of_table(as_matrix(values, name=name), name, info).annotated(frame)


def _flat(columns: pd.Index) -> list[str]:
    return ["_".join(map(str, levels)) for levels in columns]


def _holds_numbers(column: pd.Series[Any], names: list[str]) -> bool:
    """Whether a column that is not typed as numbers is a sample all the same."""
    cells = column.head(200).dropna().astype(str)
    cells = cells[~cells.str.casefold().isin(MISSING)]
    if 2 * pd.to_numeric(cells, errors="coerce").notna().sum() < len(cells):
        return False
    has_words = (
        pd.to_numeric(column.astype(object), errors="coerce").isna() & column.notna()
    ).any()
    others = [name for name in names if name != str(column.name)]
    name = str(column.name)
    return not (
        has_words
        and others
        and (names_statistic(name) or holds_labels(name, others, column.tolist()))
    )
