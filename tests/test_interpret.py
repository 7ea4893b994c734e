import gzip
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tfcollab as tfc
from tfcollab._interpret.annotation import annotate
from tfcollab._interpret.associations import associations, traits_of
from tfcollab._interpret.shortlist import shortlist
from tfcollab._interpret.standing import standing
from tfcollab.cli._terminal import show_clusters

QUICK = {"permutations": 0, "resamples": 0}


@pytest.fixture(scope="module")
def data():
    return tfc.datasets.simulate(clusters=3, cluster_size=9, noise=1.0)


@pytest.fixture(scope="module")
def gene_sets(data):
    random = np.random.default_rng(0)
    genes = data.expression.index
    sets = {f"random {n}": list(random.choice(genes, 5 + 4 * n, replace=False)) for n in range(40)}
    for n, (tfs, targets) in enumerate(zip(data.clusters, data.targets, strict=True)):
        sets[f"planted {n}"] = [*tfs, *targets, "not analysed"]
        sets[f"partly {n}"] = [*targets[:8], *genes[-25:]]
    return sets


@pytest.fixture(scope="module")
def result(data, gene_sets):
    symbols = {tf: f"Sym{n}" for n, tf in enumerate(data.tfs)}
    return tfc.run(data.expression, [*data.tfs, "absent"], symbols=symbols, gene_sets=gene_sets)


def test_shared_genes_are_counted_with_their_signs(data):
    flipped = data.expression.copy()
    flipped.loc[data.targets[0][:30]] *= -1
    result = tfc.run(flipped, data.tfs, absolute=True, **QUICK)
    for cluster, tfs in result.members.groupby("cluster")["tf"]:
        lists = result.top_genes[result.top_genes["tf"].isin(tfs)]
        least = max(2, len(tfs) / 4)
        counts = {gene: n for gene, n in Counter(lists["gene"]).items() if n >= least}
        negative = Counter(lists["gene"][lists["score"] < 0])
        found = result.shared_genes[result.shared_genes["cluster"] == cluster].set_index("gene")
        assert found["count"].to_dict() == counts
        assert found["negative"].to_dict() == {gene: negative[gene] for gene in counts}
        assert found["count"].is_monotonic_decreasing
    assert result.shared_genes["negative"].any()


def test_centrality_is_the_mean_weight_to_the_other_members(result):
    square = result.network.to_frame()
    for _, members in result.members.groupby("cluster"):
        weights = square.loc[members["tf"], members["tf"]].sum() / (len(members) - 1)
        assert members["centrality"].tolist() == pytest.approx((weights / 100).tolist())


def test_enrichment_matches_scipy(result, gene_sets):
    sources = {
        "shared_genes": (result.shared_genes.groupby("cluster")["gene"], set(result.labels.index)),
        "tfs": (result.members.groupby("cluster")["tf"], set(result.tfs["tf"])),
    }
    expected = {}
    for of, (queries, background) in sources.items():
        sets = {term: background.intersection(genes) for term, genes in gene_sets.items()}
        sets = {term: s for term, s in sets.items() if 3 <= len(s) <= len(background) / 2}
        for cluster, query in queries:
            overlaps = np.array([len(s.intersection(query)) for s in sets.values()])
            sizes = [len(s) for s in sets.values()]
            p = stats.hypergeom.sf(overlaps - 1, len(background), sizes, len(query))
            q = stats.false_discovery_control(p)
            for term, overlap, *values in zip(sets, overlaps, p, q, strict=True):
                if values[1] <= 0.05 and overlap > 1:
                    expected[cluster, of, term] = pytest.approx([overlap, *values], rel=1e-8, abs=0)
    table = result.enrichment.set_index(["cluster", "of", "term"])
    assert table[["overlap", "p_value", "q_value"]].T.to_dict("list") == expected
    real = result.enrichment.merge(result.clusters.query("significant")[["cluster"]])
    leading = real.drop_duplicates(["cluster", "of"])["term"]
    assert sorted(leading) == sorted(2 * [f"planted {n}" for n in range(3)])
    assert (table["genes"].str.count(", ") + 1).tolist() == table["overlap"].tolist()


