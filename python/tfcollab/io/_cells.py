"""Single-cell files: h5ad, loom, and Cell Ranger's folders and HDF5 files."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.errors import InputError
from .._base.extras import import_extra
from .._base.memory import require_memory
from .._base.quiet import ignoring
from .._base.wording import some
from ._files import read_text, reading
from ._layers import CELLS_SEEN, check_layer, choose_layer
from ._objects import from_cells, from_object
from ._source import Source

_FEATURE_COLUMNS = ["id", "gene_symbols", "feature_types"]
_FEWER_CELLS = "Use more memory, or a subset of the cells."
# While it is turned to genes by cells, a sparse value is held twice, each time with its index.
_BYTES_PER_VALUE = 24
_LOOM_ROWS = 256


@contextmanager
def _anndata(path: Path) -> Iterator[Any]:
    anndata = import_extra("anndata", "cells", f"Reading {path}")
    # It warns of old layouts, which it reads well, and of repeated ids, which we handle.
    with reading(path, "h5ad"), ignoring(Warning):
        yield anndata


def read_anndata(path: Path, layer: str | None) -> Any:
    """The whole file, with `layer` as its X."""
    with _anndata(path) as anndata:
        data = anndata.read_h5ad(path)
        check_layer(
            None if layer == "X" else layer,
            [*data.layers, *["raw"] * (data.raw is not None)],
            str(path),
        )
        if layer is not None and layer in data.layers:
            data.X = data.layers[layer]
        elif layer == "raw":
            data = data.raw.to_adata()
        return data


def write_h5ad(data: Any, path: Path) -> None:
    anndata = import_extra("anndata", "cells", f"Writing {path.name}")
    with anndata.settings.override(allow_write_nullable_strings=True):  # As pandas 3 reads text.
        data.write_h5ad(path)


def read_h5ad(path: Path, layer: str | None) -> Source:
    """Only the one matrix, since an atlas often holds three of them."""
    with (
        _anndata(path) as anndata,
        import_extra("h5py", "cells", f"Reading {path}").File(path) as file,
    ):
        if "encoding-type" not in file.attrs:  # Written before anndata 0.8.
            return from_object(anndata.read_h5ad(path), layer, str(path))
        places = {key: f"layers/{key}" for key in file.get("layers", [])}
        if "raw/X" in file:
            places.setdefault("raw", "raw/X")

        def on_disk(place: str) -> Any:
            stored = file.get(place)
            is_sparse = stored is not None and not hasattr(stored, "size")
            return anndata.io.sparse_dataset(stored) if is_sparse else stored

        others = {key: on_disk(place) for key, place in places.items()}
        chosen, note = choose_layer(layer, on_disk("X"), others, str(path))
        stored = file.get(place := places.get(chosen, "X"))
        group = "raw/" if place == "raw/X" else ""
        values = None
        if stored is not None:
            size = stored.size / 2 if hasattr(stored, "size") else stored["data"].size
            require_memory(_BYTES_PER_VALUE * size, str(path), _FEWER_CELLS)
            values = anndata.io.read_elem(stored)
            if hasattr(values, "check_format"):
                values.check_format()
        obs, var = (anndata.io.read_elem(file[key]) for key in ("obs", f"{group}var"))
        raw_genes = others["raw"].shape[1] if "raw" in others and not layer else 0
    return from_cells(values, obs, var, str(path), note, raw_genes)


def read_loom(path: Path, layer: str | None) -> Source:
    """Loom stores every zero, so it is made sparse a few genes at a time."""
    from scipy.sparse import csr_array, vstack

    h5py = import_extra("h5py", "cells", f"Reading {path}")
    with reading(path, "loom"), h5py.File(path) as file:
        layers = list(file.get("layers", []))
        others = {key: file[f"layers/{key}"] for key in layers}
        # Loom has its genes in rows, so a few cells of each matrix are turned to be judged.
        few = {key: one[:, :CELLS_SEEN].T for key, one in others.items()}
        chosen, note = choose_layer(layer, file["matrix"][:, :CELLS_SEEN].T, few, str(path))
        stored, blocks, size = others.get(chosen, file["matrix"]), [], 0
        for start in range(0, len(stored), _LOOM_ROWS):
            blocks.append(csr_array(stored[start : start + _LOOM_ROWS].astype(float)))
            size += blocks[-1].nnz
            require_memory(_BYTES_PER_VALUE * size, str(path), _FEWER_CELLS)
        var = _loom_table(file["row_attrs"], ("Accession", "Gene", "var_names"), len(stored))
        obs = _loom_table(file["col_attrs"], ("CellID", "obs_names"), stored.shape[1])
        values = vstack(blocks, format="csr").T
    return from_cells(values, obs, var.rename(columns={"Gene": "symbol"}), str(path), note)


def _loom_table(group: Any, keys: tuple[str, ...], size: int) -> pd.DataFrame:
    columns = {
        name: (one.asstr("utf-8") if one.dtype.kind in "SO" else one)[:]
        for name, one in group.items()
        if one.shape == (size,) and not one.dtype.names
    }
    table = pd.DataFrame(columns, index=range(size))
    return next((table.set_index(key) for key in keys if key in table), table)


def read_10x_h5(path: Path) -> Source:
    from scipy.sparse import csr_array

    h5py = import_extra("h5py", "cells", f"Reading {path}")
    with reading(path, "Cell Ranger's HDF5"), h5py.File(path) as file:
        # Version 3 has the group "matrix"; earlier ones have a group for each genome.
        groups = [group for group in file.values() if isinstance(group, h5py.Group)]
        groups = [group for group in groups if "barcodes" in group]
        if len(groups) != 1:
            raise InputError(
                f"{path} is not Cell Ranger's matrix for one genome: it holds {some(list(file))}. "
                "If it is an AnnData file, end its name in .h5ad."
            )
        group = groups[0]
        keys = ["genes", "gene_names"]
        if "features" in group:
            keys = ["features/id", "features/name", "features/feature_type"]
        require_memory(_BYTES_PER_VALUE * group["data"].size, str(path), _FEWER_CELLS)
        barcodes, *features = (group[key].asstr("utf-8")[:] for key in ["barcodes", *keys])
        parts = tuple(group[key][:] for key in ("data", "indices", "indptr"))
        values = csr_array(parts, shape=(len(barcodes), len(features[0])))
        values.check_format()
    var = pd.DataFrame(dict(zip(_FEATURE_COLUMNS, features, strict=False))).set_index("id")
    return from_cells(values, pd.DataFrame(index=barcodes), var, str(path))


def read_10x_folder(path: Path) -> Source:
    """A folder, or the matrix file in one. GEO puts a sample's name around each file's."""
    from scipy.io import mminfo, mmread

    matrices = sorted(path.glob("*matrix*.mtx*")) if path.is_dir() else [path]
    if len({re.sub(r"\.gz$", "", file.name) for file in matrices}) != 1:
        raise InputError(
            f"{path} has several matrices ({some([file.name for file in matrices])}). Give one."
            if matrices
            else f"{path} is a folder without a matrix.mtx. Give a file, or a Cell Ranger folder "
            "such as filtered_feature_bc_matrix."
        )
    matrix = matrices[0]
    with reading(matrix, "a Matrix Market file"):
        matrix.stat()
        require_memory(1.5 * _BYTES_PER_VALUE * mminfo(matrix)[2], str(matrix), _FEWER_CELLS)
        features, barcodes = _beside(matrix, "features", "genes"), _beside(matrix, "barcodes")
        values = mmread(matrix, spmatrix=False)
    if values.shape != (len(features), len(barcodes)):
        raise InputError(
            f"{matrix} has {values.shape[0]:,} rows and {values.shape[1]:,} columns, but the files "
            f"beside it list {len(features):,} features and {len(barcodes):,} barcodes."
        )
    var = features.iloc[:, :3].rename(columns=dict(enumerate(_FEATURE_COLUMNS))).set_index("id")
    return from_cells(values.T, pd.DataFrame(index=list(barcodes[0])), var, str(path))


def _beside(matrix: Path, *stems: str) -> pd.DataFrame:
    name = matrix.name.partition(".mtx")[0]
    before, _, after = name.rpartition("matrix") if "matrix" in name else (name, "", "")
    names = [f"{before}{stem}{after}.tsv" for stem in stems]
    for file in (matrix.with_name(name + end) for name in names for end in (".gz", "")):
        if file.exists():
            text = io.BytesIO(read_text(file)[0])
            return pd.read_table(
                text, header=None, dtype=str, na_filter=False, quoting=csv.QUOTE_NONE
            )
    raise InputError(f"{matrix} needs the file {names[0]}(.gz) beside it.")


def to_anndata(source: Source, path: Path) -> Any:
    matrix = source.matrix
    with _anndata(path) as anndata:
        var = source.gene_info.set_axis(matrix.genes.rename(None))
        obs = source.sample_info.set_axis(matrix.samples.rename(None))
        return anndata.AnnData(matrix.values.T, obs=obs, var=var)
