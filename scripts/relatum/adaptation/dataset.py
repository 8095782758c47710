"""The keys of a data set under `adaptation`: people on the order task, or networks for them."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from relatum.adaptation.browser.protocol import OrderCollect, OrderProtocol
from relatum.adaptation.design.trial_lists import COUNTERBALANCED, GROUPS, STIMULUS, OrderDesign
from relatum.adaptation.stimuli.pairs import realised_step
from relatum.behaviour.settings import Screening
from relatum.collect.source import Collecting
from relatum.core.errors import listing
from relatum.core.schema import Distinct, Section, as_list
from relatum.data import limits
from relatum.data.reading import Factors, Reading, Synonyms
from relatum.modelling.settings import Dataset, Names, Power, Simulate

Share = Annotated[float, Field(ge=0, le=1)]
Alpha = Annotated[float, Field(ge=0.01, le=1)]
NEEDED = ("alpha", "group", "wording", "phase", "question", *STIMULUS)  # of every trial table
COMPARISONS = (  # the tables of pathways
    *(f"{who}{it}" for who in ("", "network_") for it in ("pathways", "thresholds", "classes")),
    *("threshold_differences", "pathway_differences", "controls", "counterbalancing", "accuracy"),
)
POWER_TESTS = ("precision", "difference")
OF_MODELS = {
    *("fits", "sha256", "view_only", "evaluations", "fresh_evaluations", "ranges", "evidence"),
    *("impostors", "recovery", "models", "parameters", "by_level", "effects"),
}


class Design(Section):
    """The order task for people. This design is relatum's own, and has not been piloted."""

    alpha: Annotated[list[Alpha], BeforeValidator(as_list), Distinct] = Field(
        [0.2, 0.35, 0.5, 0.8], min_length=1, max_length=20
    )
    """The sizes of the rule, of which each person gets one."""
    feature: Literal["size", "color", "number"] = "size"
    """The feature that follows the rule."""
    pairs: int = Field(160, ge=2)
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
        self.alpha = sorted(self.alpha)
        if self.pairs % self.blocks:
            raise ValueError(f"{self.pairs} `pairs` cannot be shared among {self.blocks} `blocks`")
        if self.probes % 2 == 0:
            raise ValueError("`probes` must be odd, so that one answer has the majority")
        if (trials := self.resolved().trials) > limits.MOST_ITEMS:
            raise ValueError(
                f"that is {trials:,} trials, and a sitting may have {limits.MOST_ITEMS:,}"
            )
        steps = [round(float(realised_step(self.feature, it)), 3) for it in self.alpha]
        if 0 in steps or len(set(steps)) < len(steps):
            raise ValueError(
                f"these values of `alpha` change the {self.feature} by "
                f"{listing([f'{it:g}' for it in steps], 20)}. Each needs a step of its own, above 0"
            )
        return self

    def resolved(self) -> OrderDesign:
        """The design as the jobs take it."""
        return replace(OrderDesign(**dict(self)), alpha=tuple(self.alpha))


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


class OrderPower(Power):
    """How many people a threshold needs."""

    sample_sizes: Annotated[list[Annotated[int, Field(ge=8, le=5000)]], Distinct] = Field(
        [60, 120, 240, 480], min_length=1
    )
    """Total numbers of participants, with the controls."""
    precision: float = Field(0.05, gt=0, lt=1)
    """The threshold is to have a 95% interval no wider than twice this."""
    difference: float = Field(0.1, gt=-1, lt=1)
    """People's threshold less the networks', which their test is to detect."""
    threshold: Alpha | None = None
    """Where the curve that you expect crosses one half. Default: where the networks' does."""
    slope: float | None = Field(None, gt=0, le=1000)
    """How fast its logit falls with α. Default: the curve has the networks' slope and shape."""
    lapse: Share = 0.05
    """The chance that an answer is a guess."""
    guessers: Share = 0.1
    """The chance that a person guesses throughout."""
    networks: int = Field(40, ge=2, le=200)
    """Networks at each α, which give those defaults and tell how many people will be counted."""

    def tests(self) -> dict[str, str]:
        """In words, by their names in `power.csv`."""
        precise = f"a threshold to within ±{self.precision:g}"
        differing = f"a difference of {self.difference:g} from the networks' threshold"
        return dict(zip(POWER_TESTS, (precise, differing), strict=True))


