"""The groups that curves and model selection are split by."""

from typing import Any

import pandas as pd

About = dict[str, Any]  # as `sources.about` writes it


def kept_people(participants: pd.DataFrame, about: About) -> pd.DataFrame:
    """Those who were not excluded, each with their `condition`."""
    factor = about["condition"]
    people = participants.assign(condition=participants[factor] if factor else "all")
    return people[people["status"] == "kept"].sort_values(["condition", "participant"])
