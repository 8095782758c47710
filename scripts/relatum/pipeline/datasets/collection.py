"""The rules that build a data set's study, read what it has collected, and export that."""

import json
from pathlib import Path

from relatum.collect import bundling
from relatum.collect.job_settings import (
    ExportSettings,
    PackedProtocol,
    ReadSettings,
    SiteSettings,
    secrets_variable,
)
from relatum.collect.protocol import Protocol
from relatum.collect.selection import Snapshot, participants
from relatum.collect.settings import MOST_PARTICIPANTS, Collect
from relatum.collect.source import collecting
from relatum.collect.wording import wording
from relatum.core.digests import digest
from relatum.core.job import JobSpec, job_spec
from relatum.core.loading import LIBRARY
from relatum.core.wiring import entry, outdated
from relatum.data.import_log import ImportLog
from relatum.data.reading import Reading
from relatum.pipeline.datasets.context import Context

TABLES = ("sessions.csv", "displays.csv", "clicks.csv", "answers.csv")


class CollectionWiring:
    """The files and jobs of the data sets that have a `collect` source."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._tasks = collecting(context.datasets, context.seed)
        self.names = list(self._tasks)
        self.from_tables = [name for name in self.names if name in context.config.datasets]
        # Each is taken once, since a server may be adding records all the while.
        self._snapshots = {name: self._snapshot(name) for name in self.names}
        self._empty = [name for name in self.names if self._snapshots[name].is_empty]
        for name in set(self.names) - set(self._empty):  # people take the place of simulated ones
            dataset, ids = context.dataset(name), self._snapshots[name].excluded
            listed = {"participants": ids} if dataset.exclusions.participants or ids else {}
            changes = {"simulate": None, "exclusions": dataset.exclusions.model_copy(update=listed)}
            context.datasets[name] = dataset.model_copy(update=changes)

    def _snapshot(self, name: str) -> Snapshot:
        listed = self.context.dataset(name).exclusions.participants
        return Snapshot.of(name, self._folder(name), self.protocol(name), listed)

    def _collect(self, name: str) -> Collect:
        return entry(self._tasks, name)[1]

    def _folder(self, name: str) -> Path:
        return self._collect(name).place(name)

    def protocol(self, name: str) -> Protocol:
        return entry(self._tasks, name)[0]

    def is_waiting(self, name: str) -> bool:
        """Whether it is still to have someone finish, and has no simulated people meanwhile."""
        return name in self._empty and self.context.dataset(name).source == "collect"

    def _package(self, name: str) -> str:
        return self.protocol(name).folder.relative_to(LIBRARY).as_posix()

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
        protocol, collect = self.protocol(name), self._collect(name)
        begun = participants(name, self._folder(name), protocol, ImportLog(), in_brief=True)
        most = protocol.list_count(MOST_PARTICIPANTS)
        last = max((each.start.list for each in begun if each.start.list < most), default=0)
        lists = max(protocol.list_count(collect.participants), last + 1)
        sources = digest(wording(collect, protocol), collect.secrets())
        settings = SiteSettings(name, PackedProtocol.of(protocol), collect.common(), lists, sources)
        return job_spec("relatum.collect.site", settings, (protocol.site_module,))

    def secrets(self) -> dict[str, str]:
        keys = {secrets_variable(name): self._collect(name).secrets() for name in self.names}
        snapshots = self._snapshots.items()
        return keys | {
            Snapshot.variable(self._folder(name)): json.dumps(it) for name, it in snapshots
        }

    def _reading(self, name: str) -> Reading:
        """With the columns that its models list."""
        dataset = self.context.dataset(name)
        models = {it for each in dataset.models_by_key().values() for it in each}
        listed = {it for each in models for it in self.context.registry[each].spec().columns()}
        reading = self.protocol(name).reading(dataset.reading())
        return reading.model_copy(update={"further": [*reading.further, *sorted(listed)]})

    def plan_trials(self, name: str) -> JobSpec:
        dataset = self.context.config.datasets[name]
        plan = dataset.planning(self.protocol(name), self._reading(name))
        return job_spec("relatum.choice.planning", plan)

    def read_collected(self, name: str) -> JobSpec:
        task, questions = (
            PackedProtocol.of(self.protocol(name)),
            list(self._collect(name).questions),
        )
        settings = ReadSettings(
            name,
            str(self._folder(name)),
            task,
            self._reading(name),
            questions,
            self._snapshots[name].extent,
        )
        return job_spec("relatum.collect.tables", settings, (task.module,))

    def export_psych_ds(self, name: str) -> JobSpec:
        protocol = self.protocol(name)
        task, codebook = PackedProtocol.of(protocol), digest(protocol.codebook())
        settings = ExportSettings(name, self._collect(name).title, task, codebook)
        return job_spec("relatum.collect.psych_ds", settings, (task.module,))

    def tables(self, name: str) -> list[Path]:
        is_read = self.context.dataset(name).source == "collect"
        return self.context.files(name, *TABLES, "psych-ds") if is_read else []

    def notices(self) -> list[str]:
        meanwhile = ", so simulated people stand in. To run it with real ones"
        return [
            f"nobody in {self._folder(name)} has finished yet"
            f"{meanwhile if self.context.dataset(name).simulate else '. Start with'}: "
            f"relatum serve {name}"
            for name in self._empty
        ]
