"""The device that a torch engine runs on."""

from functools import cache

import torch

from relatum.core.errors import InputError


@cache
def torch_device(name: str) -> torch.device:
    if name == "cuda":
        if not torch.cuda.is_available():
            raise InputError(
                "The config asks for `device: cuda`, but torch finds no CUDA GPU here. "
                "Run on a GPU node with a CUDA build of torch, or set `device: cpu`."
            )
        # By default, convolutions on recent cards keep only 10 bits of each float32 input.
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cuda.matmul.allow_tf32 = False
    return torch.device(name)
