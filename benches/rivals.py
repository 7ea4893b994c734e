"""Other ways to score TFs with genes: the fastest that we know, and those in common use.

Those in FASTEST take a matrix and the number of its leading rows that are TFs. They leave out, in
their own favour, whatever costs little beside their products. FINISH adds that, for the check.
"""

import dcor
import faiss
import numpy as np
from scipy import stats

BLOCK = 1024


def single(values):
    return np.asarray(values, np.float32)


def ranks(values):
    return stats.rankdata(values, axis=1)


def ranked(score):
    return lambda tfs, genes: score(ranks(tfs), ranks(genes))


def faiss_top(values, tfs, k):
    """Pearson's top scores by faiss's exact search, which is quicker than all scores and a sort."""
    rows = np.array(values, np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    faiss.normalize_L2(rows)
    return faiss.knn(rows[:tfs], rows, k, faiss.METRIC_INNER_PRODUCT)[0]


def centred_ranks(values):
    """Those, and each row's share of the weighted rank correlation's denominator."""
    middle = (values.shape[1] + 1) / 2
    u = single(ranks(values) - middle)
    return u, (u * u * (u + 2 * middle)).sum(axis=1)


def weighted_rank(values, tfs):
    """Expands the sum of (a - b)^2 (a + b) into a matrix product. Yields a few TFs at a time."""
    u, own = centred_ranks(values)
    left = np.hstack([u[:tfs] * (u[:tfs] + 2 * (u.shape[1] + 1)), u[:tfs]])
    right = np.hstack([u, u * u])
    return (left[start : start + 250] @ right.T - own for start in range(0, tfs, 250))


def finish_weighted_rank(products, values):
    own = centred_ranks(values)[1]
    return (products + own) / (own[: len(products), None] + own)


def over_sample_pairs(values, tfs, transform):
    """Dot products of `transform(difference)` over all pairs of samples."""
    columns = np.ascontiguousarray(single(values).T)
    samples, genes = columns.shape
    products = np.zeros((tfs, genes), np.float32)
    features, filled = np.empty((BLOCK + samples, genes), np.float32), 0
    for lag in range(1, samples):
        new = features[filled : filled + samples - lag]
        transform(np.subtract(columns[lag:], columns[:-lag], out=new), out=new)
        filled += len(new)
        if filled >= BLOCK or lag == samples - 1:
            block, filled = features[:filled], 0
            products += block[:, :tfs].T @ block
    return products


def signs(rank_differences, out):
    return np.clip(rank_differences, -1, 1, out=out)


def finish_kendall(products, values):
    unequal = (stats.rankdata(values, "min", axis=1) - 1).sum(axis=1)
    return products / np.sqrt(np.outer(unequal[: len(products)], unequal))


def centring_terms(values):
    """Each sample's summed distance to the others, and the total of those."""
    n, order = values.shape[1], values.argsort(axis=1)
    rising = np.take_along_axis(values, order, axis=1)
    sums = rising * (2 * np.arange(1, n + 1) - n) + rising.sum(axis=1, keepdims=True)
    terms = np.empty_like(values)
    np.put_along_axis(terms, order, sums - 2 * rising.cumsum(axis=1), axis=1)
    return terms / np.sqrt(n), terms.sum(axis=1) / n / np.sqrt(2)


def finish_distance(products, values):
    tfs, (terms, totals) = len(products), centring_terms(values)
    covariance = products - terms[:tfs] @ terms.T + np.outer(totals[:tfs], totals)
    own = values.var(axis=1) * values.shape[1] ** 2 - (terms * terms).sum(axis=1) + totals**2
    return np.sqrt(np.maximum(covariance, 0) / np.sqrt(np.outer(own[:tfs], own)))


def hoeffding(values, tfs):
    """One matrix product per sample gives its Q - 3/2 for all pairs."""
    r, n = single(ranks(values)), values.shape[1]
    total = np.zeros((tfs, len(r)), np.float32)
    for sample in range(n):
        below = np.clip(r[:, [sample]] - r + 0.5, 0, 1)
        own = below[:tfs].copy()
        own[:, sample] = -1
        for start in range(0, tfs, 50):
            rows = slice(start, min(start + 50, tfs))
            q = own[rows] @ below.T
            term = np.outer((2 - r[rows, sample]) * 2 / (n - 3), r[:, sample] - 2)
            term += q
            term *= q
            total[rows] += term
    return total


def finish_hoeffding(total, values):
    s, n = ranks(values), values.shape[1]
    r = s[: len(total)]
    rest = ((r - 1) * (r - 2) / (n - 2)) @ ((s - 1) * (s - 2)).T - (r - 2) @ (s - 2).T
    return (total - n / 4 + rest / (n - 3)) * (30 / (n * (n - 1) * (n - 4)))


def median_slopes(tfs, genes):
    scores = np.empty((len(tfs), len(genes)))
    for row, x in zip(scores, tfs, strict=True):
        high, low = np.nonzero(x[:, None] > x)
        runs, middle = x[high] - x[low], len(high) // 2
        for at, y in enumerate(genes):
            slopes = (y[high] - y[low]) / runs
            slopes.partition(middle)
            row[at] = (slopes[middle] + slopes[: (len(runs) + 1) // 2].max()) / 2
    return scores


def rescaled(slopes):
    return lambda tfs, genes: slopes(tfs, genes) * tfs.std(axis=1)[:, None] / genes.std(axis=1)


def pair_by_pair(score):
    return lambda tfs, genes: np.array([[score(x, y) for y in genes] for x in tfs])


def scipy_pearson(tfs, genes):
    return np.array([stats.pearsonr(x[None], genes, axis=1).statistic for x in tfs])


def scipy_spearman(tfs, genes):
    return stats.spearmanr(tfs, genes, axis=1).statistic[: len(tfs), len(tfs) :]


def dcor_rowwise(tfs, genes):
    fast = {"compile_mode": dcor.CompileMode.COMPILE_CPU, "method": "avl"}
    repeated = (np.tile(x, (len(genes), 1)) for x in tfs)
    return np.array([dcor.rowwise(dcor.distance_correlation, x, genes, **fast) for x in repeated])


scipy_slopes = pair_by_pair(lambda x, y: stats.theilslopes(y, x).slope)

FASTEST = {
    "weighted_rank": weighted_rank,
    "kendall": lambda values, tfs: over_sample_pairs(ranks(values), tfs, signs),
    "hoeffding": hoeffding,
    "distance": lambda values, tfs: over_sample_pairs(values, tfs, np.abs),
    "theil_sen": lambda values, tfs: rescaled(median_slopes)(values[:tfs], values),
    "rank_theil_sen": lambda values, tfs: ranked(median_slopes)(values[:tfs], values),
}
FINISH = {
    "weighted_rank": finish_weighted_rank,
    "kendall": finish_kendall,
    "hoeffding": finish_hoeffding,
    "distance": finish_distance,
}
COMMON = {
    "pearson": scipy_pearson,
    "spearman": scipy_spearman,
    "kendall": pair_by_pair(lambda x, y: stats.kendalltau(x, y).statistic),
    "distance": dcor_rowwise,
    "theil_sen": rescaled(scipy_slopes),
    "rank_theil_sen": ranked(scipy_slopes),
}
