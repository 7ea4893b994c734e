"""Draws the README's picture: the TFs of the secondary cell wall, in the Arabidopsis compendium.

Usage: python scripts/make_wall_picture.py FOLDER, where FOLDER is as in benches/validate.py.
"""

import sys
from pathlib import Path

import tfcollab as tfc

PICTURE = Path(__file__).parents[1] / "docs" / "secondary-wall.png"

data = Path(sys.argv[1], "data", "arabidopsis_compendium")
result = tfc.run(
    data / "expression.tsv.gz",
    data / "tfs.txt",
    symbols=data / "symbols.tsv",
    gene_sets=data / "go_bp.gmt.gz",
    # The picture shows neither q-values nor stability.
    permutations=0,
    resamples=0,
)
figure = tfc.figures.regulators(result, "plant-type secondary cell wall biogenesis")
figure.savefig(PICTURE, dpi=200)
