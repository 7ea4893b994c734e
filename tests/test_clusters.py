import shutil
import subprocess
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import tfcollab as tfc
from tfcollab import _core
from tfcollab._base.keywords import checked
from tfcollab._base.options import ALGORITHMS, ClusterOptions
from tfcollab.io.perl import read_matrix


def graph(text, k=100, tfs=None):
    """From words such as "ab9" for an edge, and "abc9" for a clique, of weight 9."""
    weights = {}
    for word in text.split():
        letters = word.rstrip("0123456789")
        weights |= dict.fromkeys(combinations(sorted(letters), 2), int(word[len(letters) :]))
    edges = pd.DataFrame(
        [(*pair, w) for pair, w in weights.items()], columns=["tf_a", "tf_b", "weight"]
    )
    return tfc.Network.from_edges(edges, tfs=tfs or {tf for pair in weights for tf in pair}, k=k)


def groups(found):
    return [list(tfs) for _, tfs in found.members.groupby("cluster")["tf"]]


def words(text, **options):
    """The clusters of a graph in which every edge is authentic."""
    return ["".join(tfs) for tfs in groups(tfc.decompose(graph(text), edge_threshold=0, **options))]


def triple_link(text, **options):
    options = checked(ClusterOptions, {"algorithm": "triple_link", **options})
    network = graph(text)
    members, sizes, *_ = _core.decompose(network, options, (30, 20, 10, 10), None, 1, None)
    return ["".join(tfs) for tfs in np.split(network.tfs[members], sizes.cumsum())[:-1]]


@pytest.fixture(scope="module", params=["ecoli_precise", "yeast_stress", "arabidopsis_small"])
def reference(request, shared_data):
    folder = shared_data / "expected" / "clusters" / request.param
    return tfc.Network.from_frame(read_matrix(folder / "matrix.txt.gz")[0], k=100), folder


@pytest.mark.parametrize("algorithm", ["triple_link", "ssga", "msga"])
def test_real_networks_give_the_reference_clusters(reference, algorithm):
    network, folder = reference
    expected = [line.split() for line in (folder / f"{algorithm}.txt").read_text().splitlines()]
    assert groups(tfc.decompose(network, algorithm=algorithm)) == expected


@pytest.mark.skipif(not shutil.which("mcl"), reason="the mcl program is not installed")
@pytest.mark.parametrize("inflation", [1.5, 2.0, 4.0])
def test_mcl_agrees_with_the_mcl_program(reference, inflation):
    network, _ = reference
    found = tfc.decompose(network, algorithm="mcl", inflation=inflation, min_size=2)
    edges = network.edges().query(f"weight > {found.levels.authentic}")
    command = ["mcl", "-", "--abc", "-I", str(inflation), "-o", "-"]
    text = edges.to_csv(sep="\t", header=False, index=False)
    lines = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    expected = [sorted(line.split()) for line in lines.splitlines() if "\t" in line]
    assert sorted(groups(found)) == sorted(expected)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_planted_clusters_are_recovered(algorithm):
    data = tfc.datasets.simulate(samples=100, tfs=40, clusters=5, module_size=150)
    network = tfc.build_network(tfc.top_genes(data.expression, data.tfs))
    found = tfc.decompose(network, algorithm=algorithm)
    planted = set(np.ravel(data.clusters))
    assert sorted(sorted(planted.intersection(tfs)) for tfs in groups(found)[:5]) == data.clusters
    assert groups(tfc.decompose(network, algorithm=algorithm, threads=1)) == groups(found)
    if algorithm in ("msga", "mcl", "affinity"):
        assert found.clusters["cohesion"].is_monotonic_decreasing


def test_the_columns_match_values_worked_by_hand():
    found = tfc.decompose(graph("abc40 ad20 bd20 cd3", k=50), edge_threshold=5)
    strength = (3 * 40**2 + 2 * 20**2) / (3 * 40 + 2 * 20)
    cohesion = 0.75 * strength * 100 / 50 + 0.25 * 100 * 5 / 6
    assert found.clusters.iloc[0].tolist() == pytest.approx([1, 4, 163 / 6, 5 / 6, cohesion])


