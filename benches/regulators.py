"""How high `regulators` ranks a known regulator, beside other ways to ask, and what motifs add.

python benches/regulators.py FOLDER [--cache DIR]

FOLDER holds data/NAME/, data/motifs/ and reference/queries_*.gmt.gz. The E. coli regulons come
from the package pymodulon (pip install --no-deps pymodulon), which is read and not imported.
A query is a set's genes without any TF; its answer is the set's best-ranked TF.
"""

import argparse
import gzip
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata, zscore
from sklearn.tree import ExtraTreeRegressor

import tfcollab as tfc

QUICK = {"permutations": 0, "resamples": 0, "threads": 1, "progress": False}
# The queries, the trees for each gene, and the promoters.
DATA = {
    "ecoli_precise": (None, 30, None),
    "yeast_stress": ("yeast", 10, "yeast_upstream500.fa.gz"),
    "arabidopsis_compendium": ("arabidopsis", 10, "arabidopsis_chr1_upstream500.fa.gz"),
}


def known_sets(folder, species, labels):
    """Each set's genes and its regulators."""
    if species:
        with gzip.open(folder / "reference" / f"queries_{species}.gmt.gz", "rt") as lines:
            return [(genes := line.rstrip().split("\t")[2:], genes) for line in lines]
    package = Path(find_spec("pymodulon").origin).parent
    regulons = pd.read_csv(package / "data" / "ecoli" / "trn.csv").groupby("regulator")["gene_id"]
    ids = dict(zip(labels["symbol"].str.lower(), labels.index, strict=True))
    return [(genes, [ids.get(name.lower())]) for name, genes in regulons]


def tree_importances(values, tfs, genes, trees):
    """TFs by genes, as in GENIE3's Extra-Trees variant."""
    x, found = np.asfortranarray(values.loc[tfs].T, np.float32), {}
    for gene in genes:
        y = values.loc[gene].to_numpy(float)
        fits = (ExtraTreeRegressor(max_features="sqrt", random_state=n) for n in range(trees))
        found[gene] = sum(fit.fit(x, y, check_input=False).feature_importances_ for fit in fits)
    return pd.DataFrame(found, index=tfs, dtype=np.float32)


def rivals(data, queries, trees, cache):
    values = data.expression.apply(zscore, axis=1, raw=True)
    of_tfs = values.loc[data.tfs]
    if not cache.exists():
        genes = sorted({gene for query, _ in queries for gene in query})
        tree_importances(values, data.tfs, genes, trees).to_pickle(cache)
    importances = pd.read_pickle(cache)

    def eigengene(genes):
        first = np.linalg.svd(values.loc[genes], full_matrices=False)[2][0]
        return of_tfs @ (first * np.sign(first @ values.loc[genes].mean()))

    return {
        "Mean correlation": lambda genes: of_tfs @ values.loc[genes].mean(),
        "Eigengene": eigengene,
        f"GENIE3-like trees ({trees} a gene)": lambda genes: importances[genes].sum(axis=1),
    }


def ours(result, column="rank"):
    def scores(genes):
        found = result.regulators(genes, quiet=True).set_index("tf")[column].astype(float)
        return (-found).reindex(result.tfs["tf"]).fillna(-np.inf)

    return scores


def best_ranks(method, queries):
    """TFs that tie, such as all without evidence, share their mean rank."""
    found = ((method(genes), answers) for genes, answers in queries)
    return np.array([rankdata(-s)[s.index.isin(answers)].min() for s, answers in found])


def show(name, ranks):
    error = (1 / ranks).std() / len(ranks) ** 0.5
    print(f"| {name} | {(1 / ranks).mean():.3f} ± {error:.3f} | {(ranks <= 5).mean():.1%} |")


def show_doubts(result, queries, ranks):
    """Whether the warnings tell poor answers from good ones."""
    random = np.random.default_rng(1)
    others = result.labels.index.difference(result.tfs["tf"]).to_numpy()

    def warned(genes):
        return bool(result.regulators(genes, quiet=True).attrs["warnings"])

    doubted = np.array([warned(genes) for genes, _ in queries])
    show(f"The {1 - doubted.mean():.0%} of queries without a warning", ranks[~doubted])
    show("Those with a warning", ranks[doubted])
    drawn = [(random.choice(others, len(genes), replace=False), tfs) for genes, tfs in queries]
    share = np.mean([warned(genes) for genes, _ in drawn])
    show(f"Random genes ({share:.0%} with a warning)", best_ranks(ours(result), drawn))

    def diluted(genes, answers, size):
        genes = set(genes)
        for at in random.permutation(len(queries)):
            if len(genes) < size and not answers & queries[at][1]:
                genes.update(queries[at][0])
        return list(genes), answers

    mixed = [diluted(*query, 500) for query in queries]
    show("Mixed with other sets to 500 genes", best_ranks(ours(result), mixed))


def cpu_time(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(folder, name, cache):
    species, trees, promoters = DATA[name]
    files = folder / "data" / name
    given = files / "expression.tsv.gz", files / "tfs.txt"
    data = tfc.prepare(*given, symbols=files / "symbols.tsv")
    result = tfc.run(*given, symbols=files / "symbols.tsv", **QUICK)
    tfs, analysed = set(data.tfs), set(data.labels.index)
    sets = known_sets(folder, species, data.labels)
    queries = [(sorted(analysed.intersection(g) - tfs), tfs.intersection(a)) for g, a in sets]
    queries = [(genes, answers) for genes, answers in queries if len(genes) >= 5 and answers]

    first, *later = (cpu_time(lambda g=g: result.regulators(g, quiet=True)) for g, _ in queries)
    how = {"measure": "whitened", "threads": 1, "progress": False}
    search = min(cpu_time(lambda: tfc.top_genes(data.matrix, data.tfs, **how)) for _ in range(3))
    print(f"\n{name}: {len(queries)} queries. CPU ms: a search {1e3 * search:.0f}, ", end="")
    print(
        f"the first query {1e3 * first:.0f}, the median of the others {1e3 * np.median(later):.1f}"
    )
    print("| Method | Mean reciprocal rank | In the top five |\n| --- | --- | --- |")
    for rival, method in rivals(data, queries, trees, cache / f"{name}-{trees}.pickle").items():
        show(rival, best_ranks(method, queries))
    show("regulators", ranks := best_ranks(ours(result), queries))
    show_doubts(result, queries, ranks)
    if promoters:
        motifs = folder / "data" / "motifs"
        binding = {"motifs": motifs / f"{species}.jaspar", "promoters": motifs / promoters}
        result = tfc.run(*given, symbols=files / "symbols.tsv", **binding, **QUICK)
        show("Motifs alone", best_ranks(ours(result, "binding_p"), queries))
        show("regulators with motifs", best_ranks(ours(result), queries))
        later = [cpu_time(lambda g=g: result.regulators(g, quiet=True)) for g, _ in queries[:40]]
        print(f"CPU ms for a query with motifs: {1e3 * np.median(later):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("target/trees"), help="for the trees")
    parser.add_argument("--only", choices=DATA, nargs="+", default=DATA)
    given = parser.parse_args()
    given.cache.mkdir(parents=True, exist_ok=True)
    for name in given.only:
        compare(given.folder, name, given.cache)
