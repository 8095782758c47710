"""The main tests with and without exclusions, and whether they disagree."""

from collections.abc import Iterator

import pandas as pd

from relatum.behaviour import generalisation
from relatum.behaviour.effects import LEVEL, against_chance, anova_table
from relatum.core.errors import listing
from relatum.data.files import with_conditions
from relatum.data.info import DatasetInfo
from relatum.report.display import decimals, effect_name, p_relation, p_value, reported, words

COLUMNS = ("measure", "effect", "sample", "n", "statistic", "df1", "df2", "p")
WITHOUT = {"everyone": "without exclusions", "no_entropy_rule": "without the entropy rule"}


def sensitivity_table(
    anova: pd.DataFrame,
    cell_scores: pd.DataFrame,
    outcomes: pd.DataFrame,
    participants: pd.DataFrame,
    about: DatasetInfo,
    sum_of_squares: int,
) -> pd.DataFrame:
    """The main tests in each sample. `everyone` is all who have a score in each cell.
    Each p is as the report gives it."""
    people = with_conditions(participants.dropna(subset=about.factors), about)
    samples = {"kept": people["status"] == "kept", "everyone": people["status"].notna()}
    spared = people["status"].isin(["kept", "entropy"])
    if not any(spared.equals(each) for each in samples.values()):
        samples["no_entropy_rule"] = spared
    rows = []
    for sample, chosen in samples.items():
        is_main = chosen.equals(samples["kept"])
        own = anova if is_main else anova_table(cell_scores, people[chosen], about, sum_of_squares)
        for row in own.itertuples():
            rows.append((row.measure, row.effect, sample, row.n, row.F, *reported(row)[:3]))
        if above := against_chance(cell_scores, people[chosen], about):
            rows.append(("accuracy", "the lead over chance", sample, *above[:5]))
        for condition, group in people[chosen].merge(outcomes).groupby("condition"):
            found = generalisation.against_chance(group)
            rows.append(("generalisation", condition, sample, *found[:4], found.deciding_p))
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"p": float})
    main = table[table["sample"] == "kept"].set_index(["measure", "effect"])["p"]
    kept_p = table.join(main.rename("kept"), ["measure", "effect"])["kept"]
    differs = (table["p"] < LEVEL) != (kept_p < LEVEL)
    return table.assign(disagrees=differs & table["p"].notna() & kept_p.notna())


def disagreements(table: pd.DataFrame) -> Iterator[str]:
    """A sentence for each test that the exclusions take across the 5% level."""
    main = table[table["sample"] == "kept"].set_index(["measure", "effect"])
    for key, rows in table[table["disagrees"].astype(bool)].groupby(
        ["measure", "effect"], sort=False
    ):
        measure, effect = words(key[0]), effect_name(key[1])
        subject = (
            f"generalisation ({effect})"
            if measure == "generalisation"
            else f"{effect} on {measure}"
        )
        others = [f"{_p(row.p, row.n)} {WITHOUT[row.sample]}" for row in rows.itertuples()]
        yield (
            f"Exclusions change the test of {subject}: {_p(*main.loc[key, ['p', 'n']])} with them, "
            f"and {listing(others)}."
        )


def _p(p: float, n: int) -> str:
    return f"p {p_relation(p)} (n = {n:,.0f})"


def shown_sensitivity(table: pd.DataFrame) -> pd.DataFrame:
    """The table for a reader. It is empty if nobody was excluded."""
    keys, headings = ["measure", "effect"], {"kept": "with exclusions"} | WITHOUT
    if (table.groupby(keys)["n"].nunique() < 2).all():
        return pd.DataFrame()
    cells = [
        f"{p_value(p)} (n = {decimals(n, 0)})".strip() for p, n in table[["p", "n"]].to_numpy()
    ]
    groups = table.assign(cell=cells).groupby([*keys, "sample"], sort=False)["cell"].first()
    wide = groups.unstack(sort=False).fillna("").rename(columns=lambda it: f"p {headings[it]}")
    wide["Disagree"] = table.groupby(keys)["disagrees"].any().map({True: "yes", False: ""})
    wide = wide.reset_index().rename(columns={"measure": "Measure", "effect": "Effect"})
    return wide.assign(Measure=wide["Measure"].map(words), Effect=wide["Effect"].map(effect_name))
