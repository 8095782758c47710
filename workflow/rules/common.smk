# The checked config, and what every rule shares.

import json
import os
import sys
from pathlib import Path

import yaml

ROOT = Path(workflow.basedir)
SCRIPTS = ROOT / "scripts"

# Jobs run the Python that runs Snakemake (unless conda puts its own first), and nothing is
# written beside the code.
os.environ.update(
    PATH=os.pathsep.join([str(Path(sys.executable).parent), os.getenv("PATH", os.defpath)]),
    PYTHONDONTWRITEBYTECODE="1",
)
sys.path.insert(0, str(SCRIPTS))
sys.dont_write_bytecode = True

from relatum.config import load_config
from relatum.digests import code_digest, digest, module_path
from relatum.errors import InputError
from relatum.schema import NAME
from relatum.stored import read_stored


def checked(function, *args):
    """Stop with the bare message if the user's input is at fault."""
    try:
        return function(*args)
    except InputError as error:
        sys.exit(f"relatum: {error}")


CONFIG = checked(load_config, config)
FIGURES = yaml.safe_load((ROOT / "workflow/report/figures.yaml").read_text(encoding="utf-8"))

# Shards and fits are named by their digests, so they cannot go stale. Every other result relies
# on Snakemake's record of its params. This file is an input to those rules and lives with that
# record: if the record is lost, the file is made anew and they all run again.
RECORD = ".snakemake/relatum-record"
if not Path(RECORD).exists():
    Path(RECORD).parent.mkdir(exist_ok=True)
    Path(RECORD).touch()

# A rule with thousands of inputs would overflow a command line, so its script finds them itself.
RUN_GATHER = "python {params.script:q} {params.job:q} --log {log:q} --outputs {output:q}"
RUN = f"{RUN_GATHER} --inputs {{input:q}}"


wildcard_constraints:
    name=NAME,
    model=NAME,
    cohort=NAME,
    node="[A-Za-z0-9]+",
    sha256="[0-9a-f]{64}",
    scope="|adaptation/|alignment/",
    study="adaptation|alignment",
    figure="[a-z_]+",
    batch="[0-9a-f-]+",
    shard="[0-9a-f-]+",
    people="[0-9a-f]+",
    recipe="[0-9a-f]+",


def script(name):
    """A Path, which Snakemake does not record, so that moving the code re-runs nothing."""
    return SCRIPTS / f"{name}.py"


def code(name, *modules):
    """The digest of an entry script, of modules that it loads by name, and of their imports."""
    return code_digest(script(name), *map(module_path, modules))


class JobText(str):
    """Snakemake records and prints a param's repr, so a digest keeps its reasons short."""

    def __repr__(self):
        return f"settings and code {digest(self)}"


def job(name, settings=lambda wildcards: {}):
    """The `job` param of a rule. When the settings or the code change, the rule runs again."""
    return lambda wildcards: JobText(json.dumps({"job": settings(wildcards), "code": code(name)}))


def env(name):
    return str(ROOT / "envs" / f"{name}.yaml")


def engine_env(study):
    return env("cuda" if study.device == "cuda" else study.engine)


def growing(amount):
    """A resource that doubles with each retry."""

    def resource(wildcards, attempt):
        return int(amount(wildcards) if callable(amount) else amount) * 2 ** (attempt - 1)

    return resource


def entry(entries, name):
    if name not in entries:
        sys.exit(f"relatum: the config runs nothing named {name}; it runs {list(entries)}.")
    return entries[name]


def figure_files(study, name, figures):
    return expand(
        "results/{study}/{name}/figures/{figure}.{suffix}",
        study=study,
        name=name,
        figure=figures,
        suffix=["png", "pdf", "csv"],
    )
