from snakemake.utils import min_version

min_version("9.27")

# A --configfile stands alone; the demo applies only without one.
if not workflow.overwrite_configfiles:

    configfile: str(Path(workflow.basedir) / "config/config.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/adaptation_inputs.smk"
include: "workflow/rules/alignment_inputs.smk"
include: "workflow/rules/model_inputs.smk"
include: "workflow/rules/figure_inputs.smk"
include: "workflow/rules/report_inputs.smk"
include: "workflow/rules/console.smk"
include: "workflow/rules/adaptation.smk"
include: "workflow/rules/alignment_sources.smk"
include: "workflow/rules/alignment_behaviour.smk"
include: "workflow/rules/alignment_models.smk"
include: "workflow/rules/alignment_planning.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


# A cluster's compute nodes may have no network.
localrules:
    fetch_osf,
    download_fits,


rule all:
    default_target: True
    input:
        "results/report.html",


rule adaptation:
    input:
        ["results/adaptation/report.html"] if adaptation_results() else [],


rule alignment:
    input:
        ["results/alignment/report.html"] if alignment_results() else [],


rule stimuli:
    input:
        extra_target("stimuli"),


rule recovery:
    input:
        extra_target("recovery"),


rule power:
    input:
        extra_target("power"),


onstart:
    stop_polling()


onsuccess:
    announce_results()
