"""Write the folder `export/`: 21 simulated people on Collins and Frank's task, as jsPsych saves it.

In each block they learn which of three keys goes with each of 3 or 6 new pictures. They recall a
key less well when the block has more pictures, and when they are tired. The last person gives up.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

KEYS, SET_SIZES, PRESENTATIONS, PEOPLE = ["j", "k", "l"], [3, 6, 3, 6], 8, 21
rng = np.random.default_rng(0)


def screens(memory: float) -> Iterator[dict[str, object]]:
    yield {"task": "instructions", "stimulus": "<p>Find the key for each picture.</p>"}
    for block, set_size in enumerate(rng.permutation(SET_SIZES), 1):
        answers, rewarded = rng.permutation(np.resize(KEYS, set_size)), np.zeros(set_size)
        for presentation in range(1, PRESENTATIONS + 1):
            for item in rng.permutation(set_size):
                recalls = rng.random() < 1 - np.exp(-memory * rewarded[item] / set_size)
                key = answers[item] if recalls else rng.choice(KEYS)
                correct = key == answers[item]
                rewarded[item] += correct
                yield {
                    "task": "choice",
                    "stimulus": f"img/{block}-{item}.png",
                    "block": block,
                    "set_size": set_size,
                    "presentation": presentation,
                    "correct_response": answers[item],
                    "response": key,
                    "points": int(correct),
                    "rt": round(rng.lognormal(6.3 + 0.04 * set_size, 0.25)),
                }
                yield {"task": "feedback", "stimulus": f"<p>+{correct:d}</p>"}


Path("export").mkdir(exist_ok=True)
for person in range(1, PEOPLE + 1):
    group, memory = ("rested", 5.0) if person % 2 else ("tired", 2.5)
    rows = pd.DataFrame(screens(memory * rng.lognormal(0, 0.3))).convert_dtypes()
    rows = rows.assign(trial_type="html-keyboard-response", subject_id=f"sim{person:02}")
    rows = rows.assign(group=group, simulated=True).head(60 if person == PEOPLE else len(rows))
    rows.to_csv(f"export/sim{person:02}.csv", index_label="trial_index")
