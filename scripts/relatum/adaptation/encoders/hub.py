"""Download a timm model's two files from Hugging Face."""

import shutil
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.stored import atomic


def fetch(backbone: str, files: Iterable[Path]) -> None:
    """Download each of these files, by its name. `backbone` may end in `@revision`."""
    name, _, revision = backbone.partition("@")
    try:
        hub = import_module("huggingface_hub")
    except ImportError:
        raise InputError(
            "A pretrained backbone needs timm. Install relatum with its `backbone` extra, or run "
            "with `--sdm conda`."
        ) from None
    for path in files:
        try:
            repository = name if "/" in name else f"timm/{name}"
            cached = hub.hf_hub_download(repository, path.name, revision=revision or None)
        except Exception as error:  # of the hub, of its HTTP library, or of the disk
            reason = str(error).strip().partition("\n")[0]
            raise InputError(
                f"The backbone {backbone} is no folder here, and its {path.name} could not be "
                f"fetched from Hugging Face: {reason}\nWith no network, give `backbone` a folder "
                "that holds config.json and model.safetensors."
            ) from None
        with atomic(path) as partial:
            shutil.copyfile(cached, partial)


def main(job: Job, settings: str) -> None:
    """Download a pretrained backbone."""
    fetch(settings, job.outputs)
