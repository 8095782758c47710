# Compiling, once on a machine, ahead of the jobs that train, fit or simulate.

from relatum.core.wiring import COMPILED
from relatum.pipeline.reruns import NAMED_BY_RECIPE

COMPILING = THIS_RUN.compiling


rule compile_kernels:
    """It starts first, and work that needs no kernel goes on beside it."""
    output:
        temp(f"{COMPILED}/{{kernels}}-{{key}}"),
    log:
        "logs/compile_kernels/{kernels}-{key}.log",
    priority: 1
    conda:
        from_wildcards(COMPILING.env)
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=minutes(10),
    params:
        script=SCRIPT,
        job=from_wildcards(COMPILING.compile_kernels),
    shell:
        RUN


# Only the rules of stored results can take an input that comes and goes: any other would run again.
# A cluster's job reads this file too, perhaps on another processor, and awaits nothing.
if workflow.is_main_process:
    for name, estimate in THIS_RUN.estimates().items():
        if name in NAMED_BY_RECIPE:
            user = workflow.get_rule(name)
            user.set_input(ancient(COMPILING.awaited(user.output[0], from_wildcards(estimate))))
