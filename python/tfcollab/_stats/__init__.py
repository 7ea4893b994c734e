"""Which clusters to believe: a test against null copies, and a repeat on halves of the data."""

from .assess import STABLE, Assessment, assess, searches_for
from .replicates import named_replicates, replicate_blocks

__all__ = [
    "STABLE",
    "Assessment",
    "assess",
    "named_replicates",
    "replicate_blocks",
    "searches_for",
]
