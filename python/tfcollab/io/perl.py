"""The config, matrix and cluster files of the Perl tool, TF-Cluster."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._base.errors import InputError
from .._base.spreadsheets import as_text_cell, from_text_cell
from ._expression import read_expression
from ._files import read_text

_Number = TypeVar("_Number", int, float)
_LINK_LEVELS = {"tripleLink1": 1.5, "tripleLink2": 1.2, "tripleLink3": 0.8}
_MEASURES = {"1": "spearman", "2": "pearson", "4": "kendall"}
_ALGORITHMS = {"TL": "triple_link", "SSGA": "ssga", "MSGA": "msga"}
_GROWING = {
    "ssga": {"SSGA_p": "min_link_share", "SSGA_t": "edge_level"},
    "msga": {"MSGA_p": "min_link_share", "MSGA_q": "weight_share", "MSGA_t": "edge_level"},
}
_USED = (
    *("geneList", "expression", "outdir", "cpu", "topPick", "corr_method", "decomp_method"),
    *(*_LINK_LEVELS, *_GROWING["ssga"], *_GROWING["msga"]),
)
_IGNORED = ("lib", "kickSize", "matrixName", "skipBuilder")


@dataclass(frozen=True)
class Config:
    """What a ``SCCM_pipe.cfg`` asks for.

    Attributes
    ----------
    expression, tfs
        The two input files.
    out
        The results folder: ``outdir``, or a folder inside it if it holds other files.
    options
        Keyword arguments for :func:`tfcollab.run`.
    """

    expression: Path
    tfs: Path
    out: Path
    options: dict[str, Any]


def read_config(path: str | PathLike[str]) -> Config:
    """Read the tool's ``key=value`` file. Its defaults are Spearman and Triple-Link."""
    path = Path(path)
    settings = _settings(path)

    def number(key: str, kind: Callable[[str], _Number], default: _Number) -> _Number:
        try:
            return kind(settings[key]) if key in settings else default
        except ValueError:
            wanted = "a whole number" if kind is int else "a number"
            raise InputError(f"{path}: {key} must be {wanted}, not {settings[key]!r}.") from None

    def choice(key: str, choices: dict[str, str]) -> str:
        given = settings.get(key, next(iter(choices)))
        if given.upper() not in choices:
            known = ", ".join(f"{code} ({name})" for code, name in choices.items())
            raise InputError(f"{path}: {key} must be one of {known}, not {given}.")
        return choices[given.upper()]

    def file(key: str) -> Path:
        if key not in settings:
            raise InputError(f"{path} has no {key}. Add the line {key}=FILE.")
        # The tool looks in the working folder, which is usually the one that holds the config.
        named = Path(settings[key]).expanduser()
        return named if named.exists() else path.parent / named

    algorithm = choice("decomp_method", _ALGORITHMS)
    options = {
        "measure": choice("corr_method", _MEASURES),
        "algorithm": algorithm,
        "normalize": "none",
        "k": number("topPick", int, 100),
        "link_levels": tuple(number(key, float, level) for key, level in _LINK_LEVELS.items()),
    }
    for key, option in _GROWING.get(algorithm, {}).items():
        if key in settings:
            options[option] = number(key, float, 0.0)
    if threads := number("cpu", int, 0):
        options["threads"] = threads
    tfs = file("geneList")
    # The tool writes among other files, by default beside the TF list. Results need a folder.
    out = Path(settings["outdir"]).expanduser() if "outdir" in settings else tfs.parent
    if "outdir" not in settings or (any(out.glob("*")) and not (out / "run.json").exists()):
        out /= "tfcollab_results"
    return Config(file("expression"), tfs, out, options)


def _settings(path: Path) -> dict[str, str]:
    known = {key.casefold(): key for key in _USED + _IGNORED}
    settings = {}
    for row, line in enumerate(read_text(path)[0].decode().split("\n"), start=1):
        if not (line := re.sub(r"(^|\s)#.*", "", line).strip()):
            continue
        key, equals, value = (part.strip() for part in line.partition("="))
        if not equals or key.casefold() not in known:
            raise InputError(
                f"{path}, row {row}: cannot read {line[:60]!r}. "
                f"Each line is key=value, with the keys {', '.join(_USED)}."
            )
        if value := value.strip("\"'"):
            settings[known[key.casefold()]] = value
    return settings


def read_matrix(path: str | PathLike[str]) -> tuple[pd.DataFrame, int | None]:
    """Read a square table of weights, in the tool's layout or with a header.

    Returns
    -------
    The weights with a zero diagonal, labelled on both axes, and ``k``: the value on the file's
    diagonal, or None if that is 0.
    """
    table = read_expression(path)
    table = table.rename(index=from_text_cell, columns=from_text_cell)
    has_header = not all(re.fullmatch(r"sample_\d+|0", name) for name in table.columns)
    # The tool takes a title in its gene list for a TF, with 0 even on the diagonal.
    if not has_header and (table.shape[0] < table.shape[1] or np.diagonal(table).any()):
        table = table.loc[table.any(axis=1), table.any().to_numpy()]
    rows, columns = table.shape
    if rows != columns:
        raise InputError(
            f"{path} has {rows:,} rows and {columns:,} columns of weights, "
            "but a network has one of each per TF. Is the file cut short?"
        )
    if has_header:
        if len(strays := table.columns.difference(table.index)) or not table.columns.is_unique:
            problem = f"column {strays[0]} has no row" if len(strays) else "a TF is named twice"
            raise InputError(f"{path} must name the same TFs on both axes, but {problem}.")
        table = table[table.index]
    weights = np.array(table, dtype=np.float64)
    k = np.nan_to_num(weights.diagonal()).max()
    np.fill_diagonal(weights, 0)
    return pd.DataFrame(weights, index=table.index, columns=table.index), int(k) or None


def write_matrix(path: str | PathLike[str], weights: pd.DataFrame, *, k: int) -> None:
    """Write square weights as the tool does: no header, ``k`` on the diagonal, a closing tab."""
    values = weights.to_numpy(dtype=np.int64)
    cells = np.array([f"{weight}\t" for weight in range(max(k, values.max(initial=0)) + 1)], object)
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        for position, tf in enumerate(weights.index):
            row = cells[values[position]]
            row[position] = cells[k]
            file.write(f"{as_text_cell(str(tf))}\t{''.join(row.tolist())}\n")


def write_clusters(
    path: str | PathLike[str], clusters: pd.DataFrame, members: pd.DataFrame, *, algorithm: str
) -> None:
    """Write clusters in the layout of the authors' script for that algorithm.

    Triple-Link has a ``cluster: N`` line and then one TF per line. The others have one line per
    cluster, and MSGA's ends in its cohesion.
    """
    tfs = members.groupby("cluster")["tf"].agg(list)
    lines: list[str] = []
    for cluster, cohesion in sorted(zip(clusters["cluster"], clusters["cohesion"], strict=True)):
        names: Iterable[str] = map(str, tfs[cluster])
        if algorithm == "triple_link":
            lines += [
                "cluster: 1 \n" if cluster == 1 else f"cluster: {cluster}",
                *map(as_text_cell, names),
            ]
        else:
            score = f"\t{cohesion:.15g}" if algorithm == "msga" else ""
            lines.append(f"Cluster_{cluster}:\t{as_text_cell(' '.join(names))}{score}")
    Path(path).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
