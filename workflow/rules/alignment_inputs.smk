"""Which files and settings each rule of study 2 needs."""

from functools import cache

from relatum.alignment import plan as alignment_plan
from relatum.alignment import preflight

ALIGNMENT = CONFIG.alignment
checked(preflight.check, ALIGNMENT)
DATASETS = ALIGNMENT.selected()
MODELLING = ALIGNMENT.model_dump(include={"engine", "device", "custom_models"})
DATASET = "results/alignment/{name}/"
READING = ("between", "columns", "labels", "keep", "sheet", "decimal", "simulated")


def one_of(names):
    """A wildcard constraint that matches only these."""
    return "|".join(names) or "(?!)"


def with_source(*sources):
    return [name for name, each in DATASETS.items() if alignment_plan.source_of(each) in sources]


def dataset_files(name, *files):
    return [DATASET.format(name=name) + file for file in files]


def settings_of(*keys):
    return lambda wildcards: {key: entry(DATASETS, wildcards.name)[key] for key in keys}


def downloaded(wildcards):
    """Downloads are named by node or hash, so that they are fetched once."""
    dataset = DATASETS[wildcards.name]
    if dataset["osf"]:
        names = [f"downloads/{dataset['osf']}/{file}" for file in alignment_plan.RAW_FILES]
        return dataset_files(wildcards.name, *names)
    if dataset["fits"] and alignment_plan.is_address(dataset["fits"]):
        return dataset_files(wildcards.name, f"downloads/{dataset['sha256'].lower()}.csv")
    return []


def source_settings(wildcards):
    """The user's files are no inputs, which Snakemake would judge by their times and read
    wildcards into. Their digest takes that place."""
    dataset = DATASETS[wildcards.name]
    source = alignment_plan.source_of(dataset)
    settings = settings_of(*READING, *(["models"] if source == "fits" else []))(wildcards)
    if files := downloaded(wildcards):
        return settings | {"path": str(Path(files[0]).parent) if source == "osf" else files[0]}
    path = os.path.expanduser(dataset[source])
    return settings | {"path": path, "digest": preflight.source_digest(source, dataset[source])}


def osf_settings(wildcards):
    dataset = entry(DATASETS, wildcards.name)
    return {"api": dataset["osf_api"], "node": wildcards.node, "view_only": dataset["view_only"]}


def model_spec(name, model, searched=True):
    """Search ranges are no part of a simulated cohort."""
    dataset = entry(DATASETS, name)
    ranges = dataset["ranges"] if searched else {}
    return alignment_plan.model_spec(model, MODELLING, dataset["variant"], ranges)


def model_env(wildcards):
    if wildcards.model in alignment_plan.NETWORKS:
        return engine_env(ALIGNMENT)
    custom = ALIGNMENT.custom_models.get(wildcards.model)
    return str(Path(custom.conda).expanduser().resolve()) if custom and custom.conda else env("compiled")


def model_gpus(wildcards):
    return int(ALIGNMENT.device == "cuda" and wildcards.model in alignment_plan.NETWORKS)


def model_memory(wildcards):
    if wildcards.model in ALIGNMENT.custom_models:
        return 1500
    return 500 if ALIGNMENT.engine == "compiled" else 3000


def simulation_settings(wildcards):
    dataset = DATASETS[wildcards.name]
    return {
        "model": model_spec(wildcards.name, wildcards.model, searched=False),
        "design": dataset["design"],
        "cohort": dataset["simulate"],
        "seed": CONFIG.seed,
    }


def cohort_parts(wildcards):
    models = DATASETS[wildcards.name]["simulate"]["models"]
    return dataset_files(wildcards.name, *(f"simulated/{model}.json" for model in models))


def cohort_settings(wildcards):
    return settings_of("design", "between", "simulated")(wildcards) | {"seed": CONFIG.seed}


def stimulus_settings(wildcards):
    dataset = entry(DATASETS, wildcards.name)
    count = dataset["simulate"]["participants"]
    return {"design": dataset["design"], "seed": CONFIG.seed, "participants": count}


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
        recipe = alignment_plan.recipe(power_settings(wildcards.name, model), code("simulate_power"))
        for first, stop in alignment_plan.batches(power["replicates"], alignment_plan.POWER_BATCH):
            files.append(f"power/batches/{model}/{recipe}_{first}-{stop}.json")
    return dataset_files(wildcards.name, *files)


def dataset_tables(wildcards):
    tables = alignment_plan.tables(entry(DATASETS, wildcards.name))
    return dataset_files(wildcards.name, "about.json", *(f"{table}.csv" for table in tables))


def checked_tables(wildcards):
    wanted = ("about", "participants", "scores", "fits", "predictions", "best_models", "selection", "edges")
    return [file for file in dataset_tables(wildcards) if Path(file).stem in wanted]


def alignment_figure_settings(name, figure):
    if figure in alignment_plan.EXTRA_FIGURES["stimuli"]:
        return {"design": entry(DATASETS, name)["design"], "seed": CONFIG.seed}
    return {}


def alignment_figures():
    return {
        name: alignment_plan.figures(dataset)
        + [figure for extra in dataset["extras"] for figure in alignment_plan.EXTRA_FIGURES[extra]]
        for name, dataset in DATASETS.items()
    }


def extra_results(extra, names):
    file = "stimuli" if extra == "stimuli" else f"{extra}/verdicts.csv"
    figures = alignment_plan.EXTRA_FIGURES[extra]
    return [
        path
        for name in names
        for path in dataset_files(name, file) + figure_files("alignment", name, figures)
    ]


def extra_target(extra):
    """A target makes its extra for every data set that can have it."""

    def files(wildcards):
        names, needs = {
            "stimuli": (with_source("simulate"), "a `simulate` source"),
            "power": (with_source("simulate") or list(DATASETS), "a `design`"),
            "recovery": (
                [name for name, each in DATASETS.items() if each["models"] and not each["fits"]],
                "trials and models",
            ),
        }[extra]
        if not names:
            sys.exit(f"relatum: `{extra}` needs an alignment data set with {needs}.")
        return extra_results(extra, names)

    return files


def alignment_results():
    files = []
    for name, dataset in DATASETS.items():
        tables = [f"{table}.csv" for table in alignment_plan.tables(dataset)]
        files += dataset_files(name, "about.json", "tables.xlsx", "tables.tex", *tables)
        files += figure_files("alignment", name, alignment_plan.figures(dataset))
        files += [file for extra in dataset["extras"] for file in extra_results(extra, [name])]
    return files


def fitting_estimate():
    """Core-seconds for the data sets of known size, and the names of the others."""
    seconds, unknown = 0, []
    for name, dataset in DATASETS.items():
        if dataset["fits"] or not dataset["models"] or Path(*dataset_files(name, "fits.csv")).exists():
            continue
        if not dataset["simulate"] and not dataset["osf"]:
            unknown.append(name)
            continue
        people = dataset["simulate"]["participants"] if dataset["simulate"] else alignment_plan.PAPER_PARTICIPANTS
        design = ALIGNMENT.datasets[name].design
        size = (dataset["evaluations"], ALIGNMENT.engine, design.trials(), design.items)
        seconds += people * sum(alignment_plan.core_seconds(model, *size) for model in dataset["models"])
    return seconds, unknown
