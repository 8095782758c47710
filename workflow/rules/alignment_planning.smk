# Study 2: recovery and power, both on simulated people.


checkpoint simulate_recovery:
    """One model's people, on the data set's own trial sequences."""
    input:
        "results/alignment/{name}/people/data",
        RECORD,
    output:
        directory("results/alignment/{name}/people/from-{model}"),
    log:
        "logs/alignment/{name}/simulate_recovery/{model}.log",
    conda:
        model_env
    threads: 1
    resources:
        mem_mb=growing(model_memory),
        runtime=growing(30),
        gpu=model_gpus,
    params:
        script=script("simulate_recovery"),
        job=job("simulate_recovery", recovery_settings),
    shell:
        RUN


rule assess_recovery:
    """The confusion matrix, and true against recovered parameters."""
    input:
        "results/alignment/{name}/about.json",
        "results/alignment/{name}/people/data",
        recovery_fits,
        RECORD,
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
        runtime=growing(10),
    params:
        script=script("assess_recovery"),
        job=job("assess_recovery", lambda wildcards: fit_recipes(wildcards.name, False)),
    shell:
        RUN_GATHER


rule simulate_power:
    """A batch of simulated experiments at the largest sample size."""
    output:
        "results/alignment/{name}/power/batches/{model}/{recipe}_{batch}.json",
    log:
        "logs/alignment/{name}/simulate_power/{model}/{recipe}_{batch}.log",
    conda:
        model_env
    threads: 1
    resources:
        mem_mb=growing(model_memory),
        runtime=growing(60),
        gpu=model_gpus,
    params:
        script=script("simulate_power"),
        job=job("simulate_power", power_job_settings),
    shell:
        RUN


rule estimate_power:
    """The share of them that is significant, by sample size."""
    input:
        power_batches,
        RECORD,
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
        runtime=growing(60),
    params:
        script=script("estimate_power"),
        job=job("estimate_power", lambda wildcards: DATASETS[wildcards.name]["power"]),
    shell:
        RUN
