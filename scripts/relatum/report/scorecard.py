"""Hold a published claim against this run.

The criteria are fixed with the claim, before any run. Whatever neither differs nor meets them all
has too few runs to tell.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import hypot, inf, isnan, nan
from typing import Generic, NamedTuple, TypeVar

import pandas as pd
from scipy import special

from relatum.core.job import Job
from relatum.core.records import Json, call_by_name
from relatum.core.tables import write_table
from relatum.core.wiring import RESULTS
from relatum.report import tables
from relatum.report.display import capital, joined
from relatum.report.section import Table
from relatum.stats.estimates import Estimate

M = TypeVar("M")

DIFFERS_AT = 0.01  # with this many claims, 5% would often call a sound run different
UNDECIDED, NOT_RUN = "too few runs to tell", "not run"
FULL_SIZE = "relatum init --paper && relatum run"


class Remedy(NamedTuple):
    """The part of config/paper.yaml that would settle a claim."""

    lacking: str  # why a run has nothing to say of them
    entry: str
    unit: str  # what a claim's n counts, in the plural


@dataclass(frozen=True)
class Claim(Generic[M]):
    """A published claim, and the criteria by which it replicates."""

    id: str
    claim: str
    source: str
    quantity: str
    measure: Callable[[M], Estimate]  # this run's value, from the study's measures
    remedy: Remedy
    published: float = nan
    interval: tuple[float, float] | None = None
    """The published value's own. A gap that both sampling errors cannot explain at 1% differs."""
    above: float = -inf
    below: float = inf
    """Our interval must lie between these two. Wholly outside, it differs."""
    precision: float = inf
    """Our interval must be no wider than ± this, or agreement would be no evidence."""
    level: float = 0.95
    """Of both intervals."""
    as_published: Callable[[M], Estimate] | None = None
    """Our value by the published estimator, if that is another. Agreement is judged on it."""


class Judged(NamedTuple):
    """A row of the scorecard."""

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
    confidence: float
    unit: str
    entry: str  # of its remedy, while the claim is open


def _is_apart(claim: Claim[M], found: Estimate) -> bool:
    if not claim.interval:
        return False
    (low, high), gap = claim.interval, found.value - claim.published
    if isnan(found.value):
        return found.high < low or found.low > high
    arms = (found.high - found.value, claim.published - low)
    if gap > 0:
        arms = (found.value - found.low, high - claim.published)
    errors = hypot(*arms) / special.ndtri((1 + claim.level) / 2)
    return bool(abs(gap) > special.ndtri(1 - DIFFERS_AT / 2) * errors)


def verdict_on(claim: Claim[M], found: Estimate, alike: Estimate | None = None) -> tuple[str, str]:
    """A verdict and its reason. `alike` is our value by the published estimator."""
    half = (found.high - found.low) / 2
    bound = claim.above if not claim.above < found.low else claim.below
    if found.high < claim.above or found.low > claim.below:
        return "differs", f"The whole interval lies on the wrong side of {bound:g}."
    if _is_apart(claim, alike or found):
        return (
            "differs",
            "The gap to the published value is more than sampling error explains.",
        )
    if isnan(half) or isnan(found.value):
        return UNDECIDED, "The run is too small to give a value with its interval."
    if not (claim.above < found.low and found.high < claim.below):
        return UNDECIDED, f"It replicates if {criterion(claim)}. Ours still includes {bound:g}."
    if half > claim.precision:
        return (
            UNDECIDED,
            f"Nothing contradicts the claim, but the interval shown is ±{half:.2g}, and must be "
            f"within ±{claim.precision:g} to confirm it.",
        )
    return "replicates", f"{capital(criterion(claim))}."


def criterion(claim: Claim[M]) -> str:
    """In words, what it takes for a claim to replicate."""
    has_floor, has_ceiling = claim.above > -inf, claim.below < inf
    margin = f"{claim.above:g} to {claim.below:g}, a margin around the published value"
    parts = {
        f"the interval lies within {margin}": has_floor and has_ceiling,
        f"the interval lies above {claim.above:g}": has_floor and not has_ceiling,
        f"the interval lies below {claim.below:g}": has_ceiling and not has_floor,
        "the value is within sampling error of the published one": claim.interval,
        f"the interval is within ±{claim.precision:g}": claim.precision < inf,
    }
    return joined(text for text, applies in parts.items() if applies)


