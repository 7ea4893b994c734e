"""From data as users have it to a matrix that is ready to search."""

from .prepared import Prepared
from .steps import prepare
from .tfs import require_network

__all__ = ["Prepared", "prepare", "require_network"]
