"""The conda environments, the pip pins and the imports are in step."""

import re
import sys
import tomllib

import yaml

from relatum.core.sources import parsed
from support import ROOT

PIP_NAMES = {"matplotlib-base": "matplotlib", "pytorch": "torch", "pytorch-cpu": "torch"}
IMPORT_NAMES = {
    "arviz_stats": "arviz-stats",
    "noto_cjk_sans_jp_regular": "noto-cjk-sans-jp-regular",
    "PIL": "pillow",
    "markdown_it": "markdown-it-py",
    "bs4": "beautifulsoup4",
    "yaml": "pyyaml",
    "llvmlite": "numba",
    "markupsafe": "jinja2",
}
# The newest that conda-forge has. The conda test shows that the fits still agree.
OLDER = {
    "markdown-it-py=4.2.0",
    "nodejs=24.16.0",
    "pillow=12.3.0",
    "pydantic=2.14.1",
    "pyyaml=6.0.3",
    "pytorch=2.10.0=cuda*",
    "safetensors=0.7.0",  # for the Python of that build
}
NEWER = {"arviz-stats-core=1.3.2"}  # conda-forge has none of those for Python 3.11


def test_conda_pins_equal_the_pip_pins():
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE))
    for path in (ROOT / "envs").iterdir():
        env = yaml.safe_load(path.read_text())
        assert env["channels"] == ["conda-forge"]
        listed = (it["pip"] if isinstance(it, dict) else [it] for it in env["dependencies"])
        for dependency in {each for part in listed for each in part} - OLDER - NEWER - {"pip"}:
            name, version = re.split("=+", dependency)
            if name != "python":
                assert version == pins[PIP_NAMES.get(name, name)], path


def test_snakemake_is_pinned_to_one_version_everywhere():
    (pin,) = re.findall(r"^snakemake==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    assert f'"snakemake=={pin}"' in (ROOT / "pyproject.toml").read_text()
    assert f'min_version("{pin}")' in (ROOT / "Snakefile").read_text()


def imported(folder):
    files = (ROOT / folder).rglob("*.py")
    return {name for path in files for each in parsed(path).imports for name in each.dotted}


def test_every_import_is_a_declared_dependency():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    names = {name.split(".")[0] for name in imported("scripts")} - sys.stdlib_module_names
    extra = {IMPORT_NAMES.get(name, name) for name in names} - {
        re.split("[>=]", d)[0] for d in declared
    }
    assert extra == {"relatum", "timm", "torch", "limits", "starlette", "uvicorn"}  # of the extras
