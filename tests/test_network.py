import pickle

import numpy as np
import pandas as pd
import pytest

import tfcollab as tfc


@pytest.fixture(scope="module")
def top():
    data = tfc.datasets.simulate(genes=600, tfs=150)
    return tfc.top_genes(data.expression, data.tfs, k=20)


def square(rows, ids="abc", columns=None):
    return pd.DataFrame(rows, index=list(ids), columns=list(columns or ids))


@pytest.mark.parametrize("threads", [1, 3])
def test_weights_count_shared_genes(top, threads):
    lists = top.to_frame()
    listed = pd.crosstab(lists["tf"], lists["gene"]).to_numpy()
    expected = listed @ listed.T * (1 - np.eye(len(listed)))
    assert np.array_equal(tfc.build_network(top, threads=threads).to_frame(), expected)


def test_every_form_gives_the_same_network_in_any_order(top):
    network = tfc.build_network(top)
    shuffled = (
        network.to_frame().sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    )
    assert tfc.Network.from_frame(shuffled, k=20) == network
    assert tfc.Network.from_frame(shuffled, k=21) != network
    edges = network.edges()[::-1].rename(columns={"tf_a": "tf_b", "tf_b": "tf_a"})
    assert tfc.Network.from_edges(edges, tfs=network.tfs[::-1], k=20) == network
    assert pickle.loads(pickle.dumps(network)) == network


def test_row_numbers_keep_their_order():
    network = tfc.build_network(tfc.top_genes(np.random.default_rng(0).random((40, 9)), range(12)))
    assert tfc.Network.from_frame(network.to_frame(), k=100) == network


def test_the_diagonal_is_ignored_and_the_table_left_alone():
    table = square([[100.0, 2, 0], [2, np.nan, 0], [0, 0, -1]])
    edges = tfc.Network.from_frame(table, k=5).edges()
    assert edges.to_numpy().tolist() == [["a", "b", 2]]
    assert table.loc["a", "a"] == 100


def test_a_network_cannot_be_changed(top):
    network = tfc.build_network(top)
    for copy in (network, pickle.loads(pickle.dumps(network))):
        with pytest.raises(ValueError, match="read-only"):
            copy.weights[0] = 1


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (square(np.zeros((3, 2)), columns="ab"), "square, not 3 by 2"),
        (square(np.zeros((2, 2)), "ab"), "at least 3 TFs"),
        (square(np.zeros((3, 3)), "aab"), "TF a twice"),
        (square(np.zeros((3, 3)), columns="abb"), "TF b twice"),
        (square(np.zeros((3, 3)), columns="abd"), "d has weights but"),
        (square([[0, 0, 0], [1, 0, 0], [0, 0, 0]]), "symmetric, but b and a"),
        (square(np.full((3, 3), -0.5)), "a and b is -0.5"),
        (square(np.full((3, 3), -1)), "is -1"),
        (square(np.full((3, 3), np.nan)), "is nan"),
        (square(np.full((3, 3), 11)), "from 0 to 10"),
        (square(np.full((3, 3), "x")), "must be numbers"),
        ("network.tsv", "takes a DataFrame"),
    ],
)
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(tfc.InputError, match=message):
        tfc.Network.from_frame(table, k=10)


def test_an_edge_may_be_listed_only_once():
    edges = pd.DataFrame({"tf_a": ["a", "b"], "tf_b": ["b", "a"], "weight": 1})
    with pytest.raises(tfc.InputError, match="a and b is listed twice"):
        tfc.Network.from_edges(edges, tfs=["a", "b", "c"], k=10)


def test_two_tfs_are_too_few():
    with pytest.raises(tfc.InputError, match="at least 3 TFs, not 2"):
        tfc.build_network(tfc.top_genes(np.random.default_rng(0).random((9, 9)), [0, 1]))
