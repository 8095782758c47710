"""From the study's config to the plan of an experiment, under the recipes of this code."""

from dataclasses import replace

from relatum.adaptation.config import Adaptation
from relatum.adaptation.design.resolving import Resolver
from relatum.adaptation.stimuli.catalogue import Catalogue
from relatum.adaptation.training.apparatus import engine_module
from relatum.adaptation.training.shards import Plan
from relatum.core.digests import digest
from relatum.core.recipes import Modules, Recipes
from relatum.core.records import to_json
from relatum.core.sources import library_digest

GENERATE, TRAIN = "relatum.adaptation.stimuli.table", "relatum.adaptation.training.train"
EMBED, SEARCH = "relatum.adaptation.training.embedding", "relatum.adaptation.analysis.searching"
TAKE = "relatum.adaptation.people.learner"
ENGINES = ("compiled", "torch", "module")
BUILT_IN = {name: f"relatum.adaptation.encoders.built_in.{name}" for name in ("mlp", "backbone")}
RECIPES: dict[str, Modules] = {
    "stimuli": (GENERATE,),
    **{f"training.{name}": (TRAIN, engine_module(name)) for name in ENGINES},
    **{f"encoder.{name}": (module,) for name, module in BUILT_IN.items()},
    **{f"order.{name}": (TAKE, engine_module(name)) for name in ENGINES[:2]},
    "images": ("relatum.adaptation.stimuli.files",),
}
RECIPES["training.module"] += (EMBED,)


def plan_of(
    config: Adaptation, name: str, seed: int, recipes: Recipes
) -> tuple[Plan, Catalogue | None]:
    """Also the experiment's own images, if it has any."""
    experiment = config.experiments[name]
    design, catalogue = Resolver(config.encoders(), seed, recipes).design(name, experiment)
    needed: list[str] = ["torch" if design.stimuli else config.engine]
    if design.encoders:
        needed.append("module")
    by_engine = {
        engine: digest(engine, device, recipes["stimuli"], recipes[f"training.{engine}"])
        for engine in needed
        for device in ["cpu" if engine == "compiled" else config.device]
    }
    plan = Plan(design, config.engine, config.device, by_engine)
    if experiment.search:
        plan = replace(plan, search=digest(to_json(plan), library_digest([SEARCH])))
    return plan, catalogue
