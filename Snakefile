from snakemake.utils import min_version

min_version("9.27.2")

# A --configfile stands alone; the demo applies only without one.
if not workflow.overwrite_configfiles:

    configfile: str(Path(workflow.basedir) / "config/config.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/adaptation/study.smk"
include: "workflow/rules/datasets/targets.smk"
include: "workflow/rules/compile.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        "results/report.html",


if workflow.is_main_process:
    for line in checked(console.opening, THIS_RUN):
        logger.info(line)


onsuccess:
    HOOKS.end(succeeded=True)


onerror:
    HOOKS.end(succeeded=False)
