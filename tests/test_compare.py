import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import sparse, stats

import tfcollab as tfc
from tfcollab._analyses.compare.equalising import equalise
from tfcollab._analyses.compare.rewiring import _matched
from tfcollab._base.matrix import as_matrix
from tfcollab._base.options import MEASURES
from tfcollab.cli import main

KEPT, LOST, GAINED, RAISED = range(4)
TRUTH = tfc.datasets.simulate()
TFS, PLANTED = TRUTH.tfs, TRUTH.clusters


def condition(name, samples, seed, *, broken=None, raised=0, **options):
    """Four planted clusters, of which one may have all its genes unlinked."""
    frame = tfc.datasets.simulate(samples=samples, seed=seed, **options).expression
    if broken is not None:
        rows = PLANTED[broken] + TRUTH.targets[broken]
        frame.loc[rows] = np.random.default_rng(seed).permuted(frame.loc[rows].to_numpy(), axis=1)
    # Each simulation has gene levels of its own.
    frame = frame.sub(frame.mean(axis=1), axis=0) + 7
    frame.loc[PLANTED[RAISED] + TRUTH.targets[RAISED]] += raised
    return frame.add_prefix(name)


def two(sizes=(60, 60), seed=0):
    a = condition("a", sizes[0], 2 * seed, broken=GAINED)
    return {"a": a, "b": condition("b", sizes[1], 2 * seed + 1, broken=LOST, raised=3)}


def joined(matrices):
    frame = pd.concat(matrices.values(), axis=1)
    groups = [name for name, one in matrices.items() for _ in one.columns]
    return frame, pd.DataFrame({"group": groups}, frame.columns)


def compare(matrices, **columns_and_options):
    frame, sheet = joined(matrices)
    columns = {k: v for k, v in columns_and_options.items() if isinstance(v, np.ndarray)}
    options = {k: v for k, v in columns_and_options.items() if k not in columns}
    return tfc.compare(frame, TFS, samples=sheet.assign(**columns), by="group", **options)


def rows_of(comparison, planted):
    """The changes of the clusters that grew around a planted one."""
    keys = ["found_in", "cluster"]
    first = comparison.members.groupby(keys).head(6)
    held = first[first["tf"].isin(PLANTED[planted])].groupby(keys).size()
    return comparison.changes.merge(held[held > 3].reset_index()[keys])


def response(comparison, planted):
    """The row of the cluster that holds most of a planted one."""
    members = comparison.response_members
    number = members.loc[members["tf"].isin(PLANTED[planted]), "cluster"].mode()[0]
    return comparison.responses.set_index("cluster").loc[number]


def any_change(comparison):
    found = comparison.summary()
    assert found["p_value"] is not None
    return found["lost"] + found["gained"] + found["rewired_tfs"] > 0


def same_findings(a, b):
    return all(getattr(a, n).equals(getattr(b, n)) for n in ("members", "changes", "partners"))


@pytest.fixture(scope="module")
def comparison():
    return compare(two())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("sizes", [(60, 60), (40, 120), (120, 40)])
def test_each_planted_cluster_gets_its_label(sizes, seed):
    found = compare(two(sizes, seed))
    labels = [rows_of(found, planted)["status"].tolist() for planted in range(4)]
    assert labels == [["kept", "kept"], ["lost"], ["gained"], ["kept", "kept"]]
    assert (rows_of(found, RAISED)["log_fold_change"] > 1.4).all()
    assert (rows_of(found, KEPT)["log_fold_change"].abs() < 0.5).all()
    changed = found.changes["status"].isin(["lost", "gained"])
    assert changed.equals(found.changes["q_value"] <= 0.05)


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_finds_the_changes(measure):
    found = compare(two((40, 40)), measure=measure)
    assert [rows_of(found, at)["status"].item() for at in (LOST, GAINED)] == ["lost", "gained"]
    assert not rows_of(found, RAISED)["status"].isin(["lost", "gained"]).any()


def test_only_the_raised_cluster_responds(comparison):
    assert comparison.responses["status"].tolist()[:2] == ["up", "undetermined"]
    raised = response(comparison, RAISED)
    assert raised["status"] == "up"
    assert raised["low"] < raised["change"] < raised["high"]
    assert raised["log_fold_change"] > 2


