"""The one patch to Python's loader."""

import os
import py_compile
import subprocess
import sys

from support import ROOT


def test_a_job_never_runs_a_pyc_from_before_an_edit(tmp_path):
    """Python trusts a `.pyc` if the source has the same size, and the same time to the second."""
    (file := tmp_path / "rates.py").write_text("RATE = 1")
    written = file.stat().st_mtime
    py_compile.compile(file, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    file.write_text("RATE = 2")
    os.utime(file, (written, written))

    def rate(first):
        code = f"from relatum.core.loading import watch; {first}; import rates; print(rates.RATE)"
        env = os.environ | {"PYTHONPATH": f"{ROOT / 'scripts'}{os.pathsep}{tmp_path}"}
        return int(subprocess.check_output([sys.executable, "-B", "-c", code], env=env))

    assert (rate("pass"), rate("watch()")) == (1, 2)
