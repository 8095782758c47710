"""`relatum init` and `relatum check`, in this process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from snakemake.common.configfile import load_configfile

from relatum import cli
from relatum.core.configs import read_config

SAMPLES = Path(__file__).parent / "fixtures/exports"
EXPORT = SAMPLES / "keep_yes_no/data.csv"


@pytest.fixture
def relatum(tmp_path, monkeypatch, capsys):
    """Returns whether the command succeeded, and all that it said."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["relatum", *map(str, arguments)])
        try:
            cli.main()
        except SystemExit as stop:
            return not stop.code, "".join(capsys.readouterr()) + str(stop.code)
        return True, capsys.readouterr().out

    return run


@pytest.mark.parametrize(("options", "file"), [((), "config.yaml"), (("--paper",), "paper.yaml")])
def test_init_writes_a_starter_that_passes_the_check(relatum, options, file):
    assert relatum("init", *options)[0]
    shipped = (cli.WORKFLOW / "config" / file).read_text()
    assert cli.CONFIG.read_text() == shipped.replace("task: config/studies/", "task: ")
    assert relatum("init", "--examples")[0]
    passed, said = relatum("check")
    assert passed
    assert "Adaptation would run" in said


def test_run_names_the_line_of_a_slip_in_the_indentation(relatum):
    cli.CONFIG.write_text("datasets:\n  a:\n    trials: export\n      between: [group]\n")
    passed, said = relatum("run")
    assert not passed and "indentation" in said and "line 4" in said


def test_the_help_of_run_is_short(relatum):
    passed, said = relatum("run", "--help")
    assert passed and "--dry-run" in said and len(said.splitlines()) < 20


def test_init_from_says_what_it_read_and_check_agrees_and_writes_nothing(relatum):
    passed, said = relatum("init", "--from", EXPORT, "--name", "007")
    assert passed
    assert all(
        it in said for it in ("a plain table", "Data set 007", "66.7% correct", "relatum run")
    )
    assert read_config(cli.CONFIG) == load_configfile(cli.CONFIG)
    passed, said = relatum("check")
    assert passed
    assert "66.7% correct" in said
    assert list(Path().iterdir()) == [cli.CONFIG]


@pytest.mark.parametrize("options", [(), ("--from", EXPORT)])
def test_a_config_is_never_overwritten(relatum, options):
    cli.CONFIG.write_text("mine")
    assert relatum("init", *options) == (
        False,
        "relatum: config.yaml is already here, and was left as it is.",
    )
    assert cli.CONFIG.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("wide.csv", (SAMPLES / "qualtrics_wide/data.csv").read_bytes(), "wide Qualtrics sheet"),
        ("study.sav", b"$FL2 binary", "is an SPSS file"),
        ("run.edat2", b"\0\1", "is an E-Prime data file"),
        ("run.txt", "*** Header Start ***\n".encode("utf-16"), "ends in its header"),
        ("empty.csv", b"", "is empty"),
        ("cut.zip", b"PK", "damaged zip"),
        ("absent.csv", None, "there is no file or folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_gives_its_cause_and_no_config(relatum, name, content, words):
    if content is not None:
        Path(name).write_bytes(content)
    passed, said = relatum("init", "--from", name)
    assert (passed, words in said, cli.CONFIG.exists()) == (False, True, False)


@pytest.mark.parametrize(
    "options", [("--name", "x"), ("--from", EXPORT, "--name", "a/b"), ("--from", EXPORT, "--paper")]
)
def test_wrong_options_write_nothing(relatum, options):
    assert (relatum("init", *options)[0], cli.CONFIG.exists()) == (False, False)


def test_a_draft_with_gaps_is_written_and_says_so(relatum):
    Path("notes.csv").write_text("a,b\n1,2\n")
    passed, said = relatum("init", "--from", "notes.csv")
    assert (passed, "NEEDED" in said, cli.CONFIG.exists()) == (False, True, True)
    passed, said = relatum("check")
    assert (passed, "replace NEEDED in columns.participant" in said) == (False, True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "there is no other.yaml"),
        (b"a: [1\nb: 2", "line 2"),
        (b"\xff\xfe", "not valid YAML"),
        (b"", "keys at its top level"),
        (b"seed: 2024-13-45", "not valid YAML"),
        (b"sede: 1", "Did you mean `seed`?"),
        (b"alignment: {custom_models: {mine: absent.py}}", "there is no file absent.py"),
    ],
)
def test_check_refuses_a_bad_config(relatum, content, words):
    if content is not None:
        Path("other.yaml").write_bytes(content)
    passed, said = relatum("check", "--configfile", "other.yaml")
    assert (passed, words in said) == (False, True)


