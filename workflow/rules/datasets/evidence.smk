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


# Winners, the models' shares, their predictions, and the prior's part in it.
use rule gathering_step as compare_evidence with:
    input:
        own(
            "evidence.csv",
            "fits.csv",
            "scores.csv",
            "about.json",
            "participants.csv",
            "people/data",
        ),
        from_wildcards(EVIDENCE.data_weighings, checkpoints),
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
            "evidence/verdicts.csv",
        ),
    log:
        log_of("compare_evidence"),
    resources:
        mem_mb=growing(2000),
        runtime=minutes(30),
    params:
        job=from_wildcards(EVIDENCE.compare_evidence),


# Each parameter's population mean by condition, from a hierarchical model.
use rule gathering_step as estimate_population with:
    input:
        own("evidence/shares.csv", "about.json", "participants.csv", "people/data"),
        from_wildcards(EVIDENCE.data_weighings, checkpoints),
    output:
        own("evidence/population.csv"),
    log:
        log_of("estimate_population"),
    resources:
        mem_mb=growing(2000),
        runtime=minutes(60),
    params:
        job=from_wildcards(EVIDENCE.estimate_population),
