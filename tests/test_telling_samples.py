"""Annotations in a matrix never change the result silently, and odd samples stay."""

import numpy as np
import pandas as pd
import pytest

import tfcollab as tfc

GENES = [f"AT1G{n:05}" for n in range(400)]
TFS = GENES[:20]
NAMINGS = [
    [f"{tissue}_{n}" for tissue in ("leaf", "root", "stem") for n in (1, 2, 3)],
    [f"GSM{n}" for n in range(7001, 7010)],
    ["liver", "kidney", "heart", "lung", "brain", "skin", "spleen", "gut", "testis"],
]
UNITS = ["counts", "fpkm", "logged", "ratios"]


def study(seed=0, unit="counts", names=NAMINGS[0]):
    random = np.random.default_rng(seed)
    tissues = random.lognormal(0, 0.5, (400, 3)).repeat(3, axis=1)
    means = random.lognormal(4, 1.8, (400, 1)) * tissues * random.lognormal(0, 0.3, 9)
    counts = pd.DataFrame(random.poisson(means * random.gamma(20, 0.05, (400, 9))), GENES, names)
    logged = np.log2(counts + 1)
    return {
        "counts": counts,
        "fpkm": (counts.div(random.uniform(1, 4, 400), axis=0) / counts.sum() * 4e4).round(3),
        "logged": logged,
        "ratios": logged.sub(logged.mean(axis=1), axis=0),
    }[unit]


def prepare(table, **options):
    return tfc.prepare(table, TFS, k=10, **options)


def same(data, clean):
    return data.expression.equals(prepare(clean).expression)


def doubts(data):
    return " ".join(warning for warning in data.warnings if "There are only" not in warning)


COLUMNS = {
    "ids": lambda r, x: r.choice(10**6, 400, replace=False),
    "positions": lambda r, x: np.sort(r.integers(1, 10**8, 400)),
    "lengths": lambda r, x: r.lognormal(7.5, 0.6, 400).round(),
    "chromosomes": lambda r, x: r.integers(1, 23, 400),
    "probabilities": lambda r, x: r.random(400),
    "statistics": lambda r, x: r.normal(0, 2, 400),
    "percentages": lambda r, x: r.normal(45, 6, 400).round(2),
    "flags": lambda r, x: r.integers(0, 2, 400),
    "means": lambda r, x: x.iloc[:, :3].mean(axis=1),
}
ROWS = {
    "age": lambda r: r.integers(20, 80, 9),
    "RIN": lambda r: r.uniform(6, 10, 9).round(1),
    "shoot height": lambda r: r.normal(30, 5, 9).round(1),
    "PC1": lambda r: r.normal(0, 9, 9),
    "yield": lambda r: r.integers(100, 900, 9),
}


def assert_not_silent(table, clean, name, **options):
    try:
        data = prepare(table, **options)
    except tfc.InputError as error:
        assert name in str(error)
    else:
        assert same(data, clean) or name in doubts(data)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_of_any_name_anywhere(kind, unit):
    for seed, names in enumerate(NAMINGS):
        random, clean = np.random.default_rng(seed), study(seed, unit, names)
        table, name = clean.copy(), ["wert", "My column", "Q.x"][seed]
        table.insert(random.integers(10), name, COLUMNS[kind](random, clean))
        assert_not_silent(table, clean, name)
        assert_not_silent(table.T, clean, name)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("name", ROWS)
def test_a_row_anywhere(name, unit):
    for seed in range(3):
        random, clean = np.random.default_rng(seed), study(seed, unit)
        row, at = pd.DataFrame([ROWS[name](random)], [name], clean.columns), random.integers(400)
        table = pd.concat([clean[:at], row, clean[at:]])
        assert_not_silent(table, clean, name)
        assert_not_silent(table.T, clean, name)


def beside(clean, before=(), **after):
    """Named columns of these kinds around the samples."""
    random = np.random.default_rng(9)
    ends = [
        pd.DataFrame(
            {name: COLUMNS[kind](random, clean) for name, kind in dict(part).items()}, GENES
        )
        for part in (before, after)
    ]
    return pd.concat([ends[0], clean, ends[1]], axis=1)


def each(clean, **kinds):
    """Several columns for each sample, as in leaf_1_FPKM and leaf_1_conf_lo."""
    parts = {f"{name}_{kind}": table[name] for name in clean for kind, table in kinds.items()}
    return pd.DataFrame(parts)


