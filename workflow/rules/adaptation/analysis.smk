# The tables that are made from shards, and the simplified model.


rule collect_networks:
    """Each network at the end of each phase."""
    input:
        from_wildcards(SEARCH.shard_files, checkpoints),
    output:
        of_experiment("networks.csv"),
    log:
        "logs/adaptation/{name}/collect_networks.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=analysis("networks:collect_networks", "plan"),
    shell:
        RUN_GATHER


use rule collect_networks as collect_course with:
    output:
        of_experiment("course.csv", "learning_times.csv"),
    log:
        "logs/adaptation/{name}/collect_course.log",
    params:
        job=analysis("networks:collect_course", "plan"),


use rule collect_networks as collect_insides with:
    output:
        of_experiment("weights.csv", "representation.csv", "layers.csv"),
    log:
        "logs/adaptation/{name}/collect_insides.log",
    params:
        job=analysis("networks:collect_insides", "plan", needs="inside"),


# How many networks of each cell took each pathway.
use rule network_step as count_pathways with:
    input:
        of_experiment("networks.csv"),
    output:
        of_experiment("pathways.csv"),
    log:
        "logs/adaptation/{name}/count_pathways.log",
    params:
        job=analysis("pathways:count_pathways"),


# Where the majority changes from one pathway to the other.
use rule network_step as fit_thresholds with:
    input:
        of_experiment("networks.csv", "pathways.csv"),
    output:
        of_experiment("thresholds.csv", "threshold_differences.csv", "threshold_exponents.csv"),
    log:
        "logs/adaptation/{name}/fit_thresholds.log",
    params:
        job=analysis("thresholds:fit_thresholds"),


# A pathway for each network at every change of rule, with counts and thresholds.
use rule network_step as trace_changes with:
    input:
        of_experiment("networks.csv"),
    output:
        of_experiment("changes.csv", "change_pathways.csv"),
        of_experiment("change_thresholds.csv", "change_threshold_differences.csv"),
    log:
        "logs/adaptation/{name}/trace_changes.log",
    resources:
        mem_mb=growing(2000),
        runtime=minutes(15),
    params:
        job=analysis("thresholds:trace_changes"),


# Conditions that branch from the same networks, pair by pair.
use rule network_step as compare_conditions with:
    input:
        of_experiment("networks.csv"),
    output:
        of_experiment("conditions.csv"),
    log:
        "logs/adaptation/{name}/compare_conditions.log",
    params:
        job=analysis("pathways:compare_conditions", needs="conditions"),


# One workbook, and LaTeX.
use rule network_step as export_experiment with:
    input:
        from_wildcards(ADAPTATION.summaries),
    output:
        of_experiment("tables.xlsx", "tables.tex"),
    log:
        "logs/adaptation/{name}/export_experiment.log",
    wildcard_constraints:
        name=one_of(ADAPTATION.experiments),
    params:
        job=analysis("export_tables"),


# The flows of the one-weight and two-weight models.
use rule network_step as solve_simplified_model with:
    output:
        "results/adaptation/simplified_model/trajectories.csv",
        "results/adaptation/simplified_model/fixed_points.csv",
        "results/adaptation/simplified_model/phase_diagram.csv",
        "results/adaptation/simplified_model/boundaries.csv",
        "results/adaptation/simplified_model/exponents.csv",
    log:
        "logs/adaptation/simplified_model/solve_simplified_model.log",
    resources:
        mem_mb=growing(500),
        runtime=minutes(15),
    params:
        job=from_wildcards(ADAPTATION.solve_simplified_model),


# The exported pairs, with the networks' choices.
use rule collect_networks as collect_pairs with:
    input:
        from_wildcards(TRAINING.exported_files, checkpoints),
    output:
        "results/adaptation/{name}/pairs/trials.csv",
    log:
        "logs/adaptation/{name}/collect_pairs.log",
    params:
        job=analysis("exports", "plan"),
