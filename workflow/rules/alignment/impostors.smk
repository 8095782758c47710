# Study 2: the impostor test. Its people are fitted by the same rules as a data set's own.


checkpoint describe_cohort:
    """What impostors must match in each condition, and whose trials they take."""
    input:
        from_wildcards(IMPOSTORS.cohort_tables),
    output:
        "results/alignment/{name}/impostors/conditions.json",
        "results/alignment/{name}/impostors/about.json",
    log:
        "logs/alignment/{name}/describe_cohort.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(IMPOSTORS.describe_cohort),
    shell:
        RUN


rule simulate_impostors:
    """One rival's people, as accurate as those of the data set."""
    input:
        ancient("results/alignment/{name}/impostors/conditions.json"),
    output:
        "results/alignment/{name}/simulated/impostors/{model}/{recipe}{revision}.json",
    log:
        "logs/alignment/{name}/simulate_impostors/{model}/{recipe}{revision}.log",
    conda:
        from_wildcards(MODELS.env)
    threads: 1
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(IMPOSTORS.effort, least=60),
        gpu=from_wildcards(MODELS.gpus),
    params:
        script=SCRIPT,
        job=from_wildcards(IMPOSTORS.simulate_impostors),
    shell:
        RUN


checkpoint list_impostors:
    """A file for every few of them, named by their trials."""
    input:
        from_wildcards(IMPOSTORS.people, checkpoints),
        "results/alignment/{name}/impostors/about.json",
    output:
        directory("results/alignment/{name}/people/as-{model}"),
    log:
        "logs/alignment/{name}/list_impostors/{model}.log",
    conda:
        env("compiled")
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=minutes(5),
    params:
        script=SCRIPT,
        job=from_wildcards(SIMULATION.list_simulated),
    shell:
        RUN


rule assess_impostors:
    """The impostors' winners beside the real ones, and which findings they give too."""
    input:
        "results/alignment/{name}/impostors/conditions.json",
        "results/alignment/{name}/impostors/about.json",
        "results/alignment/{name}/fits.csv",
        "results/alignment/{name}/best_models.csv",
        "results/alignment/{name}/selection.csv",
        from_wildcards(IMPOSTORS.results, checkpoints),
    output:
        "results/alignment/{name}/impostors/wins.csv",
        "results/alignment/{name}/impostors/accuracy.csv",
        "results/alignment/{name}/impostors/findings.csv",
        "results/alignment/{name}/impostors/verdicts.csv",
    log:
        "logs/alignment/{name}/assess_impostors.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(IMPOSTORS.assess_impostors),
    shell:
        RUN_GATHER
