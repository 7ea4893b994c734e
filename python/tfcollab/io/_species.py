"""The annotation of a species: packed for human, and downloaded once for the others.

Nothing else in the package reaches out to the network.
"""

from __future__ import annotations

import gzip
import logging
import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.errors import InputError
from ._columns import incidence
from ._files import reading
from ._gene_sets import GeneSets
from ._ontology import read_pack

GO_RELEASE, ENSEMBL_RELEASE, HUMAN_RELEASE = "2025-06-01", 112, "org.Hs.eg.db 3.16.0"
_GO, _ENSEMBL = "release.geneontology.org", "ftp.ensembl.org"
_GAF = {
    "mouse": "mgi",
    "arabidopsis": "tair",
    "yeast": "sgd",
    "fly": "fb",
    "worm": "wb",
    "zebrafish": "zfin",
}
# The other species' GAF files hold the ids that Ensembl uses too.
_GTF = {
    "mouse": ("ENSMUSG", "mus_musculus/Mus_musculus.GRCm39"),
    "zebrafish": ("ENSDARG", "danio_rerio/Danio_rerio.GRCz11"),
}
_GENE = re.compile(r'\tgene\t.*gene_id "([^"]+)".*gene_name "([^"]+)"')


def human_genes() -> GeneSets:
    genes = read_pack("human")
    terms, held = incidence(filter(None, cell.split("|")) for cell in genes.pop("terms"))
    return GeneSets(terms, genes, held.T.tocsr())


def annotation_file(species: str) -> Path:
    return _fetched(_GO, f"{GO_RELEASE}/annotations/{_GAF[species]}.gaf.gz")


def ontology_file() -> Path:
    return _fetched(_GO, f"{GO_RELEASE}/ontology/go-basic.obo")


def ensembl_symbols(species: str, ids: list[str]) -> pd.DataFrame | None:
    """The symbols of Ensembl's genes, if these ids are such and the GAF file lacks them."""
    prefix, assembly = _GTF.get(species, ("", ""))
    if not prefix or 2 * sum(prefix in gene for gene in ids) <= len(ids):
        return None
    gtf = _fetched(
        _ENSEMBL, f"pub/release-{ENSEMBL_RELEASE}/gtf/{assembly}.{ENSEMBL_RELEASE}.gtf.gz"
    )
    with reading(gtf, "a GTF file"), gzip.open(gtf) as lines:
        genes = (_GENE.search(line.decode()) for line in lines if b"\tgene\t" in line)
        return pd.DataFrame([gene.groups() for gene in genes if gene], columns=["id", "symbol"])


def _fetched(host: str, address: str) -> Path:
    import pooch

    cache = Path(os.environ.get("TFCOLLAB_CACHE") or pooch.os_cache("tfcollab")).expanduser()
    path = cache / host / address
    if path.is_file():
        return path
    mirror = os.environ.get("TFCOLLAB_MIRROR", "").rstrip("/")
    url = f"{mirror}/{host}/{address}" if mirror else f"https://{host}/{address}"

    def download(url: str, target: str, registry: Any) -> None:
        pooch.HTTPDownloader(timeout=30)(url, target, registry)
        # A network's log-in page must not be kept for good.
        with Path(target).open("rb") as file:
            if not file.read(20).startswith((b"\x1f\x8b", b"format-version", b"!gaf-version")):
                raise OSError("the server sent something else")

    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(url, None, path.name, path.parent, downloader=download)
    except OSError as error:
        raise InputError(
            f"Could not download {url} ({str(error)[:100]}). Fetch it by other means, and save "
            f"it as {path}"
        ) from None
    return path
