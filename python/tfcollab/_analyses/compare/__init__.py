"""Comparing the TF clusters of two or more conditions."""

from .analysis import compare
from .comparison import Comparison

__all__ = ["Comparison", "compare"]