COUNTS, FPKM, LOGGED, RATIOS = (study(unit=unit) for unit in UNITS)
P, T = "probabilities", "statistics"
LENGTHS = COUNTS * 0 + np.random.default_rng(1).lognormal(7.5, 0.6, (400, 1)).round(1)
CONTRASTS = {f"{c}.{n}": k for c in ("BvsA", "CvsA") for n, k in [("M", T), ("prob", P), ("z", T)]}
GROUP_MEANS = FPKM.T.groupby(lambda name: name[:4]).mean().T.round(3)
TABLES = {
    "edgeR": (
        beside(COUNTS, logFC=T, LR=P, PValue=P, FDR=P).assign(logCPM=LOGGED.mean(axis=1)),
        COUNTS,
    ),
    "limma": (
        beside(LOGGED, {"logFC": T, "AveExpr": "means", "t": T, "P.Value": P, "B": T}),
        LOGGED,
    ),
    "contrasts": (beside(FPKM, CONTRASTS), FPKM),
    "SARTools": (
        beside(COUNTS, FoldChange=P, dispGeneEst=P, dispMAP=P, betaConv="flags", maxCooks=P),
        COUNTS,
    ),
    "BioMart": (
        beside(FPKM, {"Gene start (bp)": "positions", "Gene % GC content": "percentages"}),
        FPKM,
    ),
    "BED": (beside(LOGGED, {"start": "positions", "end": "positions", "score": "flags"}), LOGGED),
    "HOMER": (
        beside(COUNTS, {"start": "positions", "Length": "lengths", "Copies": "chromosomes"}),
        COUNTS,
    ),
    "group means": (FPKM.join(GROUP_MEANS), FPKM),
    "spreads": (FPKM.assign(leaf_SD=FPKM.std(axis=1), Max=FPKM.max(axis=1)), FPKM),
    "Cuffdiff": (
        each(FPKM, FPKM=FPKM, conf_lo=FPKM * 0.7, conf_hi=FPKM * 1.4),
        FPKM.add_suffix("_FPKM"),
    ),
    "detection": (
        each(LOGGED, Signal=LOGGED, Pval=LOGGED * 0 + 0.01),
        LOGGED.add_suffix("_Signal"),
    ),
    "Ballgown": (
        beside(FPKM.add_prefix("FPKM."), {"start": "positions", "num_exons": "chromosomes"}),
        FPKM.add_prefix("FPKM."),
    ),
    "dashes": (
        FPKM.assign(A_vs_B_FDR=[*"0001", "--"] * 80, A_vs_B_log2FC=["1.5", "Inf"] * 200),
        FPKM,
    ),
    "linkage groups": (COUNTS.assign(LG=[*"123"] * 100 + ["X", *"456"] * 25).iloc[::-1], COUNTS),
}


@pytest.mark.parametrize("form", ["frame", "csv", "parquet"])
@pytest.mark.parametrize("name", TABLES)
def test_tables_of_tools_give_their_samples(name, form, tmp_path):
    table, clean = TABLES[name]
    if form != "frame":
        getattr(table, f"to_{form}")(table := tmp_path / f"table.{form}")
    assert same(prepare(table), clean)


SEVERAL = {
    "salmon": each(FPKM, TPM=FPKM, NumReads=COUNTS * 1.01, EffectiveLength=LENGTHS),
    "normalised too": COUNTS.join((COUNTS / 1.13).add_prefix("norm.")),
    "limits": each(FPKM, est=FPKM, lower=FPKM * 0.7, upper=FPKM * 1.4),
    "logged too": FPKM.join(np.log2(FPKM + 1).add_suffix(" (log2)")),
    "coverage": FPKM.add_prefix("FPKM.").join((FPKM * 3).add_prefix("cov.")),
    "other samples in CPM": COUNTS.join(study(0, names=NAMINGS[1]) / 30.7),
    "other samples logged": COUNTS.join(study(0, "logged", NAMINGS[1])),
    "one sample logged": FPKM.assign(root_2=np.log2(FPKM["root_2"] + 1)),
}


@pytest.mark.parametrize("name", SEVERAL)
def test_several_quantities_are_refused(name):
    with pytest.raises(tfc.InputError, match=r"(several quantities|mixes).*option columns"):
        prepare(SEVERAL[name])


def test_a_header_of_samples_above_quantities(tmp_path):
    table = pd.concat(
        {n: pd.DataFrame({"count": COUNTS[n], "RPKM": FPKM[n]}) for n in FPKM}, axis=1
    )
    table.to_csv(path := tmp_path / "table.csv")
    with pytest.raises(tfc.InputError, match=r"leaf_1 count.*leaf_1 RPKM"):
        prepare(path)
    assert same(prepare(path, columns="* count"), COUNTS.add_suffix(" count"))


def test_samples_may_be_named_with_the_words_of_statistics():
    names = ["SD_1", "SD_2", "LD_1", "LD_2", "total_RNA_1", "min_30", "10 min", "FC_1", "P_1"]
    assert list(prepare(COUNTS.set_axis(names, axis=1)).expression) == names


def test_an_id_with_a_line_break_is_a_gene():
    assert "AT1G99\nnote" in prepare(COUNTS.rename({GENES[-1]: "AT1G99\nnote"})).matrix.genes


