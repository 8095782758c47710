"""A large export of simulated people, read and analysed through Snakemake."""

import csv
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from runs import Tree

PEOPLE, BLOCKS, BLOCK_SIZE = 5000, 5, 18
ANIMALS = ("moth", "newt", "vole", "wren", "toad", "hare")
HEADER = (
    *("trial_type", "trial_index", "time_elapsed", "subject", "group", "task", "block", "animal"),
    *("stimulus", "rt", "response", "correct_button", "correct"),
)
DATASET = {
    "columns": {"participant": "subject", "item": "animal", "target": "correct_button"},
    "between": ["group"],
    "simulated": True,
    "models": [],
}


def screens(rng: random.Random) -> Iterator[tuple[object, ...]]:
    """As jsPsych saves them: a row for the fixation, the choice and the feedback."""
    passive = "html-keyboard-response"
    for block in range(1, BLOCKS + 1):
        for home in rng.choices(range(len(ANIMALS)), k=BLOCK_SIZE):
            trial, rt = (block, ANIMALS[home]), round(rng.lognormvariate(7, 0.3), 1)
            chosen = home if rng.random() < block / 7 else rng.randrange(len(ANIMALS))
            yield passive, "fixation", *trial, '<p class="cross">+</p>', "null", "null", home, ""
            picture, right = f'<img src="img/{ANIMALS[home]}.png">', chosen == home
            yield "html-button-response", "choice", *trial, picture, rt, chosen, home, right
            yield passive, "feedback", *trial, f"<p>{right}</p>", "null", "null", home, ""


def write_export(folder: Path) -> None:
    folder.mkdir()
    for number in range(PEOPLE):
        who, rng = (f"s{number:04}", ("spaced", "massed")[number % 2]), random.Random(number)
        with (folder / f"{who[0]}.csv").open("w", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            writer.writerow(HEADER)
            for i, (kind, *rest) in enumerate(screens(rng)):
                writer.writerow([kind, i, 900 * i + rng.randrange(900), *who, *rest])


def many_files() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        write_export(export := Path(folder, "export"))
        size = sum(file.stat().st_size for file in export.iterdir())
        yield f"{PEOPLE:,} files, {3 * PEOPLE * BLOCKS * BLOCK_SIZE:,} rows, {size / 1e6:.0f} MB"
        config = {"alignment": {"datasets": {"many": {"trials": "export", **DATASET}}}}
        targets = (f"results/alignment/many/{name}.csv" for name in ("anova", "follow_ups"))
        yield f"read, to the ANOVA and its follow-ups: {Tree().run(Path(folder), config, *targets)}"
