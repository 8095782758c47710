"""What a participant's browser saves, with any saver. `web/src/records.ts` has the same shapes."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from relatum.alignment.experiment.design import TrialList
from relatum.collect.protocol import Protocol

FORMAT = 1
Index = Annotated[int, Field(ge=0, le=10_000_000)]
Time = Annotated[float, Field(ge=0, le=1e14)]  # in ms
Id = Annotated[str, Field(min_length=1, max_length=100)]
RecruitmentKey = Literal["PROLIFIC_PID", "STUDY_ID", "SESSION_ID", "participant"]


class Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Click(Part):
    on: Index | Literal["submit", "elsewhere"]  # a number is a house
    time: Time
    by: Literal["mouse", "touch", "pen", "keyboard"]


Clicks = Annotated[list[Click], Field(max_length=200)]


class Common(Part):
    relatum: Literal[1]  # the format
    run: str = Field(pattern=r"^[0-9a-f]{12}$")
    trial: Index


class Shown(Common):
    """Saved before a trial reveals its answer."""

    trial_type: Literal["shown"]
    elapsed: Time
    item: Index
    home: Index
    response: Index | None
    rt: Time | None
    others: list[Index] = Field(max_length=200)
    clicks: Clicks


class Ended(Common):
    trial_type: Literal["ended"]
    durations: dict[Literal["cue", "monster", "gap", "feedback"], Time]
    clicks: Clicks
    focus_losses: Index
    away: Time


class Start(Common):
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


Record = Annotated[Start | Shown | Ended, Field(discriminator="trial_type")]
RECORD: TypeAdapter[Start | Shown | Ended] = TypeAdapter(Record)


def new_home(trials: TrialList, protocol: Protocol) -> int:
    """The new houses are numbered after the old, in the order of the design."""
    is_second = tuple(trials.new_houses[0]) != tuple(protocol.design.new_houses[0])
    return len(trials.houses) + is_second


def fits(record: Shown | Ended, trials: TrialList, protocol: Protocol) -> bool:
    """Whether a record is of a trial of this list, with an answer that the trial allows."""
    if not 1 <= record.trial <= protocol.trials:
        return False
    if isinstance(record, Ended):
        return True
    i, count = record.trial - 1, len(trials.houses)
    if record.trial == protocol.trials:
        item = home = new_home(trials, protocol)
        return (record.item, record.home) == (item, home) and record.response in (count, count + 1)
    allowed = range(count) if trials.is_choice[i] else [None]
    expected = (trials.items[i], trials.homes[trials.items[i]])
    return (record.item, record.home) == expected and record.response in allowed
