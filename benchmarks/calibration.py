"""How often the hierarchical model's 95% intervals hold the truth, on simulated cohorts.

The people are simulated here, with none of relatum's code, and analysed by `relatum.compare` with
its defaults. `python benchmarks/calibration.py FILE` keeps every estimate, and resumes from there.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import relatum

COHORTS, TRIALS, ARMS, REVERSAL = 416, 200, 3, 25
MODELS = ["random", "delta", "delta_two_rates"]
# The mean logit of a parameter's place in its range, and the range's top. All have an SD of 0.5.
POPULATIONS = {
    "delta": {"rate": (-0.6, 1), "beta": (-0.9, 20)},
    "delta_two_rates": {"rate_positive": (0.5, 1), "rate_negative": (-1.7, 1), "beta": (-0.9, 20)},
}
SD, SD_OF_DRUG = 0.5, 0.3
WIDE = {name: {"beta": (0, 80)} for name in POPULATIONS}
FORMULAS = {"rate": "group + anxiety + drug", "beta": "group + anxiety"}
EFFECTS = {"rate": {"group": 0.8, "anxiety": 0.3, "drug": -0.5}}  # or none. Those on beta are null
# By turns, with the usual ranges and with beta's four times as wide: shares, and perhaps effects.
KINDS: list[tuple[tuple[float, ...], dict[str, Any] | None]] = [
    ((0.25, 0.25, 0.5), None),
    ((0.25, 0.5, 0.25), None),
    ((0.5, 0.25, 0.25), None),
    ((0.25, 0.75, 0), None),
    ((0.25, 0, 0.75), None),
    ((0, 1, 0), None),
    ((0.2, 0.8), {}),
    ((0.2, 0.8), EFFECTS),
]


def choices(
    rng: np.random.Generator, rates: np.ndarray, betas: np.ndarray
) -> Iterator[pd.DataFrame]:
    """A reversal task. `rates` is by person, drug, and the sign of the error."""
    everyone, values = np.arange(len(betas)), np.full((len(betas), ARMS), 0.5)
    for trial in range(TRIALS):
        block = trial // REVERSAL
        choice = (betas[:, None] * values + rng.gumbel(size=values.shape)).argmax(1)
        reward = (rng.random(len(betas)) < np.where(choice == block % ARMS, 0.8, 0.2)).astype(int)
        error = reward - values[everyone, choice]
        values[everyone, choice] += rates[everyone, block % 2, (error <= 0).astype(int)] * error
        own = {"block": block + 1, "trial": trial + 1, "drug": ("off", "on")[block % 2]}
        yield pd.DataFrame({"participant": everyone, "response": choice, "reward": reward} | own)


def simulated(
    rng: np.random.Generator, count: int, shares: tuple[float, ...], effects: dict[str, Any] | None
) -> pd.DataFrame:
    """Each person is drawn from the population, so a cohort's own shares vary."""
    follows, own = rng.choice(len(shares), count, p=shares), (effects or {}).get("rate", {})
    group, anxiety = np.arange(count) % 2, rng.standard_normal(count)
    anxiety = (anxiety - anxiety.mean()) / anxiety.std(ddof=1)
    logits = {
        name: rng.normal(mean, SD, count)
        for each in POPULATIONS.values()
        for name, (mean, _) in each.items()
    }
    rate = logits["rate"] + own.get("group", 0) * (group - 0.5) + own.get("anxiety", 0) * anxiety
    drug = rng.normal(own.get("drug", 0), 0 if effects is None else SD_OF_DRUG, count)
    one = (rate[:, None] + drug[:, None] * [-0.5, 0.5])[..., None]
    two = np.c_[logits["rate_positive"], logits["rate_negative"]][:, None]
    rates = special.expit(np.where((follows == 2)[:, None, None], two, one))
    betas = 20 * special.expit(logits["beta"]) * (follows > 0)
    trials = pd.concat(choices(rng, rates, betas)).sort_values(["participant", "trial"])
    people = trials["participant"]
    return trials.assign(group=np.array(["a", "b"])[group[people]], anxiety=anxiety[people])