LABELS = pd.DataFrame({"symbol": list("ABCDE")}, index=[f"g{n}" for n in range(1, 6)])
PAIRS = [*product(["g1", "g2", "g3"], ["GO:0000001"]), *product(["g3", "g4", "g5"], ["GO:0000002"])]
GMT = "GO:0000001\tone\tg1\tg2\tg3\tg3\nGO:0000002\ttwo\tg3\tg4\tg5\tother\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sets.gmt", GMT),
        ("sets.txt", GMT),
        ("sets.gmt.gz", gzip.compress(GMT.encode())),
        ("excel.gmt", "\ufeff" + GMT.replace("\n", "\t\t\r\n")),
        ("symbols.gmt", "GO:0000002\tna\tc\td\te\nGO:0000001\tna\tA\tB\tC\n"),
        ("pairs.tsv", "".join(f"{gene}\t{term}\n" for gene, term in PAIRS)),
        ("swapped.csv", "term,gene\n" + "".join(f"{term},{gene}\n" for gene, term in PAIRS)),
        ("described.tsv", "".join(f"{gene}\t{term}\tabout it\n" for gene, term in PAIRS)),
        (
            "lists.tsv",
            "g1\tGO:0000001\ng2\tGO:0000001\ng3\tGO:0000001, GO:0000002\n"
            "g4\tGO:0000002\ng5\tGO:0000002\ng1\t-\ng2\t-\ng4\t-\n",
        ),
        (None, pd.DataFrame(PAIRS)),
        (None, pd.DataFrame(PAIRS).set_index(0)[1]),
        (None, {"GO:0000001": {"g1", "g2", "g3"}, "GO:0000002": ["g3", "g4", "g5"]}),
    ],
)
def test_gene_sets_read_alike_in_every_form(tmp_path, name, content):
    if name:
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    found = annotate(tmp_path / name if name else content, LABELS)
    assert found.terms["term"].tolist() == ["GO:0000001", "GO:0000002"]
    assert found.holds.toarray().tolist() == [[1, 1, 1, 0, 0], [0, 0, 1, 1, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("set\tabout\tx\ty\tz\n", "The sets name 'x', 'y', 'z'; the matrix has 'g2'"),
        ("g1\ng2\ng3\n", "must be a GMT file, or a table"),
        ("", "is empty"),
    ],
)
def test_useless_gene_sets_are_refused(tmp_path, content, message):
    (tmp_path / "sets.txt").write_text(content)
    with pytest.raises(tfc.InputError, match=message):
        annotate(tmp_path / "sets.txt", LABELS)


def test_activity_is_the_first_component_and_follows_the_tfs(result):
    for cluster, tfs in result.members.groupby("cluster")["tf"]:
        rows = stats.zscore(result.tf_expression.loc[tfs].to_numpy(), axis=1)
        component = stats.zscore(np.linalg.svd(rows)[2][0])
        component *= np.sign(component @ rows.mean(axis=0))
        assert result.activity.loc[cluster].to_numpy() == pytest.approx(component, abs=1e-5)


def associated(scores, sheet, blocks=None, batch=None):
    scores = pd.DataFrame(np.atleast_2d(scores))
    blocks = np.arange(scores.shape[1]) if blocks is None else blocks
    return associations(scores, list(traits_of(pd.DataFrame(sheet), None, batch)), blocks)


def test_associations_match_scipy_on_the_means_of_replicates():
    random = np.random.default_rng(1)
    blocks = np.arange(18).repeat([1, 2, 3] * 6)
    tissue, dose = np.array(list("abc")).repeat(6), random.normal(size=18)
    scores = random.normal(size=len(blocks)) + (tissue == "b")[blocks] * 2
    table = associated(scores, {"tissue": tissue[blocks], "dose": dose[blocks]}, blocks)
    table, means = table.set_index("column"), pd.Series(scores).groupby(blocks).mean()
    anova = stats.f_oneway(*stats.rankdata(means).reshape(3, 6))
    assert table.at["tissue", "p_value"] == pytest.approx(anova.pvalue)
    assert table.at["tissue", "highest"] == "b"
    assert table.at["dose", "p_value"] == pytest.approx(stats.spearmanr(means, dose).pvalue)
    assert table["q_value"].tolist() == pytest.approx(
        stats.false_discovery_control(table["p_value"])
    )


def test_replicates_do_not_make_noise_significant():
    random = np.random.default_rng(2)
    blocks = np.arange(12).repeat(5)
    noise = random.normal(size=(1000, 12))[:, blocks] + 0.2 * random.normal(size=(1000, 60))
    sheet = {"group": np.array(list("ab")).repeat(30), "uneven": list("a" * 27 + "b" * 33)}
    assert (associated(noise, sheet, blocks)["p_value"] <= 0.05).mean() < 0.07
    assert (associated(noise, sheet)["p_value"] <= 0.05).mean() > 0.3


def test_conditions_are_tested_against_their_replicates():
    blocks = np.arange(6).repeat(3)
    scores = np.random.default_rng(4).normal(size=18) + 4 * blocks
    (row,) = associated(
        scores, {"condition": np.array(list("abcdef"))[blocks]}, blocks
    ).itertuples()
    assert row.p_value == pytest.approx(stats.f_oneway(*stats.rankdata(scores).reshape(6, 3))[1])
    assert row.follows and row.highest == "f"
    strayed = np.r_[6, blocks[1:-1], 7]
    again = associated(scores, {"condition": np.array(list("abcdef"))[blocks]}, strayed)
    assert again["p_value"].item() == row.p_value


