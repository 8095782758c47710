"""The follow-up tests of each measure."""

import numpy as np
import pandas as pd

from relatum.alignment.behaviour.effects import anova_levels, designs, stack_measures
from relatum.alignment.data.about import About
from relatum.stats.follow_ups import follow_ups


def follow_up_table(cell_scores: pd.DataFrame, kept: pd.DataFrame, about: About) -> pd.DataFrame:
    """Blocks have a trend only if everyone met them in the same order, and in equal steps."""
    trend = None
    if "block" in about.within and about.blocks_in_order:
        last = max(anova_levels(cell_scores, about)["block"], default=0)
        steps = np.diff(np.unique(cell_scores["block"][cell_scores["block"] <= last]))
        trend = "block" if len(set(steps)) == 1 else None
    parts = [
        follow_ups(scores, between, within, trend).assign(measure=measure, n=len(scores))
        for measure, scores, between, within in designs(cell_scores, kept, about)
    ]
    return stack_measures(parts)
