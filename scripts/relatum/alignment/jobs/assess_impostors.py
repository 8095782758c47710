"""Set the impostors' winners beside the real ones, and say which findings they give too."""

import pandas as pd

from relatum.alignment.data.about import ABOUT
from relatum.alignment.estimation.fit_files import fittable
from relatum.alignment.impostors import findings, selecting
from relatum.alignment.impostors.records import CONDITIONS
from relatum.alignment.impostors.settings import Testing
from relatum.alignment.jobs.files import write_outputs
from relatum.core.errors import InputError
from relatum.core.job import Job


def main(job: Job, settings: Testing) -> None:
    own, folder = job.outputs[0].parents[:2]
    about = ABOUT.read(own / "about.json")
    rivals = fittable(settings.rivals, about)
    if not rivals or not fittable(settings.fitted, about):
        raise InputError(f"Impostors need a rival and a model that suit the data of {folder.name}.")
    cohorts = {each.model: selecting.read_impostors(folder, each.model) for each in rivals}
    won = pd.concat(selecting.impostors_winners(folder, it, settings) for it in cohorts.values())
    wins = findings.wins_table(won, selecting.real_wins(folder, settings))
    sizes = wins.groupby("condition")["data_n"].max()
    accuracy = findings.accuracy_table(cohorts, CONDITIONS.read(own / "conditions.json"), sizes)
    found = findings.findings_table(wins, accuracy)
    tables = {"wins": wins, "accuracy": accuracy, "findings": found}
    write_outputs(job, tables | {"verdicts": findings.verdict_table(found, accuracy)}, True)
