"""From data as users have it to a matrix that is ready to search."""

from .prepared import Prepared
from .steps import prepare

__all__ = ["Prepared", "prepare"]
