"""The findings of a comparison, as tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._base.chunks import Floats
from ..._base.fdr import SIGNIFICANT
from ..._interpret.names import shown_names
from ..._method.clusters import Clustering
from ..evaluate.agreement import overlaps
from .contrast import Contrast
from .study import Pair, Study, labels_of


class Finding(NamedTuple):
    """A contrast with the q-values of its clusters and TFs, which are NaN without a test."""

    pair: Pair
    contrast: Contrast
    cluster_q: Floats
    tf_q: Floats


def tables_of(
    study: Study, found: Sequence[Clustering], findings: Sequence[Finding]
) -> dict[str, pd.DataFrame]:
    names = [condition.name for condition in study.conditions]
    members = _stacked([_members(study, *one) for one in zip(names, found, strict=True)])
    listed = members.groupby(["found_in", "cluster"], sort=False)["name"].agg(", ".join)
    clusters = _stacked(
        [_led_by(one.clusters, found_in=name) for name, one in zip(names, found, strict=True)]
    )
    changes = _stacked([_changes(study, found, one) for one in findings])
    partners = [_partners(study, one) for one in findings]
    position = changes["found_in"].map({name: at for at, name in enumerate(names)})
    return {
        "conditions": pd.DataFrame(
            {
                "condition": names,
                "samples": [len(condition.samples) for condition in study.conditions],
                "blocks": [len(condition.blocks) for condition in study.conditions],
                "clusters": [len(one.sizes) for one in found],
                "silent_tfs": study.silent.sum(axis=1),
            }
        ),
        "contrasts": pd.DataFrame([_contrast(study, one) for one in findings]),
        "clusters": clusters.assign(members=listed.to_numpy()),
        "members": members,
        "changes": changes.iloc[np.lexsort((changes["cluster"], position))],
        "overlaps": _stacked([_overlaps(study, found, one.pair) for one in findings]),
        "tfs": _stacked([_tfs(study, *one) for one in zip(findings, partners, strict=True)]),
        "partners": _stacked(partners),
        "samples": _samples(study),
    }


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([t for t in tables if len(t)] or tables[:1], ignore_index=True)


def _led_by(table: pd.DataFrame, **first: object) -> pd.DataFrame:
    return table.assign(**first)[[*first, *table.columns]]  # type: ignore[arg-type]


def _names(study: Study, pair: Pair) -> dict[str, str]:
    reference, condition = (study.conditions[number].name for number in pair.numbers)
    return {"reference": reference, "condition": condition}


def _members(study: Study, name: str, found: Clustering) -> pd.DataFrame:
    members = _led_by(found.members[["cluster", "tf"]], found_in=name)
    return members.assign(name=shown_names(study.data.labels, members["tf"]))


def _contrast(study: Study, finding: Finding) -> dict[str, object]:
    matching, levels = finding.pair.matching, finding.contrast.link_levels
    return _names(study, finding.pair) | {
        "matched_samples": matching.size,
        "matched_blocks": matching.blocks * finding.pair.testable,
        "link_level_reference": levels[0],
        "link_level_condition": levels[1],
    }


def _changes(study: Study, found: Sequence[Clustering], finding: Finding) -> pd.DataFrame:
    pair, contrast = finding.pair, finding.contrast
    names, strengths = list(_names(study, pair).values()), contrast.strengths
    own = [found[number] for number in pair.numbers]
    home = np.arange(2).repeat([len(one.sizes) for one in own])
    sizes, each = np.concatenate([one.sizes for one in own]), np.arange(len(home))

    def summed(values: Floats) -> Floats:
        sums = (np.bincount(labels_of(study, one), values)[1:] for one in own)
        return np.concatenate(list(sums))

    silent = summed(pair.silent.astype(np.float64)).astype(np.int64)
    significant = finding.cluster_q <= SIGNIFICANT
    rules = {
        "lost": significant & (strengths[1] < strengths[0]),
        "gained": significant,
        "kept": contrast.strong & (2 * silent < sizes),
    }
    return pd.DataFrame(
        {
            "found_in": np.array(names, dtype=object)[home],
            "cluster": np.concatenate([one.clusters["cluster"] for one in own]),
            "against": np.array(names, dtype=object)[1 - home],
            "status": np.select(list(rules.values()), list(rules), "undetermined"),
            "q_value": finding.cluster_q,
            "log_fold_change": summed(pair.fold_changes) / sizes,
            "reference": names[0],
            "size": sizes,
            "silent_tfs": silent,
            "strength": strengths[home, each],
            "strength_against": strengths[1 - home, each],
        }
    )


def _overlaps(study: Study, found: Sequence[Clustering], pair: Pair) -> pd.DataFrame:
    table = pd.DataFrame(overlaps(*(labels_of(study, found[number]) for number in pair.numbers)))
    renamed = {"cluster_a": "reference_cluster", "cluster_b": "condition_cluster"}
    return _led_by(table.rename(columns=renamed), **_names(study, pair))


def _tfs(study: Study, finding: Finding, partners: pd.DataFrame) -> pd.DataFrame:
    pair, tfs = finding.pair, study.data.tfs
    names = _names(study, pair)
    first, second = study.silent[list(pair.numbers)]
    silent_in = [f"{names['reference']}, {names['condition']}", *names.values()]
    table = pd.DataFrame(
        {
            "tf": tfs,
            "name": shown_names(study.data.labels, tfs.to_series()),
            "status": np.select(
                [pair.silent, finding.tf_q <= SIGNIFICANT], ["silent", "rewired"], "undetermined"
            ),
            "q_value": np.where(pair.silent, np.nan, finding.tf_q),
            "log_fold_change": pair.fold_changes,
            "silent_in": np.select([first & second, first, second], silent_in, ""),
        }
    )
    for change in ("lost", "gained"):
        some = partners[partners["change"] == change]
        listed = some.groupby("tf")["partner_name"].agg(", ".join)
        table[f"partners_{change}"] = listed.reindex(tfs, fill_value="").to_numpy()
    order = np.lexsort((-finding.contrast.tfs[0], table["q_value"]))
    return _led_by(table.iloc[order], **names)


def _partners(study: Study, finding: Finding) -> pd.DataFrame:
    """The links behind each rewired TF's verdict, the clearest first."""
    contrast, tfs, parts = finding.contrast, study.data.tfs, []
    shown = shown_names(study.data.labels, tfs.to_series())
    for change, links in zip(("lost", "gained"), contrast.links, strict=True):
        own, other = np.append(links.a, links.b), np.append(links.b, links.a)
        here, there, evidence = (np.tile(values, 2) for values in links[2:])
        named = (finding.tf_q[own] <= SIGNIFICANT) & (evidence >= contrast.partner_bar[own])
        at = np.flatnonzero(named)
        at = at[np.lexsort((other[at], -evidence[at], own[at]))]
        before, after = (here, there) if change == "lost" else (there, here)
        columns = {
            "tf": tfs[own[at]],
            "partner": tfs[other[at]],
            "partner_name": shown[other[at]],
            "change": change,
            "weight_reference": before[at].round().astype(np.int64),
            "weight_condition": after[at].round().astype(np.int64),
        }
        parts.append(pd.DataFrame(columns))
    return _led_by(_stacked(parts).sort_values("tf", kind="stable"), **_names(study, finding.pair))


def _samples(study: Study) -> pd.DataFrame:
    ids, numbers, rows = study.matrix.samples.astype(str).tolist(), {}, []  # type: ignore[var-annotated]
    for condition in study.conditions:
        for key, block in condition.blocks.items():
            number = numbers.setdefault(key, len(numbers) + 1)
            rows += [(ids[sample], condition.name, number) for sample in block]
    return pd.DataFrame(rows, columns=["sample", "condition", "block"])
