"""The device that a torch engine runs on."""

import os
from functools import cache

import torch

from relatum.core.errors import InputError


@cache
def torch_device(name: str) -> torch.device:
    """The device of this name. A GPU is set to full precision and to determinism."""
    if name == "cuda":
        if not torch.cuda.is_available():
            raise InputError(
                "The config asks for `device: cuda`, but torch finds no CUDA GPU here. "
                "Run on a GPU node with a CUDA build of torch, or set `device: cpu`."
            )
        # By default, convolutions on recent cards keep only 10 bits of each float32 input.
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cuda.matmul.allow_tf32 = False
        _ask_for_determinism()
    return torch.device(name)


def _ask_for_determinism() -> None:
    """An operation that has no deterministic form still runs, with a warning in the job's log."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.backends.cudnn.benchmark, torch.backends.cudnn.deterministic = False, True
    torch.use_deterministic_algorithms(True, warn_only=True)
