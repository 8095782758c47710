# The data sets: what their rules share, those rules by stage, and their targets.

DATASETS = THIS_RUN.studies["datasets"].rules
SOURCES, MODELS = DATASETS.sources, DATASETS.models
FITS, SIMULATION = DATASETS.fits, DATASETS.simulation
EVIDENCE, IMPOSTORS = DATASETS.evidence, DATASETS.impostors
COLLECTION, HOME = DATASETS.collection, from_wildcards(DATASETS.check_home)
named_by_recipe("fit_network", "fit_model", "weigh_network", "weigh_model")
named_by_recipe("simulate_people", "simulate_recovery", "simulate_power", "simulate_impostors")
named_by_recipe("fetch_osf", "download_fits", "bundle_experiment")  # by their node or hash


# results/adaptation/ also holds experiments, which these rules must not take.
wildcard_constraints:
    home=f"datasets|alignment|adaptation(?=/(?:_shared|{one_of(THIS_RUN.config.adaptation.datasets)})/)",
    model=NAME,
    cohort=NAME,
    node="[A-Za-z0-9]+",
    sha256="[0-9a-f]{64}",
    batch="[0-9]+-[0-9]+",


# A cluster's compute nodes may have no network.
localrules:
    fetch_osf,
    download_fits,
    bundle_experiment,


# Other rules take from this one all that they do not state.
rule step:
    log:
        "logs/step.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        home=HOME,
    shell:
        RUN


# The same, for a job with so many inputs that it finds them itself.
rule gathering_step:
    log:
        "logs/step.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        home=HOME,
    shell:
        RUN_GATHER


include: "collect.smk"
include: "sources.smk"
include: "behaviour.smk"
include: "models.smk"
include: "evidence.smk"
include: "simulation.smk"
include: "impostors.smk"


for study in ("datasets", "alignment"):

    rule:
        name:
            study
        input:
            THIS_RUN.studies[study].page(),


for target in ("stimuli", "experiment", "evidence", "impostors", "recovery", "power"):

    rule:
        name:
            target
        input:
            extra(target),
