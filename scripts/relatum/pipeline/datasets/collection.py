"""The rules that build a data set's study, read what it has collected, and export that."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from relatum.collect import bundling, gathering
from relatum.collect.building import Building, Collected, Sharing, secrets_variable
from relatum.collect.protocol import Protocol, list_count
from relatum.collect.selection import anyone_finished, entries
from relatum.collect.settings import MOST_PARTICIPANTS, Collect
from relatum.core.digests import digest, file_sha256
from relatum.core.job import JobSpec, job_spec
from relatum.core.wiring import RESULTS
from relatum.data.import_log import ImportLog
from relatum.pipeline.datasets.context import Context

MOST_LISTS = list_count(MOST_PARTICIPANTS)
TABLES = ("sessions.csv", "displays.csv", "clicks.csv")


class CollectionWiring:
    def __init__(self, context: Context) -> None:
        self.context, self.names = context, context.with_source("collect")
        # Both are taken once, since a server may be adding records all the while.
        self._extents = {name: gathering.extent(self._folder(name)) for name in self.names}
        self.is_waiting = cache(self._is_waiting)
        for name in self.names:
            self.is_waiting(name)  # which refuses a design that has changed

    def _collect(self, name: str) -> Collect:
        collect = self.context.preset(name).collect
        assert collect
        return collect

    def _folder(self, name: str) -> Path:
        return self._collect(name).place(name)

    def _protocol(self, name: str) -> Protocol:
        return self.context.preset(name).protocol(self.context.seed)

    def _is_waiting(self, name: str) -> bool:
        """Whether it is still to have someone finish."""
        return name in self.names and not anyone_finished(
            name, self._folder(name), self._protocol(name)
        )

    def script(self) -> list[Path]:
        folder = RESULTS / "alignment/_shared/script" / bundling.source_digest()[:16]
        return [folder / file for file in bundling.BUILT]

    def bundle_experiment(self) -> JobSpec:
        return job_spec("relatum.collect.bundling")

    def build_experiment(self, name: str) -> JobSpec:
        """It keeps every list that has been handed out, even if `participants` was lowered."""
        protocol, collect = self._protocol(name), self._collect(name)
        begun = entries(name, self._folder(name), protocol, ImportLog(), in_brief=True)
        last = max((each.start.list for each in begun if each.start.list < MOST_LISTS), default=0)
        settings = Building(
            name, protocol, collect, max(list_count(collect.participants), last + 1)
        )
        sources = digest(settings.texts(), collect.secrets())
        return job_spec("relatum.collect.site", replace(settings, sources=sources))

    def secrets(self) -> dict[str, str]:
        return {secrets_variable(name): self._collect(name).secrets() for name in self.names}

    def read_collected(self, name: str) -> JobSpec:
        reading = self.context.preset(name).reading().model_copy(update={"rt_unit": "ms"})
        folder, extent = str(self._folder(name)), self._extents[name]
        return job_spec(
            "relatum.collect.tables", Collected(name, folder, self._protocol(name), reading, extent)
        )

    def export_psych_ds(self, name: str) -> JobSpec:
        codebook = file_sha256(Path(gathering.__file__).with_name("codebook.csv"))
        settings = Sharing(name, self._collect(name).title, self._protocol(name), codebook)
        return job_spec("relatum.collect.psych_ds", settings)

    def tables(self, name: str) -> list[Path]:
        return self.context.files(name, *TABLES, "psych-ds") if name in self.names else []

    def notices(self) -> list[str]:
        return [
            f"nobody in {self._folder(name)} has finished yet. Start with: relatum serve {name}"
            for name in filter(self.is_waiting, self.names)
        ]
