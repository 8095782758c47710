"""The rules that build a data set's study, read what it has collected, and export that."""

from pathlib import Path

from relatum.collect import bundling, gathering
from relatum.collect.job_settings import (
    ExportSettings,
    PackedProtocol,
    ReadSettings,
    SiteSettings,
    secrets_variable,
)
from relatum.collect.protocol import Protocol
from relatum.collect.selection import anyone_finished, participants
from relatum.collect.settings import MOST_PARTICIPANTS, Collect
from relatum.collect.source import collecting
from relatum.collect.wording import wording
from relatum.core.digests import digest
from relatum.core.job import JobSpec, job_spec
from relatum.core.loading import LIBRARY
from relatum.core.wiring import entry, outdated
from relatum.data.import_log import ImportLog
from relatum.pipeline.datasets.context import Context

TABLES = ("sessions.csv", "displays.csv", "clicks.csv")


class CollectionWiring:
    """The files and jobs of the data sets that have a `collect` source."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._tasks = collecting(context.datasets, context.seed)
        self.names = list(self._tasks)
        # Both are taken once, since a server may be adding records all the while.
        self._extents = {name: gathering.extent(self._folder(name)) for name in self.names}
        self._empty = list(filter(self._is_empty, self.names))  # which refuses a changed design
        for name in set(self.names) - set(self._empty):  # people take the place of simulated ones
            context.datasets[name] = context.dataset(name).model_copy(update={"simulate": None})

    def _collect(self, name: str) -> Collect:
        return entry(self._tasks, name)[1]

    def _folder(self, name: str) -> Path:
        return self._collect(name).place(name)

    def _protocol(self, name: str) -> Protocol:
        return entry(self._tasks, name)[0]

    def _is_empty(self, name: str) -> bool:
        return not anyone_finished(name, self._folder(name), self._protocol(name))

    def is_waiting(self, name: str) -> bool:
        """Whether it is still to have someone finish, and has no simulated people meanwhile."""
        return name in self._empty and self.context.dataset(name).source == "collect"

    def _package(self, name: str) -> str:
        return self._protocol(name).folder.relative_to(LIBRARY).as_posix()

    def script(self, name: str) -> list[Path]:
        key = bundling.source_digest(self._package(name))
        folder = self.context.folder(name).with_name("_shared") / "script" / key
        return [folder / file for file in bundling.BUILT]

    def bundle_experiment(self, key: str) -> JobSpec:
        for package in map(self._package, self.names):
            if bundling.source_digest(package) == key:
                return job_spec("relatum.collect.bundling", package)
        raise outdated(f"the script {key}")

    def build_experiment(self, name: str) -> JobSpec:
        """It keeps every list that has been handed out, even if `participants` was lowered."""
        protocol, collect = self._protocol(name), self._collect(name)
        begun = participants(name, self._folder(name), protocol, ImportLog(), in_brief=True)
        most = protocol.list_count(MOST_PARTICIPANTS)
        last = max((each.start.list for each in begun if each.start.list < most), default=0)
        lists = max(protocol.list_count(collect.participants), last + 1)
        sources = digest(wording(collect, protocol), collect.secrets())
        settings = SiteSettings(name, PackedProtocol.of(protocol), collect.common(), lists, sources)
        return job_spec("relatum.collect.site", settings, (protocol.site_module,))

    def secrets(self) -> dict[str, str]:
        return {secrets_variable(name): self._collect(name).secrets() for name in self.names}

    def read_collected(self, name: str) -> JobSpec:
        reading = self._protocol(name).reading(self.context.dataset(name).reading())
        task = PackedProtocol.of(self._protocol(name))
        settings = ReadSettings(name, str(self._folder(name)), task, reading, self._extents[name])
        return job_spec("relatum.collect.tables", settings, (task.module,))

    def export_psych_ds(self, name: str) -> JobSpec:
        protocol = self._protocol(name)
        task, codebook = PackedProtocol.of(protocol), digest(protocol.codebook())
        settings = ExportSettings(name, self._collect(name).title, task, codebook)
        return job_spec("relatum.collect.psych_ds", settings, (task.module,))

    def tables(self, name: str) -> list[Path]:
        is_read = self.context.dataset(name).source == "collect"
        return self.context.files(name, *TABLES, "psych-ds") if is_read else []

    def notices(self) -> list[str]:
        return [
            f"nobody in {self._folder(name)} has finished yet. Start with: relatum serve {name}"
            for name in self._empty
        ]
