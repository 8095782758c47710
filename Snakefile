from snakemake.utils import min_version

min_version("9.27")

# A --configfile stands alone; the demo applies only without one.
if not workflow.overwrite_configfiles:

    configfile: str(Path(workflow.basedir) / "config/config.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/adaptation_inputs.smk"
include: "workflow/rules/figure_inputs.smk"
include: "workflow/rules/adaptation.smk"
include: "workflow/rules/figures.smk"


rule adaptation:
    input:
        adaptation_results(),
