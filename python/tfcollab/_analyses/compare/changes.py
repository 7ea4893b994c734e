"""The clusters of each condition, and what becomes of them and their TFs in another."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ..._base.chunks import Floats, Rows
from ..._base.errors import InputError
from ..._base.fdr import SIGNIFICANT
from ..._base.journal import Journal
from ..._base.keywords import only
from ..._base.matrix import Matrix
from ..._base.options import CompareOptions, PipelineOptions
from ..._base.progress import progress_of
from ..._base.tasks import run_jobs
from ..._base.wording import count, some
from ..._interpret.names import shown_names
from ..._method.pipeline import Pipeline
from ..._prepare import Prepared
from ..evaluate.agreement import overlaps
from .design import FEWEST_BLOCKS, Design, blocks_of
from .equalising import reads_of
from .levels import fold_changes, silent_tfs
from .rewiring import Contrast, Contraster, drawn, tested, without_batches

SMALL_BATCH = 12
FOLD = 2
"""A weight is lost or gained only if it differs by more than this factor."""
_CLUSTERS = {"cluster": int, "size": int} | dict.fromkeys(
    ("mean_weight", "density", "cohesion"), float
)


def wiring_tables(
    data: Prepared, design: Design, options: CompareOptions, journal: Journal
) -> dict[str, Any]:
    rows, groups = data.matrix.dense_rows(data.tfs), design.groups
    silent, names = silent_tfs(rows, groups), shown_names(data.labels, data.tfs.to_series())
    matrix, contraster = _contraster(data, design, silent, options)
    labels, clusters, members = _own_clusters(data, matrix, design, contraster, journal)
    with progress_of("Comparing", options["progress"]) as on_progress:
        jobs = {"executor": options["executor"], "on_progress": on_progress}
        contrasts = run_jobs(contraster, design.pairs, **jobs)  # type: ignore[arg-type]
    q_values, p_value = tested(contrasts, len(data.tfs))

    parts = []
    for (a, b), contrast, q in zip(design.pairs, contrasts, q_values, strict=True):
        tfs = pd.DataFrame({"tf": data.tfs, "name": names, "status": "undetermined"})
        tfs["q_value"] = np.where(silent[a] | silent[b], np.nan, q)
        tfs["log_fold_change"] = fold_changes(data, rows, groups[a], groups[b], design.strata)
        in_which = [silent[a] & silent[b], silent[a], silent[b]]
        tfs["silent_in"] = np.select(in_which, [f"{a}, {b}", a, b], "")
        parts.append(_of_pair(a, b, labels, contrast, tfs))
    tables = {name: _stacked([part[name] for part in parts]) for name in parts[0]}
    place = tables["changes"]["found_in"].map(list(groups).index)

    used = np.concatenate(list(groups.values()))
    samples = pd.DataFrame({"sample": data.matrix.samples.astype(str)[used]})
    samples["condition"] = np.repeat(list(groups), list(map(len, groups.values())))
    samples = samples.assign(block=contraster.blocks[used] + 1, unit=design.units[used] + 1)
    each = samples.groupby("condition", sort=False)["block"]
    conditions = each.agg(samples="size", blocks=lambda own: own[own > 0].nunique()).reset_index()
    _record(tables["contrasts"], design, options["permutations"], journal)
    alike = 0 < 2 * conditions["blocks"].sum() <= (samples["block"] > 0).sum()
    if alike and design.unit_column is None and design.stratum_column is None:
        journal.warnings.append(
            "The conditions fall into groups of similar samples. If those are studies or donors, "
            "the responses' q-values are too small: put them in the sample sheet."
        )
    return tables | {
        "changes": tables["changes"].iloc[np.lexsort((tables["changes"]["cluster"], place))],
        "conditions": conditions.assign(
            clusters=[int(one.max()) for one in labels.values()],
            silent_tfs=[one.sum() for one in silent.values()],
        ),
        "clusters": clusters,
        "members": members,
        "samples": samples,
        "p_value": p_value,
    }


def _contraster(
    data: Prepared, design: Design, silent: Any, options: CompareOptions
) -> tuple[Matrix, Contraster]:
    """With the values to find each condition's clusters in."""
    groups, batches = drawn(design.groups, options["seed"]), None
    matrix, units = data.matrix, design.units
    if options["batch"] is not None:
        # Taken within each condition, batch means cannot mix the conditions.
        codes = pd.factorize(data.samples[options["batch"]], sort=True)[0]
        batches = np.zeros(len(codes), dtype=np.intp)
        for at, own in enumerate(design.groups.values(), 1):
            batches[own] = codes[own] * len(design.groups) + at
        matrix = without_batches(matrix, batches)
        # Without their mean, the few samples of a small batch depend on each other.
        units = np.where(np.bincount(batches)[batches] <= SMALL_BATCH, len(units) + batches, units)
    blocks = design.units if design.are_cells else blocks_of(matrix, groups, units)
    how = batches, reads_of(data), only(PipelineOptions, options), options["permutations"]
    return matrix, Contraster(data.matrix, data.tfs, groups, silent, blocks, *how)


