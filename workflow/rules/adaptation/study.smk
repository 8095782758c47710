# Study 1: stimuli, training shards, and the tables made from them.

ADAPTATION = THIS_RUN.studies["adaptation"]
named_by_recipe("generate_stimuli", "train_shard")


rule adaptation:
    input:
        ADAPTATION.page(),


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
        script=SCRIPT,
        job=wired(ADAPTATION.generate_stimuli),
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
        ADAPTATION.training_env
    threads: 1
    resources:
        mem_mb=growing(ADAPTATION.training_memory),
        runtime=growing(ADAPTATION.training_minutes),
        gpu=ADAPTATION.training_gpus,
    params:
        script=SCRIPT,
        job=wired(ADAPTATION.train_shard),
    shell:
        RUN


rule collect_networks:
    """Each network at the end of each phase."""
    input:
        wired(ADAPTATION.shard_files),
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
        script=SCRIPT,
        job=wired(ADAPTATION.collect_networks),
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
        script=SCRIPT,
        job=wired(ADAPTATION.count_pathways),
    shell:
        RUN


rule fit_thresholds:
    """Where the majority changes from one pathway to the other."""
    input:
        "results/adaptation/{name}/pathways.csv",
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
        script=SCRIPT,
        job=wired(ADAPTATION.fit_thresholds),
    shell:
        RUN


rule solve_simplified_model:
    """The flow of the one-weight model."""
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
        script=SCRIPT,
        job=wired(ADAPTATION.solve_simplified_model),
    shell:
        RUN
