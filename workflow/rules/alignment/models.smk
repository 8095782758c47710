# Study 2: fits, and selection among them.


checkpoint list_participants:
    """A file for each person who can be fitted, named by their trials."""
    input:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
    output:
        directory("results/alignment/{name}/people/data"),
    log:
        "logs/alignment/{name}/list_participants.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(FITS.list_participants),
    shell:
        RUN


rule fit_network:
    """Fit a network model to one participant or batch. The file's name has the digests of both."""
    input:
        ancient(from_wildcards(FITS.jobs.inputs)),
    output:
        "results/alignment/{name}/fits/{cohort}/{model}/{key}-{recipe}{revision}.json",
    log:
        "logs/alignment/{name}/fit/{cohort}/{model}/{key}-{recipe}{revision}.log",
    wildcard_constraints:
        model=MODELS.networks,
    conda:
        from_wildcards(MODELS.env)
    threads: 1
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(FITS.jobs.minutes),
        gpu=from_wildcards(MODELS.gpus),
    params:
        script=SCRIPT,
        job=from_wildcards(FITS.fit_model),
    shell:
        RUN


# The other models have a rule of their own, so that a profile can keep them off the GPU nodes.
use rule fit_network as fit_model with:
    wildcard_constraints:
        model=MODELS.others,


rule collect_fits:
    """Every fit, with who was excluded."""
    input:
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/people/data",
        from_wildcards(FITS.data_fits, checkpoints),
    output:
        "results/alignment/{name}/fits.csv",
        "results/alignment/{name}/predictions.csv",
    log:
        "logs/alignment/{name}/collect_fits.log",
    wildcard_constraints:
        name=ALIGNMENT.with_trials,
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(FITS.collect_fits),
    shell:
        RUN_GATHER


rule select_models:
    """Winners by AIC and BIC, and Bayesian model selection."""
    input:
        "results/alignment/{name}/fits.csv",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/about.json",
    output:
        "results/alignment/{name}/best_models.csv",
        "results/alignment/{name}/selection.csv",
        "results/alignment/{name}/selection_tests.csv",
        "results/alignment/{name}/edges.csv",
    log:
        "logs/alignment/{name}/select_models.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(ALIGNMENT.select_models),
    shell:
        RUN


rule check_models:
    """Verdicts on selection, luck, edges and predictions."""
    input:
        from_wildcards(ALIGNMENT.checked_tables),
    output:
        "results/alignment/{name}/verdicts.csv",
    log:
        "logs/alignment/{name}/check_models.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(ALIGNMENT.check_models),
    shell:
        RUN
