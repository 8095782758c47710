"""The groups that curves and model selection are split by."""

import pandas as pd

from relatum.alignment.data.about import About


def kept_people(participants: pd.DataFrame, about: About) -> pd.DataFrame:
    """Those who were not excluded, each with their `condition`."""
    factor = about.condition
    people = participants.assign(condition=participants[factor] if factor else "all")
    return people[people["status"] == "kept"].sort_values(["condition", "participant"])
