"""The keys of a data set under `adaptation`: people on the order task, or networks for them."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from relatum.adaptation.design.trial_lists import COUNTERBALANCED, STIMULUS, OrderDesign
from relatum.adaptation.stimuli.pairs import realised_step
from relatum.behaviour.settings import Screening
from relatum.core.errors import listing
from relatum.core.schema import Distinct, Section, as_list
from relatum.data.reading import Factors, Reading
from relatum.modelling.settings import Dataset, Names, Simulate

Share = Annotated[float, Field(ge=0, le=1)]
Alpha = Annotated[float, Field(ge=0.01, le=1)]
NEEDED = ("alpha", "group", "wording", "phase", "question", *STIMULUS)  # of every trial table
OF_MODELS = {
    *("fits", "sha256", "view_only", "evaluations", "fresh_evaluations", "ranges", "evidence"),
    *("impostors", "recovery", "models", "parameters", "by_level"),
}


def _without_models(section: Section) -> None:
    if given := [
        key for key in sorted(OF_MODELS & section.model_fields_set) if getattr(section, key)
    ]:
        raise ValueError(
            f"remove {listing(given)}. The order task has no feedback to fit a model to, and its "
            "simulated people are the paper's networks"
        )


class Design(Section):
    """The order task for people. This design is relatum's own, and has not been piloted."""

    alpha: Annotated[list[Alpha], BeforeValidator(as_list), Distinct] = Field(
        [0.2, 0.35, 0.5, 0.8], min_length=1, max_length=20
    )
    """The sizes of the rule, of which each person gets one."""
    feature: Literal["size", "color", "number"] = "size"
    """The feature that follows the rule."""
    pairs: int = Field(160, ge=2, le=1000)
    """Pairs to watch in each of the two phases."""
    blocks: int = Field(8, ge=1, le=50)
    """Blocks in a phase. Each has its share of the pairs, and then order choices."""
    choices: int = Field(6, ge=2, le=100)
    """Order choices in a block."""
    probes: int = Field(5, ge=1, le=25)
    """How often each of the two probes is asked at the end of a phase. It is odd."""
    one_control_in: int | None = Field(5, ge=2, le=20)
    """One in so many people has no reversal. With `null` there is no control group."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.alpha = distinct_steps = sorted(self.alpha)
        if self.pairs % self.blocks:
            raise ValueError(f"{self.pairs} `pairs` cannot be shared among {self.blocks} `blocks`")
        if self.probes % 2 == 0:
            raise ValueError("`probes` must be odd, so that one answer has the majority")
        steps = realised_step(self.feature, distinct_steps).round(3).tolist()  # type: ignore[arg-type]
        if 0 in steps or len(set(steps)) < len(steps):
            raise ValueError(
                f"these values of `alpha` change the {self.feature} by "
                f"{listing([f'{it:g}' for it in steps], 20)}. Each needs a step of its own, above 0"
            )
        return self

    def resolved(self) -> OrderDesign:
        """The design as the jobs take it."""
        return OrderDesign(**dict(self) | {"alpha": tuple(self.alpha)})


class Classing(Section):
    """Whose pathway counts toward the threshold."""

    accuracy: Share = 0.75
    """The least share correct in the last 12 order choices of each phase."""
    agreement: Share = 0.8
    """The least share of the answers to a probe that must agree, for each probe in each phase."""


class OrderSimulate(Simulate):
    """Networks in the place of people."""

    lapse: Share = 0
    """The chance that an answer is a guess."""
    guessers: Share = 0
    """The chance that a simulated person guesses throughout."""

    _check_keys = model_validator(mode="after")(lambda self: _without_models(self) or self)


class OrderDataset(Dataset):
    """People on the order task, whose design is relatum's own and has not been piloted."""

    SOURCES: ClassVar[tuple[str, ...]] = ("trials", "simulate")

    simulate: OrderSimulate | None = None
    """Source: networks take the lists of `design`, and are labelled as simulated people."""
    design: Design = Design()
    """The task that `collect`, `simulate` and `power` use. For `trials` it gives the `feature`."""
    classing: Classing = Classing()
    """Whose pathway counts toward the threshold."""
    between: Factors | None = Field(["alpha", "group"])
    """Up to three between-participant factors, from `alpha`, `group`, `more_is`, `direction`,
    `wording` and `first_probe`."""
    models: Names | None = Field([])
    """None can be fitted, since the task gives no feedback."""

    def check_simulation(self) -> None:
        """Here simulated people take the trials of `design`."""
        _without_models(self)

    def reading(self) -> Reading:
        """With the columns that a network needs to take a person's list."""
        more = () if self.trials else ("pairs_seen", *COUNTERBALANCED)
        return super().reading().model_copy(update={"further": [*dict.fromkeys((*NEEDED, *more))]})

    def screening(self) -> Screening:
        return replace(super().screening(), is_fixed=True)
