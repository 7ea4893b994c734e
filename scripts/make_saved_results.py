"""Save a small analysis of each kind in tests/data/format-N, for later versions to load.

Run it once per format version. After a release, that version's folder must never change.
"""

from pathlib import Path

import pandas as pd

import tfcollab as tfc
from tfcollab._output.saving.record import FORMAT_VERSION

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "data" / f"format-{FORMAT_VERSION}"
SIZE = {"genes": 70, "tfs": 9, "samples": 40, "cluster_size": 4, "module_size": 12, "noise": 0.4}


def main() -> None:
    data = tfc.datasets.simulate(**SIZE, clusters=2, counts=True)
    given = {"expression": data.expression, "tfs": [*data.tfs, "absent"]}
    sheet = pd.DataFrame({"tissue": ["root", "leaf"] * 20}, index=data.expression.columns)
    symbols = {data.clusters[0][0]: "NF-\u03baB", data.clusters[0][1]: "=1+1"}
    options = {"k": 12, "edge_threshold": 4}

    # Each gene of the first cluster is shuffled on its own, so that the cluster is lost.
    treated = data.expression.add_prefix("treated_")
    for seed, gene in enumerate(data.clusters[0] + data.targets[0]):
        treated.loc[gene] = treated.loc[gene].sample(frac=1, random_state=seed).to_numpy()

    analyses = {
        "result": tfc.run(
            **given,
            **options,
            samples=sheet,
            symbols=symbols,
            gene_sets={"a": data.targets[0]},
            targets=pd.DataFrame({"tf": data.clusters[0][2], "target": data.targets[0]}),
        ),
        "evaluation": tfc.evaluate(**given, algorithms=["ssga", "mcl"], ks=[12], edge_threshold=4),
        "comparison": tfc.compare(
            {"control": data.expression, "treated": treated}, data.tfs, **options
        ),
    }
    for name, analysis in analyses.items():
        folder = analysis.save(FOLDER / name, overwrite=True)
        for file in folder.iterdir():
            if file.suffix not in (".tsv", ".npz", ".json"):
                file.unlink()  # Views, which `load` does not read.


if __name__ == "__main__":
    main()
