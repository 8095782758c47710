"""From typed wiring, which takes plain names, to the functions of wildcards that rules take."""

import inspect
import json
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from relatum.core.digests import digest
from relatum.core.effort import Effort
from relatum.core.errors import InputError
from relatum.core.job import JobSpec
from relatum.core.records import to_json

P = ParamSpec("P")
R = TypeVar("R")
Wildcards = Any  # Snakemake's, like the `checkpoints` below


class Refusal(SystemExit):
    """Ends a run with a bare message. Snakemake would add a traceback to any other exception."""


def checked(function: Callable[P, R], *arguments: P.args, **named: P.kwargs) -> R:
    """Stop with the bare message if the user's input is at fault."""
    try:
        return function(*arguments, **named)
    except InputError as error:
        raise Refusal(f"relatum: {error}") from None


class JobSpecText(str):
    """An order as a job's argument. Snakemake records and prints a param's repr, which is short."""

    def __repr__(self) -> str:
        return f"settings and code {digest(self)}"


def from_wildcards(
    function: Callable[..., object], checkpoints: Any = None
) -> Callable[[Wildcards], Any]:
    """Each parameter gets the wildcard of its name, and `wait_for` a way to await a checkpoint."""
    names = [name for name in inspect.signature(function).parameters if name != "wait_for"]

    def of_wildcards(wildcards: Wildcards) -> Any:
        def wait_for(rule: str, **named: str) -> None:
            getattr(checkpoints, rule).get(home=wildcards.get("home"), **named)

        given = {name: getattr(wildcards, name) for name in names}
        found = checked(
            function, **given, **({} if checkpoints is None else {"wait_for": wait_for})
        )
        if isinstance(found, JobSpec):
            return JobSpecText(json.dumps(to_json(found)))
        return list(map(str, found)) if isinstance(found, list) else found

    return of_wildcards


def growing(amount: float | Callable[..., float]) -> Callable[[Wildcards, int], int]:
    """A resource that doubles with each retry."""
    first = from_wildcards(amount) if callable(amount) else lambda _: amount

    def resource(wildcards: Wildcards, attempt: int) -> int:
        return int(first(wildcards)) * 2 ** (attempt - 1)

    return resource


def timing(hours: float) -> Callable[..., Callable[[Wildcards, int], int]]:
    """How rules ask for minutes, given as such or as an effort. No retry passes the hours."""

    def minutes(amount: float | Callable[..., object], least: float = 3) -> Callable[..., int]:
        first = from_wildcards(amount) if callable(amount) else lambda _: amount

        def resource(wildcards: Wildcards, attempt: int) -> int:
            found = first(wildcards)
            once = int(found.minutes(least) if isinstance(found, Effort) else found)
            return min(once * 2 ** (attempt - 1), int(60 * hours))

        return resource

    return minutes
