"""What the config says about the user's own encoders and stimuli."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from relatum.core.schema import Section, as_list, shorthand

PAPER = "cnn"


class CustomEncoder(Section):
    """An encoder other than the paper's."""

    file: str | None = None
    """A Python file whose `build()` returns a torch module, from `(n, 3, 224, 224)` to `(n,)`."""
    backbone: str | None = None
    """In place of a file: a timm model, by its name on Hugging Face or as a folder."""
    built_in: Literal["mlp"] | None = None
    """In place of a file: `mlp`, whose options are `width` (64), `depth` (2) and `side` (28)."""
    frozen: bool | None = None
    """Only a linear readout learns. A frozen file's module gives `(n, units)`. Default: true for
    a backbone, and otherwise false."""
    options: dict[str, Any] = Field({})
    """Keyword arguments for `build`."""
    conda: str | None = None
    """A conda environment file for its jobs under `--sdm conda`. It needs numpy, torch and
    safetensors."""
    data: Annotated[list[str], BeforeValidator(as_list)] = Field([])
    """Files or folders that it reads, beside any in its `DATA_FILES`. An edit trains it again."""

    _from_file_alone = shorthand("file")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.file, self.backbone, self.built_in))) != 1:
            raise ValueError("give one of `file`, `backbone` and `built_in`")
        if not self.file and self.data:
            raise ValueError("`data` needs `file`")
        try:
            is_plain = json.loads(json.dumps(self.options, allow_nan=False)) == self.options
        except (TypeError, ValueError):
            is_plain = False
        if not is_plain:
            raise ValueError("`options` may hold only text, finite numbers, lists and named keys")
        if self.backbone and self.options:
            raise ValueError("a backbone takes no `options`")
        if self.built_in:
            if self.frozen:
                raise ValueError("the MLP cannot be frozen. `rate_ratio: 0` holds it still")
            for name, value in self.options.items():
                least, most = MLP_OPTIONS.get(name, (1, 0))
                if not (str(value).isdigit() and least <= int(value) <= most):
                    ranges = (f"{key} from {a} to {b:,}" for key, (a, b) in MLP_OPTIONS.items())
                    raise ValueError(f"the MLP takes {', '.join(ranges)}, and not {name}: {value}")
                self.options[name] = int(value)
        self.frozen = bool(self.backbone) if self.frozen is None else self.frozen
        return self


MLP_OPTIONS = {"width": (1, 4096), "depth": (0, 32), "side": (1, 224)}
SHIPPED = {
    "mlp": CustomEncoder(built_in="mlp"),
    "resnet18": CustomEncoder(backbone="timm/resnet18.a1_in1k"),
}


class OwnStimuli(Section):
    """The user's images, or her function that draws them."""

    images: str | None = None
    """A folder of images."""
    table: str | None = None
    """Their table, with a column `image`, one for each feature, and perhaps `group` and `split`.
    Default: the one CSV or xlsx file in the folder."""
    tolerance: float = Field(0.025, ge=0, le=1)
    """How far a pair's step may be from its rule, as a share of the feature's range."""
    hold_out: float = Field(0.25, ge=0, le=0.5)
    """The share of the groups, or else of the images, that is kept for testing if the table has no
    `split`. With 0, networks are tested on the images that they train on."""
    decimal: Literal[".", ","] | None = None
    """The table's decimal mark, where its numbers leave that in doubt."""
    file: str | None = None
    """In place of a folder: a Python file with `draw_pair(rule, rng)`."""
    conda: str | None = None
    """A conda environment file for the jobs that call it, unless the encoder has one. It needs
    numpy, torch, safetensors and pillow."""
    data: Annotated[list[str], BeforeValidator(as_list)] = Field([])
    """Files or folders that it reads, beside any in its `DATA_FILES`."""

    @model_validator(mode="before")
    @classmethod
    def _from_path_alone(cls, value: Any) -> Any:
        if isinstance(value, dict | BaseModel):
            return value
        return {"file" if str(value).lower().endswith(".py") else "images": value}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.images) == bool(self.file):
            raise ValueError("give one of `images` and `file`")
        keys, needed = (
            (("table", "decimal"), "images") if self.file else (("conda", "data"), "file")
        )
        if stray := [key for key in keys if getattr(self, key)]:
            raise ValueError(f"`{stray[0]}` needs `{needed}`")
        return self


class Pool(Section):
    """The size of a fixed pool of shapes."""

    levels: int = Field(41, ge=2, le=201)
    """Evenly spaced values of size or color. A rule is rounded to a whole number of their steps."""
    contexts: int = Field(48, ge=4, le=1000)
    """Draws of the other four features. A quarter of them are kept for testing."""
