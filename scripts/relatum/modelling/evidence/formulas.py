"""The formulas of `effects`, such as `group * drug + anxiety`. They are parsed, and never run."""

import re
from collections.abc import Callable, Mapping
from itertools import combinations

from relatum.core.errors import InputError

Term = tuple[str, ...]  # one name, or several for an interaction
Formulas = dict[str, str]  # by parameter
MOST_NAMES = 6


def terms(formula: str) -> list[Term]:
    """In order, without repeats. An interaction brings its main effects, by `*` or by `:`."""
    found: dict[frozenset[str], Term] = {}
    spelling: dict[str, str] = {}
    for part in formula.strip().removeprefix("~").split("+"):
        given = [name.strip().strip("`") for name in re.split("[*:]", part)]
        if not all(given) or re.search(r"[|~(]| - ", re.sub("`.*?`", "", part)):
            raise InputError(
                f"`{formula}` is no formula. Write names with + or * between them, as in "
                "`group * drug + anxiety`. People differ around it, and covariates are scaled, "
                "without being asked"
            )
        names = dict.fromkeys(spelling.setdefault(it.casefold(), it) for it in given if it != "1")
        if len(spelling) > MOST_NAMES:
            raise InputError(f"`{formula}` has over {MOST_NAMES} names")
        for size in range(1, len(names) + 1):
            for term in combinations(names, size):
                found.setdefault(frozenset(term), term)
    return list(found.values())


def names_in(formula: str) -> list[str]:
    return [term[0] for term in terms(formula) if len(term) == 1]


def columns_named(
    effects: Mapping[str, Formulas], columns_of: Callable[[list[str]], list[str]]
) -> dict[str, str]:
    """By each name in these models' formulas, its column of the trial table."""
    names = sorted(
        {it for each in effects.values() for own in each.values() for it in names_in(own)}
    )
    return dict(zip(names, columns_of(names), strict=True))
