"""The versions that a result was made with."""

import platform
import sys

VERSION = "0.2.0"
NUMERIC = ("numpy", "scipy", "pandas", "numba", "llvmlite", "hyperopt", "torch")


def versions() -> dict[str, str]:
    """Of relatum, Python, and the numeric libraries that this process has imported."""
    used = {name: str(sys.modules[name].__version__) for name in NUMERIC if name in sys.modules}
    return {"relatum": VERSION, "python": platform.python_version(), **used}
