import os
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import settings

import tfcollab as tfc
from tfcollab.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data sets and reference results that TFCOLLAB_DATA names."""
    folder = os.environ.get("TFCOLLAB_DATA")
    if not folder:
        pytest.skip("TFCOLLAB_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def awkward_names():
    """Text that a page, a figure or a spreadsheet could take for code."""
    return ["</script><b>", "$x_1$", "=1+1", "_a&amp;{{x}}"]


@pytest.fixture(scope="session")
def awkward(awkward_names):
    """A result whose TFs, samples, groups and terms have such names."""
    data = tfc.datasets.simulate(clusters=1, cluster_size=5, samples=40)
    genes = dict(zip(data.clusters[0], awkward_names, strict=False))
    samples = dict(zip(data.expression.columns, awkward_names, strict=False))
    expression = data.expression.rename(index=genes, columns=samples)
    return tfc.run(
        expression,
        [genes.get(tf, tf) for tf in data.tfs],
        samples=pd.DataFrame({awkward_names[0]: awkward_names * 10}, index=expression.columns),
        measure="spearman",
        gene_sets={name: data.targets[0][at::4] for at, name in enumerate(awkward_names)},
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "out"
    assert CliRunner().invoke(main, ["demo", "--out", str(folder)]).exit_code == 0
    return folder
