"""`make bench`: our engines beside PyTorch doing the same work, on one thread.

Name some of the parts to run only those, as in `make bench PARTS=encoder`. Keep the machine idle.
"""

import argparse
import os
import platform

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import calibration  # noqa: E402
import engines  # noqa: E402
import exports  # noqa: E402
import llvmlite.binding  # noqa: E402
import runs  # noqa: E402
import thresholds  # noqa: E402
import torch  # noqa: E402

import serving  # noqa: E402

PARTS = {
    "encoder": engines.encoder,
    "release": runs.against_release_1,
    "coverage": thresholds.coverage,
    "search": thresholds.search,
    "learners": engines.learners,
    "lanes": engines.lanes,
    "evidence": runs.evidence,
    "calibration": calibration.calibration,
    "fits": runs.fits,
    "cuda": engines.cuda,
    "workflow": runs.scaling,
    "large": runs.large_inputs,
    "serve": serving.a_class_at_once,
    "export": exports.many_files,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parts = parser.parse_args().parts or list(PARTS)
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
