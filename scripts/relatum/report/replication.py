"""Hold each published claim against this run. workflow/report/claims.yaml states the criteria."""

from math import hypot, isnan
from pathlib import Path
from typing import Any

import pandas as pd

from relatum.adaptation.evidence import Evidence as AdaptationEvidence
from relatum.alignment.evidence import Evidence as AlignmentEvidence
from relatum.stats.estimates import Estimate

Claim = dict[str, Any]

EVIDENCE = {"adaptation": AdaptationEvidence, "alignment": AlignmentEvidence}
COLUMNS = (
    *("study", "claim", "published", "value", "verdict", "ci_low", "ci_high", "n"),
    *("id", "quantity", "source", "criterion", "note"),
)
TO_99 = 2.576 / 1.96  # with this many claims, 95% would often call a sound run different


def judge(claim: Claim, found: Estimate) -> str:
    differs = found.high < claim.get("above", -float("inf")) or found.low > claim.get(
        "below", float("inf")
    )
    shown = found.low > claim.get("above", -float("inf")) and found.high < claim.get(
        "below", float("inf")
    )
    if "interval" in claim:
        (low, high), published = claim["interval"], claim["published"]
        if isnan(found.value):
            differs, shown = differs or found.high < low or found.low > high, False
        elif found.value < published:
            differs |= published - found.value > TO_99 * hypot(
                found.high - found.value, published - low
            )
        else:
            differs |= found.value - published > TO_99 * hypot(
                found.value - found.low, high - published
            )
    if "precision" in claim:
        shown &= (found.high - found.low) / 2 <= claim["precision"]
    return "differs" if differs else "replicates" if shown else "too few runs to tell"


def criterion(claim: Claim) -> str:
    parts = [
        f"the interval lies {side} {claim[side]:g}" for side in ("above", "below") if side in claim
    ]
    if "interval" in claim:
        parts.append("the value agrees with the published one within both sampling errors")
    if "precision" in claim:
        parts.append(f"the interval is within ±{claim['precision']:g}")
    return "; ".join(parts)


def scorecard(
    results: Path, entries: dict[str, Any], claims: dict[str, dict[str, Claim]]
) -> pd.DataFrame:
    rows = []
    for study, own in entries.items():
        evidence: Any = EVIDENCE[study](results / study, own)
        for name, claim in claims[study].items():
            found = getattr(evidence, claim["measure"])(**claim.get("of", {}))
            verdict, note = (judge(claim, found), "") if found.n else evidence.lacking
            ours = {"value": found.value, "ci_low": found.low, "ci_high": found.high, "n": found.n}
            judged = {"verdict": verdict, "note": note, "criterion": criterion(claim)}
            rows.append({"study": study, "id": name} | claim | ours | judged)
    return pd.DataFrame(rows, columns=COLUMNS)
