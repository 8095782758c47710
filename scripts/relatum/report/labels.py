"""Neutral labels, which stand for participants' ids in everything that the report holds."""

import re
from collections.abc import Collection
from functools import cached_property

import pandas as pd

from relatum.core.digests import digest
from relatum.core.tables import TEXT

LABEL = "report_label"  # the column of participants.csv that is the key
# Their values are our own words, or the names of models and levels, even where one equals an id.
VOCABULARY = (
    *(*TEXT, "measure", "status", "participant_status", "test", "kind", "sample", "check"),
    *("verdict", "criterion", "model_set", "trials", "at_edge", "input", "texts", "simulated"),
    *("statistic_name", "effect_size_name", "model_bic", "model_fresh_aic", "session"),
    *("along", "type"),
)
LISTS_PEOPLE = re.compile(r"(?!n_).*(participants?|left_out|unused|ids|who)")
# What may be a list of ids: a whole text, or what follows a colon or one of a few words.
LIST = re.compile(
    r"(^|: |\b(?:for|[Pp]articipants?|out|use) )(?=(.+?)(?: and \d+ more)?(?:\.?$|[.;] ))"
)


def with_labels(people: pd.DataFrame, data: pd.DataFrame) -> pd.DataFrame:
    """Number the people in an order that only someone who has the `data` can work out."""
    secret = digest(int(pd.util.hash_pandas_object(data).sum()))
    ids = sorted(people["participant"], key=lambda each: digest(secret, each))
    prefix, width = "anon", len(str(len(ids)))
    while any(re.fullmatch(rf"{prefix}\d+", each) for each in ids):
        prefix += "x"
    labels = {each: f"{prefix}{number:0{width}}" for number, each in enumerate(ids, 1)}
    return people.assign(**{LABEL: people["participant"].map(labels)})


class Key:
    """Puts labels in place of the ids of a table of participants."""

    def __init__(self, people: pd.DataFrame) -> None:
        self._labels = dict(zip(people["participant"], people.get(LABEL, ()), strict=False))
        self._secret = digest(people.to_csv())

    def label(self, participant: str) -> str:
        """A person's label. Someone who is not in the table, such as a visitor, gets a digest."""
        return self._labels.get(participant) or f"unlisted-{digest(self._secret, participant)[:8]}"

    def relabel(self, table: pd.DataFrame, names: Collection[str] = ()) -> pd.DataFrame:
        """With labels for ids, and in the order of the labels. The columns in `names` hold levels.

        A table names people under `participant`. Its other text is searched as a second guard."""
        table = table.drop(columns=LABEL, errors="ignore")
        for name in table.columns.drop([*VOCABULARY, *names], errors="ignore"):
            values = table[name].dropna().drop_duplicates()
            if LISTS_PEOPLE.fullmatch(name) or pd.to_numeric(values, errors="coerce").isna().any():
                changed = {it: self._in_text(it) for it in values if isinstance(it, str)}
                table[name] = table[name].replace({k: v for k, v in changed.items() if k != v})
        if "participant" not in table:
            return table
        labels = {each: self.label(each) for each in table["participant"].dropna().unique()}
        table["participant"] = table["participant"].map(labels).astype("str")
        return table.sort_values("participant", kind="stable", ignore_index=True)

    @cached_property
    def _distinctive(self) -> re.Pattern[str]:
        """Ids that no ordinary word or number equals."""
        ids = [it for it in self._labels if not re.fullmatch(r"[a-z]+|.|[-\d.]{,5}", it)]
        longest_first = map(re.escape, sorted(ids, key=len, reverse=True))
        return re.compile(rf"(?<![^\W_])(?:{'|'.join(longest_first) or '(?!)'})(?![^\W_])")

    def _in_text(self, text: str) -> str:
        """An id such as `1` or `A` can be told from a number or a word only in a list of ids."""
        for found in reversed(list(LIST.finditer(text))):
            parts = re.split(r"(, | and )", found[2])
            if all(each in self._labels for each in parts[::2]):
                labels = ", ".join(sorted(map(self.label, parts[::2])))
                text = text[: found.start(2)] + labels + text[found.end(2) :]
        return self._distinctive.sub(lambda it: self.label(it[0]), text)
