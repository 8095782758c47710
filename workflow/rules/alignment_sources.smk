# Study 2: each kind of source. A data set's name decides which of these rules makes its table.


rule read_trials:
    """Check the user's own trials. It goes first, so that a wrong file stops a run early."""
    input:
        RECORD,
    output:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
    log:
        "logs/alignment/{name}/read_trials.log",
    wildcard_constraints:
        name=one_of(with_source("trials")),
    priority: 1
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        script=script("read_trials"),
        job=job("read_trials", source_settings),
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
        runtime=growing(30),
    params:
        script=script("fetch_osf"),
        job=job("fetch_osf", osf_settings),
    shell:
        RUN


rule import_raw_logs:
    """Read the authors' raw files."""
    input:
        downloaded,
        RECORD,
    output:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
    log:
        "logs/alignment/{name}/import_raw_logs.log",
    wildcard_constraints:
        name=one_of(with_source("raw_logs", "osf")),
    priority: 1
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        script=script("import_raw_logs"),
        job=job("import_raw_logs", source_settings),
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
        runtime=growing(10),
    params:
        script=script("download_fits"),
        job=job("download_fits", settings_of("fits", "sha256")),
    shell:
        RUN


rule import_fits:
    """Read finished fits, ours or the authors'."""
    input:
        downloaded,
        RECORD,
    output:
        "results/alignment/{name}/fits.csv",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/about.json",
    log:
        "logs/alignment/{name}/import_fits.log",
    wildcard_constraints:
        name=one_of(with_source("fits")),
    priority: 1
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        script=script("import_fits"),
        job=job("import_fits", source_settings),
    shell:
        RUN


rule simulate_people:
    """The members of a simulated cohort who follow one model."""
    input:
        RECORD,
    output:
        "results/alignment/{name}/simulated/{model}.json",
    log:
        "logs/alignment/{name}/simulate_people/{model}.log",
    conda:
        model_env
    threads: 1
    resources:
        mem_mb=growing(model_memory),
        runtime=growing(30),
        gpu=model_gpus,
    params:
        script=script("simulate_people"),
        job=job("simulate_people", simulation_settings),
    shell:
        RUN


rule assemble_cohort:
    """A simulated cohort's trial table."""
    input:
        cohort_parts,
        RECORD,
    output:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/generating_parameters.csv",
    log:
        "logs/alignment/{name}/assemble_cohort.log",
    wildcard_constraints:
        name=one_of(with_source("simulate")),
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        script=script("assemble_cohort"),
        job=job("assemble_cohort", cohort_settings),
    shell:
        RUN


rule make_stimuli:
    """Monsters, maps and trial lists."""
    input:
        RECORD,
    output:
        directory("results/alignment/{name}/stimuli"),
    log:
        "logs/alignment/{name}/make_stimuli.log",
    wildcard_constraints:
        name=one_of(with_source("simulate")),
    conda:
        env("plot")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        script=script("make_stimuli"),
        job=job("make_stimuli", stimulus_settings),
    shell:
        RUN
