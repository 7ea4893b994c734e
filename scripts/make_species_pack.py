"""Rebuild python/tfcollab/io/packs from two of Debian's Bioconductor packages.

apt-get download r-bioc-org.hs.eg.db r-bioc-go.db
for package in r-bioc-*.deb; do dpkg -x "$package" unpacked; done
python scripts/make_species_pack.py unpacked
"""

import lzma
import sqlite3
import sys
from collections import defaultdict
from pathlib import Path

PACKS = Path(__file__).parents[1] / "python/tfcollab/io/packs"
SOURCE = """# Human genes and the Gene Ontology

`scripts/make_species_pack.py` extracts these files from two Bioconductor packages by Marc Carlson,
as Debian ships them (`r-bioc-org.hs.eg.db` and `r-bioc-go.db`). They are parts of those packages in
another format, under the same Artistic License 2.0 (`LICENSE`). The Gene Ontology and its
annotations are by the Gene Ontology Consortium, under
CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/).

| File | From | Content |
| --- | --- | --- |
| `human.tsv.xz` | org.Hs.eg.db {human}: NCBI Gene of {EGSOURCEDATE}, Ensembl of {ENSOURCEDATE} | \
Entrez and Ensembl ids, symbols, aliases, and GO processes and TF activities |
| `go.tsv.xz` | GO.db {go}: the ontology of {GOSOURCEDATE} | \
Each term's name, aspect, parents (is a, part of) and former ids |
"""


def grouped(database, query):
    groups = defaultdict(set)
    for key, value in database.execute(query):
        groups[key].add(value)
    return groups


def write(name, header, rows):
    lines = (
        "\t".join("|".join(sorted(cell)) if isinstance(cell, set) else cell for cell in row) + "\n"
        for row in [header, *rows]
    )
    (PACKS / name).write_bytes(lzma.compress("".join(lines).encode(), preset=9))


def write_ontology(go):
    parents = {}
    for aspect in ("bp", "mf", "cc"):
        parents |= grouped(
            go,
            f"SELECT link._id, go_id FROM go_{aspect}_parents link JOIN go_term ON go_term._id = "
            "_parent_id WHERE relationship_type IN ('isa', 'part of') AND go_id != 'all'",
        )
    former = grouped(go, "SELECT _id, secondary FROM go_synonym WHERE secondary IS NOT NULL")
    terms = go.execute(
        "SELECT _id, go_id, term, ontology FROM go_term WHERE go_id != 'all' "
        "UNION SELECT NULL, go_id, term, ontology FROM go_obsolete ORDER BY go_id"
    )
    rows = [(*about, parents.get(key, ""), former[key]) for key, *about in terms]
    write("go.tsv.xz", ["term", "name", "aspect", "parents", "former"], rows)


def write_human(human):
    terms = grouped(
        human,
        "SELECT _id, go_id FROM go_bp UNION SELECT _id, go_id FROM go_mf_all "
        "WHERE go_id = 'GO:0003700'",
    )
    aliases = grouped(human, "SELECT _id, alias_symbol FROM alias")
    # An Ensembl gene that NCBI splits goes to its protein-coding part, and then to the oldest.
    owners = dict(
        human.execute(
            "SELECT ensembl_id, _id FROM ensembl JOIN genes USING (_id) JOIN genetype USING (_id) "
            "ORDER BY gene_type = 'protein-coding', CAST(gene_id AS INTEGER) DESC"
        )
    )
    ensembl = defaultdict(set)
    for name, key in owners.items():
        ensembl[key].add(name)
    genes = human.execute(
        "SELECT _id, gene_id, symbol FROM genes JOIN gene_info USING (_id) "
        "ORDER BY CAST(gene_id AS INTEGER)"
    )
    rows = [
        (entrez, ensembl[key], symbol, aliases[key] - {symbol}, terms[key])
        for key, entrez, symbol in genes
        if ensembl[key] or terms[key]
    ]
    write("human.tsv.xz", ["id", "ids", "symbol", "aliases", "terms"], rows)


def main(unpacked):
    def package(name):
        folder = unpacked / "usr/lib/R/site-library" / name
        version = (folder / "DESCRIPTION").read_text().split("Version: ")[1].split()[0]
        return sqlite3.connect(next(folder.glob("extdata/*.sqlite"))), version

    (human, human_version), (go, go_version) = package("org.Hs.eg.db"), package("GO.db")
    write_ontology(go)
    write_human(human)
    dates = dict(human.execute("SELECT name, value FROM metadata"))
    (PACKS / "SOURCE.md").write_text(SOURCE.format(human=human_version, go=go_version, **dates))
    licence = unpacked / "usr/share/doc/r-bioc-org.hs.eg.db/copyright"
    (PACKS / "LICENSE").write_text(licence.read_text())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
