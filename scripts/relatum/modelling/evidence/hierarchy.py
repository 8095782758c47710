"""The hierarchical model's samples, and its tables."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from relatum.core.job import Job
from relatum.core.tables import Tables
from relatum.data.files import with_people, write_outputs
from relatum.data.info import INFO
from relatum.modelling.evidence import samples, sampling
from relatum.modelling.evidence.effects import effect_table
from relatum.modelling.evidence.groups import group_tables
from relatum.modelling.evidence.population import Estimates, pooled_table, population_table
from relatum.modelling.evidence.priors import prior_check
from relatum.modelling.evidence.regression import DESIGN, Design
from relatum.modelling.evidence.samples import Sample
from relatum.modelling.evidence.sampling import Member, Sampling


@dataclass
class Hierarchy:
    """Some models, each sampled alone and all together. If nobody counts there are none."""

    design: Design
    members: list[Member]
    alone: list[Sample]
    together: Sample | None

    @classmethod
    def sampled(cls, design: Design, members: list[Member], seed: int) -> "Hierarchy":
        if not design.participants:
            return cls(design, [], [], None)
        alone = [sampling.sample([each], seed) for each in members]
        return cls(design, members, alone, sampling.sample(members, seed, alone))

    @classmethod
    def read(cls, folder: Path, settings: Sampling) -> "Hierarchy":
        members, place = sampling.read_members(folder, settings), folder / "samples"
        found = sampling.read_alone(folder, members), samples.read(place / samples.TOGETHER)
        return cls(DESIGN.read(place / "design.json"), members, *found)

    def _pairs(self) -> list[tuple[Estimates, Estimates]]:
        return [
            (Estimates(member, self.together, number), Estimates(member, self.alone[number], 0))
            for number, member in enumerate(self.members)
            if self.together
        ]

    def share_tables(self, won: pd.DataFrame) -> Tables:
        """`won` has each person's winner by her own evidence."""
        fit, names = self.together.fit if self.together else None, [it.name for it in self.members]
        checks = prior_check([together for together, _ in self._pairs()])
        return group_tables(fit, self.design, names, won) | {"prior_check": checks}

    def estimate_tables(self) -> Tables:
        makers = {"population": population_table, "pooled": pooled_table, "effects": effect_table}
        pairs = self._pairs()
        return {name: make(pairs) for name, make in makers.items()}


def main(job: Job, settings: Sampling) -> None:
    """Write the populations' means, each person's pooled values, and the effects."""
    folder = job.outputs[0].parents[1]
    about, tables = (
        INFO.read(folder / "about.json"),
        Hierarchy.read(folder, settings).estimate_tables(),
    )
    tables["pooled"] = with_people(tables["pooled"], folder, about)
    write_outputs(job, tables, about.simulated)
