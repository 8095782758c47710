# Which files, settings and resources the rules that run a model need.

from functools import cache

MODELLING = ALIGNMENT.model_dump(include={"engine", "device", "custom_models"})


def model_spec(name, model, searched=True):
    """Search ranges are no part of a simulated cohort."""
    dataset = entry(DATASETS, name)
    ranges = dataset["ranges"] if searched else {}
    return alignment_plan.model_spec(model, MODELLING, dataset["variant"], ranges)


def model_env(wildcards):
    if wildcards.model in alignment_plan.NETWORKS:
        return engine_env(ALIGNMENT)
    custom = ALIGNMENT.custom_models.get(wildcards.model)
    if custom and custom.conda:
        return str(Path(custom.conda).expanduser().resolve())
    return env("compiled")


def model_gpus(wildcards):
    return int(ALIGNMENT.device == "cuda" and wildcards.model in alignment_plan.NETWORKS)


def model_memory(wildcards):
    if wildcards.model in ALIGNMENT.custom_models:
        return 1500
    return 500 if ALIGNMENT.engine == "compiled" else 3000


@cache
def fit_settings(name, model, is_data):
    """Recovery makes no use of fresh evaluations."""
    dataset = entry(DATASETS, name)
    return {
        "model": model_spec(name, model),
        "seed": CONFIG.seed,
        "evaluations": dataset["evaluations"],
        "fresh_evaluations": dataset["fresh_evaluations"] if is_data else 0,
    }


def fit_job_settings(wildcards):
    return fit_settings(wildcards.name, wildcards.model, wildcards.cohort == "data")


def fit_recipes(name, is_data=True):
    return {
        model: alignment_plan.recipe(fit_settings(name, model, is_data), code("fit_model"))
        for model in entry(DATASETS, name)["models"]
    }


def fit_minutes(wildcards):
    """Allows for five times the paper's trials and twice its items. A retry doubles it."""
    evaluations = entry(DATASETS, wildcards.name)["evaluations"]
    seconds = alignment_plan.core_seconds(wildcards.model, evaluations, ALIGNMENT.engine, 450, 12)
    people = 1 if wildcards.cohort == "data" else alignment_plan.RECOVERY_BATCH
    return (10 if wildcards.model in ALIGNMENT.custom_models else 2) + people * seconds / 30


def cohort_fits(name, cohort):
    folder, recipes = Path(DATASET.format(name=name)), fit_recipes(name, cohort == "data")
    return [str(path) for path in checked(alignment_plan.fit_files, folder, cohort, recipes)]


def data_fits(wildcards):
    checkpoints.list_participants.get(name=wildcards.name)
    return cohort_fits(wildcards.name, "data")


def recovery_settings(wildcards):
    recovery = DATASETS[wildcards.name]["recovery"]
    return {
        "model": model_spec(wildcards.name, wildcards.model),
        "count": recovery["participants"],
        "batches": alignment_plan.batches(recovery["participants"], alignment_plan.RECOVERY_BATCH),
        "ranges": recovery["parameters"].get(wildcards.model, {}),
        "seed": CONFIG.seed,
    }


def recovery_fits(wildcards):
    people = Path(checkpoints.list_participants.get(name=wildcards.name).output[0])
    has_features = checked(read_stored, people / "index.json")["has_features"]
    files = []
    for model in alignment_plan.fittable(DATASETS[wildcards.name]["models"], has_features):
        checkpoints.simulate_recovery.get(name=wildcards.name, model=model)
        files += cohort_fits(wildcards.name, f"from-{model}")
    return files


def power_settings(name, model):
    dataset = entry(DATASETS, name)
    return {
        "model": model_spec(name, model, searched=False),
        "design": dataset["design"],
        "ranges": dataset["power"]["parameters"][model],
        "seed": CONFIG.seed,
        "size": max(dataset["power"]["sample_sizes"]),
    }


def power_job_settings(wildcards):
    replicates = [int(part) for part in wildcards.batch.split("-")]
    return power_settings(wildcards.name, wildcards.model) | {"replicates": replicates}


def power_batches(wildcards):
    power, files = entry(DATASETS, wildcards.name)["power"], []
    for model in power["models"]:
        recipe = alignment_plan.recipe(
            power_settings(wildcards.name, model), code("simulate_power")
        )
        for first, stop in alignment_plan.batches(power["replicates"], alignment_plan.POWER_BATCH):
            files.append(f"power/batches/{model}/{recipe}_{first}-{stop}.json")
    return dataset_files(wildcards.name, *files)
