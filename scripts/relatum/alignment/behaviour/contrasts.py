"""The follow-up tests of each measure."""

import pandas as pd

from relatum.alignment.behaviour.effects import designs, stack_measures
from relatum.alignment.data.about import About
from relatum.stats.follow_ups import follow_ups


def follow_up_table(cell_scores: pd.DataFrame, kept: pd.DataFrame, about: About) -> pd.DataFrame:
    """Blocks have a trend only if everyone met them in the same order."""
    trend = "block" if "block" in about.within and about.blocks_in_order else None
    parts = [
        follow_ups(scores, between, within, trend).assign(measure=measure, n=len(scores))
        for measure, scores, between, within in designs(cell_scores, kept, about)
    ]
    return stack_measures(parts)
