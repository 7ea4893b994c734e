"""Libraries that only some users need."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from .errors import InputError


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """Import an optional library, or say how to get it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"{purpose} needs {module}. "
            f'Install it with: pip install ".[{extra}]" (in tfcollab\'s source folder).'
        ) from None
