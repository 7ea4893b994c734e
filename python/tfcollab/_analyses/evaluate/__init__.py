"""Comparing algorithms, measures and parameters on one data set."""

from .analysis import evaluate
from .evaluation import Evaluation

__all__ = ["Evaluation", "evaluate"]
