"""Models whose fits mostly end on a bound that only the search sets. None is named a winner,
since its fits describe the search's range and not the people."""

import pandas as pd

from relatum.core.errors import listing
from relatum.modelling.selection.winners import names_in, winners

MOST = 0.5


def held_by_bounds(fits: pd.DataFrame, people: pd.DataFrame) -> dict[tuple[str, str], str]:
    """The reason in words, by condition and model. `people` has those who count, with their
    condition. It is enough that most of a model's fits end so, or most of those that win."""
    fits = fits.dropna(subset="nll")
    conditions = fits["participant"].map(people.set_index("participant")["condition"])
    best = fits["participant"].map(winners(fits)["model"])
    found = {}
    for (condition, model), own in fits.groupby([conditions, "model"]):
        won = own[best[own.index] == model]
        for rows, which in ((own, "fits"), (won, "winning fits")):
            names = names_in(rows["at_bound"])
            if (count := names.index.nunique()) > MOST * len(rows):
                counts = listing(f"{name} in {n}" for name, n in names.value_counts().items())
                found[condition, model] = (
                    f"{count} of the {len(rows)} {which} of {model} end on a bound that its theory "
                    f"does not set: {counts}. Widen that range under `ranges`, or fix the "
                    "parameter there."
                )
                break
    return found
