"""Train a network on each of some lists. Each is stored, and so is trained only once."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from relatum.adaptation.people.learner import RUN, Learner, Run, take
from relatum.core.digests import digest
from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.records import to_json
from relatum.core.stored import Stored, atomic

FILES = Stored(dict[str, str])  # by participant, the stem of their network's file


@dataclass(frozen=True)
class Part:
    """One job's share of the lists: every so many, from its `number` on."""

    learner: Learner
    recipe: str
    are_twins: bool  # a simulated person and the network that takes their list must be two
    number: int
    count: int


def trained_file(listing: Path, stem: str) -> Path:
    """A network's file, given one in `lists/ROLE/` that names it."""
    return listing.parents[2] / "trained" / f"{stem}.json"


def write_lists(path: Path, lists: dict[str, np.ndarray]) -> None:
    """Each participant's trials, in a form that a job without pandas can read."""
    sizes = [len(each) for each in lists.values()]
    with atomic(path) as partial:
        np.savez(partial, people=list(lists), sizes=sizes, trials=np.hstack([*lists.values()]))


def read_runs(job: Job) -> dict[str, Run]:
    """By participant, from the outputs of all the parts, which are among a job's inputs."""
    parts = (path for path in job.inputs if path.parents[1].name == "lists")
    files = {who: trained_file(it, stem) for it in parts for who, stem in FILES.read(it).items()}
    return {who: RUN.read(path) for who, path in sorted(files.items())}


def main(job: Job, part: Part) -> None:
    """Train those of this part's networks that are not stored, and list them all."""
    with np.load(job.inputs[0]) as stored:
        own = np.split(stored["trials"], stored["sizes"].cumsum()[:-1])
        lists = list(zip(stored["people"].tolist(), own, strict=True))
    stems = {}
    for participant, trials in lists[part.number :: part.count]:
        identity = digest(participant, part.are_twins)
        stem = digest(identity, trials.tobytes().hex(), to_json(part.learner), part.recipe)
        stems[participant], path = stem, trained_file(job.outputs[0], stem)
        with suppress(FileNotFoundError, InputError):  # a damaged file is made again
            RUN.read(path)
            continue
        RUN.write(path, take(trials, part.learner, identity))
        job.confirm(path)
    FILES.write(job.outputs[0], stems)
