"""A data set's tables as the report may hold them: with no id, and no one person's details."""

import re

import pandas as pd

from relatum.data.info import DatasetInfo
from relatum.report.labels import LABEL, Key
from relatum.report.paths import without_home

FEWEST = 5  # people behind a mean age or a count of a gender
PERSONAL_NAME = re.compile(
    r"gender|birth|geschlecht|geslacht|leeftijd"
    r"|(?<![a-z])(age|sex[eo]?|dob|yob|born|alters?|edad)(group|gruppe|band|(?![a-z]))"
)
GENDERS = {"female", "male", "woman", "man", "girl", "boy", "non-binary", "nonbinary"}


class SharedTables:
    """Takes ids and personal details out of a data set's tables. `people` is participants.csv."""

    def __init__(self, people: pd.DataFrame, about: DatasetInfo) -> None:
        self.people, self.about, self.key = people, about, Key(people)

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table with no id, but with ages and genders still: to count from, and never to show."""
        table = self.key.relabel(table, self.about.text_columns)
        for name in table.columns.intersection(["reason", "detail"]):  # may quote an exception
            if table[name].notna().any():
                table[name] = table[name].map(without_home, na_action="ignore")
        return table

    def shared(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table as the page may hold it."""
        if "participant" in table and self._is_of_others(table):
            numbers = pd.Series(table["participant"].factorize()[0] + 1, table.index)
            return table.assign(participant=numbers.map("simulated{}".format))
        if "participant" in table:
            table = self._without_details(table)
        elif "after" in table:
            table = self._without_few(table)
        return self.labelled(table)

    def _is_of_others(self, table: pd.DataFrame) -> bool:
        """People simulated for a check, whose ids may happen to equal a real person's."""
        is_simulated = "simulated" in table and (table["simulated"].astype("str") == "True").all()
        return bool(is_simulated and len(table)) and not self.about.simulated

    def _without_details(self, table: pd.DataFrame) -> pd.DataFrame:
        """Any between factor of the user's may be an age or a gender under another name. And to be
        excluded for age tells it, so nothing but that person's label stays."""
        own = [name for name in self.about.factors if name not in self.about.preset_factors]
        personal = ["age", "gender", *self.about.covariates, *own]
        if self.about.condition in own:
            personal.append("condition")
        personal += [f"{name}_factor" for name in personal]
        table = table.drop(columns=personal, errors="ignore")
        too_old = self.people.loc[self.people["status"] == "age", "participant"]
        hidden = table["participant"].isin(too_old)
        if hidden.any() and "status" in table and {LABEL, "entropy"} & set(table):
            labels = table.loc[hidden].filter(["participant", "simulated"])
            return pd.concat([table[~hidden], labels.assign(status="excluded")])
        return table[~hidden]

    def _without_few(self, cells: pd.DataFrame) -> pd.DataFrame:
        """A mean of few ages gives them away, as does a gender that few in a cell have or lack."""
        kept, between = self.people[self.people["status"] == "kept"], self.about.between
        if "age_mean" in cells:
            groups = [rows for _, rows in kept.groupby(between)] if between else [kept]
            if any(it["age"].count() < FEWEST or it["age"].nunique() < 2 for it in groups):
                cells = cells.drop(
                    columns=[it for it in cells if it.startswith("age_") and it not in between]
                )
        for name in [it for it in cells if it.startswith("gender_") and it not in between]:
            counts, sizes = cells[name].astype(int), cells["after"].astype(int)
            if min(counts.min(), (sizes - counts).min()) < FEWEST:
                cells = cells.drop(columns=name)
        return cells

    def singling_out(self) -> list[str]:
        """The between factors that tell an age, a gender or an id, if someone is alone in a cell.
        Every result by cell would then be that one person's."""
        factors = [name for name in self.about.factors if self._is_personal(name)]
        samples = (self.people, self.people[self.people["status"] == "kept"])
        if factors and any((it.groupby(self.about.factors).size() == 1).any() for it in samples):
            return [self.about.name(name) for name in factors]
        return []

    def _is_personal(self, factor: str) -> bool:
        levels = self.people[factor]
        copies = self.people.filter(["participant", "age", "gender"]).astype("str")
        return bool(
            PERSONAL_NAME.search(self.about.name(factor).casefold())
            or GENDERS & set(levels.dropna().str.casefold())
            or copies.eq(levels, axis=0)[levels.notna()].all().any()
        )
