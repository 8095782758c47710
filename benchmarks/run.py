"""`make bench`: the demo and each costly job, beside release 2 and eager PyTorch.

Name other parts to run those, as in `make bench PARTS=encoder`. Keep the machine idle.
"""

import argparse
import os
import platform
from collections.abc import Callable, Iterator
from functools import partial

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import calibration  # noqa: E402
import engines  # noqa: E402
import exports  # noqa: E402
import llvmlite.binding  # noqa: E402
import releases  # noqa: E402
import runs  # noqa: E402
import thresholds  # noqa: E402
import torch  # noqa: E402

import serving  # noqa: E402

USUAL = ["demo", "people", "networks"]
PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "demo": releases.demo,
    "people": releases.people,
    "networks": releases.networks,
    "people_avx2": partial(releases.people, is_avx2=True),
    "networks_avx2": partial(releases.networks, is_avx2=True),
    "same_demo": releases.same_demo,
    "dry_run": releases.dry_run,
    "encoder": engines.encoder,
    "coverage": thresholds.coverage,
    "search": thresholds.search,
    "learners": engines.learners,
    "lanes": engines.lanes,
    "calibration": calibration.calibration,
    "cuda": engines.cuda,
    "large": runs.large_inputs,
    "serve": serving.a_class_at_once,
    "export": exports.many_files,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parts = parser.parse_args().parts or USUAL
    if not set(parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    cpu = f"{llvmlite.binding.get_host_cpu_name()}, {os.cpu_count()} cores"
    print(f"{cpu}; Python {platform.python_version()}; torch {torch.__version__}")
    for part in parts:
        print(f"\n{part}")
        for line in PARTS[part]():
            print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
