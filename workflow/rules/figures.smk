# One rule draws every figure that a study declares.


rule draw_figure:
    input:
        from_wildcards(REPORT.figure_tables),
    output:
        report(
            "results/{study}/{name}/figures/{figure}.png",
            caption="../report/figure.rst",
            category="{study}",
            subcategory="{name}",
            labels={"figure": "{figure}"},
        ),
        "results/{study}/{name}/figures/{figure}.pdf",
        "results/{study}/{name}/figures/{figure}.csv",
        "results/{study}/{name}/figures/page/{figure}.json",
    log:
        "logs/{study}/{name}/draw_figure/{figure}.log",
    conda:
        env("plot")
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes(5),
    params:
        script=SCRIPT,
        job=from_wildcards(REPORT.draw_figure),
        caption=from_wildcards(REPORT.caption),
    shell:
        RUN
