"""The combinations of choices that an evaluation compares."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import Any

from ..._base.errors import InputError
from ..._base.keywords import only
from ..._base.options import EvaluateOptions, PipelineOptions

USES_LINK_SHARE = ("ssga", "msga")
MAX_SETTINGS = 1000


@dataclass(frozen=True, eq=False)
class Setting:
    """One way to search and to cluster."""

    options: PipelineOptions

    @property
    def choices(self) -> dict[str, Any]:
        """What an evaluation can vary. A choice that has no effect here is None."""
        algorithm, share = self.options["algorithm"], self.options["min_link_share"]
        return {
            "algorithm": algorithm,
            "measure": self.options["measure"],
            "k": self.options["k"],
            "min_link_share": share if algorithm in USES_LINK_SHARE else None,
        }

    @property
    def name(self) -> str:
        return "/".join(str(value) for value in self.choices.values() if value is not None)

    def differences(self, other: Setting) -> list[str]:
        """The choices that both make, and make differently."""
        theirs = other.choices
        return [
            name
            for name, mine in self.choices.items()
            if None not in (mine, theirs[name]) and mine != theirs[name]
        ]


def combinations(options: EvaluateOptions) -> list[Setting]:
    """Every distinct setting of the grid, each checked."""
    settings: dict[str, Setting] = {}
    axes = options["measures"], options["ks"], options["algorithms"], options["min_link_shares"]
    for measure, k, algorithm, share in product(*axes):
        chosen = {"measure": measure, "k": k, "algorithm": algorithm, "min_link_share": share}
        setting = Setting(only(PipelineOptions, options, **chosen))
        settings.setdefault(setting.name, setting)
        if len(settings) > MAX_SETTINGS:
            raise InputError(f"These choices make over {MAX_SETTINGS:,} settings. Choose fewer.")
    return list(settings.values())