def test_responses_are_of_the_clusters_that_run_finds(comparison):
    result = tfc.run(joined(two())[0], TFS, permutations=0, resamples=0)
    assert comparison.response_members[["tf", "cluster"]].equals(result.members[["tf", "cluster"]])
    assert comparison.activity.equals(result.activity)


@pytest.mark.parametrize("paired", [False, True])
def test_a_response_has_the_t_test_of_its_donors(paired):
    donors = np.arange(40) // 4 % (5 if paired else 10)
    found = compare(two((20, 20)), donor=donors, permutations=0)
    means = found.activity.T.groupby([np.arange(40) // 20, donors]).mean()
    expected = (stats.ttest_rel if paired else stats.ttest_ind)(means.loc[1], means.loc[0])
    rows = found.responses.sort_values("cluster")
    assert rows[["low", "high"]].T.to_numpy() == pytest.approx(
        np.array(expected.confidence_interval()), abs=1e-5
    )
    assert (rows["p_value"] >= expected.pvalue - 1e-6).all()
    assert set(rows["units"]) == {5}


@pytest.mark.parametrize("size", [3, 20])
def test_a_response_of_a_third_of_the_genome_is_reported(size, tmp_path):
    frame = tfc.datasets.simulate(samples=2 * size, clusters=0, seed=size).expression * 0.3 + 5
    effects = np.random.default_rng(0).choice([-2, 0, 0, 0, 0, 2], len(frame))
    frame.iloc[:, size:] += effects[:, np.newaxis]
    found = compare({"a": frame.iloc[:, :size], "b": frame.iloc[:, size:]})
    responding = found.responses.query("status != 'undetermined'")
    called = found.response_members.merge(responding["cluster"])["tf"]
    assert frame.index[:60][effects[:60] != 0].isin(called).mean() > 0.6
    assert (found.p_value is None) == found.changes.empty == (size == 3)
    assert tfc.load(found.save(tmp_path / "out")) == found


def test_clusters_of_the_same_few_samples_give_no_false_responses():
    alarms = 0
    for seed in range(40):
        frame = tfc.datasets.simulate(genes=1000, samples=6, seed=seed).expression
        found = compare({"a": frame.iloc[:, :3], "b": frame.iloc[:, 3:]})
        alarms += found.summary()["responding"] > 0
    assert alarms <= 4


@pytest.mark.parametrize("column", ["series", "where"])
def test_studies_in_the_sheet_count_once(column):
    frame = tfc.datasets.simulate(samples=96, replicates=8, seed=1).expression
    halves = {"a": frame.iloc[:, :48], "b": frame.iloc[:, 48:]}
    unaware = compare(halves, permutations=0)
    assert unaware.summary()["responding"]
    assert any("groups of similar samples" in warning for warning in unaware.warnings)
    found = compare(halves, **{column: np.repeat(list("abcdefghijkl"), 8)})
    assert set(found.responses["units"]) == {6}
    assert found.summary()["responding"] == 0
    assert not any_change(found)


def test_conditions_are_compared_within_the_studies_that_hold_both():
    frame = condition("s", 60, 0)
    study, side = np.arange(60) // 30, np.repeat([0, 1, 0, 1], [24, 6, 6, 24])
    frame.loc[PLANTED[KEPT] + TRUTH.targets[KEPT]] += 4 * study
    frame.loc[PLANTED[RAISED] + TRUTH.targets[RAISED]] += 2 * side
    sheet = pd.DataFrame({"side": side, "study": study}, frame.columns)
    found = tfc.compare(frame, TFS, samples=sheet, by="side", permutations=0)
    assert [response(found, at)["status"] for at in (KEPT, RAISED)] == ["undetermined", "up"]


def test_a_condition_by_another_factor_is_not_taken_for_studies():
    time = np.tile(np.repeat(list("xyz"), 4), 2)
    both = np.char.add(np.repeat(["a", "b"], 12), time)
    found = compare(two((12, 12)), time=time, both=both, permutations=0)
    assert set(found.responses["units"]) == {12}


def test_cells_count_by_their_donors_or_not_at_all():
    rates = {name: np.exp2(one - 10) for name, one in two((160, 160)).items()}
    cells = {name: one.apply(np.random.default_rng(0).poisson) for name, one in rates.items()}
    alone = compare(cells, permutations=0)
    assert alone.responses["q_value"].isna().all()
    assert any("cells are not replicates" in warning for warning in alone.warnings)
    found = compare(cells, patient=np.arange(320) % 4, permutations=0)
    assert response(found, RAISED)[["status", "units"]].tolist() == ["up", 4]


def test_gene_sets_name_the_responses(tmp_path):
    found = compare(two((30, 30)), gene_sets={"stress": TRUTH.targets[RAISED]}, permutations=0)
    assert found.responses.loc[0, "name"] == "stress"
    assert tfc.load(found.save(tmp_path / "out")) == found


def test_a_tf_that_moves_to_another_cluster_is_rewired_alone():
    a, b = condition("a", 60, 0), condition("b", 60, 1)
    mover = PLANTED[0][0]
    b.loc[mover] = b.loc[TRUTH.targets[1][0]] + np.random.default_rng(0).normal(0, 0.1, 60)
    rewired = compare({"a": a, "b": b}).tfs.query("status == 'rewired'")
    assert rewired["tf"].tolist() == [mover]
    assert set(rewired["partners_gained"].item().split(", ")) == set(PLANTED[1])
    assert set(rewired["partners_lost"].item().split(", ")) == set(PLANTED[0][1:])


def test_a_few_large_studies_that_no_sheet_shows_leave_no_test():
    frame = condition("s", 120, 0)
    frame += np.random.default_rng(0).normal(0, 0.6, (2000, 6)).repeat(20, axis=1)
    found = compare({"a": frame.iloc[:, :60], "b": frame.iloc[:, 60:]})
    assert found.conditions["blocks"].tolist() == [3, 3]
    assert found.p_value is None


def test_rewired_tfs_come_with_their_partners(comparison):
    tfs = comparison.tfs.set_index("tf")
    for planted, change in ((LOST, "lost"), (GAINED, "gained")):
        for tf in PLANTED[planted]:
            assert tfs.loc[tf, "status"] == "rewired"
            assert set(tfs.loc[tf, f"partners_{change}"].split(", ")) >= set(PLANTED[planted]) - {
                tf
            }
    assert (tfs.loc[PLANTED[KEPT] + PLANTED[RAISED], "status"] == "undetermined").all()
    links = comparison.partners
    assert (links["weight_reference"] > links["weight_condition"]).equals(links["change"] == "lost")


def test_a_condition_has_the_clusters_that_run_finds_in_it():
    matrices = two((40, 120))
    found = compare(matrices, permutations=0)
    for name, matrix in matrices.items():
        alone = tfc.run(matrix, TFS, permutations=0, resamples=0).members
        own = found.members[found.members["found_in"] == name]
        assert (
            own[["tf", "cluster"]].to_numpy().tolist()
            == alone[["tf", "cluster"]].to_numpy().tolist()
        )
    assert found.p_value is None
    assert set(found.changes["status"]) == {"kept", "undetermined"}


@pytest.mark.parametrize("measure", ["spearman", "pearson"])
def test_shifting_every_gene_changes_only_the_fold_changes(measure):
    matrices = two()
    shift = np.random.default_rng(0).uniform(0, 6, (len(matrices["b"]), 1))
    plain = compare(matrices, measure=measure, permutations=20)
    shifted = compare(matrices | {"b": matrices["b"] + shift}, measure=measure, permutations=20)
    wiring = plain.changes.columns.drop("log_fold_change")
    pd.testing.assert_frame_equal(plain.changes[wiring], shifted.changes[wiring], rtol=0.05)
    assert (shifted.changes["log_fold_change"] > plain.changes["log_fold_change"]).all()


def test_depth_and_level_do_not_rewire_sparse_counts():
    def counts(name, seed, depth, raised):
        rates = depth * np.exp2(condition(name, 250, seed, raised=raised) - 9)
        return rates.apply(np.random.default_rng(seed).poisson)

    results = [
        compare({"a": counts("a", seed, 1, 0), "b": counts("b", seed + 9, 5, 1.5)}, permutations=20)
        for seed in range(4)
    ]
    assert sum(map(any_change, results)) <= 1
    kept = pd.concat(rows_of(one, KEPT) for one in results).query("found_in == 'b'")
    assert kept["strength"].mean() == pytest.approx(kept["strength_against"].mean(), rel=0.25)
    assert kept["log_fold_change"].abs().max() < 0.5
    # The clusters as found would have suggested a change.
    weights = results[0].clusters.groupby("found_in")["mean_weight"].max()
    assert weights["b"] > 1.5 * weights["a"]


def test_a_raised_cluster_of_low_rounded_values_is_not_lost():
    for seed in range(1, 4):
        a, b = condition("a", 60, 2 * seed), condition("b", 60, 2 * seed + 1, raised=3)
        found = compare({"a": np.exp2(a - 7).round(), "b": np.exp2(b - 7).round()}, permutations=20)
        assert not found.changes["status"].isin(["lost", "gained"]).any()


@pytest.mark.parametrize("named", [False, True])
def test_replicates_and_unequal_sizes_give_no_false_change(named):
    options = {"trial": np.arange(144) // 4, "replicates": "trial"} if named else {}
    changed = 0
    for seed in range(6):
        frame = tfc.datasets.simulate(samples=144, replicates=4, modules=3, seed=seed).expression
        found = compare(
            {"a": frame.iloc[:, :48], "b": frame.iloc[:, 48:]}, permutations=20, **options
        )
        assert 6 <= found.contrasts["matched_blocks"].item() <= 12
        changed += any_change(found)
    assert changed <= 1


def test_order_threads_and_executor_do_not_matter():
    frame, sheet = joined(two((40, 70)))
    counts = np.exp2(frame - 3).apply(np.random.default_rng(0).poisson)
    how = {"samples": sheet, "by": "group", "permutations": 20}
    found = tfc.compare(counts, TFS, **how, threads=1)
    assert any_change(found)
    mixed = counts.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    other = tfc.compare(mixed, TFS[::-1], **how, threads=3)
    assert other.members.equals(found.members)
    pd.testing.assert_frame_equal(other.changes, found.changes, rtol=1e-12)
    assert same_findings(found, tfc.compare(counts.astype(pd.SparseDtype(int, 0)), TFS, **how))
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert tfc.compare(counts, TFS, **how, executor=pool) == found


def test_one_matrix_per_condition_is_the_same_as_one_matrix(comparison):
    a, b = two().values()
    a = pd.concat([a, a.iloc[-1:].set_axis(["only in a"])])
    a.columns = b.columns
    found = tfc.compare({"a": a, "b": b.iloc[::-1].T}, TFS)
    assert same_findings(found, comparison)
    assert found.set_aside.to_numpy().tolist() == [["gene", "only in a", "not in every matrix"]]


def test_three_conditions_are_compared_with_the_reference_or_two_at_a_time():
    matrices = two() | {"c": condition("c", 50, 7), "tiny": condition("t", 2, 8)}
    assert compare(matrices, permutations=0).contrasts[
        ["reference", "condition"]
    ].to_numpy().tolist() == [["a", "b"], ["a", "c"]]
    found = compare(matrices, all_pairs=True)
    statuses = rows_of(found, LOST).set_index(["found_in", "against"])["status"].to_dict()
    assert statuses == {
        ("a", "b"): "lost",
        ("a", "c"): "kept",
        ("c", "a"): "kept",
        ("c", "b"): "gained",
    }
    assert "fewer than 3 samples are left out: tiny (2)" in found.warnings[0]
    against_rest = compare(matrices, conditions="b", permutations=0).conditions
    assert against_rest[["condition", "samples"]].to_numpy().tolist() == [["other", 112], ["b", 60]]


@pytest.mark.parametrize(
    ("labels", "reference"),
    [
        (["treated", "untreated"], "untreated"),
        ([12, 6], "6"),
        (pd.Categorical(["old", "young"], ["young", "old"], ordered=True), "young"),
        (["root", "leaf"], "leaf"),
    ],
)
def test_the_reference_is_the_natural_one(labels, reference):
    frame, _ = joined(two((20, 20)))
    sheet = pd.DataFrame({"x": pd.Series(labels).repeat(20).array}, frame.columns)
    found = tfc.compare(frame, TFS, samples=sheet, by="x", permutations=0)
    assert set(found.changes["reference"]) == {reference}


def test_choosing_the_other_reference_turns_the_labels_round():
    found = compare(two(), conditions=["b", "a"])
    assert [rows_of(found, at)["status"].item() for at in (LOST, GAINED)] == ["gained", "lost"]
    assert (rows_of(found, RAISED)["log_fold_change"] < -1.4).all()


def test_silent_tfs_are_reported_and_not_called_rewired():
    matrices = two()
    silent = [PLANTED[KEPT][0], *PLANTED[RAISED]]
    matrices["b"].loc[silent] = 0.0
    found = compare(matrices)
    tfs = found.tfs.set_index("tf")
    assert set(tfs.index[tfs["status"] == "silent"]) == set(silent)
    assert (tfs.loc[silent, "silent_in"] == "b").all()
    assert not found.partners["partner"].isin(silent).any()
    assert rows_of(found, KEPT)["status"].tolist() == ["kept", "kept"]
    assert rows_of(found, RAISED)[["status", "silent_tfs"]].to_numpy().tolist() == [
        ["undetermined", 6]
    ]


def test_too_few_blocks_leave_no_q_value_and_say_so():
    found = compare(two(), litter=np.arange(120) // 15, replicates="litter")
    assert found.changes["q_value"].isna().all()
    assert found.p_value is None
    assert rows_of(found, KEPT)["status"].tolist() == ["kept", "kept"]
    assert (
        "6 independent blocks on each side, and a block here is one 'litter'" in found.warnings[0]
    )


def test_batches_are_removed_and_their_confounding_is_named():
    matrices, crossed = two(), np.arange(120) // 20 % 2
    effect = np.random.default_rng(0).normal(0, 2, (2000, 1)) * crossed
    spoilt = {"a": matrices["a"] + effect[:, :60], "b": matrices["b"] + effect[:, 60:]}
    found = compare(spoilt, day=crossed, batch="day")
    assert [rows_of(found, at)["status"].iloc[0] for at in range(4)] == [
        "kept",
        "lost",
        "gained",
        "kept",
    ]
    assert found.tfs.set_index("tf").loc[PLANTED[KEPT], "log_fold_change"].abs().max() < 0.3
    assert not found.warnings
    nested = compare(matrices, day=np.arange(120) // 30, batch="day")
    assert (nested.p_value, nested.summary()["responding"]) == (None, None)
    assert all("one 'day'" in warning for warning in nested.warnings)
    assert response(nested, RAISED)["change"] > 1


def test_batches_of_counts_with_many_zeros_give_no_false_change():
    changed = 0
    for seed in range(6):
        counts = tfc.datasets.simulate(samples=160, zeros=0.7, seed=seed).expression
        halves = {"a": counts.iloc[:, :80], "b": counts.iloc[:, 80:]}
        changed += any_change(compare(halves, day=np.arange(160) % 2, batch="day", permutations=20))
    assert changed <= 1


@pytest.mark.parametrize("pooling", [{"metacells": 40}, {"pseudobulk": "donor"}])
def test_pools_never_mix_conditions(pooling):
    counts = {name: np.exp2(one).round() for name, one in two((100, 100)).items()}
    found = compare(counts, donor=np.arange(200) % 20, permutations=0, **pooling)
    assert found.conditions["samples"].tolist() == [20, 20]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": None}, "Say what to compare"),
        ({"by": "tissue"}, "has only group"),
        ({"samples": None}, "there is no sample sheet"),
        ({"conditions": ["a", "z"]}, "The values are a, b"),
        ({"conditions": ["a", "a"]}, "each condition once"),
        ({"permutations": 5}, "at least 20"),
        ({"replicates": "donor"}, "replicates names the column 'donor'"),
    ],
)
def test_bad_options_are_explained(options, message):
    frame, sheet = joined(two((10, 10)))
    with pytest.raises(tfc.InputError, match=message):
        tfc.compare(frame, TFS, **{"samples": sheet, "by": "group"} | options)


def test_bad_matrices_are_explained():
    a, b = two((10, 10)).values()
    for matrices, message in [
        ({"a": a}, "two or more matrices"),
        ([a, b], "Name the matrices"),
        ({"a": a, "b": np.exp2(b)}, "b look unlogged"),
        ({"a": a, "b": b.iloc[:, :2]}, r"3 samples or more.*b \(2\)"),
        ({"a": a, "b": b * 0 + 0.5}, "only 0 vary in b"),
    ]:
        with pytest.raises(tfc.InputError, match=message):
            tfc.compare(matrices, TFS)


def test_matching_takes_facing_samples_and_then_whole_blocks():
    blocks = np.array([0, 1, 1, 2, 2, *[0] * 3, *[3] * 4, *[4] * 4])
    for seed in range(5):
        first, second = _matched(
            np.arange(5), np.arange(5, 16), blocks, np.random.default_rng(seed)
        )
        assert sorted(first) == list(range(5))
        assert 0 in blocks[second]
        assert len(set(blocks[second])) <= 3
        assert len(set(second)) == 5


def test_equalising_keeps_order_and_zeros_and_leaves_no_trace_of_the_condition():
    rng = np.random.default_rng(0)
    values = rng.random((50, 200)) * (rng.random((50, 200)) < np.repeat([0.2, 0.6], 100))
    values[:, 100:] *= 9
    samples = np.arange(200).reshape(2, 100)
    equal = equalise(as_matrix(sparse.csr_array(values)), samples, None, rng)[0].values
    assert sparse.issparse(equal)
    equal = equal.toarray()
    assert np.array_equal(np.sort(equal[:, :100]), np.sort(equal[:, 100:]))
    assert np.array_equal(equal[:, :100] > 0, values[:, :100] > 0)
    for side in (slice(100), slice(100, 200)):
        assert (
            np.diff(np.take_along_axis(equal[:, side], values[:, side].argsort(), 1)) >= 0
        ).all()


def test_it_saves_loads_and_draws(comparison, tmp_path):
    comparison.save(tmp_path / "out")
    assert tfc.load(tmp_path / "out") == comparison == pickle.loads(pickle.dumps(comparison))
    assert "1 lost and 1 gained" in (tmp_path / "out/report.html").read_text("utf-8")
    assert len(tfc.figures.changes(comparison).axes[1].patches) == len(comparison.changes)
    files = tfc.figures.save_all(comparison, tmp_path)
    assert [file.name for file in files] == ["responses_1_vs_2.svg", "changes_1_vs_2.svg"]


def test_the_report_lists_every_tf_and_has_a_panel_for_each_cluster(comparison, tmp_path):
    page = (comparison.save(tmp_path / "out") / "report.html").read_text("utf-8")
    assert all(f'<td class="name">{tf}</td>' in page for tf in TFS)
    for number in comparison.responses["cluster"]:
        assert f'data-select="{number}"' in page
        assert f'id="panel-{number}"' in page


def test_a_comparison_without_clusters_saves_too(tmp_path):
    found = compare(two((20, 20)), min_size=50, permutations=20)
    assert found.changes.empty
    assert tfc.load(found.save(tmp_path / "out")) == found


def test_names_stay_text_in_the_report(tmp_path):
    name = "<img src=x>$"
    a, b = two((20, 20)).values()
    found = tfc.compare({name: a, "b": b, "c": b.iloc[:, :12]}, TFS, permutations=20)
    assert "<img src=x" not in (found.save(tmp_path / "out") / "report.html").read_text("utf-8")
    assert len(tfc.figures.save_all(found, tmp_path)) == 4
    with pytest.raises(tfc.InputError, match="all_pairs"):
        tfc.figures.changes(found, "b", "c")


def test_the_command_takes_one_matrix_or_one_per_condition(comparison, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, sheet = joined(matrices := two())
    for name, table in (matrices | {"all": frame, "sheet": sheet}).items():
        table.to_csv(f"{name}.tsv", sep="\t")
    Path("tfs.txt").write_text("\n".join(TFS))

    def call(arguments):
        return CliRunner().invoke(main, f"compare {arguments} --tfs tfs.txt --out out --overwrite")

    done = call("all.tsv --samples sheet.tsv --by group")
    assert "From a to b, 1 of" in done.stdout
    assert "4 clusters are kept, 1 lost and 1 gained;" in done.stdout
    assert tfc.load("out").changes.equals(comparison.changes)
    summary = json.loads(call("a.tsv late=b.tsv --json").stdout)
    assert (summary["conditions"], summary["lost"], summary["gained"]) == (["a", "late"], 1, 1)
    assert call("a.tsv a.tsv").exit_code == call("all.tsv").exit_code == 2


def test_interferon_is_the_first_response_and_keeps_the_cell_types(shared_data):
    folder = shared_data / "data" / "human_pbmc_sc"
    inputs = folder / "expression.tsv.gz", folder / "tfs.txt"
    found = tfc.compare(*inputs, samples=folder / "samples.tsv", by="condition", permutations=20)
    assert {"STAT1", "STAT2", "IRF7"} <= set(found.responses.loc[0, "members"].split(", "))
    assert found.responses["q_value"].isna().all()
    markers = found.members[found.members["tf"].isin(["SPI1", "TCF7"])]
    assert markers.merge(found.changes)["status"].tolist() == ["kept"] * 4
    assert found.tfs.set_index("tf").loc["IRF7", "log_fold_change"] > 2
    assert found.summary()["rewired_tfs"] < 30
