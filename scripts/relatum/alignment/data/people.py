"""From the trial table to the people who can be fitted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relatum.alignment.data.columns import axes_of, features_in
from relatum.alignment.data.person import NO_ANSWER, Person


def fittable_people(trials: pd.DataFrame) -> Iterator[Person]:
    """Those who answered at least one choice between two or more options."""
    features = features_in(list(trials))
    for participant, rows in trials[trials["kind"] != "generalise"].groupby("participant"):
        items, _ = pd.factorize(rows["item"])
        first = np.unique(items, return_index=True)[1]
        targets = rows[axes_of("target", rows)].to_numpy(float)
        options, answers = np.unique(targets[first], axis=0, return_inverse=True)
        chosen = (rows[axes_of("response", rows)].to_numpy(float)[:, None] == options).all(2)
        if len(options) > 1 and chosen.any():
            yield Person(
                participant=participant,
                features=rows[features].to_numpy(float)[first].tolist(),
                options=options.tolist(),
                answers=answers.ravel().tolist(),
                items=items.tolist(),
                blocks=rows["block"].fillna(-1).astype(int).tolist(),
                is_choice=(rows["kind"] == "choice").tolist(),
                choices=np.where(chosen.any(1), chosen.argmax(1), NO_ANSWER).tolist(),
            )
