"""Two sets of samples that are equal in size and in their blocks of replicates."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._base.chunks import Floats, Rows
from .conditions import Condition

Block = list[int]

CANDIDATES = 20
"""By chance alone, the true split is more uneven than all of these about once in 20 times."""


@dataclass(frozen=True, eq=False)
class Matching:
    """``samples[0, i]`` of one condition faces ``samples[1, i]`` of the other, in ``pairs[i]``."""

    samples: Rows
    pairs: Rows
    seed: int

    @property
    def size(self) -> int:
        return len(self.pairs)

    @property
    def blocks(self) -> int:
        return int(self.pairs[-1]) + 1

    def sides(self, shuffle: int) -> tuple[Rows, Rows]:
        """Both sets, as positions in ``samples.ravel()``, after a shuffle.

        Each pair of blocks changes places on the toss of a coin. Done twice, a shuffle is undone.
        """
        tosses = np.random.PCG64([self.seed, 1, shuffle]).random_raw(self.blocks) >> np.uint64(63)
        moved = self.size * tosses[self.pairs].astype(np.intp)
        own = np.arange(self.size)
        return own + moved, own + self.size - moved

    def most_uneven(self, rows: Floats) -> int:
        """Of the first few shuffles, the one whose sides differ most in the means of ``rows``."""
        spread = rows.std(axis=1, keepdims=True)
        gaps = (rows[:, : self.size] - rows[:, self.size :]) / np.where(spread > 0, spread, 1)
        stays = np.array([self.sides(shuffle)[0] < self.size for shuffle in range(CANDIDATES)])
        return int(((gaps @ np.where(stays, 1.0, -1.0).T) ** 2).sum(axis=0).round(6).argmax())


def match(a: Condition, b: Condition, batches: Rows, depth: Floats, seed: int) -> Matching:
    """Pair the parts of one block, then blocks of one batch, then the rest, by size and depth."""
    stream = np.random.PCG64([seed, 0])

    def pick(items: list[int], number: int) -> list[int]:
        # NumPy keeps the raw stream the same in all versions, but not its shuffles.
        lots: NDArray[np.uint64] = stream.random_raw(len(items))
        return [items[at] for at in sorted(np.argsort(lots, kind="stable")[:number])]

    def pair_up(sides: list[list[Block]]) -> list[list[Block]]:
        """Pair as many as there are on both sides, and return the others."""
        number = min(map(len, sides))
        chosen, left = [], []
        for blocks in sides:
            picked = dict.fromkeys(pick(list(range(len(blocks))), number))
            chosen.append(sorted((blocks[at] for at in picked), key=likeness))
            left.append([block for at, block in enumerate(blocks) if at not in picked])
        pairs.extend(zip(*chosen, strict=True))
        return left

    def likeness(block: Block) -> tuple[int, int, float]:
        return len(block), int(batches[block[0]]), sum(depths[sample] for sample in block)

    depths = np.round(np.log(depth), 9).tolist()
    pairs: list[tuple[Block, ...]] = [(a.blocks[k], b.blocks[k]) for k in a.blocks if k in b.blocks]
    by_batch: dict[int, list[list[Block]]] = defaultdict(lambda: [[], []])
    for side, (own, other) in enumerate(((a, b), (b, a))):
        for key, block in own.blocks.items():
            if key not in other.blocks:
                by_batch[int(batches[block[0]])][side].append(block)
    rest = [pair_up(sides) for sides in by_batch.values()]
    pair_up([[block for sides in rest for block in sides[side]] for side in (0, 1)])

    sizes = [min(map(len, pair)) for pair in pairs]
    samples = [
        [
            sample
            for pair, size in zip(pairs, sizes, strict=True)
            for sample in sorted(pick(pair[side], size), key=depths.__getitem__)
        ]
        for side in (0, 1)
    ]
    return Matching(np.array(samples), np.arange(len(pairs)).repeat(sizes), seed)
