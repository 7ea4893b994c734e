"""Which clusters to believe: a test against shuffled data, and a repeat on halves of the data."""

from .assess import STABLE, Assessment, assess, searches_for
from .blocks import LARGEST_BLOCK, Blocks, blocks_of, find_replicates

__all__ = [
    "LARGEST_BLOCK",
    "STABLE",
    "Assessment",
    "Blocks",
    "assess",
    "blocks_of",
    "find_replicates",
    "searches_for",
]
