# Simulated people, for a cohort, recovery and power.


checkpoint list_templates:
    """The trial sequences that a simulated cohort takes."""
    input:
        own("template/trials.csv", "template/about.json"),
    output:
        own("template/templates.json"),
    log:
        log_of("list_templates"),
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        home=HOME,
        job=from_wildcards(SIMULATION.list_templates),
    shell:
        RUN


# The members of a simulated cohort who follow one model.
use rule step as simulate_people with:
    input:
        ancient(from_wildcards(SIMULATION.cohort_templates)),
    output:
        own("simulated/cohort/{model}/{recipe}{revision}.json"),
    log:
        log_of("simulate_people/{model}/{recipe}{revision}"),
    conda:
        from_wildcards(MODELS.env)
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(SIMULATION.cohort_effort, least=30),
        gpu=from_wildcards(MODELS.gpus),
    params:
        job=from_wildcards(SIMULATION.simulate_people),


# A simulated cohort's trial table.
use rule step as assemble_cohort with:
    input:
        from_wildcards(SIMULATION.cohort_inputs, checkpoints),
    output:
        own("trials.csv", "about.json", "reading.txt", "generating_parameters.csv"),
    log:
        log_of("assemble_cohort"),
    wildcard_constraints:
        name=DATASETS.context.names_with("simulate"),
    params:
        job=from_wildcards(SIMULATION.assemble_cohort),


# Monsters, maps and trial lists.
use rule step as make_stimuli with:
    output:
        directory("results/{home}/{name}/stimuli"),
    log:
        log_of("make_stimuli"),
    wildcard_constraints:
        name=one_of(DATASETS.context.with_design()),
    conda:
        env("plot")
    params:
        job=from_wildcards(SIMULATION.make_stimuli),


# One model's people, on the data set's own trial sequences.
use rule step as simulate_recovery with:
    input:
        ancient("results/{home}/{name}/people/data"),
    output:
        own("simulated/recovery/{model}/{recipe}{revision}.json"),
    log:
        log_of("simulate_recovery/{model}/{recipe}{revision}"),
    conda:
        from_wildcards(MODELS.env)
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(SIMULATION.recovery_effort, least=30),
        gpu=from_wildcards(MODELS.gpus),
    params:
        job=from_wildcards(SIMULATION.simulate_recovery),


checkpoint list_simulated:
    """A file for every few of them, named by their trials."""
    input:
        from_wildcards(SIMULATION.recovery_people, checkpoints),
        own("people/data"),
    output:
        directory("results/{home}/{name}/people/from-{model}"),
    log:
        log_of("list_simulated/{model}"),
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


# The confusion matrix, and true against recovered parameters.
use rule gathering_step as assess_recovery with:
    input:
        own("about.json", "people/data"),
        from_wildcards(SIMULATION.recovery_fits, checkpoints),
    output:
        own(
            "recovery/fits.csv",
            "recovery/confusion.csv",
            "recovery/parameters.csv",
            "recovery/correlations.csv",
            "recovery/verdicts.csv",
        ),
    log:
        log_of("assess_recovery"),
    params:
        job=from_wildcards(SIMULATION.assess_recovery),


# The same by evidence, with the coverage of its intervals.
use rule gathering_step as assess_evidence_recovery with:
    input:
        own("about.json", "recovery/confusion.csv"),
        from_wildcards(SIMULATION.recovery_weighings, checkpoints),
    output:
        own(
            "recovery/evidence.csv",
            "recovery/evidence_confusion.csv",
            "recovery/coverage.csv",
            "recovery/evidence_verdicts.csv",
        ),
    log:
        log_of("assess_evidence_recovery"),
    params:
        job=from_wildcards(SIMULATION.assess_evidence_recovery),


checkpoint describe_design:
    """The ANOVA's design, and the trial sequences of those who are in it."""
    input:
        from_wildcards(SIMULATION.design_inputs),
    output:
        own("power/design.json"),
    log:
        log_of("describe_design"),
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        home=HOME,
        job=from_wildcards(SIMULATION.describe_design),
    shell:
        RUN


# A batch of simulated studies at the largest sample size.
use rule step as simulate_power with:
    input:
        ancient(from_wildcards(SIMULATION.power_templates)),
    output:
        own("power/batches/{model}/{recipe}_{batch}{revision}.json"),
    log:
        log_of("simulate_power/{model}/{recipe}_{batch}{revision}"),
    conda:
        from_wildcards(MODELS.env)
    resources:
        mem_mb=growing(MODELS.memory),
        runtime=minutes(SIMULATION.power_effort, least=60),
        gpu=from_wildcards(MODELS.gpus),
    params:
        job=from_wildcards(SIMULATION.simulate_power),


# The share of them that is significant, by sample size.
use rule step as estimate_power with:
    input:
        from_wildcards(SIMULATION.power_batches, checkpoints),
        from_wildcards(SIMULATION.power_templates),
    output:
        own("power/power.csv", "power/verdicts.csv"),
    log:
        log_of("estimate_power"),
    resources:
        mem_mb=growing(1000),
        runtime=minutes(60),
    params:
        job=from_wildcards(SIMULATION.estimate_power),
