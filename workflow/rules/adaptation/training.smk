# Stimuli, and the shards of networks that are trained on them.


# The pairs that one shard will see. --notemp keeps the table.
use rule network_step as generate_stimuli with:
    input:
        ancient(from_wildcards(TRAINING.stimulus_inputs)),
    output:
        temp("results/adaptation/{name}/stimuli/{shard}_pairs.npy"),
    log:
        "logs/adaptation/{name}/generate_stimuli/{shard}.log",
    conda:
        env("compiled")
    resources:
        mem_mb=growing(400),
        runtime=minutes(1),
    params:
        job=from_wildcards(TRAINING.generate_stimuli),


rule train_shard:
    """Train a few seeded networks of one cell."""
    input:
        ancient("results/adaptation/{name}/stimuli/{shard}_pairs.npy"),
        ancient(from_wildcards(TRAINING.inputs)),
    output:
        "results/adaptation/{name}/shards/{shard}.json",
    log:
        "logs/adaptation/{name}/train_shard/{shard}.log",
    conda:
        from_wildcards(TRAINING.env)
    threads: 1
    resources:
        mem_mb=growing(TRAINING.memory),
        runtime=minutes(TRAINING.minutes),
        gpu=from_wildcards(TRAINING.gpus),
    params:
        script=SCRIPT,
        job=from_wildcards(TRAINING.train_shard),
    shell:
        RUN


# The weights go into the same folder, before the file that vouches for them.
use rule train_shard as train_and_keep with:
    output:
        "results/adaptation/{name}/weights/{shard}/shard.json",


checkpoint plan_round:
    """Where a search puts its next networks."""
    input:
        from_wildcards(SEARCH.inputs, checkpoints),
    output:
        "results/adaptation/{name}/search/{key}-{round}.json",
    log:
        "logs/adaptation/{name}/plan_round/{key}-{round}.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(SEARCH.plan_round),
    shell:
        RUN_GATHER


# The images that some networks of one shard saw.
use rule network_step as export_images with:
    input:
        from_wildcards(TRAINING.export_inputs),
    output:
        directory("results/adaptation/{name}/pairs/{shard}_{span}"),
    log:
        "logs/adaptation/{name}/export_images/{shard}_{span}.log",
    conda:
        from_wildcards(TRAINING.export_env)
    resources:
        mem_mb=growing(1500),
        runtime=minutes(30),
    params:
        job=from_wildcards(TRAINING.export_images),
