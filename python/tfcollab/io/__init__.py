"""Reading the files that users bring."""

from ._expression import read_expression

__all__ = ["read_expression"]
