# Exclusions, the statistics of behaviour, and tables for a manuscript.


# Scores, and who is left out.
use rule step as exclude_participants with:
    input:
        own("trials.csv", "about.json"),
    output:
        own("participants.csv", "scores.csv", "cell_scores.csv", "exclusions.csv"),
    log:
        log_of("exclude_participants"),
    wildcard_constraints:
        name=DATASETS.with_trials,
    params:
        job=job_of("behaviour.exclusions", "screening"),


# The ANOVA and the other tests.
use rule step as analyse_behaviour with:
    input:
        own("trials.csv", "participants.csv", "scores.csv", "cell_scores.csv", "about.json"),
    output:
        own(
            "anova.csv",
            "not_in_anova.csv",
            "sensitivity.csv",
            "exclusions.txt",
            "tests.csv",
            "block_means.csv",
            "cell_means.csv",
            "cells.csv",
            "generalisation.csv",
        ),
    log:
        log_of("analyse_behaviour"),
    params:
        job=job_of("behaviour.analysis", "analysing"),


# Pairwise comparisons, simple effects and trends.
use rule step as follow_up with:
    input:
        own("participants.csv", "cell_scores.csv", "about.json"),
    output:
        own("follow_ups.csv"),
    log:
        log_of("follow_up"),
    params:
        job=job_of("behaviour.follow_ups"),


# Mixed logistic regressions on single trials.
use rule step as fit_mixed_models with:
    input:
        own("trials.csv", "participants.csv", "about.json"),
    output:
        own(
            "mixed/models.csv",
            "mixed/coefficients.csv",
            "mixed/tests.csv",
            "mixed/random.csv",
            "mixed/formulas.txt",
        ),
    log:
        log_of("fit_mixed_models"),
    resources:
        mem_mb=growing(2000),
        runtime=minutes(60),
    params:
        job=job_of("behaviour.mixed_models", "regressing"),


# Learning curves along any column.
use rule step as trace_curves with:
    input:
        own("trials.csv", "participants.csv", "about.json"),
    output:
        own("curves.csv"),
    log:
        log_of("trace_curves"),
    params:
        job=job_of("behaviour.curves", "rt_trim"),


# What was chosen on trials with no right answer.
use rule step as count_choices with:
    input:
        own("trials.csv", "participants.csv", "about.json"),
    output:
        own("choice_shares.csv"),
    log:
        log_of("count_choices"),
    params:
        job=job_of("behaviour.choice_shares"),


# One workbook, and LaTeX.
use rule step as export_tables with:
    input:
        from_wildcards(DATASETS.exported_tables),
    output:
        own("tables.xlsx", "tables.tex"),
    log:
        log_of("export_tables"),
    resources:
        mem_mb=growing(1000),
        runtime=minutes(20),
    params:
        job=from_wildcards(DATASETS.export_tables),
