# The checked config, and what every rule shares.

import atexit
import gc
import sys

SCRIPTS = Path(workflow.basedir) / "scripts"
sys.path.insert(0, str(SCRIPTS))
sys.dont_write_bytecode = True
# A plan is many objects and little garbage, so collections during it and at the exit only cost.
gc.set_threshold(50_000)
atexit.register(gc.freeze)

from relatum.core.loading import watch
from relatum.pipeline.interrupts import handle_ctrl_c

handle_ctrl_c()  # before the slow imports
watch()

from relatum.core.schema import NAME
from relatum.core.wiring import env, one_of
from relatum.pipeline import console
from relatum.pipeline.adapters import checked, from_wildcards, growing, timing
from relatum.pipeline.datasets.chapters import extra_files
from relatum.pipeline.environment import uses_conda
from relatum.pipeline.hooks import Hooks
from relatum.pipeline.reruns import named_by_recipe
from relatum.pipeline.run import Run

THIS_RUN = checked(Run, config, uses_conda(workflow))
REPORT = THIS_RUN.report
minutes = timing(THIS_RUN.config.submission_hours)
HOOKS = checked(Hooks, workflow, THIS_RUN)

# A Path, which Snakemake does not record, so that moving the code re-runs nothing.
SCRIPT = SCRIPTS / "run_job.py"
# A rule with thousands of inputs would overflow a command line, so its job finds them itself.
RUN_GATHER = "python {params.script:q} {params.job:q} --log {log:q} --outputs {output:q}"
RUN = f"{RUN_GATHER} --inputs {{input:q}}"


wildcard_constraints:
    name=NAME,
    study=one_of(THIS_RUN.studies),
    scope=one_of(["", *(f"{study}/" for study in THIS_RUN.studies)]),
    figure="[a-z_0-9]+",
    key="(?:batch)?[0-9a-f_]+",
    recipe="[0-9a-f]+",
    revision=r"|\.[0-9a-f]+",


def own(*files):
    """These files of a data set. Its `home` is `datasets`, or the paper under which it stands."""
    return [f"results/{{home}}/{{name}}/{file}" for file in files]


def log_of(job):
    return f"logs/{{home}}/{{name}}/{job}.log"


def job_of(module, settings=""):
    """The job of a module's `main`, which is told this attribute of the data set's config."""
    return from_wildcards(DATASETS.step(module, settings))


def extra(name):
    chapters = [*THIS_RUN.studies.values(), THIS_RUN.studies["adaptation"].people]
    return from_wildcards(lambda: extra_files(chapters, name))


def of_experiment(*files):
    """These files of an experiment."""
    return [f"results/adaptation/{{name}}/{file}" for file in files]


def analysis(step, *settings, **named):
    """The job of a step that analyses an experiment."""
    return from_wildcards(ADAPTATION.step(step, *settings, **named))
