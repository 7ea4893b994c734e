"""The text of docs/validation.md, down to its error rates. Every figure and verdict is computed."""
# ruff: noqa: E501  (the page's prose keeps its own line breaks)

import pandas as pd

from . import DATA_SETS
from .quality import MOST_GENES_IN_TERM, MOST_TFS_IN_TERM, Quality

NAMES = {
    "ssga": "SSGA",
    "msga": "MSGA",
    "triple_link": "Triple-Link",
    "mcl": "MCL",
    "affinity": "Affinity propagation",
    "hierarchical": "Hierarchical",
}
PAPERS_CRITERIA = {
    "mean_correlation": "Mean correlation",
    "db": "DB",
    "db_star": "DB\\*",
    "xb": "XB",
    "xb_star": "XB\\*",
}
OUR_CRITERIA = {"reproducibility": "Reproducibility", "go_fold": "Shared GO term"}
CRITERIA = PAPERS_CRITERIA | OUR_CRITERIA
CHALLENGERS = ("ssga", "msga")
CLEAR_SHARE = 2 / 3
KEPT_FROM = "## Error rates"
"""From this heading on, the page has the figures of other benchmarks."""


def write(
    old: str, *, default: pd.DataFrame, groups: pd.DataFrame, perl: pd.DataFrame, quality: Quality
) -> str:
    intro = f"""# Validation

How well the method works on real data. `make validation TFCOLLAB_DATA=FOLDER` rewrites this page down to
[Error rates](#error-rates).

{_table(_data_sets(default))}

The data is not part of the project; `benches/validate.py` describes the folder."""
    sections = [
        intro,
        _default(default),
        _groups(groups),
        _perl(perl),
        _methods(quality),
        _claim(quality),
        old[old.index(KEPT_FROM) :].rstrip(),
    ]
    return "\n\n".join(sections) + "\n"


def _data_sets(default: pd.DataFrame) -> pd.DataFrame:
    sizes = default.xs("Default", level=1)[["genes", "samples", "tfs"]].map("{:,}".format)
    sources = {
        "arabidopsis_compendium": "RNA-seq of 51 studies, Zhuo et al. 2016",
        "ecoli_precise": "RNA-seq, Sastry et al. 2019",
        "yeast_stress": "Microarrays, Gasch et al. 2000",
        "arabidopsis_small": "Part of the compendium",
        "human_lcl_counts": "RNA-seq of cell lines, Montgomery et al. and Pickrell et al. 2010",
    }
    sizes = sizes.set_axis(["Genes", "Samples", "TFs"], axis=1).rename_axis("Data set")
    return sizes.assign(Source=pd.Series(sources))


def _default(scores: pd.DataFrame) -> str:
    criteria = OUR_CRITERIA | {"f1": "Known groups"}
    rows, losses = {}, []
    for column in ("go_fold", "reproducibility", "f1"):
        wide = _wide(scores[column]).dropna()
        shown = wide.map(("{:.1f}" if column == "go_fold" else "{:.2f}").format)
        rows[criteria[column]] = shown.agg(" / ".join, axis=1)
        lost = shown.astype(float).max(axis=1) > shown["Default"].astype(float)
        losses.append(f"{criteria[column]}: {_list(wide.index[lost])}.")
    pairs = _wide(scores["pairs"]).map("{:,}".format).agg(" / ".join, axis=1)
    table = pd.DataFrame({"Pairs": pairs, **rows}).loc[pairs.index].rename_axis("Data set")
    return f"""## The default, the published method and hierarchical clustering

Each cell is *default / published / hierarchical*, and higher is better. Small clusters favour these figures, so both
rivals are cut to put about as many pairs of TFs together as the default does: Spearman with SSGA by its
`edge_threshold`, and average linkage on the TFs' own Spearman correlations by its height.

{_table(table)}

- **Shared GO term**: how many times more often than chance two TFs of a cluster share a biological process with at most
  {MOST_GENES_IN_TERM} of the genes and {MOST_TFS_IN_TERM:.0%} of the TFs. Only TFs with such a term count, so the small genomes' figures rest on few pairs.
- **Reproducibility**: the adjusted Rand index (0 by chance, 1 if identical) of the clusters in two halves of the samples,
  with replicates kept together; the mean of three splits.
- **Known groups**: the mean F1 of the best cluster for 29 groups of TFs, five from Nie et al. 2011 and the rest model-labelled.

**Where a rival is ahead of the default.** {" ".join(losses)}

The method was chosen on the first three data sets."""


def _groups(groups: pd.DataFrame) -> str:
    cells = [
        f"{r.held} of {r.named}, among {r.size} TFs (no. {r.cluster})" for r in groups.itertuples()
    ]
    table = _wide(pd.Series(cells, groups.index.swaplevel())).rename_axis("Group")
    return f"""## The papers' groups, in other data

Nie et al. 2011 name five groups of TFs from microarrays of salt-stressed roots. Each cell describes the cluster of the
compendium that matches a group best. Here the published method keeps its own threshold.

{_table(table)}"""