def test_columns_that_say_nothing_are_not_tested():
    sheet = {
        "name": [f"s{n}" for n in range(20)],
        "same": "leaf",
        "empty": np.nan,
        "partly": ["a", "b", None, "a"] * 5,
    }
    assert associated(np.arange(20.0), sheet)["column"].tolist() == ["partly"]


def test_a_tiny_effect_is_significant_but_not_followed():
    group = np.arange(2000) % 2
    scores = np.random.default_rng(3).normal(size=2000) + 0.3 * group
    (row,) = associated(scores, {"batch": group}).itertuples()
    assert row.q_value < 1e-4
    assert not row.follows


def flags(result, data):
    cluster = result.members.set_index("tf")["cluster"]
    confounded = result.clusters.set_index("cluster")["confounded"]
    return [confounded[cluster[planted[0]]] for planted in data.clusters]


def test_a_cluster_that_follows_depth_is_confounded():
    data = tfc.datasets.simulate(clusters=2, counts=True)
    programme = np.log1p(data.expression.loc[data.targets[0]]).mean()
    counts = (data.expression * 2 ** (1 + stats.zscore(programme.to_numpy()))).round()
    result = tfc.run(counts, data.tfs, **QUICK)
    assert flags(result, data) == [True, False]
    assert any("follows sequencing depth" in warning for warning in result.warnings)
    doubtful = result.shortlist["tf"].isin(data.clusters[0])
    assert doubtful.is_monotonic_increasing and not doubtful[0]


@pytest.mark.parametrize("removed", [False, True])
def test_a_cluster_that_follows_the_batch_is_confounded(removed):
    data = tfc.datasets.simulate(clusters=2, samples=80)
    values, genes = data.expression.copy(), [*data.clusters[0], *data.targets[0]]
    second = np.arange(80) % 2 == 1
    rows = values.loc[genes].sub(values.loc[genes].mean(axis=1), axis=0)
    values.loc[genes] = rows * np.where(second, 1, 0.1) + 3 * second
    sheet = pd.DataFrame({"batch": second.astype(int)}, index=values.columns)
    result = tfc.run(values, data.tfs, samples=sheet, batch="batch" if removed else None, **QUICK)
    assert flags(result, data) == [True, False]


def test_the_shortlist_follows_its_rule():
    clusters = pd.DataFrame(
        {
            "cluster": [1, 2, 3, 4],
            "q_value": [0.5, 0.01, 0.01, 0.01],
            "significant": [False, True, True, True],
            "stability": [1, 1, 0.4, 0.6],
            "stable": [True, True, False, True],
            "confounded": [False, True, False, False],
        }
    )
    members = pd.DataFrame(
        {
            "tf": list("abcdefg"),
            "cluster": [1, 2, 3, 4, 4, 4, 4],
            "support": [1, 1, 1, 0.5, 0.9, 0.8, 0.1],
            "centrality": [1, 1, 1, 0.5, 0.2, 0.5, 0.5],
        }
    ).assign(symbol="", family="")
    shared = pd.DataFrame({"cluster": 4, "gene": ["d", "g1", "g2"], "symbol": ["", "", "CESA4"]})
    listed = shortlist(clusters.assign(name=["", "", "", "cell wall"]), members, shared)
    assert "".join(listed["tf"]) == "cfdeb"  # Being short of stable costs c no more than its score.
    assert listed["score"][1] == pytest.approx(0.6 * 0.8 * 0.5)
    assert listed["reason"][1] == (
        "Goes with d, e and g. Their shared genes include CESA4 and g1, and are enriched for "
        "cell wall."
    )
    assert "confounded" in listed["reason"][4]
    many = pd.concat([members.assign(cluster=n, tf=members["tf"] + str(n)) for n in range(20)])
    assert len(shortlist(pd.DataFrame({"cluster": range(20)}), many)) == 24


def test_explain_by_id_or_symbol(result, data):
    tf, *partners = data.clusters[1]
    about = result.explain(result.labels.at[tf, "symbol"].lower())
    assert about.tf == tf
    assert repr(about) == repr(result.explain(tf))
    assert f"is in cluster {about.cluster} " in about.summary
    assert set(about.partners.query("cluster == @about.cluster")["tf"]) == set(partners)
    assert about.partners["weight"].is_monotonic_decreasing
    assert about.top_genes["gene"].tolist() == result.top_genes.query("tf == @tf")["gene"].tolist()


