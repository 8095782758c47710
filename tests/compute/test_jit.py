"""Where we depart from numba's own ways. test_setup.py has the damaged cache."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from relatum.compute.jit import routine
from support import Project, copy_workflow

KERNEL = """
from relatum.compute.constant import VALUE
from relatum.compute.jit import kernel

print(kernel(lambda: VALUE)())
"""


def test_a_kernel_is_compiled_again_after_an_edit_to_a_module_that_it_imports(tmp_path):
    code = Project(copy_workflow(tmp_path) / "scripts")
    code.write("relatum/compute/probe.py", KERNEL)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for value in (1, 2):
        code.write("relatum/compute/constant.py", f"VALUE = {value}")
        command = [sys.executable, "-Bm", "relatum.compute.probe"]
        assert int(subprocess.check_output(command, cwd=code.folder, env=environment)) == value


def test_a_routine_counts_no_references():
    """Each count is an atomic operation, here in the innermost loop."""

    @routine
    def total(first, second):
        found = 0.0
        for i in range(len(first)):
            row = first[i] if i % 2 else second[i]
            found += 1 / row[0] if row[0] else row[1]
            first, second = second, first
        return found

    rows = np.ones((2, 2))
    assert numba.njit(lambda rows: total(rows, rows))(rows) == 2
    assert "call void @NRT_incref" not in total.inspect_llvm(total.signatures[0])
    with pytest.raises(TypeError, match="from a kernel"):
        total(rows, rows)
