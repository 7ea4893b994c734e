"""A record of the inputs, by which a result can be traced to its data."""

from __future__ import annotations

import hashlib
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._base.digests import file_checksum
from .._base.keywords import data_of
from .._base.matrix import Matrix
from .._base.options import Preparing
from .._prepare import Prepared


def checksums(
    data: Prepared, expression: Any, tfs: Any, options: Preparing
) -> dict[str, dict[str, Any]]:
    """Describe each input that was given: a file by its bytes, anything else as it was used."""
    as_used = {"tfs": data.tfs.to_frame(), "samples": data.samples}
    sources = {"expression": expression, "tfs": tfs, **data_of(Preparing, options)}
    for number, file in enumerate(sources.pop("annotation", ()), start=1):
        sources["annotation" if number == 1 else f"annotation {number}"] = file
    described = {}
    for name, source in sources.items():
        if source is None:
            continue
        # A pipe cannot be read a second time.
        if isinstance(source, str | PathLike) and _is_on_disk(path := Path(source).expanduser()):
            described[name] = file_checksum(path)
        else:
            digest = (
                _of_matrix(data.matrix)
                if name == "expression"
                else _of_table(as_used.get(name, data.labels))
            )
            described[name] = {"file": None, "sha256": digest}
    return described


def _is_on_disk(path: Path) -> bool:
    return path.is_file() or path.is_dir()


def _of_matrix(matrix: Matrix) -> str:
    values = matrix.values
    digest = hashlib.sha256(repr((matrix.genes.tolist(), matrix.samples.tolist())).encode())
    if isinstance(values, np.ndarray):
        digest.update(np.ascontiguousarray(values).data)
    else:
        for part in (values.data, values.indices, values.indptr):
            digest.update(part.data)
    return digest.hexdigest()


def _of_table(table: pd.DataFrame) -> str:
    return hashlib.sha256(table.to_csv(lineterminator="\n").encode()).hexdigest()
