# Each model's evidence, and what it says of the group.


# A network model's evidence for one participant. The file's name has the digests of both.
use rule step as weigh_network with:
    input:
        ancient(from_wildcards(EVIDENCE.jobs.inputs)),
    output:
        own("weighings/{cohort}/{model}/{key}-{recipe}{revision}.json"),
    log:
        log_of("weigh/{cohort}/{model}/{key}-{recipe}{revision}"),
    wildcard_constraints:
        model=MODELS.networks,
    conda:
        from_wildcards(EVIDENCE.models.env)
    resources:
        mem_mb=growing(EVIDENCE.models.memory),
        runtime=minutes(EVIDENCE.jobs.minutes),
        gpu=from_wildcards(EVIDENCE.models.gpus),
    params:
        job=from_wildcards(EVIDENCE.weigh_model),


use rule weigh_network as weigh_model with:
    wildcard_constraints:
        model=MODELS.others,


# Everyone's evidence and posteriors, with their diagnostics.
use rule gathering_step as collect_evidence with:
    input:
        own("about.json", "participants.csv", "people/data"),
        from_wildcards(EVIDENCE.data_weighings, checkpoints),
    output:
        own("evidence.csv", "posteriors.csv"),
    log:
        log_of("collect_evidence"),
    params:
        job=from_wildcards(EVIDENCE.collect_evidence),


# Who counts in the hierarchical model, with their factors and covariates.
use rule step as plan_hierarchy with:
    input:
        own("evidence.csv", "participants.csv", "trials.csv", "about.json"),
    output:
        own("samples/design.json"),
    log:
        log_of("plan_hierarchy"),
    params:
        job=from_wildcards(EVIDENCE.plan_hierarchy),


# One model's population, as if everyone followed it.
use rule gathering_step as sample_alone with:
    input:
        own("samples/design.json", "people/data"),
        from_wildcards(EVIDENCE.model_weighings, checkpoints),
    output:
        own("samples/alone/{model}.npz"),
    log:
        log_of("sample/{model}"),
    conda:
        from_wildcards(EVIDENCE.models.env)
    resources:
        mem_mb=growing(3000),
        runtime=minutes(EVIDENCE.minutes_alone),
        gpu=from_wildcards(EVIDENCE.models.gpus),
    params:
        job=from_wildcards(EVIDENCE.sample_alone),


# The models' shares, and the population of each one's followers.
use rule gathering_step as sample_together with:
    input:
        own("samples/design.json", "people/data"),
        from_wildcards(EVIDENCE.samples_alone, checkpoints),
    output:
        own("samples/together.npz"),
    log:
        log_of("sample_together"),
    conda:
        env("compiled")
    resources:
        mem_mb=growing(3000),
        runtime=minutes(EVIDENCE.minutes_together),
    params:
        job=from_wildcards(EVIDENCE.sample_together),


# The choices of learners from each person's posterior, for the predictive checks.
use rule sample_alone as replicate_choices with:
    input:
        own("samples/alone/{model}.npz", "people/data"),
    output:
        own("replicates/{model}.npz"),
    log:
        log_of("replicate/{model}"),
    params:
        job=from_wildcards(EVIDENCE.replicate_choices),


# Winners, the models' shares, their predictions, and the prior's part in it.
use rule gathering_step as compare_evidence with:
    input:
        own(
            "evidence.csv",
            "samples/together.npz",
            "fits.csv",
            "scores.csv",
            "trials.csv",
            "about.json",
            "participants.csv",
            "people/data",
        ),
        from_wildcards(EVIDENCE.data_weighings, checkpoints),
        from_wildcards(EVIDENCE.replicates, checkpoints),
    output:
        own(
            "evidence/winners.csv",
            "evidence/shares.csv",
            "evidence/share_differences.csv",
            "evidence/share_test.csv",
            "evidence/prior_check.csv",
            "evidence/held_out.csv",
            "evidence/prediction.csv",
            "evidence/predictive.csv",
            "evidence/predictive_curves.csv",
            "evidence/verdicts.csv",
        ),
    log:
        log_of("compare_evidence"),
    resources:
        mem_mb=growing(2000),
        runtime=minutes(30),
    params:
        job=from_wildcards(EVIDENCE.compare_evidence),


# The populations' means, each person's pooled values, and the effects on parameters.
use rule gathering_step as estimate_population with:
    input:
        own("samples/together.npz", "about.json", "participants.csv", "people/data"),
        from_wildcards(EVIDENCE.data_weighings, checkpoints),
    output:
        own("evidence/population.csv", "evidence/pooled.csv", "evidence/effects.csv"),
    log:
        log_of("estimate_population"),
    resources:
        mem_mb=growing(2000),
        runtime=minutes(60),
    params:
        job=from_wildcards(EVIDENCE.estimate_population),
