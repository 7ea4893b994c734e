"""From the declaration of options to a function's keywords, their checks and their help."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast, get_args, get_type_hints

from .. import _core
from .checks import Data, Kind, Several
from .errors import InputError
from .memory import default_threads

Group = TypeVar("Group", bound=Mapping[str, Any])
Given = ParamSpec("Given")
Returned = TypeVar("Returned")

_CORES_DEFAULT: Any = object()


@dataclass(frozen=True)
class Option:
    """All that is known of one option.

    Attributes
    ----------
    topic
        Its heading in ``--help``.
    default
        If left out, the core's.
    otherwise
        What a default of None comes to, in words.
    recorded
        False if it cannot affect a result.
    """

    topic: str
    kind: Kind
    help: str
    default: Any = _CORES_DEFAULT
    otherwise: str = ""
    recorded: bool = True
    type: Any = field(default=Any, kw_only=True)

    def checked(self, name: str, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        value = self.kind(name, value)
        if isinstance(self.kind, Several) and not value:
            if self.default is not None:
                raise InputError(f"{name} must have at least one value.")
            return None
        return value


@cache
def declared(group: type) -> dict[str, Option]:
    """The options of a group, by name."""
    options = {}
    for name, hint in get_type_hints(group, include_extras=True).items():
        kind, option = get_args(hint)
        default = _core.DEFAULTS[name] if option.default is _CORES_DEFAULT else option.default
        options[name] = replace(option, default=default, type=kind)
    return options


def checked(group: type[Group], given: Mapping[str, Any]) -> Group:
    """Every option of the group, checked. This is the one place where defaults are filled in."""
    options = {
        name: option.checked(name, given.get(name, option.default))
        for name, option in declared(group).items()
    }
    if "algorithm" in options:
        _core.check_cluster_options(options)
    if "threads" in options:
        options["threads"] = options["threads"] or default_threads()
    return cast(Group, options)


def only(group: type[Group], options: Mapping[str, Any], **changes: Any) -> Group:
    """A group's part of checked options, with some changed. None may be missing."""
    merged = {**options, **changes}
    return checked(group, {name: merged[name] for name in declared(group)})


def recorded(group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that can affect a result, apart from its data."""
    return {
        name: options[name]
        for name, option in declared(group).items()
        if option.recorded and not isinstance(option.kind, Data)
    }


def data_of(group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The files and tables that were given."""
    names = (name for name, option in declared(group).items() if isinstance(option.kind, Data))
    return {name: options[name] for name in names if options[name] is not None}


def takes(group: type) -> Callable[[Callable[Given, Returned]], Callable[Given, Returned]]:
    """Hand a function its ``**options`` whole and checked, and spell them out for ``help()``.

    They take the place of the line ``**options`` in its docstring.
    """

    def decorate(function: Callable[Given, Returned]) -> Callable[Given, Returned]:
        signature, options = inspect.signature(function), declared(group)
        *own, _ = signature.parameters.values()

        @wraps(function)
        def checking(*args: Any, **given: Any) -> Returned:
            # Unknown keywords are left for the function's own parameters, or for the error.
            rest = {name: value for name, value in given.items() if name not in options}
            if unknown := rest.keys() - {parameter.name for parameter in own}:
                raise TypeError(
                    f"{function.__name__}() got an unexpected keyword argument {min(unknown)!r}"
                )
            return function(*args, **rest, **checked(cast(Any, group), given))

        keywords = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=one.default, annotation=one.type
            )
            for name, one in options.items()
        ]
        vars(checking)["__signature__"] = signature.replace(parameters=[*own, *keywords])
        entries = "\n".join(_entry(name, option) for name, option in options.items())
        checking.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("**options", entries)
        return checking

    return decorate


def _entry(name: str, option: Option) -> str:
    said = option.help + (f" By default, {option.otherwise}." if option.otherwise else "")
    return f"{name}\n{textwrap.indent(textwrap.fill(said, 92), '    ')}"
