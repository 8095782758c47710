"""How often simulated experiments of each size reach significance."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import special

from relatum.alignment.experiment.design import CELLS
from relatum.core.job import Job
from relatum.data.files import write_outputs
from relatum.modelling.settings import Power
from relatum.modelling.simulation.records import EXPERIMENTS, Scores
from relatum.report.display import beside
from relatum.report.section import Verdict
from relatum.stats.anova import mixed_anova
from relatum.stats.proportions import wilson

ENOUGH = 0.8


def p_values(scores: Scores, size: int) -> dict[str, float]:
    """Of the first `size` people. A between effect needs only each person's mean."""
    cells = pd.DataFrame(
        [CELLS[i % len(CELLS)] for i in range(size)], columns=["alignment", "rotation"]
    )
    means = {"accuracy": scores.accuracy, "distance_error": scores.distance_error}
    found = {
        f"alignment_{name}": mixed_anova(np.array(values[:size])[:, None], cells)["p"][0]
        for name, values in means.items()
    }
    right = np.array(scores.generalised[:size], bool)[cells["alignment"] == "aligned"]
    tail = special.bdtr(min(right.sum(), (~right).sum()), len(right), 0.5)  # the exact test
    return found | {"generalisation_aligned": min(2 * tail, 1)}


def power_table(
    experiments: Iterable[tuple[str, Scores]], sizes: Sequence[int], level: float
) -> pd.DataFrame:
    """A test that is undefined counts as not significant."""
    keys = ["model", "test", "sample_size"]
    outcomes = pd.DataFrame(
        [
            (model, test, size, 1, p < level, pd.isna(p))
            for model, scores in experiments
            for size in sorted(sizes)
            for test, p in p_values(scores, size).items()
        ],
        columns=[*keys, "replicates", "significant", "undefined"],
    )
    table = outcomes.groupby(keys).sum().reset_index()
    low, high = wilson(table["significant"], table["replicates"])
    return table.assign(
        power=table["significant"] / table["replicates"], ci_low=low, ci_high=high, level=level
    )


def power_verdicts(table: pd.DataFrame) -> pd.DataFrame:
    """A size is enough, or too few, only if the whole interval of its power says so."""
    rows = []
    for (model, test), curve in table.groupby(["model", "test"]):
        enough = curve[curve["ci_low"] >= ENOUGH]
        row = enough.iloc[0] if len(enough) else curve.iloc[-1]
        verdict = f"{row['sample_size']} participants are {'enough' if len(enough) else 'too few'}"
        if row["ci_low"] < ENOUGH <= row["ci_high"]:
            verdict = f"there are too few replicates to judge {row['sample_size']} participants"
        power = beside(100 * row["power"], 100 * ENOUGH, places=0)
        detail = f"Power there is {power}% ({row['ci_low']:.0%} to {row['ci_high']:.0%})."
        rows.append(("power", f"{model}, {test}", verdict, detail))
    return pd.DataFrame(rows, columns=Verdict._fields)


def main(job: Job, settings: Power) -> None:
    """Test every simulated experiment at each sample size."""
    batches = [path for path in job.inputs if path.suffix == ".json"]
    experiments = ((path.parent.name, each) for path in batches for each in EXPERIMENTS.read(path))
    table = power_table(experiments, settings.sample_sizes, settings.level)
    write_outputs(job, {"power": table, "verdicts": power_verdicts(table)}, simulated=True)
