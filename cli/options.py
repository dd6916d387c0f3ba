"""Groups of options that several commands take, and checks of their values."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from typing import Any

import typer

from . import session


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options, and gather them on a call."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in declared.items() if is_dataclass(each.annotation)
    }

    @wraps(command)
    def gathered(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{f: given.pop(f) for f in inspect.signature(group).parameters})
        command(**given)

    spread = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, own in declared.items()
        for parameter in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [own]
        )
    ]
    vars(gathered)["__signature__"] = inspect.Signature(spread)
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered


def between(low: float, high: float) -> Callable[[float | None], float | None]:
    """A check that, unlike Typer's own, also refuses NaN."""

    def check(value: float | None) -> float | None:
        if value is not None and not (math.isfinite(value) and low <= value <= high):
            raise typer.BadParameter(f"{value:g} is not from {low:g} to {high:g}.")
        return value

    return check


@dataclass(frozen=True, kw_only=True)
class WorkerOptions:
    """Arguments of `models.jobs.workers`."""

    jobs: session.Jobs = None
    scheduler: session.Scheduler = None
