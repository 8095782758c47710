# Study 2: its targets, and its rules by stage.

ALIGNMENT = THIS_RUN.studies["alignment"]
SOURCES, MODELS = ALIGNMENT.sources, ALIGNMENT.models
FITS, SIMULATION = ALIGNMENT.fits, ALIGNMENT.simulation
EVIDENCE, IMPOSTORS = ALIGNMENT.evidence, ALIGNMENT.impostors
COLLECTION = ALIGNMENT.collection
named_by_recipe("fit_network", "fit_model", "weigh_network", "weigh_model")
named_by_recipe("simulate_people", "simulate_recovery", "simulate_power", "simulate_impostors")
named_by_recipe("fetch_osf", "download_fits", "bundle_experiment")  # by their node or hash


wildcard_constraints:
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


include: "sources.smk"
include: "collection.smk"
include: "behaviour.smk"
include: "models.smk"
include: "evidence.smk"
include: "simulation.smk"
include: "impostors.smk"


rule alignment:
    input:
        ALIGNMENT.page(),


rule stimuli:
    input:
        from_wildcards(lambda: ALIGNMENT.extra("stimuli")),


rule experiment:
    input:
        from_wildcards(lambda: ALIGNMENT.extra("experiment")),


rule evidence:
    input:
        from_wildcards(lambda: ALIGNMENT.extra("evidence")),


rule impostors:
    input:
        from_wildcards(lambda: ALIGNMENT.extra("impostors")),


rule recovery:
    input:
        from_wildcards(lambda: ALIGNMENT.extra("recovery")),


rule power:
    input:
        from_wildcards(lambda: ALIGNMENT.extra("power")),
