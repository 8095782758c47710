"""The one definition of the config, its check, and its copy for the report."""

from collections.abc import Mapping
from itertools import permutations
from pathlib import Path
from typing import Any, Self, get_args

import yaml
from pydantic import BaseModel, Field, field_validator, model_validator

from relatum.adaptation.config import Adaptation
from relatum.alignment.config import Alignment
from relatum.alignment.networks.registry import TAKEN, WITH_NETWORKS
from relatum.choice.config import ChoiceDataset
from relatum.core.configs import checked
from relatum.core.errors import listing
from relatum.core.schema import HIDDEN, Name, Seeded, distinct
from relatum.data.reading import Joined
from relatum.modelling.models.registry import CustomModel, registry
from relatum.modelling.settings import Dataset, Datasets

# Keys whose text names a model, a factor, a column or the user's code. Any other text may be a
# secret, an id, a personal value or a file that is named after someone, so a new key starts hidden.
PUBLIC_TEXT = (
    *("run", "title", "columns", "between", "within", "sha256", "models", "rivals", "ranges"),
    *("parameters", "features", "schedule", "conditions", "grid", "threshold_over", "encoder"),
    *("backbone", "conda", "file"),
)


class Config(Datasets, Seeded):
    datasets: dict[Name, ChoiceDataset] = Field({})  # type: ignore[assignment]
    """Data sets of any learning task, by name. Each gets a folder under `results/datasets/`."""
    timeout_minutes: float = Field(10, gt=0)
    """A call of your own model, encoder or stimuli that takes longer is named and ended."""
    submission_hours: float = Field(12, ge=0.1)
    """The most time that one submission to a cluster may ask for."""
    adaptation: Adaptation = Adaptation()
    """Experiments on networks, after Barak and Loewenstein."""
    alignment: Alignment = Alignment()
    """Data sets with the design and models of Aho, Roads and Love."""

    @field_validator("adaptation", "alignment", "datasets", "custom_models", mode="before")
    @classmethod
    def _empty_is_absent(cls, value: Any) -> Any:
        return {} if value is None else value

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        """Data sets and models have one name each, wherever they stand."""
        distinct([name.lower() for each in self._homes().values() for name in each])
        named = [*TAKEN, *self.custom_models, *self.alignment.custom_models]
        if len({name.lower() for name in named}) < len(named):
            raise ValueError(f"each of custom_models needs a new name; there is {listing(named)}")
        self._check_model_files()
        known = list(registry(self.all_models(), WITH_NETWORKS))
        for name, dataset in self.all_datasets().items():
            for key, models in dataset.models_by_key().items():
                if unknown := [model for model in models if model not in known]:
                    raise ValueError(
                        f"{self.key_of(name)}.{key} names {listing(unknown)}; "
                        f"the models are {listing(known, 50)}"
                    )
        return self

    @model_validator(mode="after")
    def _check_folders(self) -> Self:
        sources = {name: getattr(it, "collect", None) for name, it in self.all_datasets().items()}
        places = [it.place(name).resolve() for name, it in sources.items() if it]
        if any(a.is_relative_to(b) for a, b in permutations(places, 2)):
            raise ValueError("each data set that collects needs a `folder` of its own")
        return self

    def _check_model_files(self) -> None:
        """A file's stem is its model's name, so it may name no other."""
        taken = {name.lower(): ("", f"the built-in `{name}`") for name in WITH_NETWORKS}
        listed = self.custom_models | self.alignment.custom_models
        for name, file in [*((name, it.file) for name, it in listed.items()), *self._model_files()]:
            own = f"{name} {Path(file).expanduser().resolve()}", file
            if name in listed and file == listed[name].file:
                taken[name.lower()] = own
            elif (other := taken.setdefault(name.lower(), own))[0] != own[0]:
                raise ValueError(
                    f"the model in {file} would have the name of {other[1]}. Rename the file, or "
                    f"give it another name under `custom_models`, as `my_{name}: {file}`"
                )

    def _model_files(self) -> list[tuple[str, str]]:
        return [pair for each in self.all_datasets().values() for pair in each.model_files()]

    def _homes(self) -> dict[str, Mapping[str, Dataset]]:
        return {
            "datasets": self.datasets,
            "adaptation": self.adaptation.datasets,
            "alignment": self.alignment.datasets,
        }

    def home(self, name: str) -> str:
        """The part of the config that has a data set, which is its folder in `results/` too."""
        return next((home for home, each in self._homes().items() if name in each), "alignment")

    def all_datasets(self) -> dict[str, Dataset]:
        """Also those that are not to run."""
        return {name: it for each in self._homes().values() for name, it in each.items()}

    def selected(self) -> dict[str, Dataset]:
        """All the data sets that are to run."""
        return {**self.datasets, **self.adaptation.selected_datasets(), **self.alignment.selected()}

    def all_models(self) -> dict[str, CustomModel]:
        """The user's own, with those that data sets give by their files."""
        by_file = {name: CustomModel(file=file) for name, file in self._model_files()}
        return by_file | self.custom_models | self.alignment.custom_models

    def key_of(self, name: str) -> str:
        """Where a data set stands in the config."""
        return f"datasets.{name}" if name in self.datasets else f"{self.home(name)}.datasets.{name}"


def load_config(values: Mapping[str, Any]) -> Config:
    return checked(Config, values)


def shown_config(values: Mapping[str, Any], config: Config) -> str:
    """The `values` that gave this config as YAML, without what may be secret or personal."""
    shown = _shown(values, config)
    return yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, default_flow_style=None)


def _shown(given: Any, section: BaseModel) -> Any:
    if isinstance(section, Joined):
        return HIDDEN
    if not isinstance(given, Mapping):  # short for the file of a model or an encoder
        return given
    names = {field.alias or name: name for name, field in type(section).model_fields.items()}
    return {key: _shown_value(each, section, names[key]) for key, each in given.items()}


def _shown_value(given: Any, section: BaseModel, name: str) -> Any:
    value, kind = getattr(section, name), type(section).model_fields[name].annotation
    if isinstance(value, BaseModel):
        return _shown(given, value)
    if not given or name in PUBLIC_TEXT or not _takes_text(kind):
        return given
    if isinstance(value, dict) and all(isinstance(each, BaseModel) for each in value.values()):
        return {
            key: _shown(given[key], each) for key, each in zip(given, value.values(), strict=True)
        }
    if kind == dict[str, Any]:  # arguments for the user's code
        return {key: it if isinstance(it, int | float) else HIDDEN for key, it in given.items()}
    return HIDDEN


def _takes_text(kind: Any) -> bool:
    return kind in (str, Any) or any(map(_takes_text, get_args(kind)))
