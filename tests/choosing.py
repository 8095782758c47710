"""Tasks from a table, and people who take them with no browser."""

import shutil

import yaml

from collecting import start
from relatum.choice.config import ChoiceDataset
from relatum.collect.admission import Admission
from relatum.collect.database import Database
from relatum.collect.records import RECORD
from support import ROOT


def example(name, folder):
    """A shipped example's keys, with its table copied into the folder."""
    shutil.copy(ROOT / f"config/studies/{name}.csv", folder)
    return yaml.safe_load((ROOT / f"config/studies/{name}.yaml").read_text())["datasets"][name]


def with_task(folder, table, **keys):
    """A data set on this table. A key that is none of `collect` is the data set's."""
    (path := folder / "task.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    own = {key: keys.pop(key) for key in list(keys) if key in ChoiceDataset.model_fields}
    return ChoiceDataset(collect={"participants": 8, "task": str(path)} | keys, **own)


def records(protocol, first, choose, count=None):
    """`choose(trial, options)` gives an option's name, or None."""
    numbers = protocol.table.options
    for number, trial in enumerate(protocol.trial_list(first["list"])[:count], 1):
        chosen = choose(number, trial.options) if trial.options else None
        yield {
            **{"relatum": 1, "run": first["run"], "trial": number, "trial_type": "shown"},
            **{"item": protocol.table.rows.index(trial.row), "home": numbers.get(trial.row.target)},
            **{"response": numbers.get(chosen), "rt": chosen and 500 + 7 * number % 90},
            **{"reward": trial.payoffs.get(chosen), "elapsed": 3000 * number, "clicks": []},
            "others": [numbers[it] for it in trial.options],
        }


def take_part(dataset, folder, choose, people=(0,), count=None, answers=None):
    protocol, database = dataset.protocol(0), Database(folder)
    admission = Admission(database, protocol, dataset.collect)
    try:
        for number in people:
            first = start(protocol, number)
            first["list"] = admission.claim(RECORD.validate_python(first), str(number)).list
            saved = list(records(protocol, first, choose, count))
            if answers:
                saved.append(first | {"trial_type": "answers", "answers": answers(number)})
            admission.save(list(map(RECORD.validate_python, saved)), str(number))
    finally:
        database.close()
