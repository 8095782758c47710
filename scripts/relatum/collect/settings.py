"""The `collect` source in the config."""

import json
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from relatum.core.schema import Section

MOST_PARTICIPANTS = 5000
ADDRESS = r"^https?://[^\s\"<>]+$"
TEXTS = ("consent", "instructions", "debriefing")


class Collect(Section):
    """The keys of a `collect` source that every task has."""

    participants: int = Field(ge=1, le=MOST_PARTICIPANTS)
    """How many people are to finish. `relatum serve` then admits no more. You may raise it."""
    folder: str | None = None
    """Where the server keeps its data, and where downloads from JATOS or DataPipe go. Default:
    `collected/NAME`."""
    title: str = Field("A study", min_length=1, max_length=200)
    """Of the browser's tab, and of the study in JATOS."""
    consent: str | None = None
    """A Markdown file. Default: a sample, which is no substitute for your approved wording."""
    instructions: str | None = None
    """A Markdown file, in which a line of `---` starts a new page."""
    debriefing: str | None = None
    """A Markdown file."""
    completion_url: str | None = Field(None, pattern=ADDRESS, exclude=True)
    """Where the last button leads, such as Prolific's completion address. It stays out of
    commands, logs and reports, as do the next two."""
    datapipe: str | None = Field(None, pattern=r"^[A-Za-z0-9]+$", exclude=True)
    """A DataPipe experiment's id. The site then saves there, when it is on a static host."""
    datapipe_api: str = Field("https://pipe.jspsych.org/api", pattern=ADDRESS, exclude=True)
    """The DataPipe service to send to."""
    idle_minutes: float = Field(15, gt=0, le=10_000)
    """After so long with nothing saved, a person's place in their cell is given to the next."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Snakemake may delete anything in these."""
        try:
            place = Path(self.folder or "collected").expanduser().resolve()
        except RuntimeError:
            raise ValueError("`folder` begins with ~ and no user's name") from None
        for ours in ("results", "logs", ".snakemake"):
            if place.is_relative_to(Path(ours).resolve()):
                raise ValueError(f"`folder` lies in {ours}/, where collected data are not safe")
        if Path.cwd().is_relative_to(place):
            raise ValueError("`folder` must be one for the collected data alone")
        return self

    def common(self) -> "Collect":
        """Without the keys that a task adds."""
        return Collect.model_construct(**{key: getattr(self, key) for key in Collect.model_fields})

    def secrets(self) -> str:
        """The keys that no job's command holds, as JSON."""
        fields = type(self).model_fields
        return json.dumps({name: getattr(self, name) for name in fields if fields[name].exclude})

    def place(self, name: str) -> Path:
        """The folder of the collected data."""
        return Path(self.folder or f"collected/{name}").expanduser()
