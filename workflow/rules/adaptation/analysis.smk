# The tables that are made from shards, and the simplified model.


rule collect_networks:
    """Each network at the end of each phase."""
    input:
        from_wildcards(SEARCH.shard_files, checkpoints),
    output:
        "results/adaptation/{name}/networks.csv",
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
        job=from_wildcards(ADAPTATION.collect_networks),
    shell:
        RUN_GATHER


use rule collect_networks as collect_course with:
    output:
        "results/adaptation/{name}/course.csv",
        "results/adaptation/{name}/learning_times.csv",
    log:
        "logs/adaptation/{name}/collect_course.log",


use rule collect_networks as collect_insides with:
    output:
        "results/adaptation/{name}/weights.csv",
        "results/adaptation/{name}/representation.csv",
        "results/adaptation/{name}/layers.csv",
    log:
        "logs/adaptation/{name}/collect_insides.log",
    params:
        script=SCRIPT,
        job=from_wildcards(ADAPTATION.collect_insides),


rule count_pathways:
    """How many networks of each cell took each pathway."""
    input:
        "results/adaptation/{name}/networks.csv",
    output:
        "results/adaptation/{name}/pathways.csv",
    log:
        "logs/adaptation/{name}/count_pathways.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(5),
    params:
        script=SCRIPT,
        job=from_wildcards(ADAPTATION.count_pathways),
    shell:
        RUN


rule fit_thresholds:
    """Where the majority changes from one pathway to the other."""
    input:
        "results/adaptation/{name}/networks.csv",
        "results/adaptation/{name}/pathways.csv",
    output:
        "results/adaptation/{name}/thresholds.csv",
        "results/adaptation/{name}/threshold_differences.csv",
        "results/adaptation/{name}/threshold_exponents.csv",
    log:
        "logs/adaptation/{name}/fit_thresholds.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(ADAPTATION.fit_thresholds),
    shell:
        RUN


rule trace_changes:
    """A pathway for each network at every change of rule, with counts and thresholds."""
    input:
        "results/adaptation/{name}/networks.csv",
    output:
        "results/adaptation/{name}/changes.csv",
        "results/adaptation/{name}/change_pathways.csv",
        "results/adaptation/{name}/change_thresholds.csv",
        "results/adaptation/{name}/change_threshold_differences.csv",
    log:
        "logs/adaptation/{name}/trace_changes.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(15),
    params:
        script=SCRIPT,
        job=from_wildcards(ADAPTATION.trace_changes),
    shell:
        RUN


rule compare_conditions:
    """Conditions that branch from the same networks, pair by pair."""
    input:
        "results/adaptation/{name}/networks.csv",
    output:
        "results/adaptation/{name}/conditions.csv",
    log:
        "logs/adaptation/{name}/compare_conditions.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(ADAPTATION.compare_conditions),
    shell:
        RUN


rule export_experiment:
    """One workbook, and LaTeX."""
    input:
        from_wildcards(ADAPTATION.summaries),
    output:
        "results/adaptation/{name}/tables.xlsx",
        "results/adaptation/{name}/tables.tex",
    log:
        "logs/adaptation/{name}/export_experiment.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(ADAPTATION.export_tables),
    shell:
        RUN


rule solve_simplified_model:
    """The flows of the one-weight and two-weight models."""
    output:
        "results/adaptation/simplified_model/trajectories.csv",
        "results/adaptation/simplified_model/fixed_points.csv",
        "results/adaptation/simplified_model/phase_diagram.csv",
        "results/adaptation/simplified_model/boundaries.csv",
        "results/adaptation/simplified_model/exponents.csv",
    log:
        "logs/adaptation/simplified_model/solve_simplified_model.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=minutes(15),
    params:
        script=SCRIPT,
        job=from_wildcards(ADAPTATION.solve_simplified_model),
    shell:
        RUN