def test_check_goes_on_after_a_refusal(relatum):
    columns = "columns: {participant: subject, target: answer}, keep: {practice: no}"
    cli.CONFIG.write_text(
        f"""alignment:
  run: [lost, unmapped, good]
  datasets:
    lost: {{trials: absent.csv}}
    unmapped: {{trials: '{EXPORT}'}}
    good: {{trials: '{EXPORT}', {columns}}}
    unused: {{trials: absent.csv}}"""
    )
    passed, said = relatum("check")
    assert (passed, said.count("Refused"), "unused" in said) == (False, 2, False)
    assert "People: 8" in said


def test_a_source_in_the_results_is_neither_drafted_nor_passed(relatum):
    Path("results").mkdir()
    Path("results/data.csv").write_bytes(EXPORT.read_bytes())
    passed, said = relatum("init", "--from", "results/data.csv")
    assert not passed and "lies in results/" in said and not cli.CONFIG.exists()
    cli.CONFIG.write_text("alignment: {datasets: {d: {trials: results/data.csv}}}")
    passed, said = relatum("check")
    assert not passed and "lies in results/" in said


def test_ctrl_c_says_how_to_go_on(relatum, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(cli, "_show_datasets", interrupt)
    passed, said = relatum("init", "--from", EXPORT)
    assert not passed and "stopped. config.yaml is written. To go on: relatum check" in said
    passed, said = relatum("check")
    assert not passed and "stopped. To go on, give the same command again." in said


def test_the_demos_task_is_not_written_over_a_file(relatum):
    Path("bandit.csv").write_text("mine")
    assert "bandit.csv is already here" in relatum("init")[1]
    assert (Path("bandit.csv").read_text(), cli.CONFIG.exists()) == ("mine", False)


def test_in_a_clone_the_config_is_the_demo(monkeypatch):
    monkeypatch.chdir(cli.WORKFLOW)
    monkeypatch.setattr(cli, "CONFIG", Path("absent.yaml"))
    assert "config/config.yaml" in cli.snakemake_arguments([])


def test_the_manual_is_at_hand(relatum):
    assert "reference    config " in relatum("manual")[1]
    for name in ("config", "../reference/config.md#top-level"):
        assert "`seed`" in relatum("manual", name)[1]
    passed, said = relatum("manual", "confg")
    assert not passed and "no page `confg`" in said


@pytest.mark.parametrize("arguments", [[], ["run"], ["check"], ["serve", "words"]])
def test_on_a_simulated_windows_the_command_says_to_use_wsl(arguments):
    code = """if True:
        import importlib.metadata, os, shutil, signal, subprocess, sys, sysconfig, tempfile
        sysconfig.get_paths()  # Python's own library must know the true platform
        sys.platform = "win32"
        sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
        del os.fork, os.killpg, signal.SIGKILL, signal.pthread_sigmask
        from relatum.cli import main
        main()"""
    environment = os.environ | {"PYTHONPATH": str(cli.HERE.parent)}
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, cli.ON_WINDOWS + "\n")


def test_the_command_starts_without_pandas():
    code = "import sys, relatum.cli; sys.exit('pandas' in sys.modules)"
    environment = os.environ | {"PYTHONPATH": str(cli.HERE.parent)}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0
