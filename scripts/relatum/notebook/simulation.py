"""Simulate people from models, on the trials of a data set."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from relatum.core.errors import InputError
from relatum.data.import_log import ImportLog
from relatum.modelling.person import NO_OUTCOMES, Person
from relatum.modelling.simulation import cohort, people
from relatum.modelling.simulation.records import Population, Templates
from relatum.notebook.arguments import NAME, Keys, Models, Plan, Ranges, named
from relatum.notebook.data import Data, Trials, checked_data
from relatum.notebook.frames import as_stored
from relatum.notebook.messages import plain
from relatum.pipeline.datasets.simulation import suited

OF_REAL_PEOPLE = ("participants", "age_from", "rt_below", "rt_above")  # among the exclusions


def _cohort(data: Data, plan: Plan) -> tuple[list[Person], Templates]:
    keys, wiring, chances = plan.dataset.simulate, plan.wiring, plan.dataset.generators
    assert keys
    trials, about = data._with_columns(plan.further())[:2]
    templates = cohort.templates_of(
        trials, about, wiring.listing(NAME, [*chances], keys.models), {}
    )
    if "outcomes" in templates.lacks:
        raise InputError(NO_OUTCOMES)
    shares = {it: chances[it] for it in suited(wiring, NAME, templates.lacks, chances, keys.models)}
    found = []
    for name, model in zip(shares, plan.loaded(shares, searched=False), strict=True):
        population = Population(
            model=model.spec,
            view=wiring.shared_view([name]),
            ranges=wiring.entry(name).typical | keys.parameters.get(name, {}),
            by_level=keys.levels_of(name),
            seed=plan.seed,
            templates="",
            size=keys.participants,
            shares=shares,
        )
        people.check_levels(population, templates)
        found += people.cohort(model, population, templates)
    return sorted(found, key=lambda it: it.participant), templates


@plain
def simulate(
    data: Data,
    models: Models = None,
    *,
    participants: int | None = None,
    parameters: Ranges | None = None,
    by_level: Mapping[str, Mapping[Any, Ranges]] | None = None,
    seed: int = 0,
) -> Data:
    """Simulated people who take the data's trials, by default as many as it has. `models` may be a
    dict of each model's chance. `parameters` are ranges to draw from, in the form of `ranges`, and
    `by_level` has others for some levels of a between factor."""
    given = checked_data(data)._plan
    keys: Keys = {"parameters": parameters or {}, "by_level": by_level or {}}
    keys["participants"] = len(data.participants) if participants is None else participants
    custom: Keys = {}
    if isinstance(models, Mapping) and all(isinstance(it, Real) for it in models.values()):
        names, custom = named(list(models))
        keys["models"] = dict(zip(names, models.values(), strict=True))
    elif models is not None:
        keys["models"], custom = named(models)
    plan = Plan(given.keys | {"simulate": keys}, given.custom | custom, seed)
    members, templates = _cohort(data, plan)
    truths = ((it.participant, it.truth.generator, it.truth.parameters or {}) for it in members)
    made_with = cohort.generating_parameters(truths)

    def make(further: tuple[str, ...]) -> Trials:
        taken = data._with_columns(tuple(sorted({*further, *plan.further()})))
        table, about = cohort.assemble(members, templates, taken.table, taken.about)
        return Trials(as_stored(table, about), about, ImportLog(), as_stored(made_with, about))

    rules = given.keys.get("exclusions", {})
    kept = {name: each for name, each in rules.items() if name not in OF_REAL_PEOPLE}
    return Data(given.changed(exclusions=kept, rt_trim={}), make)
