# The adaptation paper: what its rules share, those rules by stage, and its targets.

ADAPTATION = THIS_RUN.studies["adaptation"]
SHARED, TRAINING, SEARCH = ADAPTATION.shared, ADAPTATION.training, ADAPTATION.search
named_by_recipe("generate_stimuli", "train_shard", "train_and_keep")
named_by_recipe("load_images", "fetch_backbone", "time_encoder", "embed_pool")


wildcard_constraints:
    shard="[0-9a-f.-]+",
    span="[0-9]+-[0-9]+",
    first="[0-9]+",
    round="[0-9]+",


# A cluster's compute nodes may have no network.
localrules:
    fetch_backbone,


# Other rules take from this one all that they do not state.
rule network_step:
    log:
        "logs/network_step.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
    shell:
        RUN


include: "shared.smk"
include: "training.smk"
include: "analysis.smk"
include: "people.smk"


rule adaptation:
    input:
        ADAPTATION.page(),


rule cost:
    input:
        from_wildcards(SHARED.timings),


rule pairs:
    input:
        from_wildcards(ADAPTATION.pairs),
