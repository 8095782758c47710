# Study 2: fits, and selection among them.


checkpoint list_participants:
    """A file for each person who can be fitted, named by their trials."""
    input:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
        RECORD,
    output:
        directory("results/alignment/{name}/people/data"),
    log:
        "logs/alignment/{name}/list_participants.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        script=script("list_participants"),
        job=job("list_participants"),
    shell:
        RUN


rule fit_network:
    """Fit a network model to one participant. The file's name has the digests of both."""
    input:
        ancient("results/alignment/{name}/people/{cohort}/{people}.json"),
    output:
        "results/alignment/{name}/fits/{cohort}/{model}/{people}-{recipe}.json",
    log:
        "logs/alignment/{name}/fit/{cohort}/{model}/{people}-{recipe}.log",
    wildcard_constraints:
        model=one_of(alignment_plan.NETWORKS),
    conda:
        model_env
    threads: 1
    resources:
        mem_mb=growing(model_memory),
        runtime=growing(fit_minutes),
        gpu=model_gpus,
    params:
        script=script("fit_model"),
        job=job("fit_model", fit_job_settings),
    shell:
        RUN


# The other models have a rule of their own, so that a profile can keep them off the GPU nodes.
use rule fit_network as fit_model with:
    wildcard_constraints:
        model=one_of(["random", "memory", *ALIGNMENT.custom_models]),


rule collect_fits:
    """Every fit, with who was excluded."""
    input:
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/people/data",
        data_fits,
        RECORD,
    output:
        "results/alignment/{name}/fits.csv",
        "results/alignment/{name}/predictions.csv",
    log:
        "logs/alignment/{name}/collect_fits.log",
    wildcard_constraints:
        name=one_of(with_source("trials", "raw_logs", "osf", "simulate")),
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        script=script("collect_fits"),
        job=job("collect_fits", lambda wildcards: fit_recipes(wildcards.name)),
    shell:
        RUN_GATHER


rule select_models:
    """Winners by AIC and BIC, and Bayesian model selection."""
    input:
        "results/alignment/{name}/fits.csv",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/about.json",
        RECORD,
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
        runtime=growing(10),
    params:
        script=script("select_models"),
        job=job("select_models"),
    shell:
        RUN


rule check_models:
    """Verdicts on selection, luck, edges and predictions."""
    input:
        checked_tables,
        RECORD,
    output:
        "results/alignment/{name}/verdicts.csv",
    log:
        "logs/alignment/{name}/check_models.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        script=script("check_models"),
        job=job("check_models"),
    shell:
        RUN
