"""Make .venv with a Python for which our pins have wheels. This runs on any Python from 3.7."""

from __future__ import annotations

import importlib.util
import platform
import shutil
import subprocess
import sys
import sysconfig

VERSIONS = ("3.14", "3.13", "3.12", "3.11")  # as `requires-python` has them
NEEDED = f"relatum needs Python {VERSIONS[-1]} to {VERSIONS[0]}"


def own_fault() -> str:
    """Why this very Python will not do, if it will not."""
    if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        return (
            "is for Intel Macs, for which numba has no wheels. On Apple silicon, install an arm64 "
            "Python. On an Intel Mac, use Linux in a virtual machine, or a cluster"
        )
    if ".".join(platform.python_version_tuple()[:2]) not in VERSIONS:
        return f"is version {platform.python_version()}"
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "is a free-threaded build"
    if not importlib.util.find_spec("ensurepip"):
        return "cannot make environments. On Debian and Ubuntu, install python3-venv"
    return ""


def fault_of(python: str) -> str:
    if not shutil.which(python):
        return "is not there"
    done = subprocess.run([python, __file__, "--fault"], capture_output=True, text=True)
    return "does not run" if done.returncode else done.stdout.strip()


def main(chosen: list[str]) -> None:
    """An environment that works is kept."""
    if platform.system().startswith(("Windows", "CYGWIN", "MSYS", "MINGW")):
        sys.exit("relatum does not run on Windows itself. Use WSL: see docs/how-to/install.md.")
    if not fault_of(".venv/bin/python") and shutil.which(".venv/bin/pip"):
        return
    faults = []
    for python in chosen or filter(shutil.which, ["python3", *(f"python{it}" for it in VERSIONS)]):
        if not (fault := fault_of(python)):
            sys.exit(subprocess.call([python, "-m", "venv", "--clear", ".venv"]))
        faults.append(f"  {python} {fault}.\n")
    sys.exit(f"{NEEDED}.\n{''.join(faults)}Install one, and name it if need be: make PYTHON=PATH")


if __name__ == "__main__":
    if sys.argv[1:] == ["--fault"]:
        print(own_fault())
    else:
        main(sys.argv[1:])
