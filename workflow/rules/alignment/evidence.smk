# Study 2: each model's evidence, and what it says of the group.


rule weigh_network:
    """A network model's evidence for one participant. The file's name has the digests of both."""
    input:
        ancient(from_wildcards(EVIDENCE.jobs.inputs)),
    output:
        "results/alignment/{name}/weighings/{cohort}/{model}/{key}-{recipe}{revision}.json",
    log:
        "logs/alignment/{name}/weigh/{cohort}/{model}/{key}-{recipe}{revision}.log",
    wildcard_constraints:
        model=MODELS.networks,
    conda:
        from_wildcards(EVIDENCE.models.env)
    threads: 1
    resources:
        mem_mb=growing(EVIDENCE.models.memory),
        runtime=minutes(EVIDENCE.jobs.minutes),
        gpu=from_wildcards(EVIDENCE.models.gpus),
    params:
        script=SCRIPT,
        job=from_wildcards(EVIDENCE.weigh_model),
    shell:
        RUN


use rule weigh_network as weigh_model with:
    wildcard_constraints:
        model=MODELS.others,


rule collect_evidence:
    """Everyone's evidence and posteriors, with their diagnostics."""
    input:
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/people/data",
        from_wildcards(EVIDENCE.data_weighings, checkpoints),
    output:
        "results/alignment/{name}/evidence.csv",
        "results/alignment/{name}/posteriors.csv",
    log:
        "logs/alignment/{name}/collect_evidence.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(EVIDENCE.collect_evidence),
    shell:
        RUN_GATHER


rule compare_evidence:
    """Winners, the models' shares, their predictions, and the prior's part in it."""
    input:
        "results/alignment/{name}/evidence.csv",
        "results/alignment/{name}/fits.csv",
        "results/alignment/{name}/scores.csv",
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/people/data",
        from_wildcards(EVIDENCE.data_weighings, checkpoints),
    output:
        "results/alignment/{name}/evidence/winners.csv",
        "results/alignment/{name}/evidence/shares.csv",
        "results/alignment/{name}/evidence/share_differences.csv",
        "results/alignment/{name}/evidence/share_test.csv",
        "results/alignment/{name}/evidence/prior_check.csv",
        "results/alignment/{name}/evidence/held_out.csv",
        "results/alignment/{name}/evidence/prediction.csv",
        "results/alignment/{name}/evidence/predictive.csv",
        "results/alignment/{name}/evidence/verdicts.csv",
    log:
        "logs/alignment/{name}/compare_evidence.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(30),
    params:
        script=SCRIPT,
        job=from_wildcards(EVIDENCE.compare_evidence),
    shell:
        RUN_GATHER


rule estimate_population:
    """Each parameter's population mean by condition, from a hierarchical model."""
    input:
        "results/alignment/{name}/evidence/shares.csv",
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/people/data",
        from_wildcards(EVIDENCE.data_weighings, checkpoints),
    output:
        "results/alignment/{name}/evidence/population.csv",
    log:
        "logs/alignment/{name}/estimate_population.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(60),
    params:
        script=SCRIPT,
        job=from_wildcards(EVIDENCE.estimate_population),
    shell:
        RUN_GATHER
