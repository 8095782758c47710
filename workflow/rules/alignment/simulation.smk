# Study 2: simulated people, for a cohort, recovery and power.


rule simulate_people:
    """The members of a simulated cohort who follow one model."""
    output:
        "results/alignment/{name}/simulated/cohort/{model}/{recipe}{revision}.json",
    log:
        "logs/alignment/{name}/simulate_people/{model}/{recipe}{revision}.log",
    conda:
        from_wildcards(MODELS.env)
    threads: 1
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(SIMULATION.cohort_effort, least=30),
        gpu=from_wildcards(MODELS.gpus),
    params:
        script=SCRIPT,
        job=from_wildcards(SIMULATION.simulate_people),
    shell:
        RUN


rule assemble_cohort:
    """A simulated cohort's trial table."""
    input:
        from_wildcards(SIMULATION.cohort_parts),
    output:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/reading.txt",
        "results/alignment/{name}/generating_parameters.csv",
    log:
        "logs/alignment/{name}/assemble_cohort.log",
    wildcard_constraints:
        name=ALIGNMENT.context.names_with("simulate"),
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(SIMULATION.assemble_cohort),
    shell:
        RUN


rule make_stimuli:
    """Monsters, maps and trial lists."""
    output:
        directory("results/alignment/{name}/stimuli"),
    log:
        "logs/alignment/{name}/make_stimuli.log",
    wildcard_constraints:
        name=ALIGNMENT.context.names_with("simulate", "collect"),
    conda:
        env("plot")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(SIMULATION.make_stimuli),
    shell:
        RUN


rule simulate_recovery:
    """One model's people, on the data set's own trial sequences."""
    input:
        ancient("results/alignment/{name}/people/data"),
    output:
        "results/alignment/{name}/simulated/recovery/{model}/{recipe}{revision}.json",
    log:
        "logs/alignment/{name}/simulate_recovery/{model}/{recipe}{revision}.log",
    conda:
        from_wildcards(MODELS.env)
    threads: 1
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(SIMULATION.recovery_effort, least=30),
        gpu=from_wildcards(MODELS.gpus),
    params:
        script=SCRIPT,
        job=from_wildcards(SIMULATION.simulate_recovery),
    shell:
        RUN


checkpoint list_simulated:
    """A file for every few of them, named by their trials."""
    input:
        from_wildcards(SIMULATION.recovery_people, checkpoints),
        "results/alignment/{name}/about.json",
    output:
        directory("results/alignment/{name}/people/from-{model}"),
    log:
        "logs/alignment/{name}/list_simulated/{model}.log",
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


rule assess_recovery:
    """The confusion matrix, and true against recovered parameters."""
    input:
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/people/data",
        from_wildcards(SIMULATION.recovery_fits, checkpoints),
    output:
        "results/alignment/{name}/recovery/fits.csv",
        "results/alignment/{name}/recovery/confusion.csv",
        "results/alignment/{name}/recovery/parameters.csv",
        "results/alignment/{name}/recovery/correlations.csv",
        "results/alignment/{name}/recovery/verdicts.csv",
    log:
        "logs/alignment/{name}/assess_recovery.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(SIMULATION.assess_recovery),
    shell:
        RUN_GATHER


rule assess_evidence_recovery:
    """The same by evidence, with the coverage of its intervals."""
    input:
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/recovery/confusion.csv",
        from_wildcards(SIMULATION.recovery_weighings, checkpoints),
    output:
        "results/alignment/{name}/recovery/evidence.csv",
        "results/alignment/{name}/recovery/evidence_confusion.csv",
        "results/alignment/{name}/recovery/coverage.csv",
        "results/alignment/{name}/recovery/evidence_verdicts.csv",
    log:
        "logs/alignment/{name}/assess_evidence_recovery.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(SIMULATION.assess_evidence_recovery),
    shell:
        RUN_GATHER


rule simulate_power:
    """A batch of simulated experiments at the largest sample size."""
    output:
        "results/alignment/{name}/power/batches/{model}/{recipe}_{batch}{revision}.json",
    log:
        "logs/alignment/{name}/simulate_power/{model}/{recipe}_{batch}{revision}.log",
    conda:
        from_wildcards(MODELS.env)
    threads: 1
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(SIMULATION.power_effort, least=60),
        gpu=from_wildcards(MODELS.gpus),
    params:
        script=SCRIPT,
        job=from_wildcards(SIMULATION.simulate_power),
    shell:
        RUN


rule estimate_power:
    """The share of them that is significant, by sample size."""
    input:
        from_wildcards(SIMULATION.power_batches),
    output:
        "results/alignment/{name}/power/power.csv",
        "results/alignment/{name}/power/verdicts.csv",
    log:
        "logs/alignment/{name}/estimate_power.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(60),
    params:
        script=SCRIPT,
        job=from_wildcards(SIMULATION.estimate_power),
    shell:
        RUN