def _own_clusters(
    data: Prepared, matrix: Matrix, design: Design, contraster: Contraster, journal: Journal
) -> tuple[dict[str, Rows], pd.DataFrame, pd.DataFrame]:
    """In each condition that is large enough: each TF's cluster, and the tables of all."""
    labels = {name: np.zeros(len(data.tfs), dtype=np.intp) for name in design.groups}
    clusters = [pd.DataFrame(columns=["found_in", *_CLUSTERS]).astype(_CLUSTERS)]
    members = [pd.DataFrame(columns=["found_in", "cluster", "tf"]).astype({"cluster": int})]
    for name in contraster.groups:
        heard = ~contraster.silent[name]
        if heard.sum() < 3:
            raise InputError(f"A network needs 3 TFs, but only {heard.sum()} vary in {name}.")
        outcome = Pipeline(matrix, data.tfs[heard], contraster.options, design.groups[name]).run()
        journal.warnings += [f"In {name}: {warning}" for warning in outcome.warnings]
        labels[name][heard] = outcome.found.labels
        clusters.append(_led_by(outcome.found.clusters, found_in=name))
        members.append(_led_by(outcome.found.members[["cluster", "tf"]], found_in=name))
    named = _stacked(members)
    named["name"] = shown_names(data.labels, named["tf"])
    listed = named.groupby(["found_in", "cluster"], sort=False)["name"].agg(", ".join)
    return labels, _stacked(clusters).assign(members=listed.to_numpy()), named


def _record(contrasts: pd.DataFrame, design: Design, shuffles: int, journal: Journal) -> None:
    matched, blocks = contrasts["matched_samples"] > 0, contrasts["matched_blocks"]
    if shuffles and len(few := contrasts[matched & (blocks == 0)]):
        block = f"{design.unit_column or 'sample'!r} or several that are alike"
        pairs = some(few["reference"] + " against " + few["condition"])
        journal.warnings.append(
            f"Rewiring has no q-values for {pairs}: a test takes {FEWEST_BLOCKS} independent "
            f"blocks on each side, and a block here is one {block}. With fewer, what one study or "
            "donor varied would pass for rewiring."
        )
    journal.methods += [
        "Each condition was also clustered on its own, and two were compared on equal numbers of "
        "samples, after each gene had been given the same distribution in both."
    ] * int(matched.any()) + [
        "A TF's evidence of rewiring was the relative change in its rank correlations with its "
        f"top genes. False discovery rates came from {count(shuffles, 'shuffle')} of the labels of "
        f"whole blocks of samples; q ≤ {SIGNIFICANT} was called a change."
    ] * int(blocks.any())


