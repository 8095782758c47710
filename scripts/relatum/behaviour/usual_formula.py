"""The mixed model that a design calls for, where the config names none."""

from math import prod

import pandas as pd

from relatum.core.errors import InputError
from relatum.data.info import DatasetInfo
from relatum.stats.contrasts import is_factor
from relatum.stats.formula import quoted

FEWEST = 5  # people, or items, to estimate a variance from
# Past these, random effects by participant and by item are slow to fit.
MOST_SLOPES, MOST_ITEMS, MOST_TRIALS = 6, 200, 50_000


def usual_formula(trials: pd.DataFrame, about: DatasetInfo) -> str:
    """The design's factors, crossed. Whatever changes within people has a random effect, without
    which its p would be too small. `trials` are as `regression_trials` gives them."""
    if trials["participant"].nunique() < FEWEST:
        raise InputError(f"it needs {FEWEST} participants")
    if not about.has_targets and not (about.has_rewards and trials["reward"].nunique() == 2):
        raise InputError("it needs right answers, or rewards that have two values")
    outcome = "correct" if about.has_targets else "reward"
    trials = trials.dropna(subset=outcome)
    counts = trials.nunique()

    def name(column: str, function: str = "") -> str:
        plain = quoted(about.name(column))
        return f"{function}({plain})" if function else plain

    def factor(column: str) -> str:
        return name(column, "" if is_factor(trials[column]) else "factor")

    def crossed(factors: list[str], trends: list[str]) -> tuple[str, int]:
        """With its number of random effects."""
        names = [*map(factor, factors), *(name(it, "scale") for it in trends)]
        return " * ".join(names), prod(counts[factors]) * 2 ** len(trends)

    within, time = _within(trials, about)
    numbers = [it for it in within if not is_factor(trials[it]) and counts[it] > 2]
    trend, (apart, size) = [name(it, "scale") for it in time], crossed(within, [])
    choices = [
        crossed(within, time),
        crossed([it for it in within if it not in numbers], numbers + time),
        (" + ".join([apart, *trend]), size + len(trend)),
    ]
    most = MOST_SLOPES if counts["participant"] >= 3 * MOST_SLOPES else 4
    if fitting := [text for text, size in choices if size <= most]:
        effects, slopes, strata = fitting[0], list(filter(None, fitting[:1])), []
    else:
        effects, slopes, strata = " + ".join([*map(factor, within), *trend]), trend, within
    random = [f"({' + '.join(['1', *slopes])} | participant)"]
    random += [f"(1 | participant:{name(it)})" for it in strata]
    between = [name(it) for it in about.between if counts[it] > 1]
    effects = f"({effects})" if between and " + " in effects else effects
    fixed = " * ".join(filter(None, [*between, effects]))
    known = [it for it in about.covariates if trials[it].notna().all() and counts[it] > 1]
    covariates = [name(it, "scale") for it in known if it not in about.factors]
    if FEWEST <= counts["item"] <= MOST_ITEMS and len(trials) <= MOST_TRIALS:
        random += [] if about.has_resets or "item" in map(about.name, within) else ["(1 | item)"]
    return f"{outcome} ~ {' + '.join(filter(None, [fixed, *covariates, *random]))}"


def _within(trials: pd.DataFrame, about: DatasetInfo) -> tuple[list[str], list[str]]:
    """The within factors, and what learning runs along, if anything. That is the block, or the
    first of the `curves` where blocks are no factor or start afresh."""
    varies = trials.groupby("participant")[list({*about.within, *about.curves})].nunique().max() > 1
    factors = [it for it in about.within if varies[it]]
    others = [it for it in factors if it != "block"]
    curves = [
        it for it in about.curves if varies[it] and it not in factors and not is_factor(trials[it])
    ]
    if curves and (about.has_resets or "block" not in factors):
        return others, curves[:1]
    if "block" in factors and not is_factor(trials["block"]) and about.blocks_in_order:
        return others, ["block"]
    return factors, []