def test_explain_says_why_there_is_no_cluster(result, data):
    for tf in set(data.tfs) - set(result.members["tf"]):
        about = result.explain(tf)
        assert about.cluster is None
        assert "is in no cluster: it " in about.summary
    assert "set aside: not in the matrix" in result.explain("absent").summary
    assert "not on the list of TFs" in result.explain(data.targets[0][0]).summary
    with pytest.raises(tfc.InputError, match="Did you mean Sym12"):
        result.explain("Symm12")


def test_explain_refuses_a_symbol_of_two_tfs(data):
    result = tfc.run(data.expression, data.tfs, symbols=dict.fromkeys(data.tfs[:2], "X"), **QUICK)
    with pytest.raises(tfc.InputError, match="Give the id"):
        result.explain("X")


def test_the_vnd7_cluster_builds_the_secondary_wall(shared_data):
    folder = shared_data / "data" / "arabidopsis_compendium"
    extras = {"symbols": folder / "symbols.tsv", "gene_sets": folder / "go_bp.gmt.gz"}
    result = tfc.run(folder / "expression.tsv.gz", folder / "tfs.txt", **extras, **QUICK)
    terms = result.enrichment[result.enrichment["cluster"] == result.explain("VND7").cluster]
    for of in ("shared_genes", "tfs"):
        leading = terms[terms["of"] == of]["description"].head(3)
        assert leading.str.contains("secondary cell wall|xylem").any()


@pytest.mark.parametrize("column", ["tissue", "batch"])
def test_clusters_that_only_tell_large_groups_apart_are_pointed_out(column):
    random, group = np.random.default_rng(0), np.arange(3).repeat(16)
    values = random.normal(size=(1000, 3))[:, group] + 0.5 * random.normal(size=(1000, 48))
    frame = pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format)
    sheet = pd.DataFrame({column: np.array(list("abc"))[group]}, frame.columns)
    result = tfc.run(frame, frame.index[:80], samples=sheet, k=50)
    assert (result.clusters["explained_by"] == column).all()
    assert not result.clusters["significant"].any()
    assert (f"follow {column}" in repr(result)) == (column == "tissue")
    within = tfc.run(frame, frame.index[:80], samples=sheet, k=50, batch=column)
    assert not within.clusters["significant"].any()


def responding(column):
    """A planted cluster whose TFs and genes are raised in every other sample."""
    data = tfc.datasets.simulate(clusters=1, samples=40)
    raised, values = np.arange(40) % 2, data.expression.copy()
    values.loc[[*data.clusters[0], *data.targets[0]]] += 6 * raised
    sheet = {"sex": list("mmff") * 10, column: np.array(["x", "y"])[raised]}
    result = tfc.run(values, data.tfs, samples=pd.DataFrame(sheet, values.columns), **QUICK)
    return result, result.explain(data.clusters[0][0]).cluster


@pytest.mark.parametrize("column", ["seq_run", "series", "study", "Whatever"])
def test_a_cluster_names_the_column_that_explains_it(column, capsys):
    result, number = responding(column)
    cluster = result.clusters.set_index("cluster").loc[number]
    assert (cluster["explained_by"], cluster["follows"]) == (column, True)
    assert cluster["explained"] > 0.8
    assert cluster["confounded"] == (column == "seq_run")
    show_clusters(result)
    assert f"{column} ({cluster['explained']:.0%})" in capsys.readouterr().out


def test_a_cluster_that_only_follows_a_treatment_is_shown_as_that():
    result, number = responding("treatment")
    clusters = result.clusters.assign(significant=False, follows=lambda c: c["cluster"] == number)
    result = replace(result, clusters=clusters)
    assert result.ranked["cluster"][0] == number
    assert "Of the rest, 1 follows treatment." in repr(result)
    assert standing(result.ranked)[0] == "not significant, follows treatment"


@pytest.mark.parametrize("scaled", [False, True])
def test_logged_data_gets_a_measure_of_depth(scaled):
    random, depth = np.random.default_rng(0), np.geomspace(1, 8, 40)
    counts = random.poisson(random.lognormal(0 if scaled else 4, 1.5, (1500, 1)) * depth)
    logged = np.log2(counts / (counts.sum(axis=0) / 1e4 if scaled else 1) + 1)
    result = tfc.run(logged, range(60), **QUICK)
    assert stats.spearmanr(result.scaling["depth"], depth).statistic > 0.9
    assert "sequencing depth" in result.associations["column"].tolist()


def test_a_module_is_not_taken_for_depth(result):
    assert result.scaling is None


def test_removing_the_tissues_confounds_few_clusters(shared_data):
    folder = shared_data / "data" / "arabidopsis_compendium"
    given = {"samples": folder / "samples.tsv", "batch": "tissue"}
    result = tfc.run(folder / "expression.tsv.gz", folder / "tfs.txt", **given, **QUICK)
    assert result.clusters["confounded"].mean() < 0.15
