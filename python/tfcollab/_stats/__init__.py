"""Which clusters to believe: a test against null copies, and a repeat on halves of the data."""

from .assess import STABLE, Assessment, assess, searches_for
from .replicates import find_replicates, named_replicates, replicate_blocks

__all__ = [
    "STABLE",
    "Assessment",
    "assess",
    "find_replicates",
    "named_replicates",
    "replicate_blocks",
    "searches_for",
]
