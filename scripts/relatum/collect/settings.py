"""The `collect` source in the config."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from relatum.core.schema import Distinct, Name, Section, shorthand

MOST_PARTICIPANTS = 5000
ADDRESS = r"^https?://[^\s\"<>]+$"


def _quoted(value: object) -> object:
    if isinstance(value, bool | dict):
        raise ValueError("put it in quotes, since YAML takes Yes, No and {braces} for no text")
    return value


Text = Annotated[str, Field(min_length=1, max_length=2000), BeforeValidator(_quoted)]


class Question(Section):
    """A question after the last trial. With neither `options` nor `range`, the answer is free text.
    A text alone stands for this."""

    text: Text
    """What is asked."""
    options: Annotated[list[Text], Field(min_length=2, max_length=30), Distinct] | None = None
    """The answers to choose one of."""
    range: tuple[float, float] | None = None
    """The lowest and the highest answer, if it is a number."""
    required: bool = False
    """Whether it must be answered."""

    _text_alone = shorthand("text")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.options and self.range:
            raise ValueError("give `options` or `range`, not both")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("`range` must go from the lowest answer to the highest")
        return self


class Collect(Section):
    """The keys of a `collect` source that every task has."""

    participants: int = Field(ge=1, le=MOST_PARTICIPANTS)
    """How many people are to finish. `relatum serve` then admits no more. You may raise it."""
    folder: str | None = None
    """Where the server keeps its data, and where downloads from JATOS or DataPipe go. Default:
    `collected/NAME`."""
    title: str = Field("A study", min_length=1, max_length=200)
    """The title of the browser's tab, and of the study in JATOS."""
    consent: str | None = None
    """The consent form, as a Markdown file. Default: a sample, which is no substitute for your
    approved wording."""
    instructions: str | None = None
    """A Markdown file, in which a line of `---` starts a new page."""
    debriefing: str | None = None
    """The debriefing, as a Markdown file."""
    texts: dict[str, str] | str = {}  # noqa: RUF012
    """Your wording of buttons, prompts and messages, by name, or a YAML file that has it."""
    language: Text = Field("en", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    """The code of the texts' language, such as `de` or `pt-BR`."""
    direction: Literal["ltr", "rtl"] | None = None
    """The direction of the writing. Default: the language's own. Stimuli and options keep their
    sides."""
    min_age: int = Field(18, ge=1, le=120)
    """The lowest age that a participant may give."""
    questions: dict[Name, Question] = Field({}, max_length=30)
    """Questions to ask after the last trial, by name."""
    completion_url: str | None = Field(None, pattern=ADDRESS, exclude=True)
    """Where the last button leads, such as Prolific's completion address. `{participant}` in it
    stands for the id in the person's link. It stays out of commands, logs and reports, as do the
    next three."""
    completion_code: str | None = Field(None, min_length=1, max_length=100, exclude=True)
    """A code to show at the end, in case that button fails. Default: the `cc` of Prolific's
    address."""
    datapipe: str | None = Field(None, pattern=r"^[A-Za-z0-9]+$", exclude=True)
    """A DataPipe experiment's id. The site then saves there, when it is on a static host."""
    datapipe_api: str = Field("https://pipe.jspsych.org/api", pattern=ADDRESS, exclude=True)
    """The DataPipe service to send to."""
    idle_minutes: float = Field(15, gt=0, le=10_000)
    """After so long with nothing saved, a person's place in their cell is given to the next."""

    @field_validator("texts", mode="before")
    @classmethod
    def _check_texts(cls, texts: object) -> object:
        for name, text in texts.items() if isinstance(texts, dict) else ():
            if not (text and isinstance(text, str)):
                raise ValueError(f"give {name} a text, in quotes")
        return texts

    @field_validator("completion_code", mode="before")
    @classmethod
    def _check_code(cls, code: object) -> object:
        if not isinstance(code, str | None):
            raise ValueError("put it in quotes, since YAML may change a number's digits")
        return code

    @model_validator(mode="after")
    def _check_address(self) -> Self:
        if re.search(r"[{}]", (self.completion_url or "").replace("{participant}", "")):
            raise ValueError("`completion_url` may have only {participant} in braces")
        return self

    @model_validator(mode="after")
    def _check_folder(self) -> Self:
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