def _perl(perl: pd.DataFrame) -> str:
    dice = perl.set_index(["options", "data", "algorithm"])["dice"]
    matched, default = dice["matched"], dice["default"]
    cells = matched.map("{:.3f}".format) + default.map(" ({:.3f})".format)
    return f"""## Agreement with the Perl scripts

The Dice overlap (1 if identical) of the TF pairs that each puts together in one network, with the scripts' `min_size`
(2 for Triple-Link, 5 for MSGA) and [threshold](clustering.md#departures-from-the-papers), and in brackets with our defaults.

{_table(_wide(cells).rename_axis("Data set"))}"""


def _methods(quality: Quality) -> str:
    about = f"""## The published measures and algorithms

Every measure with every algorithm, at their own thresholds, on {_list(DATA_SETS)}."""
    return "\n\n".join([about, "\n".join(_findings(quality.scores))])


def _findings(scores: pd.DataFrame) -> list[str]:
    ours = scores.drop("hierarchical", level="algorithm")
    findings = []
    for column, label in OUR_CRITERIA.items():
        digits = ".2f" if column == "reproducibility" else ".1f"
        values = ours[column]
        by_algorithm, by_measure = (
            values.groupby(level).mean().sort_values() for level in ("algorithm", "measure")
        )
        gain = _gain(scores[column], "ssga", "hierarchical")
        findings.append(
            f"- **{label}** runs from {values.min():{digits}} to {values.max():{digits}}. "
            f"On average, the best algorithm is {NAMES[by_algorithm.index[-1]]} "
            f"({by_algorithm.iloc[-1]:{digits}})\n  and the worst {NAMES[by_algorithm.index[0]]} "
            f"({by_algorithm.iloc[0]:{digits}}); the best measure is `{by_measure.index[-1]}` "
            f"({by_measure.iloc[-1]:{digits}}) and the worst `{by_measure.index[0]}` "
            f"({by_measure.iloc[0]:{digits}}).\n  SSGA is ahead of hierarchical clustering in "
            f"{(gain > 0).sum()} of {len(gain)} cases, with a mean difference of "
            f"{gain.mean():+{digits}}."
        )
    return findings


def _claim(quality: Quality) -> str:
    about = """## Do SSGA and MSGA beat Triple-Link?

Ji et al. 2017 say so, from mean correlations and four [validity indices](evaluate.md#the-validity-indices) on one
data set. Here those use Spearman correlation and up to 30 clusters. A cell counts the data sets and measures where the
algorithm is ahead of Triple-Link. The claim *holds* in two thirds of them, and is *reversed* if Triple-Link is ahead as
often. The cases share their data, so this is no test."""
    cells, broad = {}, []
    for algorithm in CHALLENGERS:
        gains = _gain(quality.scores[[*CRITERIA, "broad_go_fold"]], algorithm, "triple_link")
        broad.append(f"*{_verdict(gains.pop('broad_go_fold'))}* for {NAMES[algorithm]}")
        cells[NAMES[algorithm]] = gains.apply(
            lambda gain: f"{(gain > 0).sum()}/{len(gain)}, {_verdict(gain)}"
        )
    table = pd.DataFrame(cells).rename(index=CRITERIA).rename_axis("Criterion")
    notes = f"""If terms that cover over {MOST_TFS_IN_TERM:.0%} of the TFs count too, the GO verdict is {" and ".join(broad)}.
The paper's t-tests on the DB and DB\\* terms, at p < 0.05:"""
    tests = "\n".join(_t_tests(algorithm, quality.tests) for algorithm in CHALLENGERS)
    return "\n\n".join([about, _table(table), notes, tests])


def _t_tests(algorithm: str, tests: pd.DataFrame) -> str:
    as_in_paper = tests[
        tests["setting_a"].str.startswith(f"{algorithm}/spearman/")
        & tests["setting_b"].str.startswith("triple_link/")
        & tests["quantity"].isin(["db", "db_star"])
    ]
    t = as_in_paper.loc[as_in_paper["p_value"] < 0.05, "t"]
    return f"- Of {len(as_in_paper)}, {(t > 0).sum()} favour {NAMES[algorithm]} and {(t < 0).sum()} Triple-Link."


def _gain(values: pd.Series | pd.DataFrame, algorithm: str, rival: str) -> pd.Series | pd.DataFrame:
    """The difference in each case that both have."""
    ours, theirs = (values.xs(name, level="algorithm") for name in (algorithm, rival))
    return ours.loc[theirs.index] - theirs


def _verdict(gains: pd.Series) -> str:
    if (gains > 0).mean() >= CLEAR_SHARE:
        return "holds"
    return "reversed" if (gains < 0).mean() >= CLEAR_SHARE else "mixed"


def _wide(values: pd.Series) -> pd.DataFrame:
    """Algorithms as columns, with rows and columns in the order they came."""
    rows, columns = (values.index.unique(level) for level in (0, 1))
    return values.unstack().loc[rows, columns].rename(columns=NAMES)


def _list(names: list[str] | pd.Index) -> str:
    return ", ".join(names) or "none"


def _table(table: pd.DataFrame) -> str:
    rows = [[table.index.name, *table.columns], ["---"] * (table.shape[1] + 1)]
    rows += table.fillna("").itertuples()
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
