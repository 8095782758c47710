# The study in a browser, and what it collects. No rule names a collected file, so none can
# remove one.


rule bundle_experiment:
    """The script, from its source and the pinned packages."""
    output:
        "results/alignment/_shared/script/{key}/experiment.js",
        "results/alignment/_shared/script/{key}/experiment.css",
        "results/alignment/_shared/script/{key}/LICENSES.txt",
    log:
        "logs/alignment/_shared/bundle_experiment/{key}.log",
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


rule build_experiment:
    """A static site, and an archive for JATOS."""
    input:
        from_wildcards(COLLECTION.script),
    output:
        directory("results/alignment/{name}/experiment"),
    log:
        "logs/alignment/{name}/build_experiment.log",
    wildcard_constraints:
        name=ALIGNMENT.context.names_with("collect"),
    conda:
        env("plot")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(COLLECTION.build_experiment),
    shell:
        RUN


rule read_collected:
    """All that has been collected so far."""
    output:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/reading.txt",
        "results/alignment/{name}/sessions.csv",
        "results/alignment/{name}/displays.csv",
        "results/alignment/{name}/clicks.csv",
    log:
        "logs/alignment/{name}/read_collected.log",
    wildcard_constraints:
        name=ALIGNMENT.context.names_with("collect"),
    priority: 1
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(COLLECTION.read_collected),
    shell:
        RUN


rule export_psych_ds:
    """The cleaned data and a codebook, ready to share."""
    input:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/sessions.csv",
        "results/alignment/{name}/displays.csv",
        "results/alignment/{name}/clicks.csv",
    output:
        directory("results/alignment/{name}/psych-ds"),
    log:
        "logs/alignment/{name}/export_psych_ds.log",
    wildcard_constraints:
        name=ALIGNMENT.context.names_with("collect"),
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(COLLECTION.export_psych_ds),
    shell:
        RUN
