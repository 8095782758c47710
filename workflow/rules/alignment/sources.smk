# Study 2: each kind of source. A data set's name decides which of these rules makes its table.


rule read_trials:
    """Check the user's own trials. It goes first, so that a wrong file stops a run early."""
    output:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/reading.txt",
    log:
        "logs/alignment/{name}/read_trials.log",
    wildcard_constraints:
        name=ALIGNMENT.context.names_with("trials"),
    priority: 1
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(SOURCES.read_trials),
    shell:
        RUN


rule fetch_osf:
    """Download the three raw files."""
    output:
        "results/alignment/{name}/downloads/{node}/all_assignments.csv",
        "results/alignment/{name}/downloads/{node}/all_events.csv",
        "results/alignment/{name}/downloads/{node}/all_maps.csv",
        "results/alignment/{name}/downloads/{node}/fetched.csv",
    log:
        "logs/alignment/{name}/fetch_osf/{node}.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=minutes(30),
    params:
        script=SCRIPT,
        job=from_wildcards(SOURCES.fetch_osf),
    shell:
        RUN


rule import_raw_logs:
    """Read the authors' raw files."""
    input:
        from_wildcards(SOURCES.downloaded),
    output:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/reading.txt",
    log:
        "logs/alignment/{name}/import_raw_logs.log",
    wildcard_constraints:
        name=ALIGNMENT.context.names_with("raw_logs", "osf"),
    priority: 1
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(SOURCES.import_raw_logs),
    shell:
        RUN


rule download_fits:
    """Download a table of fits."""
    output:
        "results/alignment/{name}/downloads/{sha256}.csv",
    log:
        "logs/alignment/{name}/download_fits/{sha256}.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(SOURCES.download_fits),
    shell:
        RUN


rule import_fits:
    """Read finished fits, ours or the authors'."""
    input:
        from_wildcards(SOURCES.downloaded),
    output:
        "results/alignment/{name}/fits.csv",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/about.json",
    log:
        "logs/alignment/{name}/import_fits.log",
    wildcard_constraints:
        name=ALIGNMENT.context.names_with("fits"),
    priority: 1
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(SOURCES.import_fits),
    shell:
        RUN
