"""Hold a published claim against this run.

The criteria are fixed with the claim, before any run. Whatever neither differs nor meets them all
has too few runs to tell.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import hypot, inf, isnan, nan
from typing import Generic, NamedTuple, TypeVar

from relatum.stats.estimates import Estimate

M = TypeVar("M")

TO_99 = 2.576 / 1.96  # with this many claims, 95% would often call a sound run different
UNDECIDED = "too few runs to tell"


@dataclass(frozen=True)
class Claim(Generic[M]):
    id: str
    claim: str
    source: str
    quantity: str
    measure: Callable[[M], Estimate]  # this run's value, from the study's measures
    published: float = nan
    interval: tuple[float, float] | None = None
    """The published value's own. A gap that both sampling errors cannot explain at 1% differs."""
    above: float = -inf
    below: float = inf
    """Our interval must lie between these two. Wholly outside, it differs."""
    precision: float = inf
    """Our interval must be no wider than ± this, or agreement would be no evidence."""


class Judged(NamedTuple):
    claim: str
    published: float
    value: float
    verdict: str
    ci_low: float
    ci_high: float
    n: int
    id: str
    quantity: str
    source: str
    criterion: str
    note: str


def verdict_on(claim: Claim[M], found: Estimate) -> str:
    differs = found.high < claim.above or found.low > claim.below
    shown = claim.above < found.low and found.high < claim.below
    shown &= (found.high - found.low) / 2 <= claim.precision
    if claim.interval:
        (low, high), published = claim.interval, claim.published
        if isnan(found.value):
            differs, shown = differs or found.high < low or found.low > high, False
        elif found.value < published:
            allowed = hypot(found.high - found.value, published - low)
            differs |= published - found.value > TO_99 * allowed
        else:
            allowed = hypot(found.value - found.low, high - published)
            differs |= found.value - published > TO_99 * allowed
    return "differs" if differs else "replicates" if shown else UNDECIDED


def criterion(claim: Claim[M]) -> str:
    parts = {
        f"the interval lies above {claim.above:g}": claim.above > -inf,
        f"the interval lies below {claim.below:g}": claim.below < inf,
        "the value agrees with the published one within both sampling errors": claim.interval,
        f"the interval is within ±{claim.precision:g}": claim.precision < inf,
    }
    return "; ".join(text for text, applies in parts.items() if applies)


def judge_all(claims: Iterable[Claim[M]], measures: M, lacking: tuple[str, str]) -> list[Judged]:
    """`lacking` is the verdict, and its note, on a claim that the run has nothing for."""
    rows = []
    for each in claims:
        found = each.measure(measures)
        verdict, note = (verdict_on(each, found), "") if found.n else lacking
        ours = (found.value, verdict, found.low, found.high, found.n)
        about = (each.id, each.quantity, each.source, criterion(each), note)
        rows.append(Judged(each.claim, each.published, *ours, *about))
    return rows