def judge_all(claims: Iterable[Claim[M]], measures: M, lacking: str = NOT_RUN) -> list[Judged]:
    """Judge each claim. `lacking` is the verdict on one that the run has nothing for."""
    rows = []
    for each in claims:
        found, verdict, note = each.measure(measures), lacking, f"{capital(each.remedy.lacking)}."
        if found.n:
            alike = each.as_published(measures) if each.as_published else Estimate()
            verdict, note = verdict_on(each, found, None if isnan(alike.value) else alike)
            if not isnan(alike.value):
                note += (
                    f" The paper's own method gives {alike.value:.3f} here. It serves only to test "
                    "for a gap to the published value."
                )
        entry = "" if verdict in ("replicates", "differs") else each.remedy.entry
        ours = (found.value, verdict, found.low, found.high, found.n)
        about = (each.id, each.quantity, each.source, criterion(each), note.strip())
        rows.append(
            Judged(each.claim, each.published, *ours, *about, each.level, each.remedy.unit, entry)
        )
    return rows


def shown_claims(claims: pd.DataFrame) -> pd.DataFrame:
    """The scorecard, with the published value and this run's as text."""
    ours = []
    for _, row in claims.iterrows():
        values = pd.DataFrame([row[["value", "ci_low", "ci_high"]].to_numpy(float)])
        if not row["ci_low"] < row["ci_high"]:
            values[[1, 2]] = nan
        places = 1 if values.abs().max(axis=None) >= 2 else 3
        bounds = {float(it) for it in re.findall(r"-?\d[\d.]*", row["criterion"])}
        while any(round(it, places) in bounds - {it} for it in values.iloc[0, 1:]) and places < 6:
            places += 1  # or an end of the interval would seem to lie on its bound
        ours.append(tables.with_interval(values, places)[0])
    theirs = tables.numbers(claims["published"], 3)
    return claims.assign(theirs=theirs, ours=ours)


def claim_table(title: str, claims: pd.DataFrame) -> Table:
    """Those claims as the page shows them."""
    rows = shown_claims(claims)
    columns = {
        "Claim": [f"{it.claim} ({it.source})" for it in rows.itertuples()],
        "Measured as": rows["quantity"].map(capital),
        "Published": rows["theirs"],
        "This run": rows["ours"],
        "Rests on": [f"{it.n:,} {it.unit}" if it.n else "" for it in rows.itertuples()],
        "Verdict": rows["verdict"],
        "Why": rows["note"],
    }
    narrower = ", but those of η²ₚ are 90%" * bool((rows["confidence"] < 0.95).any())
    note = f"Brackets hold 95% confidence intervals{narrower}." * bool(rows["n"].any())
    return Table(title, pd.DataFrame(columns, rows.index), "replication.csv", note)


def tally(claims: pd.DataFrame) -> dict[str, str]:
    """For each verdict that some claim has, their number in words."""
    counts = claims["verdict"].value_counts()
    phrases = {
        "replicates": ("replicates", "replicate"),
        "differs": ("differs", "differ"),
        UNDECIDED: ("needs a larger run", "need a larger run"),
        NOT_RUN: ("was not run", "were not run"),
        "needs the real data": ("needs real people's data", "need real people's data"),
    }
    return {
        it: f"{counts[it]} {phrases[it][int(counts[it] > 1)]}" for it in phrases if it in counts
    }


def main(job: Job, settings: tuple[dict[str, tuple[str, Json]], list[str]]) -> None:
    """Write the scorecard, given each study's module of claims with its settings, and the names
    of all the studies that have claims."""
    (judged, papers), rows = settings, []
    for study, (module, own) in judged.items():
        for row in call_by_name(module, "judge", RESULTS / study, settings=own):
            parts = (f"'{it}={{run: [{row.entry * (it == study)}]}}'" for it in papers)
            rows.append((study, *row[:-1], row.entry and f"{FULL_SIZE} --config {' '.join(parts)}"))
    write_table(
        job.outputs[0], pd.DataFrame(rows, columns=["study", *Judged._fields[:-1], "command"])
    )
