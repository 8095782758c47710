# Which files and settings the rules of study 2 need, from sources to results.

from relatum.alignment import plan as alignment_plan
from relatum.alignment import preflight

ALIGNMENT = CONFIG.alignment
checked(preflight.check, ALIGNMENT)
DATASETS = ALIGNMENT.selected()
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


def dataset_tables(wildcards):
    tables = alignment_plan.tables(entry(DATASETS, wildcards.name))
    return dataset_files(wildcards.name, "about.json", *(f"{table}.csv" for table in tables))


def checked_tables(wildcards):
    wanted = "about participants scores fits predictions best_models selection edges".split()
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