def test_levels_use_the_population_deviation_of_nonzero_weights():
    levels = tfc.decompose(graph("abc30 def20")).levels
    assert levels == (32.5, 31, 29, 30)


def test_a_weight_equal_to_the_level_is_not_authentic():
    assert groups(tfc.decompose(graph("abc30 def20"))) == []
    assert groups(tfc.decompose(graph("abc30 def20"), edge_threshold=29.9)) == [list("abc")]


@pytest.mark.parametrize("algorithm", ["triple_link", "ssga", "msga", "mcl"])
def test_levels_stop_at_half_of_k(algorithm):
    found = tfc.decompose(graph("abcd90 efg90"), algorithm=algorithm)
    assert found.levels == (50, 50, 50, 50)
    assert groups(found) == [list("abcd"), list("efg")]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_network_without_edges_says_so(algorithm):
    found = tfc.decompose(graph("", tfs="abc"), algorithm=algorithm)
    assert found.clusters.empty
    assert found.members.columns.tolist() == ["tf", "cluster"]
    assert "no edge" in found.note


def test_triple_link_needs_weights_above_its_levels():
    assert triple_link("ab40 ac31 bc21") == ["abc"]
    assert triple_link("ab40 ac30 bc21") == triple_link("ab40 ac31 bc20") == []
    assert triple_link("ab10 bc1", min_size=2) == []


def test_only_a_weight_below_low_rejects_a_candidate():
    core = "abcd35 ab40 be31 ce21 de11"
    assert triple_link(f"{core} ae10") == ["abcde"]
    assert triple_link(f"{core} ae9") == ["abcd"]
    assert triple_link(f"{core} ae9", anchored=False) == ["abcde"]


def test_three_of_five_links_meet_the_share():
    assert words("abcde9 af5 bf5 cf5") == ["abcdef"]
    assert words("abcde9 af5 bf5 cf5", min_link_share=0.61) == ["abcde"]


def test_ssga_prefers_the_candidate_that_evens_out_links():
    # d and e have the same W, and e is linked to all three. After it, d has only 2 of 4.
    assert words("abc9 ad5 bd5 ae5 be5 ce5") == ["abce"]
    # Equal in K too, they join together, and pruning decides.
    assert words("abc9 ad5 bd5 ae5 be5", min_link_share=0.5) == ["abcde"]


def test_pruning_drops_the_lighter_member_and_then_the_later():
    # d and e join together with W = 5 and have 2 of 4 links. With one gone, the other has 2 of 3.
    assert words("abc20 ad5 bd5 ae5 be5") == ["abcd"]
    assert words("abc20 ad2 bd6 ae5 be5") == ["abce"]


def test_msga_merges_cores_and_then_adds_free_tfs():
    text = "abc9 def8 ad2 ae2 be2 bf2 cf2 cd2 ag1 bg1 dg1 fg1"
    assert words(text, algorithm="msga") == ["abcdefg"]
    assert words(text, algorithm="msga", min_link_share=0.7) == ["abc", "def"]


@pytest.mark.parametrize(
    "option",
    [
        {"algorithm": "louvain"},
        {"min_size": 1},
        {"min_size": 3.5},
        {"link_levels": (1, 2, 3)},
        {"link_levels": 1.5},
        {"anchored": "no"},
        {"min_link_share": 0},
        {"min_link_share": 1.1},
        {"edge_threshold": -1},
        {"edge_threshold": float("nan")},
        {"weight_share": 2},
        {"inflation": 1},
        {"seed": -1},
        {"threads": 0},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(tfc.InputError, match=f"^{next(iter(option))} "):
        tfc.decompose(graph("abc9"), **option)


def test_affinity_refuses_a_huge_network():
    with pytest.raises(tfc.InputError, match="at most 5,000 TFs"):
        tfc.decompose(graph("", tfs=range(5001)), algorithm="affinity")
