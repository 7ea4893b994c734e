import hashlib
import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tfcollab as tfc


@pytest.fixture(scope="module")
def data():
    return tfc.datasets.simulate(counts=True)


@pytest.mark.parametrize("algorithm", ["ssga", "msga", "triple_link"])
def test_planted_clusters_are_found(data, algorithm):
    result = tfc.run(data.expression, data.tfs, algorithm=algorithm)
    members = result.members.merge(result.clusters.query("significant")[["cluster"]])
    # A TF that resembles a programme by chance lists its genes too, and may join.
    planted = members["tf"].isin(np.ravel(data.clusters))
    assert planted.mean() > 0.75
    assert sorted(members[planted].groupby("cluster")["tf"].agg(sorted)) == data.clusters


def test_run_is_the_stages_in_a_row(data):
    search = {"measure": "pearson", "k": 40, "absolute": True}
    clustering = {"algorithm": "msga", "min_link_share": 0.5, "edge_threshold": 2}
    result = tfc.run(data.expression, data.tfs, **search, **clustering)
    prepared = tfc.prepare(data.expression, data.tfs)
    top = tfc.top_genes(prepared.expression, prepared.tfs, **search)
    found = tfc.decompose(tfc.build_network(top), **clustering)
    pd.testing.assert_frame_equal(result.clusters[found.clusters.columns], found.clusters)
    pd.testing.assert_frame_equal(result.members[found.members.columns], found.members)
    pd.testing.assert_frame_equal(result.top_genes, top.to_frame())
    assert result.network == tfc.build_network(top)
    assert np.array_equal(result.tf_expression, prepared.expression.loc[prepared.tfs])


def test_row_order_and_threads_change_nothing(data):
    shuffled = data.expression.sample(frac=1, random_state=0)
    assert tfc.run(shuffled, data.tfs[::-1], threads=1) == tfc.run(data.expression, data.tfs)


def test_constant_genes_never_enter_a_list(data):
    constant = pd.DataFrame(5, index=["flat1", "flat2"], columns=data.expression.columns)
    result = tfc.run(pd.concat([data.expression, constant]), [*data.tfs, "flat1"], k=1999)
    assert not {"flat1", "flat2"} & {*result.top_genes["gene"], *result.top_genes["tf"]}
    assert {"flat1", "flat2"} <= set(result.set_aside["id"])
    assert any("lists are shorter" in warning for warning in result.warnings)


def test_finding_no_cluster_is_a_result_that_says_why(data, tmp_path):
    result = tfc.run(data.expression, data.tfs, min_size=30)
    assert result.clusters.empty
    assert result.members.empty
    assert "30 or more TFs" in repr(result)
    assert tfc.load(result.save(tmp_path / "out")) == result


def test_parameters_and_inputs_are_recorded(data, tmp_path):
    data.expression.to_csv(file := tmp_path / "counts.tsv", sep="\t")
    result = tfc.run(file, data.tfs, k=np.int64(50))
    unrecorded = {"expression", "tfs", "samples", "symbols", "gene_sets", "annotation", "ontology"}
    unrecorded |= {"targets", "motifs", "promoters", "threads", "progress", "executor"}
    assert set(result.parameters) == set(inspect.signature(tfc.run).parameters) - unrecorded
    assert result.parameters["k"] == 50
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    assert result.inputs["expression"] == {"file": "counts.tsv", "sha256": digest}
    assert result.inputs["tfs"] != tfc.run(file, data.tfs[1:]).inputs["tfs"]


@pytest.mark.parametrize(
    "option",
    [{"k": 0}, {"measure": "x"}, {"min_link_share": 2}, {"normalize": "x"}, {"threads": 0}],
)
def test_options_are_checked_before_files_are_read(option):
    with pytest.raises(tfc.InputError, match=f"^{next(iter(option))} "):
        tfc.run("absent.tsv", "absent.txt", **option)


def test_the_papers_arabidopsis_groups_are_found(shared_data):
    folder = shared_data / "data" / "arabidopsis_small"
    published = {"measure": "spearman", "permutations": 0, "resamples": 0}
    result = tfc.run(folder / "expression.tsv.gz", folder / "tfs.txt", **published)
    cluster = result.members.set_index("tf")
    wall = set(cluster.loc[["AT1G71930", "AT5G12870", "AT1G63910", "AT4G28500"], "cluster"])
    root_cap = set(cluster.loc[["AT1G79580", "AT1G26870", "AT1G33280", "AT4G10350"], "cluster"])
    assert len(wall) == len(root_cap) == 1
    assert wall != root_cap


def test_public_names_load_on_first_use():
    code = "import sys, tfcollab; sys.exit(bool({'numpy', 'pandas'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(getattr(tfc, name) for name in dir(tfc))
    assert not hasattr(tfc, "absent")


def test_a_run_without_gene_sets_does_not_wait_for_scipy(tmp_path):
    code = """if True:
        import sys, tfcollab as tfc
        data = tfc.datasets.simulate(genes=600, tfs=30, samples=40, counts=True)
        result = tfc.run(data.expression, data.tfs, samples=data.samples, k=20)
        result.save(sys.argv[1])
        assert len(result.associations) and "scipy" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
