"""Write docs/validation.md from a folder of real data sets and reference results.

make validation TFCOLLAB_DATA=FOLDER

FOLDER/data/NAME/ holds each data set's expression.tsv.gz, tfs.txt, symbols.tsv and go_bp.gmt.gz,
and FOLDER/expected/clusters/NAME/ the Perl scripts' input and output.
"""

import argparse
from pathlib import Path

from validation import default, page, perl, quality

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds data/ and expected/")
    parser.add_argument("--out", type=Path, default=DOCS / "validation.md")
    parser.add_argument("--splits", type=int, default=3, help="random splits of the samples")
    args = parser.parse_args()
    if not all((args.data / name).is_dir() for name in ("data", "expected")):
        parser.error(f"{args.data} must hold the folders data and expected")

    text = page.write(
        (DOCS / "validation.md").read_text("utf-8"),
        default=default.measure(args.data, args.splits),
        groups=default.papers_groups(args.data),
        perl=perl.measure(args.data),
        quality=quality.measure(args.data, args.splits),
    )
    args.out.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
