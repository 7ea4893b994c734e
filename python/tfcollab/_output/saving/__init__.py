"""The results folder: named tables and run.json, for every kind of analysis."""

from .folder import check_destination
from .store import load, save

__all__ = ["check_destination", "load", "save"]