def _of_pair(
    a: str, b: str, labels: dict[str, Rows], contrast: Contrast, tfs: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    ends = {"cluster_a": "reference_cluster", "cluster_b": "condition_cluster"}
    sizes = {"matched_samples": contrast.samples, "matched_blocks": contrast.blocks}
    levels = zip(("link_level_reference", "link_level_condition"), contrast.levels, strict=True)
    partners = _partners(contrast, tfs)
    tables = {
        "contrasts": pd.DataFrame([sizes | dict(levels)]),
        "overlaps": pd.DataFrame(overlaps(labels[a], labels[b])).rename(columns=ends),  # type: ignore[arg-type]
        "tfs": _tfs(contrast, tfs, partners),
        "partners": partners,
    }
    changes = [
        _led_by(
            _changes(labels[home] * bool(contrast.samples), contrast, tfs, a, home, away),
            found_in=home,
        )
        for home, away in ((a, b), (b, a))
    ]
    tables = {name: _led_by(table, reference=a, condition=b) for name, table in tables.items()}
    return tables | {"changes": _stacked(changes)}


def _changes(
    labels: Rows, contrast: Contrast, tfs: pd.DataFrame, reference: str, home: str, away: str
) -> pd.DataFrame:
    """The fate of the clusters ``labels``, which were found at ``home``."""

    def summed(values: Any, at: Any = labels) -> Floats:
        return np.bincount(at, values, labels.max() + 1)[1:].astype(np.float64)

    edges, is_silent = contrast.edges, tfs["silent_in"] != ""
    edges = edges[labels[edges["a"]] == labels[edges["b"]]]
    sizes, heard = summed(None), summed(~is_silent)
    strengths, strong = [], []
    for side, level in zip(("before", "after"), contrast.levels, strict=True):
        strengths.append(
            summed(edges[side], labels[edges["a"]]) / (heard * (heard - 1) / 2).clip(1)
        )
        linked = np.unique(edges.loc[edges[side] > level, ["a", "b"]])
        strong.append((strengths[-1] > level) & (summed(None, labels[linked]) >= sizes.clip(max=3)))
    before, after = strengths
    lost, gained = strong[0] & (before > FOLD * after), strong[1] & (after > FOLD * before)

    # A cluster always looks stronger where it was found, so the test is that of its TFs.
    rising = tfs["q_value"].fillna(1).to_numpy()[np.lexsort((tfs["q_value"], labels))]
    enough = np.ceil(sizes / 4).clip(3, sizes)
    q_values = rising[((labels == 0).sum() + sizes.cumsum() - sizes + enough - 1).astype(np.intp)]
    q_values = np.where(lost | gained, q_values, 1) * (1 if contrast.blocks else np.nan)
    changed, kept = q_values <= SIGNIFICANT, strong[0] & strong[1] & (2 * heard > sizes)
    rules = {"lost": changed & lost, "gained": changed, "kept": kept}
    return pd.DataFrame(
        {
            "cluster": np.arange(1, len(sizes) + 1),
            "against": away,
            "status": np.select(list(rules.values()), list(rules), "undetermined"),
            "q_value": q_values,
            "log_fold_change": summed(tfs["log_fold_change"]) / sizes,
            "reference": reference,
            "size": sizes.astype(np.int64),
            "silent_tfs": (sizes - heard).astype(np.int64),
            "strength": before if home == reference else after,
            "strength_against": after if home == reference else before,
        }
    )


def _partners(contrast: Contrast, tfs: pd.DataFrame) -> pd.DataFrame:
    """The links that a significant TF has on one side only, down to half of its clearest."""
    edges, (first, second) = contrast.edges, contrast.levels
    lost = (edges["before"] > first) & (edges["before"] > FOLD * edges["after"])
    gained = (edges["after"] > second) & (edges["after"] > FOLD * edges["before"])
    links = edges.assign(change=np.where(lost, "lost", "gained"))[lost | gained]
    links = pd.concat([links, links.rename(columns={"a": "b", "b": "a"})], ignore_index=True)
    links = links.assign(gap=(links["after"] - links["before"]).abs())
    is_clear = 2 * links["gap"] >= links.groupby("a")["gap"].transform("max")
    links = links[is_clear & (tfs["q_value"].to_numpy()[links["a"]] <= SIGNIFICANT)]
    links = links.sort_values(["a", "change", "gap", "b"], ascending=[True, False, False, True])
    columns = {
        "tf": tfs["tf"].to_numpy()[links["a"]],
        "partner": tfs["tf"].to_numpy()[links["b"]],
        "partner_name": tfs["name"].to_numpy()[links["b"]],
        "change": links["change"].to_numpy(),
        "weight_reference": links["before"].round().to_numpy(np.int64),
        "weight_condition": links["after"].round().to_numpy(np.int64),
    }
    return pd.DataFrame(columns)


def _tfs(contrast: Contrast, tfs: pd.DataFrame, partners: pd.DataFrame) -> pd.DataFrame:
    rules = [tfs["silent_in"] != "", tfs["q_value"] <= SIGNIFICANT]
    table = tfs.assign(status=np.select(rules, ["silent", "rewired"], "undetermined"))
    for change in ("lost", "gained"):
        listed = partners[partners["change"] == change].groupby("tf")["partner_name"].agg(", ".join)
        table[f"partners_{change}"] = listed.reindex(tfs["tf"], fill_value="").to_numpy()
    evidence = np.zeros(len(tfs)) if contrast.evidence is None else contrast.evidence[0]
    return table.iloc[np.lexsort((-evidence, table["q_value"]))]


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([t for t in tables if len(t)] or tables[:1], ignore_index=True)


def _led_by(table: pd.DataFrame, **first: object) -> pd.DataFrame:
    return table.assign(**first)[[*first, *table.columns]]  # type: ignore[arg-type]