def true_mean(model: str, parameter: str) -> float:
    (mean, top), normal = POPULATIONS[model][parameter], special.ndtri(np.arange(1, 2000) / 2000)
    return top * special.expit(mean + SD * normal).mean()


def cohort(number: int) -> pd.DataFrame:
    """A cohort's estimates, each beside its truth."""
    (shares, effects), is_wide = KINDS[number % len(KINDS)], bool(number // len(KINDS) % 2)
    models, rng = MODELS[: len(shares)], np.random.default_rng(number)
    trials = simulated(rng, 60 if effects is None else 40, shares, effects)
    design = {"between": ["group"], "covariates": ["anxiety"], "within": ["drug"]}
    data = relatum.read(trials, columns={"item": None}, **({} if effects is None else design))
    start, ranges = time.process_time(), {it: WIDE[it] for it in models[1:] if is_wide}
    asked = None if effects is None else {"delta": FORMULAS}
    found = relatum.compare(data, models, ranges=ranges, effects=asked, seed=number)
    truth = dict(zip(models, shares, strict=True))
    parts = {"shares": found.shares.assign(estimate=found.shares["share"])}
    parts["shares"]["truth"] = found.shares["model"].map(truth)
    if effects is None:
        rows = found.population[found.population["model"].map(truth) > 0]
        truths = list(map(true_mean, rows["model"], rows["parameter"]))
        parts["means"] = rows.assign(estimate=rows["mean"], truth=truths)
    else:
        truths = [
            effects.get(it.parameter, {}).get(it.term, 0) for it in found.effects.itertuples()
        ]
        parts["effects"] = found.effects.assign(truth=truths)
    table = pd.concat(parts, names=["what"]).reset_index(0)
    columns = ["what", "model", "parameter", "term", "among", "truth", "estimate"]
    table = table.reindex(columns=[*columns, "ci_low", "ci_high", "status"])
    return table.assign(cohort=number, wide=is_wide, seconds=time.process_time() - start)


def summary(table: pd.DataFrame) -> Iterator[str]:
    seconds = table.groupby("cohort")["seconds"].first()
    yield f"{len(seconds)} simulated cohorts, at a median of {seconds.median():.1f} CPU seconds"
    table = table.assign(held=table["truth"].between(table["ci_low"], table["ci_high"]))
    is_share, is_effect, truth = (
        table["what"] == "shares",
        table["what"] == "effects",
        table["truth"],
    )
    kinds = {
        "shares of 0.25": is_share & (truth == 0.25),
        "shares of 0.5": is_share & (truth == 0.5),
        "other shares": is_share & truth.isin([0.2, 0.75, 0.8]),
        "population means": table["what"] == "means",
        "true effects": is_effect & (truth != 0),
        "null effects": is_effect & (truth == 0),
    }
    for is_wide, name in ((False, "usual ranges"), (True, "wide ranges")):
        yield name
        for kind, which in kinds.items():
            rows = table[which & (table["wide"] == is_wide)]
            given = rows.dropna(subset="estimate")
            yield (
                f"  {kind}: {given['held'].mean():.1%} of {len(given)} intervals hold the truth; "
                f"mean error {(given['estimate'] - given['truth']).mean():+.3f}; "
                f"{len(rows) - len(given)} withheld"
            )
        none = table.loc[is_share & (truth == 0) & (table["wide"] == is_wide), "estimate"].dropna()
        yield f"  a model that nobody follows: over 0.15 in {(none > 0.15).sum()} of {len(none)}"


def calibration(file: Path | None = None) -> Iterator[str]:
    parts = [pd.read_csv(file)] if file and file.exists() else []
    for number in range(parts[0]["cohort"].max() + 1 if parts else 0, COHORTS):
        parts.append(cohort(number))
        if file:
            pd.concat(parts).to_csv(file, index=False)
    yield from summary(pd.concat(parts, ignore_index=True))


if __name__ == "__main__":
    print(*calibration(*map(Path, sys.argv[1:])), sep="\n")
