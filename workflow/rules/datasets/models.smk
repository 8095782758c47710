# Fits, and selection among them.


checkpoint list_participants:
    """A file for each person who can be fitted, named by their trials."""
    input:
        own("trials.csv", "about.json"),
    output:
        directory("results/{home}/{name}/people/data"),
    log:
        log_of("list_participants"),
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        home=HOME,
        job=from_wildcards(FITS.list_participants),
    shell:
        RUN


# Fit a network model to one participant or batch. The file's name has the digests of both.
use rule step as fit_network with:
    input:
        ancient(from_wildcards(FITS.jobs.inputs)),
    output:
        own("fits/{cohort}/{model}/{key}-{recipe}{revision}.json"),
    log:
        log_of("fit/{cohort}/{model}/{key}-{recipe}{revision}"),
    wildcard_constraints:
        model=MODELS.networks,
    conda:
        from_wildcards(MODELS.env)
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(FITS.jobs.minutes),
        gpu=from_wildcards(MODELS.gpus),
    params:
        job=from_wildcards(FITS.fit_model),


# The other models have a rule of their own, so that a profile can keep them off the GPU nodes.
use rule fit_network as fit_model with:
    wildcard_constraints:
        model=MODELS.others,


# Every fit, with who was excluded.
use rule gathering_step as collect_fits with:
    input:
        own("about.json", "participants.csv", "people/data"),
        from_wildcards(FITS.data_fits, checkpoints),
    output:
        own("fits.csv", "predictions.csv"),
    log:
        log_of("collect_fits"),
    wildcard_constraints:
        name=DATASETS.with_trials,
    params:
        job=from_wildcards(FITS.collect_fits),


# A step model's values on each trial, at everyone's fitted parameters.
use rule gathering_step as trace_model with:
    input:
        own("people/data"),
        from_wildcards(FITS.model_fits, checkpoints),
    output:
        own("latents/{model}.json"),
    log:
        log_of("trace/{model}"),
    conda:
        from_wildcards(MODELS.env)
    params:
        job=from_wildcards(FITS.trace_model),


# Those of every step model, by participant and trial.
use rule step as collect_latents with:
    input:
        own("trials.csv", "about.json", "people/data"),
        from_wildcards(FITS.traces, checkpoints),
    output:
        own("latents.csv"),
    log:
        log_of("collect_latents"),
    params:
        job=job_of("modelling.estimation.latent_table"),


# Winners by AIC and BIC, and Bayesian model selection.
use rule step as select_models with:
    input:
        own("fits.csv", "participants.csv", "about.json"),
    output:
        own("best_models.csv", "selection.csv", "selection_tests.csv", "edges.csv"),
    log:
        log_of("select_models"),
    params:
        job=job_of("modelling.selection.winners"),


# Verdicts on selection, refitting noise, edges and predictions.
use rule step as check_models with:
    input:
        from_wildcards(DATASETS.checked_tables),
    output:
        own("verdicts.csv"),
    log:
        log_of("check_models"),
    params:
        job=from_wildcards(FITS.check_models),
