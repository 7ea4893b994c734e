"""Expression data as it was given, in one form for every format."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._base.matrix import Matrix, text_ids, transposed
from .._base.wording import some
from ._names import SUMMARIES, describes_genes, names_ids, numbers_rows, plain

_ATTRIBUTE = "tfcollab"


def _could_be_ids(cells: pd.Index) -> bool:
    """Whether they are neither a few kinds nor sentences."""
    return 2 * cells.nunique() > len(cells) > 2 * sum(cell.count(" ") > 1 for cell in cells)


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
    """

    matrix: Matrix
    gene_info: pd.DataFrame
    sample_info: pd.DataFrame
    name: str
    notes: tuple[str, ...] = ()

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
        return cls(matrix, genes, samples, name, notes)

    @classmethod
    def of_table(
        cls, matrix: Matrix, name: str, info: pd.DataFrame, notes: tuple[str, ...] = ()
    ) -> Source:
        """From a table's samples and its other columns, which give the ids if rows are numbered."""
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
        if names := [column or "(no name)" for column in info.columns]:
            notes = (*notes, f"Not read as expression values: {some(names, 8)}.")
        return cls.of(matrix, name, gene_info=info, notes=notes)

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
        return Source.of(
            self.matrix, self.name, gene_info=infos[0], sample_info=infos[1], notes=self.notes
        )

    def transposed(self) -> Source:
        matrix = Matrix(transposed(self.matrix.values), self.matrix.samples, self.matrix.genes)
        return replace(self, matrix=matrix, gene_info=self.sample_info, sample_info=self.gene_info)

    def without_summaries(self) -> Source:
        """Less the rows and columns that hold totals or unassigned reads."""
        values, genes, samples = self.matrix.values, self.matrix.genes, self.matrix.samples
        rows, columns = (np.flatnonzero(~ids.isin(SUMMARIES)) for ids in (genes, samples))
        if len(rows) < len(genes):
            values = values[rows]
        if len(columns) < len(samples):
            values = values[:, columns]
        if values is self.matrix.values:
            return self
        return Source.of(
            Matrix(values, genes[rows], samples[columns]),
            self.name,
            gene_info=self.gene_info.iloc[rows],
            sample_info=self.sample_info.iloc[columns],
            notes=self.notes,
        )
