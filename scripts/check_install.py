"""Install from a wheel, a source archive and a git URL, and run each outside the checkout.

The git URL installs the last commit. Run it with `make check-install`.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HUMAN_MATRIX = """
import tfcollab
values = tfcollab.datasets.simulate(genes=2000).expression
values.set_axis([f"ENSG{100_000 + 7 * n:011}" for n in range(2000)]).to_csv("human.csv")
"""


def main() -> None:
    # The three builds share their compiled dependencies, and none may import the checkout.
    os.environ.setdefault("CARGO_TARGET_DIR", str(ROOT / "target"))
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for build in (["build", "--release"], ["sdist"]):
            call(sys.executable, "-m", "maturin", *build, "--out", work, cwd=ROOT)
        sources = {
            "wheel": next(work.glob("*.whl")),
            "sdist": next(work.glob("*.tar.gz")),
            "git": f"git+{ROOT.as_uri()}",
        }
        for name, source in sources.items():
            home = work / name
            venv.create(home, with_pip=True)
            call(home / "bin" / "pip", "install", "--quiet", source, cwd=home)
            summary = json.loads(call(home / "bin" / "tfcollab", "demo", "--json", cwd=home))
            if not summary["clusters"]:
                sys.exit(f"{name}: the demo found no cluster")
            call(home / "bin" / "python", "-c", HUMAN_MATRIX, cwd=home)
            human = ["run", "human.csv", "--species", "human", "--out", "human", "--json"]
            tfs = json.loads(call(home / "bin" / "tfcollab", *human, cwd=home))["tfs"]
            print(f"{name}: {summary['clusters']} clusters, {tfs} human TFs", flush=True)


def call(*command: str | Path, cwd: Path) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


if __name__ == "__main__":
    main()
