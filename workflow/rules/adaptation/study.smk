# Study 1: its targets, and its rules by stage.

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


include: "shared.smk"
include: "training.smk"
include: "analysis.smk"


rule adaptation:
    input:
        ADAPTATION.page(),


rule cost:
    input:
        from_wildcards(SHARED.timings),


rule pairs:
    input:
        from_wildcards(ADAPTATION.pairs),
