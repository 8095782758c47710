"""What a participant's browser saves, with any saver. `web/src/records.ts` has the same shapes."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

FORMAT = 1
Index = Annotated[int, Field(ge=0, le=10_000_000)]
Time = Annotated[float, Field(ge=0, le=1e14)]  # in ms
Id = Annotated[str, Field(min_length=1, max_length=100)]
RecruitmentKey = Literal["PROLIFIC_PID", "STUDY_ID", "SESSION_ID", "participant"]


class Part(BaseModel):
    """A record, or a part of one. Its numbers are finite."""

    model_config = ConfigDict(allow_inf_nan=False)


class Click(Part):
    """A click, tap or key press."""

    on: Index | Literal["submit", "elsewhere"]  # a number is an option
    time: Time
    by: Literal["mouse", "touch", "pen", "keyboard"]


Clicks = Annotated[list[Click], Field(max_length=200)]


class Common(Part):
    """The fields of every record."""

    relatum: Literal[1]  # the format
    run: str = Field(pattern=r"^[0-9a-f]{12}$")
    trial: Index


class Shown(Common):
    """A trial and its answer, saved before the trial reveals the right one."""

    trial_type: Literal["shown"]
    elapsed: Time
    item: Index
    home: Index | None  # the right option, if there is one
    response: Index | None  # None if nothing was asked, or no answer came in time
    rt: Time | None
    reward: float | None = None  # as it was shown
    others: list[Index] = Field(max_length=200)  # the items or options beside it, in their order
    clicks: Clicks


class Ended(Common):
    """Saved when a trial has run to its end."""

    trial_type: Literal["ended"]
    durations: dict[Id, Time] = Field(max_length=20)  # by display
    clicks: Clicks
    focus_losses: Index
    away: Time


class Answers(Common):
    """The answers to the questions at the end."""

    trial_type: Literal["answers"]
    trial: Literal[0]
    answers: dict[Id, Annotated[str, Field(max_length=2000)]] = Field(max_length=30)


class Start(Common):
    """Saved once a participant has consented."""

    trial_type: Literal["start"]
    trial: Literal[0]
    study: Id
    protocol: dict[str, Any]
    texts: Id
    list: Index
    began: Time
    simulated: bool
    recruitment: dict[RecruitmentKey, Id]
    age: int | None = Field(ge=1, le=120)
    gender: Literal["female", "male", "non-binary", "other"] | None
    window: tuple[Index, Index]

    @property
    def who(self) -> str | None:
        """What tells a second visit from a new person."""
        given = self.recruitment.get("PROLIFIC_PID") or self.recruitment.get("participant")
        return given and given.casefold()


Saved = Start | Shown | Ended | Answers
Record = Annotated[Saved, Field(discriminator="trial_type")]
RECORD: TypeAdapter[Saved] = TypeAdapter(Record)
