"""Times tfcollab beside other ways to do the same job, and checks that the answers agree.

Everything runs on one thread. A rival that would take minutes gets a part of the job, and its
time is scaled up. With TFCOLLAB_SIMD=avx2 the rivals are held to AVX2 too.
"""

import argparse
import os
import time
from functools import partial

from tfcollab import _core

# Before NumPy loads. Older builds of OpenBLAS, as in faiss, miss AVX-512 on newer processors.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
os.environ.pop("OPENBLAS_L2_SIZE", None)
if os.environ.get("TFCOLLAB_SIMD") == "avx2":
    os.environ.update(OPENBLAS_CORETYPE="Haswell", FAISS_OPT_LEVEL="avx2", FAISS_SIMD_LEVEL="AVX2")
    os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V4 AVX512_ICL AVX512_SPR"
elif "avx512" in _core.instruction_sets():
    os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"

import numpy as np
import rivals

import tfcollab as tfc
from tfcollab._base.options import PUBLISHED_MEASURES as MEASURES

TFS, GENES, K = 2000, 20_000, 100
BLOCK_TFS, BLOCK_GENES = 200, 2000


def timed(job, clock=time.process_time):
    """The best time of as many runs as fit in a second, and the result."""
    times = []
    while sum(times) < 1:
        start = clock()
        result = job()
        times.append(clock() - start)
    return min(times), result


def expression(samples, decimals):
    """Each gene mixes two of 50 heavy-tailed programmes with noise."""
    random = np.random.default_rng(1)
    programmes = random.laplace(size=(50, samples))[random.integers(50, size=(2, GENES))]
    mixed = (programmes * random.normal(size=(2, GENES, 1))).sum(axis=0)
    values = 7 + (mixed + random.normal(size=mixed.shape)) * random.uniform(0.2, 0.9, (GENES, 1))
    return values if decimals is None else values.round(decimals)


def blocks_of(scores):
    return [scores] if isinstance(scores, np.ndarray) else scores


def rival_search(measure, values):
    """The rival's seconds for the whole search, and the TFs, genes and top scores of its part."""
    if measure in ("pearson", "spearman"):
        prepare = rivals.ranks if measure == "spearman" else np.asarray
        seconds, scores = timed(lambda: rivals.faiss_top(prepare(values), TFS, K))
        return seconds, (values[:TFS], values), scores
    score, samples = rivals.FASTEST[measure], values.shape[1]

    def time_for(genes, tfs):
        blocks = partial(score, genes, tfs)
        return timed(lambda: [np.argpartition(b, -K)[:, -K:] for b in blocks_of(blocks())])[0]

    if measure == "weighted_rank":
        genes, tfs, seconds = values, 100, time_for(values, TFS)
    elif measure.endswith("theil_sen"):
        genes, tfs = values[: max(K + 1, 40_000_000 // samples**2)], 2
        seconds = time_for(genes, tfs) * TFS / tfs
    else:
        # The work on each gene is done once, however many TFs there are.
        genes, tfs = values[: 4000 if samples < 500 else 1000], 100
        few, more = time_for(genes, tfs), time_for(genes, 5 * tfs)
        seconds = few + (more - few) * (TFS - tfs) / (4 * tfs)
    scores = np.vstack([*blocks_of(score(genes, tfs))])
    if measure in rivals.FINISH:
        scores = rivals.FINISH[measure](scores, genes)
    return seconds * GENES / len(genes), (genes[:tfs], genes), scores


def search_table(measures, values):
    for measure in measures:
        theirs, part, their_scores = rival_search(measure, values)
        search = partial(tfc.top_genes, measure=measure, k=K, threads=1, progress=False)
        ours, _ = timed(partial(search, values, range(TFS)))
        # The rivals list the TF itself, and work in single precision.
        top = search(part[1], range(len(part[0])))
        for tf in range(0, len(part[0]), 50):
            own = tfc.associate(part[0][tf], part[0][tf], measure=measure).item()
            ours_too = np.append(top.scores[top.offsets[tf] : top.offsets[tf + 1]], own)
            count = min(K, len(ours_too))
            best = [np.sort(scores)[-count:] for scores in (ours_too, their_scores[tf])]
            np.testing.assert_allclose(*best, atol=1e-3, err_msg=measure)
        yield measure, ours, theirs


def block_table(measures, values):
    tfs, genes = values[:BLOCK_TFS], values[:BLOCK_GENES]
    for measure in (measure for measure in measures if measure in rivals.COMMON):
        ours, scores = timed(
            partial(tfc.associate, tfs, genes, measure=measure, threads=1, progress=False)
        )
        rows, columns = (BLOCK_TFS, BLOCK_GENES) if measure in ("pearson", "spearman") else (2, 200)
        rival = partial(rivals.COMMON[measure], tfs[-rows:], genes[-columns:])
        rival()  # dcor compiles on first use.
        theirs, expected = timed(rival)
        np.testing.assert_allclose(scores[-rows:, -columns:], expected, atol=1e-10, err_msg=measure)
        yield measure, ours, theirs * scores.size / expected.size


def thread_table(measures, values):
    for measure in measures:
        search = partial(tfc.top_genes, values, range(TFS), measure=measure, progress=False)
        one, two = (timed(partial(search, threads=n), time.perf_counter)[0] for n in (1, 2))
        yield measure, two, one


TABLES = {
    "search": (search_table, f"top_genes, {TFS:,} x {GENES:,}, against faiss or a BLAS recipe"),
    "block": (block_table, f"associate, {BLOCK_TFS} x {BLOCK_GENES:,}, against SciPy or dcor"),
    "threads": (thread_table, "top_genes on two threads, against one"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, nargs="+", default=[108, 189])
    parser.add_argument("--measures", nargs="+", default=list(MEASURES), choices=MEASURES)
    parser.add_argument("--tables", nargs="+", default=list(TABLES), choices=TABLES)
    parser.add_argument("--decimals", type=int, help="round the values, to make ties")
    options = parser.parse_args()
    for table, title in (TABLES[name] for name in options.tables):
        print(
            f"\n{title}\n\n| Samples | Measure | tfcollab | Other | Ratio |",
            "| --- " * 5 + "|",
            sep="\n",
        )
        for samples in options.samples:
            values = expression(samples, options.decimals)
            for measure, ours, theirs in table(options.measures, values):
                times = f"{ours:.3g} s | {theirs:,.{3 if theirs < 10 else 0}f} s"
                print(f"| {samples} | {measure} | {times} | {theirs / ours:,.1f} |", flush=True)


if __name__ == "__main__":
    main()
