"""The choice of a Python for .venv."""

import subprocess
import sys
from pathlib import Path

from support import ROOT


def test_python_is_chosen_or_refused_before_anything_is_installed(tmp_path):
    """The stand-ins are this Python, saying that it is another."""
    stand_ins = {
        "late": "platform.python_version = lambda: '3.15.0'; "
        "platform.python_version_tuple = lambda: ('3', '15', '0')",
        "intel": "platform.system = lambda: 'Darwin'; platform.machine = lambda: 'x86_64'",
        "windows": "platform.system = lambda: 'Windows'",
    }
    for name, lie in stand_ins.items():
        (tmp_path / name).write_text(
            f"#!{sys.executable}\nimport platform, runpy, sys\n{lie}\n"
            "runpy.run_path((sys.argv.pop(0) and sys.argv[0]), run_name='__main__')\n"
        )
        (tmp_path / name).chmod(0o755)
    command = [sys.executable, ROOT / "scripts/make_venv.py"]
    for name, words in (("late", "is version 3.15.0"), ("intel", "numba has no wheels")):
        done = subprocess.run([*command, tmp_path / name], cwd=tmp_path, capture_output=True)
        assert done.returncode and words in done.stderr.decode()
        assert not (tmp_path / ".venv").exists()
    done = subprocess.run([tmp_path / "windows", *command[1:]], cwd=tmp_path, capture_output=True)
    assert done.returncode and b"Use WSL" in done.stderr and not (tmp_path / ".venv").exists()

    for folder, names in ((".venv/bin", ("python", "pip")), ("path", ("python3",))):
        (tmp_path / folder).mkdir(parents=True)
        for name in names:
            (tmp_path / folder / name).symlink_to(tmp_path / "late")
    (tmp_path / "path" / f"python3.{sys.version_info.minor}").symlink_to(sys.executable)
    subprocess.check_call(command, cwd=tmp_path, env={"PATH": str(tmp_path / "path")})
    assert (tmp_path / ".venv/bin/python").resolve() == Path(sys.executable).resolve()
