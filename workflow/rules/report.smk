# The scorecard and the page: of the whole run, or of one study.


rule judge_claims:
    """Hold each published claim against this run."""
    input:
        from_wildcards(REPORT.claim_tables),
    output:
        "results/{scope}replication.csv",
    log:
        "logs/{scope}judge_claims.log",
    conda:
        env("tables")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(REPORT.judge_claims),
    shell:
        RUN_GATHER


rule write_report:
    """One page that works offline."""
    input:
        "results/{scope}replication.csv",
        from_wildcards(REPORT.reported_files),
    output:
        "results/{scope}report.html",
    log:
        "logs/{scope}write_report.log",
    conda:
        env("plot")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(REPORT.write_report),
    shell:
        RUN_GATHER
