# People on the order task, and the networks that take their lists. The rest of such a data set's
# rules are those of any other.

ORDER = ADAPTATION.people


wildcard_constraints:
    role="twins|cohort|power",
    part="[0-9]+-of-[0-9]+",


# The trials that networks are to take: those of the people, or new ones to simulate on.
use rule network_step as list_trials with:
    input:
        from_wildcards(ORDER.list_inputs),
    output:
        of_experiment("lists/{role}.npz"),
    log:
        "logs/adaptation/{name}/list_trials/{role}.log",
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        job=from_wildcards(ORDER.list_trials),


# A network on each of some lists. The job keeps them in trained/, and trains only what is missing.
use rule network_step as take_lists with:
    input:
        of_experiment("lists/{role}.npz"),
    output:
        of_experiment("lists/{role}/{part}.json"),
    log:
        "logs/adaptation/{name}/take_lists/{role}/{part}.log",
    conda:
        ORDER.env()
    resources:
        mem_mb=growing(4000 if ORDER.device == "cuda" else 1200),
        runtime=minutes(ORDER.effort, least=20),
        gpu=int(ORDER.device == "cuda"),
    params:
        job=from_wildcards(ORDER.take_lists),


# The trial table of networks that stand in for people.
use rule list_trials as assemble_networks with:
    input:
        from_wildcards(ORDER.cohort_inputs),
    output:
        of_experiment("trials.csv", "about.json", "reading.txt", "generating_parameters.csv"),
    log:
        "logs/adaptation/{name}/assemble_networks.log",
    wildcard_constraints:
        name=one_of(it for it, keys in ORDER.datasets.items() if keys.simulate),
    params:
        job=from_wildcards(ORDER.assemble_networks),


# Pathways and thresholds, of the people and of the networks.
use rule list_trials as compare_with_networks with:
    input:
        from_wildcards(ORDER.comparison_inputs),
    output:
        of_experiment("network_trials.csv", *(f"{it}.csv" for it in ORDER.comparisons)),
    log:
        "logs/adaptation/{name}/compare_with_networks.log",
    wildcard_constraints:
        name=one_of(ORDER.datasets),
    params:
        job=from_wildcards(ORDER.compare_with_networks),


# How many people a threshold needs.
use rule network_step as plan_threshold with:
    input:
        from_wildcards(ORDER.power_inputs),
    output:
        of_experiment("power/power.csv", "power/verdicts.csv", "power/precision.csv"),
    log:
        "logs/adaptation/{name}/plan_threshold.log",
    wildcard_constraints:
        name=one_of(ORDER.datasets),
    resources:
        mem_mb=growing(2000),
        runtime=minutes(60),
    params:
        job=from_wildcards(ORDER.plan_threshold),


ruleorder: compare_with_networks > count_pathways
ruleorder: compare_with_networks > fit_thresholds
ruleorder: assemble_networks > assemble_cohort
ruleorder: plan_threshold > estimate_power