def test_the_results_of_a_test_are_no_matrix():
    table = beside(FPKM.iloc[:, :2], {"log2(fold_change)": T, "test_stat": T, "q_value": P})
    with pytest.raises(tfc.InputError, match=r"too few samples.*test_stat"):
        prepare(table)


def test_an_unclear_column_stops_the_run_until_it_is_settled():
    table = beside(clean := study(names=NAMINGS[2]), wert="ids")
    with pytest.raises(tfc.InputError, match="wert may not be expression"):
        prepare(table)
    assert same(prepare(table, samples=pd.Series("a", clean.columns)), clean)
    assert same(prepare(table, columns=list(clean)), clean)
    assert "wert" in prepare(table, columns="*").expression


def test_chosen_columns_pass_over_faults_and_names(tmp_path):
    table = COUNTS.rename(columns={"leaf_1": "Length"}).astype(object)
    table.iloc[200, -1] = "failed"
    table.to_csv(path := tmp_path / "table.csv")
    with pytest.raises(tfc.InputError, match=r"stem_3.*'failed' is not a number"):
        prepare(path)
    found = tfc.read_expression(path, columns=["root_*", "Length"])
    assert list(found) == ["Length", "root_1", "root_2", "root_3"]
    with pytest.raises(tfc.InputError, match="columns names 'bud_1'"):
        prepare(path, columns="bud_1")


@pytest.mark.parametrize("unit", UNITS)
def test_samples_may_be_called_start_and_end(unit, tmp_path):
    clean = study(unit=unit).rename(columns={"leaf_1": "start", "stem_3": "end"})
    clean.to_csv(path := tmp_path / "table.csv")
    assert list(prepare(path).expression) == list(tfc.read_expression(path)) == list(clean)
    beside(clean, {"Start": "positions"}).to_csv(path)
    assert list(tfc.read_expression(path)) == list(clean)


@pytest.mark.parametrize("names", NAMINGS)
@pytest.mark.parametrize("unit", UNITS[:3])
def test_odd_samples_stay(unit, names):
    for seed in range(3):
        random, counts = np.random.default_rng(seed), study(seed, names=names)
        table = counts.assign(
            pollen=study(seed + 9).iloc[:, 0] * (random.random(400) < 0.6),
            shallow=random.binomial(counts.iloc[:, 0], 0.12),
            deep=random.poisson(counts.iloc[:, 1] * 20),
        )
        table = {"counts": table, "fpkm": table / table.sum() * 4e4, "logged": np.log2(table + 1)}[
            unit
        ]
        assert list(prepare(table, normalize="none").expression) == list(table)
        assert "pollen" in prepare(table).expression


def test_one_stray_value_does_not_get_logged_data_logged_again():
    table = LOGGED.copy()
    table.iloc[30, 4] = 99.9
    data = prepare(table)
    assert data.size_factors is None and "row AT1G00030, column root_2" in doubts(data)


def test_one_stray_value_does_not_keep_counts_from_being_logged():
    table = COUNTS.clip(upper=40).astype(float)
    table.iloc[30, 4] = 2.5
    assert prepare(table).size_factors is not None
    with pytest.raises(tfc.InputError, match="row AT1G00000, column leaf_1 is negative"):
        prepare(COUNTS.replace(COUNTS.iloc[0, 0], -1))


@pytest.mark.parametrize("unit", UNITS[:3])
def test_means_among_samples_without_a_pattern(unit):
    clean = study(unit=unit, names=NAMINGS[2])
    table = clean.assign(
        inner=clean.iloc[:, :3].mean(axis=1), outer=clean.iloc[:, 4:6].mean(axis=1)
    )
    assert same(prepare(table.round(3)), clean.round(3))


def test_a_rare_mark_is_no_shallow_sample():
    table = study(unit="logged", names=NAMINGS[2]).assign(hit=[1, *[0] * 9] * 40)
    with pytest.raises(tfc.InputError, match="hit may not be expression"):
        prepare(table)


def test_unknown_statistics_go_with_the_known_ones():
    clean = study(names=NAMINGS[2])
    assert same(prepare(beside(clean, logFC=T, t=T, B=T, PValue=P)), clean)


def test_a_group_of_samples_may_be_called_fdr():
    names = [f"{group}_{n}" for group in ("control", "FDR", "patient") for n in (1, 2, 3)]
    assert list(prepare(study(names=names)).expression) == names


def test_logarithms_of_two_bases_are_pointed_out():
    table = LOGGED.assign(stem_3=LOGGED["stem_3"] * np.log10(2))
    assert "stem_3 are far lower" in doubts(prepare(table))


def test_three_ways_to_count_one_sample_are_no_matrix():
    with pytest.raises(tfc.InputError, match="one sample is no matrix"):
        prepare(COUNTS.iloc[:, :3].set_axis(["unstranded", "forward", "reverse"], axis=1))
