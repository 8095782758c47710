# Study 2: exclusions, the statistics of behaviour, and tables for a manuscript.


rule exclude_participants:
    """Scores, and who is left out."""
    input:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/about.json",
    output:
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/scores.csv",
        "results/alignment/{name}/cell_scores.csv",
        "results/alignment/{name}/exclusions.csv",
    log:
        "logs/alignment/{name}/exclude_participants.log",
    wildcard_constraints:
        name=ALIGNMENT.with_trials,
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(ALIGNMENT.exclude_participants),
    shell:
        RUN


rule analyse_behaviour:
    """The ANOVA and the other tests."""
    input:
        "results/alignment/{name}/trials.csv",
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/scores.csv",
        "results/alignment/{name}/cell_scores.csv",
        "results/alignment/{name}/about.json",
    output:
        "results/alignment/{name}/anova.csv",
        "results/alignment/{name}/not_in_anova.csv",
        "results/alignment/{name}/sensitivity.csv",
        "results/alignment/{name}/exclusions.txt",
        "results/alignment/{name}/tests.csv",
        "results/alignment/{name}/block_means.csv",
        "results/alignment/{name}/cell_means.csv",
        "results/alignment/{name}/cells.csv",
        "results/alignment/{name}/generalisation.csv",
    log:
        "logs/alignment/{name}/analyse_behaviour.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(ALIGNMENT.analyse_behaviour),
    shell:
        RUN


rule follow_up:
    """Pairwise comparisons, simple effects and trends."""
    input:
        "results/alignment/{name}/participants.csv",
        "results/alignment/{name}/cell_scores.csv",
        "results/alignment/{name}/about.json",
    output:
        "results/alignment/{name}/follow_ups.csv",
    log:
        "logs/alignment/{name}/follow_up.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(ALIGNMENT.follow_up),
    shell:
        RUN


rule export_tables:
    """One workbook, its copy for the page, and LaTeX."""
    input:
        from_wildcards(ALIGNMENT.exported_tables),
    output:
        "results/alignment/{name}/tables.xlsx",
        "results/alignment/{name}/tables.tex",
        "results/alignment/{name}/page/tables.xlsx",
    log:
        "logs/alignment/{name}/export_tables.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(20),
    params:
        script=SCRIPT,
        job=from_wildcards(ALIGNMENT.export_tables),
    shell:
        RUN
