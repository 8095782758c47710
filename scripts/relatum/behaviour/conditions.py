"""The groups that curves and model selection are split by."""

import pandas as pd

from relatum.data.info import DatasetInfo


def with_conditions(people: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    people = people.assign(condition=people[about.condition] if about.condition else "all")
    return people.sort_values(["condition", "participant"])


def kept_people(participants: pd.DataFrame, about: DatasetInfo) -> pd.DataFrame:
    """Those who were not excluded, each with their `condition`."""
    return with_conditions(participants[participants["status"] == "kept"], about)
