# Study 1: stimuli, training shards, and the tables made from them.


rule generate_stimuli:
    """The pairs that one shard will see. --notemp keeps the table."""
    output:
        temp("results/adaptation/{name}/stimuli/{shard}.npy"),
    log:
        "logs/adaptation/{name}/generate_stimuli/{shard}.log",
    conda:
        env("compiled")
    threads: 1
    resources:
        mem_mb=growing(400),
        runtime=growing(1),
    params:
        script=script("generate_stimuli"),
        job=job("generate_stimuli", shard_settings),
    shell:
        RUN


rule train_shard:
    """Train a few seeded networks of one cell."""
    input:
        ancient("results/adaptation/{name}/stimuli/{shard}.npy"),
    output:
        "results/adaptation/{name}/shards/{shard}.json",
    log:
        "logs/adaptation/{name}/train_shard/{shard}.log",
    conda:
        engine_env(ADAPTATION)
    threads: 1
    resources:
        mem_mb=growing(training_memory),
        runtime=growing(training_minutes),
        gpu=int(ADAPTATION.device == "cuda"),
    params:
        script=script("train_shard"),
        job=job("train_shard", shard_settings),
    shell:
        RUN


rule collect_networks:
    """Each network at the end of each phase."""
    input:
        RECORD,
        shard_files,
    output:
        "results/adaptation/{name}/networks.csv",
    log:
        "logs/adaptation/{name}/collect_networks.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        script=script("collect_networks"),
        job=job("collect_networks", lambda wildcards: shard_plan(wildcards.name)),
    shell:
        RUN_GATHER


use rule collect_networks as collect_course with:
    output:
        "results/adaptation/{name}/course.csv",
        "results/adaptation/{name}/learning_times.csv",
    log:
        "logs/adaptation/{name}/collect_course.log",


rule count_pathways:
    """How many networks of each cell took each pathway."""
    input:
        "results/adaptation/{name}/networks.csv",
        RECORD,
    output:
        "results/adaptation/{name}/pathways.csv",
    log:
        "logs/adaptation/{name}/count_pathways.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        script=script("count_pathways"),
        job=job("count_pathways", grid_settings),
    shell:
        RUN


rule fit_thresholds:
    """Where the majority changes from one pathway to the other."""
    input:
        "results/adaptation/{name}/pathways.csv",
        RECORD,
    output:
        "results/adaptation/{name}/thresholds.csv",
    log:
        "logs/adaptation/{name}/fit_thresholds.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(10),
    params:
        script=script("fit_thresholds"),
        job=job("fit_thresholds", grid_settings),
    shell:
        RUN


rule solve_simplified_model:
    """The flow of the one-weight model."""
    input:
        RECORD,
    output:
        "results/adaptation/simplified_model/trajectories.csv",
        "results/adaptation/simplified_model/fixed_points.csv",
        "results/adaptation/simplified_model/phase_diagram.csv",
    log:
        "logs/adaptation/simplified_model/solve_simplified_model.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(15),
    params:
        script=script("solve_simplified_model"),
        job=job(
            "solve_simplified_model",
            lambda wildcards: adaptation_figure_settings("simplified_model"),
        ),
    shell:
        RUN
