"""The record that every step writes to."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from .wording import count, some


@dataclass
class Journal:
    """``steps`` and ``warnings`` speak to the user, and ``methods`` to the reader of a paper."""

    methods: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    entries: list[tuple[str, str, str]] = field(default_factory=list)

    def set_aside(self, kind: str, ids: Iterable[str], reason: str) -> None:
        """List these genes, samples or cells, and say so in a step."""
        if ids := sorted(ids):
            self.entries += [(kind, name, reason) for name in ids]
            examples = f" ({some(ids, 3)})" if all(ids) else ""
            self.steps.append(f"Set aside {count(len(ids), kind)}: {reason}{examples}.")

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.entries, columns=["kind", "id", "reason"], dtype=str)
