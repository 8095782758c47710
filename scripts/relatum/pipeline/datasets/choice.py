"""The report's part on the data sets at the top level, whose people may take a choice task."""

from pathlib import Path

from relatum.choice.browser.protocol import ChoiceProtocol
from relatum.choice.methods import TaskSummary
from relatum.pipeline.datasets.chapters import DatasetChapter


class ChoiceChapter(DatasetChapter):
    """The data sets under `datasets`."""

    sections = "relatum.choice.sections"

    def able_to_have(self, extra: str) -> list[str]:
        if extra == "experiment":
            return [name for name in self.collection.names if name in self.datasets]
        able = super().able_to_have(extra)
        return [name for name in able if extra == "power" or not self.collection.is_waiting(name)]

    def traits(self) -> dict[str, list[str]]:
        """A task's table tells beforehand whether any choice will lack a right answer."""
        found = super().traits()
        for name in self.able_to_have("experiment"):
            task = self.collection.protocol(name)
            assert isinstance(task, ChoiceProtocol)
            if all(row.target or not row.options for row in task.table.rows):
                found[name] = [it for it in found[name] if it != "choice_shares"]
        return found

    def tables(self, name: str) -> list[Path]:
        """While it waits, its trials are made all the same, so that a fault shows before people
        come."""
        planned = ["template/trials.csv"] if self.collection.is_waiting(name) else []
        return super().tables(name) + self.context.files(name, *planned)

    def report_settings(self) -> object:
        tasks = {
            name: TaskSummary(it.description("They"), it.cells, self.collection.is_waiting(name))
            for name in self.able_to_have("experiment")
            for it in [self.collection.protocol(name)]
        }
        return super().report_settings(), tasks
