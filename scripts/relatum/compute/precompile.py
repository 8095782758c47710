"""The step that compiles kernels before the jobs that use them."""

from dataclasses import dataclass
from pkgutil import resolve_name

from relatum.core import notices
from relatum.core.job import Job
from relatum.core.loading import cache_folder
from relatum.core.records import Json
from relatum.core.stored import write_text

RECEIPTS = "receipts"  # a folder of the cache, so that they go when the kernels go


@dataclass(frozen=True)
class Kernels:
    """Some compiled code, and the call that compiles it or else loads it from the cache."""

    description: str
    function: str  # as `module:name`
    arguments: list[Json]

    @property
    def module(self) -> str:
        return self.function.partition(":")[0]


def main(job: Job, settings: Kernels) -> None:
    """The output lets this run's jobs start, and the receipt spares later runs this job."""
    notices.COMPILED.append(settings.description)
    resolve_name(settings.function)(*settings.arguments)
    (output,) = job.outputs
    for file in (cache_folder() / RECEIPTS / output.name, output):
        write_text(file, f"{settings.description}\n")
