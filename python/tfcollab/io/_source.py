"""Expression data as it was given, in one form for every format."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.matrix import Matrix, plain_types, text_ids, transposed
from .._base.wording import some
from ._names import (
    SUMMARIES,
    describes_genes,
    names_ids,
    names_loci,
    names_symbols,
    numbers_rows,
    plain,
    shape,
)

_ATTRIBUTE = "tfcollab"


def _could_be_ids(cells: pd.Index) -> bool:
    """Whether they are neither a few kinds nor sentences."""
    return 2 * cells.nunique() > len(cells) > 2 * sum(cell.count(" ") > 1 for cell in cells)


def _is_label(name: str, cells: pd.Index) -> bool:
    return names_symbols(name) or not (names_ids(name) or _could_be_ids(cells))


@dataclass(frozen=True, eq=False)
class Source:
    """A matrix with whatever came along with it. Ids may still repeat.

    Attributes
    ----------
    gene_info, sample_info
        Other columns, by position: symbols for example, or an AnnData's ``obs``.
    name
        What messages call it.
    notes
        What reading had to decide, as sentences.
    warnings
        Those of its decisions that could change the answer.
    oriented
        Whether the format says which axis has the genes.
    vouched
        Whether all rows, and whether all columns, are known to hold expression.
    """

    matrix: Matrix
    gene_info: pd.DataFrame
    sample_info: pd.DataFrame
    name: str
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    oriented: bool = False
    vouched: tuple[bool, bool] = (False, False)

    @classmethod
    def of(
        cls,
        matrix: Matrix,
        name: str,
        *,
        gene_info: pd.DataFrame | None = None,
        sample_info: pd.DataFrame | None = None,
        notes: tuple[str, ...] = (),
    ) -> Source:
        genes, samples = (
            pd.DataFrame(index=range(size)) if info is None else info.reset_index(drop=True)
            for info, size in zip((gene_info, sample_info), matrix.values.shape, strict=True)
        )
        return cls(matrix, plain_types(genes), plain_types(samples), name, notes)

    def settled(self) -> Source:
        """From a format that keeps annotations apart from values, and knows its axes."""
        return replace(self, oriented=True, vouched=(True, True))

    @classmethod
    def of_table(
        cls, matrix: Matrix, name: str, info: pd.DataFrame, notes: tuple[str, ...] = ()
    ) -> Source:
        """From a table's samples and its other columns, which give the ids if rows are numbered."""
        info = plain_types(info)
        texts = {column: text_ids(pd.Index(cells)) for column, cells in info.items()}
        others = [column for column, ids in texts.items() if not numbers_rows(column, ids.tolist())]
        choices = [column for column in others if names_ids(column)]
        choices += [
            column
            for column in others
            if not describes_genes(column) and _could_be_ids(texts[column])
        ]
        info = info[others]
        if choices and numbers_rows(matrix.genes.name, matrix.genes.tolist()):
            matrix, info = replace(matrix, genes=texts[choices[0]]), info.drop(columns=choices[0])
        elif not matrix.genes.is_unique and _is_label(key := str(matrix.genes.name), matrix.genes):
            # Loci can share a symbol or a family, so ids that tell them apart are the better key.
            for column in filter(names_loci, others):
                if texts[column].is_unique and "" not in texts[column]:
                    info = info.drop(columns=column).assign(**{key: matrix.genes})
                    matrix = replace(matrix, genes=texts[column])
                    break
        if names := [column or "(no name)" for column in info.columns]:
            notes = (*notes, f"Not read as expression values: {some(names, 8)}.")
        series = {shape(sample) for sample in matrix.samples[:1000]}
        lost = [str(c) for c in info if shape(str(c)) in series and "0" in shape(str(c))]
        doubt = f"Named like samples, but left out as text or annotation: {some(lost)}."
        return replace(
            cls.of(matrix, name, gene_info=info, notes=notes), warnings=(doubt,) * bool(lost)
        )

    def to_frame(self) -> pd.DataFrame:
        """The values, with symbols and sample annotations in ``attrs`` for :meth:`annotated`."""
        frame, tables = self.matrix.to_frame(), []
        for ids, info in zip(frame.axes, (self.gene_info, self.sample_info), strict=True):
            wanted = [c for c in info if plain(c) == "description" or not describes_genes(c)]
            if wanted:
                tables.append([ids.tolist(), {str(c): info[c].tolist() for c in wanted}])
        if tables:
            # As text, since pandas makes a deep copy of attrs in every operation.
            frame.attrs[_ATTRIBUTE] = json.dumps(tables, default=str)
        return frame

    def annotated(self, frame: pd.DataFrame) -> Source:
        """With what :meth:`to_frame` left in a frame, which may since be cut or transposed."""
        infos = [self.gene_info, self.sample_info]
        for ids, columns in json.loads(frame.attrs.get(_ATTRIBUTE, "[]")):
            table = pd.DataFrame(columns, index=ids)
            for axis, own in enumerate((self.matrix.genes, self.matrix.samples)):
                if infos[axis].columns.empty and own.isin(ids).all():
                    same = own.equals(table.index)
                    infos[axis] = table if same else table[~table.index.duplicated()].loc[own]
                    break
        genes, samples = (info.reset_index(drop=True) for info in infos)
        return replace(self, gene_info=genes, sample_info=samples)

    def transposed(self) -> Source:
        return replace(
            self,
            matrix=Matrix(transposed(self.matrix.values), self.matrix.samples, self.matrix.genes),
            gene_info=self.sample_info,
            sample_info=self.gene_info,
            vouched=self.vouched[::-1],
        )

    def with_columns_as_info(self, moved: NDArray[np.bool_]) -> Source:
        """With these columns of the matrix among those that describe its rows."""
        part = self.matrix.values[:, np.flatnonzero(moved)]
        values = part if isinstance(part, np.ndarray) else part.toarray()
        added = pd.DataFrame(values, columns=self.matrix.samples[moved])
        info = pd.concat([self.gene_info, added], axis=1)
        source = replace(self, gene_info=info.loc[:, ~info.columns.duplicated()])
        return source._cut(np.ones(len(values), dtype=bool), ~moved)

    def without_summaries(self) -> Source:
        """Less the rows and columns that hold totals or unassigned reads."""
        return self._cut(~self.matrix.genes.isin(SUMMARIES), ~self.matrix.samples.isin(SUMMARIES))

    def _cut(self, rows: NDArray[np.bool_], columns: NDArray[np.bool_]) -> Source:
        if rows.all() and columns.all():
            return self
        values = self.matrix.values if rows.all() else self.matrix.values[np.flatnonzero(rows)]
        values = values if columns.all() else values[:, np.flatnonzero(columns)]
        return replace(
            self,
            matrix=Matrix(values, self.matrix.genes[rows], self.matrix.samples[columns]),
            gene_info=self.gene_info[rows].reset_index(drop=True),
            sample_info=self.sample_info[columns].reset_index(drop=True),
        )
