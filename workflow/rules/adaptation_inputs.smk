# Which files and settings each rule of study 1 needs.

from dataclasses import asdict

from relatum.adaptation import plan as adaptation_plan

ADAPTATION = CONFIG.adaptation
EXPERIMENTS = ADAPTATION.selected()
TRAINING_RECIPE = digest(
    ADAPTATION.engine,
    ADAPTATION.device,
    code("generate_stimuli"),
    code("train_shard", f"relatum.adaptation.{ADAPTATION.engine}_engine"),
)


def shard_plan(name):
    return {
        "experiment": entry(EXPERIMENTS, name),
        "seed": CONFIG.seed,
        "size": ADAPTATION.shard_size,
        "recipe": TRAINING_RECIPE,
    }


SHARDS = {name: adaptation_plan.shards(**shard_plan(name)) for name in EXPERIMENTS}


def shard_file(name, shard):
    return f"results/adaptation/{name}/shards/{shard}.json"


def shard_files(wildcards):
    return [shard_file(wildcards.name, shard) for shard in entry(SHARDS, wildcards.name)]


def shard_settings(wildcards):
    shard = SHARDS[wildcards.name][wildcards.shard]
    return {
        "cell": asdict(shard.cell),
        "networks": [shard.networks.start, shard.networks.stop],
        "engine": ADAPTATION.engine,
        "device": ADAPTATION.device,
    }


def training_minutes(wildcards):
    """Three times the estimate, for slower nodes, and time to compile."""
    shard = SHARDS[wildcards.name][wildcards.shard]
    return 2 + 3 * adaptation_plan.core_seconds(shard, ADAPTATION.engine) / 60


def training_memory(wildcards):
    cell = SHARDS[wildcards.name][wildcards.shard].cell
    if ADAPTATION.engine == "compiled":
        return 600
    return 4000 if ADAPTATION.device == "cuda" else 1000 + 100 * cell.training.batch_size


def grid_settings(wildcards):
    experiment = entry(EXPERIMENTS, wildcards.name)
    return {"grid": list(experiment["grid"]), "over": experiment["threshold_over"]}


def adaptation_figures():
    """The figures of each entry that the config runs."""
    fixed = {
        "example_pairs": ["example_pairs"],
        "simplified_model": ["phase_planes", "two_rule_planes", "phase_diagram"],
    }
    return {name: adaptation_plan.figures(each) for name, each in EXPERIMENTS.items()} | {
        name: fixed[name] for name in ADAPTATION.extras()
    }


def adaptation_figure_settings(name):
    if name == "example_pairs":
        return {"seed": CONFIG.seed}
    if name == "simplified_model":
        return entry({name: ADAPTATION.simplified_model}, name).model_dump(by_alias=True)
    return entry(EXPERIMENTS, name)


def adaptation_results():
    files = expand(
        "results/adaptation/{name}/{table}.csv",
        name=EXPERIMENTS,
        table=["networks", "pathways", "thresholds"],
    )
    for name, figures in adaptation_figures().items():
        files += figure_files("adaptation", name, figures)
    return files
