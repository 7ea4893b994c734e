"""Scanning promoters, beside a loop over lightmotif's Python binding, on one thread.

python benches/motifs.py MOTIFS PROMOTERS

Both get the same weights, and find the 5% of promoters with the best site on either strand.
"""

import argparse
import time

import lightmotif
import numpy as np

from tfcollab import _core
from tfcollab.io._motifs import read_motifs, read_promoters

SHARE, STEP, SMOOTHING = 0.05, 2**-12, 0.01


def with_lightmotif(motifs, promoters):
    """All promoters go in as one sequence, which is far quicker than a call for each."""
    texts = [b"".join(promoter.split()).decode().upper() for promoter in promoters]
    joined = "N".join(texts) + "N" * 100
    starts = np.cumsum([0, *(len(text) + 1 for text in texts[:-1])])
    gc, at = (sum(map(joined.count, pair)) + 1 for pair in ("GC", "AT"))
    background = np.array([at, gc, gc, at]) / (2 * (gc + at))
    striped, found = lightmotif.stripe(joined), []
    for motif in motifs:
        shares = np.array(motif.counts) / np.sum(motif.counts, axis=1, keepdims=True)
        weights = np.round(np.log2((1 - SMOOTHING) * shares / background + SMOOTHING) / STEP) * STEP
        best = -np.inf
        for strand in (weights, weights[::-1, ::-1]):
            columns = dict(zip("ACGT", strand.T.tolist(), strict=True))
            matrix = lightmotif.ScoringMatrix(columns | {"N": [-np.inf] * len(strand)})
            best = np.maximum(best, np.asarray(matrix.calculate(striped)))
        # The scores are striped: the sequence runs down one column after another.
        in_order = (best if best.shape[0] < best.shape[1] else best.T).ravel()
        best = np.maximum.reduceat(in_order[: len(joined) - 100], starts)
        found.append(np.flatnonzero(best >= np.sort(best)[-round(SHARE * len(best))]))
    return found


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motifs")
    parser.add_argument("promoters")
    given = parser.parse_args()
    motifs, (_, promoters) = read_motifs(given.motifs), read_promoters(given.promoters)
    ours, our_time = timed(lambda: _core.motif_targets(motifs, promoters, SHARE, 1, None))
    theirs, their_time = timed(lambda: with_lightmotif(motifs, promoters))
    same = sum(map(np.array_equal, ours, theirs))
    print(f"{len(motifs)} motifs, {len(promoters):,} promoters; the same targets for {same}")
    print(f"CPU s: ours {our_time:.2f}, lightmotif {their_time:.2f}: {their_time / our_time:.1f}x")
