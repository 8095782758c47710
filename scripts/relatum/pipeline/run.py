"""One run: its checked config, and the wiring of every rule."""

import re
from collections.abc import Mapping

from relatum.core.effort import Estimates
from relatum.pipeline.compiling import CompileWiring
from relatum.pipeline.config import Config, load_config, shown_config
from relatum.pipeline.datasets.chapters import AlignmentChapter
from relatum.pipeline.datasets.choice import ChoiceChapter
from relatum.pipeline.datasets.order import AdaptationChapter
from relatum.pipeline.datasets.rules import DatasetRules
from relatum.report.study import StudyWiring
from relatum.report.wiring import ReportWiring


def wire(config: Config, ids: Mapping[str, Mapping[str, str]]) -> dict[str, StudyWiring]:
    """Every study, in the order of the report. `ids` sets the ids of some recipes, by study."""
    rules = DatasetRules(config, ids.get("datasets") or ids.get("alignment"))
    studies = [
        ChoiceChapter(rules),
        AdaptationChapter(rules, ids.get("adaptation")),
        AlignmentChapter(rules),
    ]
    return {study.name: study for study in studies}


class Run:
    """A checked config, with the wiring of each study and of the report."""

    def __init__(self, values: Mapping[str, object], conda: bool = False) -> None:
        self.config = load_config(values)
        self.studies = wire(self.config, {})
        shown = shown_config(values, self.config)
        self.report = ReportWiring(self.studies, shown, self.config.seed, conda)
        datasets = self.studies["datasets"]
        assert isinstance(datasets, ChoiceChapter)
        self.datasets = datasets.rules.context
        self.compiling = CompileWiring(datasets.rules.models, conda)

    def estimates(self) -> Estimates:
        """For the jobs of the costly rules."""
        return {rule: f for it in self.studies.values() for rule, f in it.estimates().items()}


def without_secrets(value: object) -> object:
    """Without OSF's keys, and still a config that can be checked."""
    if isinstance(value, Mapping):
        return {
            key: "(hidden)" if key == "view_only" and each else without_secrets(each)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [without_secrets(each) for each in value]
    return re.sub(r"(?<=view_only=)[^&#]+", "(hidden)", value) if isinstance(value, str) else value
