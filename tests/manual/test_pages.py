"""The manual's pages: their links, their examples, their generated parts and their length."""

import re
import shlex
import subprocess
import sys
from importlib import import_module

import pytest
import yaml
from snakemake.cli import get_argument_parser

from relatum import cli
from relatum.pipeline.config import load_config
from support import ROOT, blocks

MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "config/README.md"]
GUIDES = [it for it in MANUAL if it.parent.name == "how-to"]


def is_there(folder, link):
    """Whether a link's file exists, and the heading that its anchor names."""
    name, _, anchor = link.partition("#")
    if not (path := folder / name).exists() or not anchor:
        return path.exists()
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", path.read_text()))
    return anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', page.read_text())
    links = [page.name + it if it.startswith("#") else it for it in links]
    assert [it for it in links if not is_there(page.parent, it)] == []


def test_every_page_that_a_message_or_a_comment_names_is_there():
    files = [ROOT / "Makefile", ROOT / "Snakefile", ROOT / "docs/notebook.ipynb"]
    for folder in ("scripts", "workflow", "config", "benchmarks", "docs/tools"):
        endings = (".py", ".smk", ".yaml", ".html", ".j2")
        files += [it for it in (ROOT / folder).rglob("*") if it.suffix in endings]
    text = re.sub(r'"\s*\n\s*f?"', "", "\n".join(it.read_text() for it in files))
    paths = set(re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", text))
    assert paths and [it for it in paths if not is_there(ROOT, it)] == []
    names = set(re.findall(r"relatum manual ([a-z-]+)", text))
    shipped = [it.stem for it in (ROOT / "docs").glob("*/*.md")]
    assert "config" in names and names <= set(shipped) and len(set(shipped)) == len(shipped)


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in MANUAL) <= 26_000


def test_the_generated_parts_agree_with_their_tables_and_definitions(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs/tools")
    generate = import_module("generate")
    texts = {page.name: page.read_text() for page in MANUAL}
    assert [name for name, it in texts.items() if generate.filled(it) != it] == [], "run make docs"
    marked = {name for text in texts.values() for name in generate.PART.findall(text)}
    assert marked == {each.__name__ for each in generate.PARTS}


def test_every_command_is_one_that_relatum_takes():
    text = "\n".join(page.read_text() for page in MANUAL)
    commands = re.findall(r"(?m)^relatum (.*)", "".join(re.findall(r"(?s)```sh\n(.*?)```", text)))
    commands += re.findall(r"`relatum (run [^`]*)`", text)
    assert len(commands) > 20
    for words in (shlex.split(it, comments=True) for it in commands):
        if words[0] != "run":
            cli._parser().parse_args(words)
            continue
        configs = get_argument_parser().parse_args(words[1:]).configfile or []
        assert len(configs) <= 1, f"{words} has its target read as a config"


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.name)
def test_the_guides_configs_are_valid(page):
    for config in map(yaml.safe_load, blocks(page, "yaml")):
        if page.stem == "run-online":  # which shows only the keys under `collect`
            config = {"datasets": {"a": {"collect": config | {"participants": 1, "task": "a.csv"}}}}
        load_config(config)


def test_the_phases_and_encoders_that_the_reference_shows():
    text = (ROOT / "docs/reference/networks.md").read_text().partition("## Encoders")[0]
    rows = [row.split("|")[2] for row in text.splitlines() if "| `" in row]
    written = [yaml.safe_load(each) for row in rows for each in re.findall("`(.*?)`", row)]
    assert len(written) == 10
    config = yaml.safe_load(blocks("reference/networks.md", "yaml")[0])
    experiment = {"schedule": written, "grid": {"alpha": 1, "gap": 0}}
    config["adaptation"]["experiments"] = {"a": experiment}
    assert len(load_config(config).adaptation.encoders()) == 5


def test_the_example_files_pass_the_check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cli.copy_examples()
    subprocess.check_call([sys.executable, "docs/examples/make_gratings.py"])
    (config,) = (it for it in blocks("how-to/train-networks.md", "yaml") if "gratings" in it)
    config = yaml.safe_load(config)
    bars = {"stimuli": "docs/examples/bars.py", "encoder": "small", "schedule": [0.5, -0.5]}
    config["adaptation"]["experiments"]["bars"] = bars
    columns = {"participant": "subject_id", "item": "stimulus", "block": "round"}
    config["datasets"] = {
        "animals": {
            "trials": "docs/examples/simulated_export.csv",
            "columns": columns | {"target_x": "correct_button", "response_x": "response"},
            "keep": {"task": "learning"},
            "models": ["docs/examples/forgetting.py"],
        }
    }
    cli.CONFIG.write_text(yaml.safe_dump(config))
    cli.check(cli.CONFIG)
    said = capsys.readouterr().out
    assert "would run: bars, gratings" in said and "192 of 204 kept" in said
