# The study in a browser, and what it collects. No rule names a collected file, so none can
# remove one.


# Only the host of the server may open its database.
localrules:
    build_experiment,
    read_collected,


rule bundle_experiment:
    """The script, from its source and the pinned packages."""
    output:
        "results/{home}/_shared/script/{key}/experiment.js",
        "results/{home}/_shared/script/{key}/experiment.css",
        "results/{home}/_shared/script/{key}/LICENSES.txt",
    log:
        "logs/{home}/_shared/bundle_experiment/{key}.log",
    conda:
        env("node")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(COLLECTION.bundle_experiment),
    shell:
        RUN


# A static site, and an archive for JATOS.
use rule step as build_experiment with:
    input:
        from_wildcards(COLLECTION.script),
    output:
        directory("results/{home}/{name}/experiment"),
    log:
        log_of("build_experiment"),
    wildcard_constraints:
        name=one_of(COLLECTION.names),
    conda:
        env("plot")
    params:
        job=from_wildcards(COLLECTION.build_experiment),


# The trial lists of a task from a table, for simulated people to take.
use rule step as plan_trials with:
    output:
        own("template/trials.csv", "template/about.json", "template/reading.txt"),
    log:
        log_of("plan_trials"),
    wildcard_constraints:
        name=one_of(COLLECTION.from_tables),
    priority: 1
    params:
        job=from_wildcards(COLLECTION.plan_trials),


# All that has been collected so far.
use rule step as read_collected with:
    output:
        own("trials.csv", "about.json", "reading.txt"),
        own("sessions.csv", "displays.csv", "clicks.csv", "answers.csv"),
    log:
        log_of("read_collected"),
    wildcard_constraints:
        name=DATASETS.context.names_with("collect"),
    priority: 1
    params:
        job=from_wildcards(COLLECTION.read_collected),


# The cleaned data and a codebook, ready to share.
use rule step as export_psych_ds with:
    input:
        own("trials.csv", "participants.csv", "sessions.csv", "displays.csv", "clicks.csv"),
    output:
        directory("results/{home}/{name}/psych-ds"),
    log:
        log_of("export_psych_ds"),
    wildcard_constraints:
        name=DATASETS.context.names_with("collect"),
    params:
        job=from_wildcards(COLLECTION.export_psych_ds),
