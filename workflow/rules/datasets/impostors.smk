# The impostor test. Its people are fitted by the same rules as a data set's own.


checkpoint describe_cohort:
    """What impostors must match in each condition, and whose trials they take."""
    input:
        from_wildcards(IMPOSTORS.cohort_tables),
    output:
        own("impostors/conditions.json", "impostors/index.json", "impostors/about.json"),
    log:
        log_of("describe_cohort"),
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        home=HOME,
        job=from_wildcards(IMPOSTORS.describe_cohort),
    shell:
        RUN


# One rival's people, as accurate as those of the data set.
use rule step as simulate_impostors with:
    input:
        ancient("results/{home}/{name}/impostors/conditions.json"),
    output:
        own("simulated/impostors/{model}/{recipe}{revision}.json"),
    log:
        log_of("simulate_impostors/{model}/{recipe}{revision}"),
    conda:
        from_wildcards(MODELS.env)
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(IMPOSTORS.effort, least=60),
        gpu=from_wildcards(MODELS.gpus),
    params:
        job=from_wildcards(IMPOSTORS.simulate_impostors),


checkpoint list_impostors:
    """A file for every few of them, named by their trials."""
    input:
        from_wildcards(IMPOSTORS.people, checkpoints),
        own("impostors/index.json"),
    output:
        directory("results/{home}/{name}/people/as-{model}"),
    log:
        log_of("list_impostors/{model}"),
    conda:
        env("compiled")
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=minutes(5),
    params:
        script=SCRIPT,
        home=HOME,
        job=from_wildcards(SIMULATION.list_simulated),
    shell:
        RUN


# The impostors' winners beside the real ones, and which findings they give too.
use rule gathering_step as assess_impostors with:
    input:
        own(
            "impostors/conditions.json",
            "impostors/index.json",
            "fits.csv",
            "best_models.csv",
            "selection.csv",
        ),
        from_wildcards(IMPOSTORS.results, checkpoints),
    output:
        own(
            "impostors/wins.csv",
            "impostors/accuracy.csv",
            "impostors/findings.csv",
            "impostors/verdicts.csv",
        ),
    log:
        log_of("assess_impostors"),
    params:
        job=from_wildcards(IMPOSTORS.assess_impostors),
