"""The expression of clusters across the samples."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._base.chunks import Floats
from ..._base.errors import InputError
from ..._base.matrix import text_ids
from ..._interpret.activity import principal_components, standardised
from ..._interpret.names import shown_names
from .network import central_first

if TYPE_CHECKING:
    from ..._analyses.result import Result

MOST_TFS, MOST_SAMPLES, MOST_GROUPS, MOST_TFS_IN_PCA = 60, 600, 15, 1_000
LIMIT = 3
"""Heat maps reach their deepest colours at this many standard deviations."""
_STUDY_COLUMN = re.compile(r"series|study|project|experiment|accession|data_?set", re.IGNORECASE)
_ACCESSION = re.compile(r"(GS[EM]|[DES]R[PRSX]|PRJ[A-Z]+|E-[A-Z]{4}-)\d+")


@dataclass(frozen=True, eq=False)
class Profiles:
    """Standardised ``values`` of TFs (most central first) in samples (least active first)."""

    values: Floats
    tfs: NDArray[np.object_]
    samples: NDArray[np.intp]
    activity: Floats
    left_out: str


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups by rising mean ``activity`` (numbers by value), and each sample's place among them."""

    names: NDArray[np.object_]
    means: Floats
    samples: NDArray[np.intp]
    places: NDArray[np.intp]
    activity: Floats
    left_out: str

    @property
    def scattered(self) -> Floats:
        """The places, spread a little so that samples do not hide each other."""
        return np.asarray(self.places + (_mixed(self.samples) - 0.5) * 0.5)


class Expression:
    """Does once what all clusters need, so that each of hundreds takes little time."""

    def __init__(self, result: Result) -> None:
        if result.tf_expression is None or result.activity is None or result.samples is None:
            raise InputError("This needs expression data, and the result is of a network alone.")
        members = central_first(result.members)
        self.sample_names = result.tf_expression.columns.to_numpy(dtype=object)
        self.groupings = dict(_groupings(result.samples))
        self._values = result.tf_expression.to_numpy()
        self._rows = result.tf_expression.index.get_indexer(pd.Index(members["tf"]))
        self._names = shown_names(result.labels, members["tf"])
        self._members = members.groupby("cluster").indices
        self._activity = dict(zip(result.activity.index, result.activity.to_numpy(), strict=True))
        self._numeric = {str(name) for name in result.samples.select_dtypes("number")}
        self._bookkeeping = {
            column
            for column, (_, names) in self.groupings.items()
            if _STUDY_COLUMN.search(column) or all(map(_ACCESSION.fullmatch, names))
        }
        self._leading: dict[int, list[str]] = {}
        if (tests := result.associations) is not None:
            self._bookkeeping.update(tests.loc[tests["technical"], "column"])
            tests = pd.concat([followed(tests, result.samples), tests])
            tests = tests[tests["column"].isin(self.groupings)]
            for cluster, column in zip(tests["cluster"], tests["column"], strict=True):
                self._leading.setdefault(cluster, []).append(column)

    def profiles(self, cluster: int, most_samples: int = MOST_SAMPLES) -> Profiles:
        members, activity = self._members[cluster], self._activity[cluster]
        # Ties, as of cells without these TFs, would otherwise seem to be sorted by group.
        order = np.lexsort((_mixed(np.arange(len(activity))), activity))
        shown, samples = members[:MOST_TFS], _evenly(order, most_samples)
        cuts = []
        if len(shown) < len(members):
            cuts.append(f"the {len(shown)} most central of {len(members):,} TFs")
        if len(samples) < len(activity):
            cuts.append(f"{len(samples):,} of {len(activity):,} samples, evenly spaced")
        values = standardised(self._values[self._rows[shown]])[:, samples]
        left_out = f"Showing {' and '.join(cuts)}." if cuts else ""
        return Profiles(values, self._names[shown], samples, activity[samples], left_out)

    def columns(self, cluster: int) -> list[str]:
        """The columns that group the samples, those that say most about this cluster first.

        A study or a batch comes last: it often explains most, but tells a reader nothing.
        """
        columns = dict.fromkeys([*self._leading.get(cluster, []), *self.groupings])
        return sorted(columns, key=self._bookkeeping.__contains__)

    def groups(self, cluster: int, column: str, most_samples: int | None = MOST_SAMPLES) -> Groups:
        """Every sample has a group: those without a row of their own share one."""
        (codes, names), activity = self.groupings[column], self._activity[cluster]
        known = codes >= 0
        means = np.bincount(codes[known], activity[known]) / np.bincount(codes[known])
        order = np.arange(len(names)) if column in self._numeric else means.argsort(kind="stable")
        low, rest, said = 0, "no value", []
        if len(order) > MOST_GROUPS:
            low = MOST_GROUPS // 3
            order, rest = np.concatenate([order[:low], order[low - MOST_GROUPS :]]), "all others"
            said.append(
                f"Of {len(names):,} groups, the top {MOST_GROUPS - low} and bottom {low} have rows."
            )
        place_of = np.full(len(names) + 1, -1)
        place_of[order] = np.arange(len(order))
        places, names, means = place_of[codes], names[order], means[order]
        if (others := places < 0).any():
            places = np.where(others, low, places + (places >= low))
            names = np.insert(names, low, rest)
            means = np.insert(means, low, activity[others].mean())
        samples = _with_extremes(activity, places, most_samples or len(activity))
        if len(samples) < len(activity):
            said.append(
                f"Showing {len(samples):,} of {len(activity):,} samples, with the most extreme."
            )
        return Groups(names, means, samples, places[samples], activity[samples], " ".join(said))

    def components(self) -> tuple[Floats, Floats]:
        """The samples on two principal components of the most variable TFs, and their shares."""
        varied = np.argsort(-self._values.var(axis=1), kind="stable")[:MOST_TFS_IN_PCA]
        rows = self._values[varied]
        return principal_components(rows - rows.mean(axis=1, keepdims=True), 2)


def followed(associations: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """The coarsest columns first: a study's id explains more than its tissue, but says less."""
    tests = associations[associations["follows"] & ~associations["technical"]]
    return tests.iloc[tests["column"].map(samples.nunique()).to_numpy().argsort(kind="stable")]


def _groupings(
    samples: pd.DataFrame,
) -> list[tuple[str, tuple[NDArray[np.intp], NDArray[np.object_]]]]:
    """Each sample's group (-1 for none) and the groups' names, for columns that form groups."""
    found = []
    for name, column in samples.items():
        codes, groups = pd.factorize(column, sort=True)
        most = MOST_GROUPS if column.dtype.kind in "iuf" else len(column)
        if 2 <= len(groups) <= min(most, 0.75 * column.count()):
            found.append((str(name), (codes, text_ids(pd.Index(list(groups))).to_numpy(object))))
    return found


def _with_extremes(activity: Floats, places: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    """Samples from across each group, always with its two ends and the outliers of all."""
    order = np.lexsort((activity, places))
    if len(order) <= most:
        return order
    starts = np.flatnonzero(np.diff(places[order], prepend=-1))
    outliers = np.argsort(-np.abs(activity), kind="stable")[: most // 10]
    kept = np.concatenate([order[starts], order[starts - 1], outliers])
    return np.union1d(kept, _evenly(order, max(most - len(kept), 0)))


def _mixed(numbers: NDArray[np.intp]) -> Floats:
    """Between 0 and 1, far apart for neighbours, and not random."""
    return np.asarray(numbers * 0.618034 % 1)


def _evenly(items: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(np.intp)]
