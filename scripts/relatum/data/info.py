"""What later rules need to know about a data set, beside its table."""

from dataclasses import dataclass, field

from relatum.core.stored import Stored


@dataclass(frozen=True)
class DatasetInfo:
    """A data set's design, and which columns its trial table has."""

    between: list[str]  # the factors that vary
    factors: list[str]
    condition: str | None  # the factor that splits curves and model selection
    simulated: bool
    notes: list[str]
    has_features: bool = False
    widest_axis: float = 1.0
    has_positions: bool = True
    has_times: bool = False
    rt_unit: str | None = None
    within: list[str] = field(default_factory=lambda: ["block"])
    names: dict[str, str] = field(default_factory=dict)  # the config's for a factor's column
    block_names: list[str] = field(default_factory=list)  # from block 1 on, if they have any
    blocks_in_order: bool = True  # the same for everyone
    generalisation_chance: float | None = None
    planned: tuple[int, int] | None = None  # blocks, and choices in each
    has_responses: bool = True  # or only whether each answer was right
    has_items: bool = True
    has_targets: bool = True  # on some choice trials at least, or the files' own scores
    has_unscored: bool = False  # some choices have no right answer
    has_rewards: bool = False
    has_resets: bool = False
    curves: list[str] = field(default_factory=list)  # columns, as are the next three
    covariates: list[str] = field(default_factory=list)
    further: list[str] = field(default_factory=list)  # those that a model lists
    preset_factors: list[str] = field(default_factory=list)  # known to be no personal detail
    words: list[str] = field(default_factory=list)  # the further columns that are no numbers
    unfittable: str = ""  # why no model may be fitted until the config says more
    open_answers: bool = False  # a wrong answer need be no option

    @property
    def has_options(self) -> bool:
        """Whether each answer is one of a known set, as chance levels and entropy need."""
        return self.has_responses and not self.open_answers

    @property
    def measures(self) -> list[str]:
        present = {
            "accuracy": self.has_targets,
            "distance_error": self.has_targets and self.has_positions,
            "reward": self.has_rewards,
            "rt": self.has_times,
        }
        return [name for name, is_present in present.items() if is_present]

    @property
    def text_columns(self) -> list[str]:
        """Those that hold names, even when these look like numbers."""
        options = [f"{each}_x" for each in ("target", "response", "foil", "feedback")]
        within = [name for name in self.within if name != "block"]
        named = [*self.factors, *within, *self.words, "block_name", "typed"]
        return named if self.has_positions else named + options

    def name(self, factor: str) -> str:
        return self.names.get(factor, factor).replace(":", "")  # which marks an interaction

    def label(self, factor: str, level: object) -> str:
        named = factor == "block" and self.block_names
        return self.block_names[int(str(level)) - 1] if named else str(level)


INFO = Stored(DatasetInfo)