class OrderDataset(Dataset, Collecting):
    """People on the order task, whose design is relatum's own and has not been piloted."""

    PRESET_FACTORS: ClassVar[Synonyms] = {"group": {it: it for it in GROUPS}}
    SOURCES: ClassVar[tuple[str, ...]] = ("trials", "simulate", "collect")

    trials: str | None = None
    """Source: a trial table of this task, with the columns that `collect` writes."""
    simulate: OrderSimulate | None = None
    """Source: networks take the lists of `design`, and are labelled as simulated people."""
    collect: OrderCollect | None = None
    """Source: people who take the task in a browser."""
    design: Design = Design()
    """The task that `collect`, `simulate` and `power` use. It has not been piloted."""
    classing: Classing = Classing()
    """Whose pathway counts toward the threshold."""
    between: Factors | None = Field(["alpha", "group"])
    """Up to three between-participant factors, such as `alpha`, `group`, `more_is`, `direction`,
    `wording` and `first_probe`."""
    within: Factors = Field(["phase"])
    """Up to three within-participant factors. `block` runs on through the reversal."""
    models: Names | None = Field([])
    """None can be fitted, since the task gives no feedback."""
    power: OrderPower = OrderPower()
    """The studies that the power analysis simulates."""
    extras: Annotated[list[Literal["experiment", "power"]], Distinct] = Field([])  # type: ignore[assignment]
    """Targets to make, and to show in the report, as part of the default run: `experiment` or
    `power`."""

    def check_simulation(self) -> None:
        """Here simulated people are networks, and take the trials of `design`."""
        sections = {"": self, "simulate.": self.simulate, "power.": self.power}
        if given := [
            prefix + key
            for prefix, section in sections.items()
            for key, value in section or ()
            if key in OF_MODELS and value != type(section).model_fields[key].default  # type: ignore[union-attr]
        ]:
            raise ValueError(
                f"remove {listing(given)}. The order task has no feedback to fit a model to, and "
                "its simulated people are the paper's networks"
            )
        if "experiment" in self.extras and not self.collect:
            raise ValueError("the `experiment` extra needs a `collect` source")
        if "power" in self.extras and len(self.design.alpha) < 2:
            raise ValueError("a threshold needs two or more values of `design.alpha`")
        if source := self.simulate or self.collect:
            self._check_on_our_design(source.participants)

    def _check_on_our_design(self, people: int) -> None:
        known = {"alpha", "group", *COUNTERBALANCED, "block", "phase"}
        if self.simulate and (other := {*(self.between or ()), *self.within} - known):
            raise ValueError(f"a simulated cohort has no factor {listing(sorted(other))}")
        if people > (most := limits.MOST_ROWS * 2 // 3 // self.design.resolved().trials):
            raise ValueError(
                f"with this `design` there may be {most:,} `participants`, since a trial table has "
                f"up to {limits.MOST_ROWS:,} rows and must have room for those who drop out"
            )

    def protocol(self, seed: int) -> OrderProtocol:
        """What people who take the task in a browser are given."""
        assert self.collect
        return OrderProtocol(self.design.resolved(), seed, self.collect.timings)

    def reading(self) -> Reading:
        """A file must have the columns that a network needs to take a person's list."""
        return super().reading().model_copy(update={"further": list(NEEDED) if self.trials else []})

    def steps(self) -> list[str]:
        """The probes, which have no right answer, have tables of their own."""
        return [each for each in super().steps() if each != "choice_shares"]

    def tables(self) -> list[str]:
        return [*COMPARISONS, *super().tables()]

    def screening(self) -> Screening:
        return replace(super().screening(), is_fixed=not self.trials)
