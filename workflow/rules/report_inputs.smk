# What the scorecard and the page are made from.

from importlib.metadata import PackageNotFoundError, version

from relatum.digests import file_sha256

STUDIES = {"adaptation": adaptation_results, "alignment": alignment_results}
CLAIMS = ROOT / "workflow/report/claims.yaml"
PAGE = [ROOT / "workflow/report" / name for name in ("page.html.jinja", "page.css", "figures.yaml")]


def studies_in(scope):
    return [study for study in STUDIES if scope in ("", f"{study}/") and STUDIES[study]()]


def reported_files(wildcards):
    return [file for study in studies_in(wildcards.scope) for file in STUDIES[study]()]


def is_replication(name, dataset):
    """Whether these are people who did the paper's experiment."""
    if dataset["replication"] is not None:
        return dataset["replication"]
    if dataset["fits"] and not alignment_plan.is_address(dataset["fits"]):
        files = preflight.source_files("fits", dataset["fits"])
        return file_sha256(files[0]) == alignment_plan.PUBLISHED_FITS_SHA256
    pinned = (dataset["sha256"] or "").lower() == alignment_plan.PUBLISHED_FITS_SHA256
    return pinned or (dataset["osf"] or "").lower() in alignment_plan.PAPER_NODES


def entries_in(scope):
    """The settings of each experiment and data set, by study."""
    datasets = {
        name: each | {"replication": is_replication(name, each), "view_only": None}
        for name, each in DATASETS.items()
    }
    extras = {name: adaptation_figure_settings(name) for name in ADAPTATION.extras()}
    entries = {"adaptation": EXPERIMENTS | extras, "alignment": datasets}
    return {study: entries[study] for study in studies_in(scope)}


def evidence_files(study, name, settings):
    if study == "alignment":
        tables = [f"{table}.csv" for table in alignment_plan.tables(settings)]
        return ["about.json", *tables] if settings["replication"] else []
    if name in EXPERIMENTS:
        return ["networks.csv"] + ["course.csv", "learning_times.csv"] * settings["course"]
    return ["phase_diagram.csv"] if name == "simplified_model" else []


def claim_tables(wildcards):
    return [
        f"results/{study}/{name}/{file}"
        for study, entries in entries_in(wildcards.scope).items()
        for name, settings in entries.items()
        for file in evidence_files(study, name, settings)
    ]


def claim_settings(wildcards):
    return {"entries": entries_in(wildcards.scope), "claims": yaml.safe_load(CLAIMS.read_bytes())}


def installed_version(package):
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def report_settings(wildcards):
    shown = json.loads(json.dumps(config, default=str))
    for dataset in ((shown.get("alignment") or {}).get("datasets") or {}).values():
        if dataset.get("view_only"):
            dataset["view_only"] = "(hidden)"
    deployment = workflow.deployment_settings.deployment_method
    packages = ("relatum", "snakemake", "numpy", "numba", "scipy", "pandas", "hyperopt", "torch")
    return {
        "entries": entries_in(wildcards.scope),
        "figures": {"adaptation": adaptation_figures(), "alignment": alignment_figures()},
        "captions": FIGURES,
        "config": yaml.safe_dump(
            shown, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        "seed": CONFIG.seed,
        "versions": {package: installed_version(package) for package in packages},
        "conda": any(method.name == "CONDA" for method in deployment),
        "page": [file_sha256(path) for path in PAGE],
    }
