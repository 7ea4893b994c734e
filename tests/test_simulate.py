import numpy as np
import pytest

from tfcollab._base.errors import InputError
from tfcollab.datasets import simulate


def test_only_planted_genes_are_related():
    data = simulate(genes=400, samples=400, clusters=2, modules=1, module_size=20)
    related = data.expression.T.corr() > 0.5
    for members, targets in zip(data.clusters, data.targets, strict=True):
        assert list(related.index[related[members[0]]]) == members + targets
    assert related.sum().value_counts().to_dict() == {1: 328, 26: 52, 20: 20}


def test_a_seed_fixes_the_data():
    assert simulate(seed=1).expression.equals(simulate(seed=1).expression)
    assert not simulate(seed=1).expression.equals(simulate(seed=2).expression)


def test_replicates_resemble_each_other():
    data = simulate(clusters=0, samples=30, replicates=3)
    centred = data.expression.sub(data.expression.mean(axis=1), axis=0)
    condition = data.samples["condition"].to_numpy()
    assert np.array_equal(centred.corr() > 0.5, condition[:, None] == condition)


def test_counts_span_the_range_of_depth():
    totals = simulate(depth_range=30).expression.sum()
    assert totals.dtype == np.int64
    assert totals.max() / totals.min() == pytest.approx(30, rel=0.2)


@pytest.mark.parametrize("zeros", [0.5, 0.9])
def test_sparse_counts_have_the_share_of_zeros(zeros):
    assert (simulate(zeros=zeros).expression.to_numpy() == 0).mean() == pytest.approx(
        zeros, abs=0.02
    )


@pytest.mark.parametrize("options", [{"tfs": 10}, {"genes": 100}, {"zeros": 1}, {"samples": 0}])
def test_impossible_requests_are_refused(options):
    with pytest.raises(InputError):
        simulate(**options)
