"""Hold a published claim against this run.

The criteria are fixed with the claim, before any run. Whatever neither differs nor meets them all
has too few runs to tell.
"""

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
from relatum.stats.estimates import Estimate

M = TypeVar("M")

DIFFERS_AT = 0.01  # with this many claims, 5% would often call a sound run different
UNDECIDED = "too few runs to tell"


class Remedy(NamedTuple):
    """The part of config/paper.yaml that would settle a claim."""

    lacking: str  # why a run has nothing to say of them
    study: str
    entry: str

    def command(self) -> str:
        """The command that runs only that part."""
        runs = (
            f"'{it}={{run: [{self.entry if it == self.study else ''}]}}'"
            for it in ("adaptation", "alignment")
        )
        return f"relatum run --cores all --configfile config/paper.yaml --config {' '.join(runs)}"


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
    command: str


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
            "The gap to the published value is more than both sampling errors explain.",
        )
    if isnan(half) or isnan(found.value):
        return UNDECIDED, "The run is too small to give a value with its interval."
    if not (claim.above < found.low and found.high < claim.below):
        return UNDECIDED, f"The interval still includes {bound:g}."
    if half > claim.precision:
        return UNDECIDED, f"The interval is ±{half:.2g}, which is too wide to be evidence."
    return "replicates", ""


def criterion(claim: Claim[M]) -> str:
    """In words, what it takes for a claim to replicate."""
    parts = {
        f"the interval lies above {claim.above:g}": claim.above > -inf,
        f"the interval lies below {claim.below:g}": claim.below < inf,
        "the value agrees with the published one within both sampling errors": claim.interval,
        f"the interval is within ±{claim.precision:g}": claim.precision < inf,
    }
    return joined(text for text, applies in parts.items() if applies)


def judge_all(claims: Iterable[Claim[M]], measures: M, lacking: str) -> list[Judged]:
    """Judge each claim. `lacking` is the verdict on one that the run has nothing for."""
    rows = []
    for each in claims:
        found, verdict, note = each.measure(measures), lacking, f"{capital(each.remedy.lacking)}."
        if found.n:
            alike = each.as_published(measures) if each.as_published else Estimate()
            verdict, note = verdict_on(each, found, None if isnan(alike.value) else alike)
            if not isnan(alike.value):
                note += (
                    " Agreement is judged by the paper's own estimator, which gives "
                    f"{alike.value:.3f}."
                )
        command = "" if verdict in ("replicates", "differs") else each.remedy.command()
        ours = (found.value, verdict, found.low, found.high, found.n)
        about = (each.id, each.quantity, each.source, criterion(each), note.strip())
        rows.append(Judged(each.claim, each.published, *ours, *about, each.level, command))
    return rows


def shown_claims(claims: pd.DataFrame) -> pd.DataFrame:
    """The scorecard with the text of each row. A claim that was never run says so."""
    rows = []
    for i, row in claims.iterrows():
        ours = claims.loc[[i], ["value", "ci_low", "ci_high"]].astype(float)
        places = 3 if ours.abs().max(axis=None) < 2 else 1
        interval = f"{row['confidence']:.0%} interval, " if row["ci_low"] < row["ci_high"] else ""
        rows.append(
            {
                "shown": "not run"
                if row["verdict"] == UNDECIDED and not row["n"]
                else row["verdict"],
                "theirs": "" if pd.isna(row["published"]) else f"{row['published']:.3f}",
                "ours": tables.with_interval(
                    ours.where([[True, *[bool(interval)] * 2]]), places
                ).iloc[0],
                "basis": f"{interval}n = {row['n']:,}",
            }
        )
    texts = pd.DataFrame(rows, claims.index, ["shown", "theirs", "ours", "basis"])
    return (
        claims.astype({"note": object, "command": object})
        .fillna({"note": "", "command": ""})
        .join(texts)
    )


def main(job: Job, settings: dict[str, tuple[str, Json]]) -> None:
    """Write the scorecard, from each study's module of claims and its settings."""
    rows = [
        (study, *row)
        for study, (module, own) in settings.items()
        for row in call_by_name(module, "judge", RESULTS / study, settings=own)
    ]
    write_table(job.outputs[0], pd.DataFrame(rows, columns=["study", *Judged._fields]))
