"""Check the files that an experiment names, and digest them. None of this runs the user's code."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from relatum.adaptation import shared
from relatum.adaptation.cell import Encoder, OwnFile, Stimuli
from relatum.adaptation.design.cells import ResolvedExperiment
from relatum.adaptation.design.departures import departures, refuse_unless_allowed
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.design.own import PAPER, CustomEncoder, OwnStimuli
from relatum.adaptation.stimuli.catalogue import Catalogue, Listed
from relatum.adaptation.stimuli.fitting import check_pairs
from relatum.core.configs import unusable
from relatum.core.digests import digest, file_sha256
from relatum.core.errors import InputError, listing
from relatum.core.own_code import missing_files, own_digest
from relatum.core.recipes import Recipes
from relatum.core.records import to_json

HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(@[\w.-]+)?")
BACKBONE_FILES = ("config.json", "model.safetensors")


@contextmanager
def _about(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise unusable([f"adaptation.{key}: {error}"]) from None
    except RuntimeError:
        raise unusable([f"adaptation.{key}: a path begins with ~ and no user's name"]) from None
    except OSError as error:
        fault = f"{error.filename} cannot be read: {error.strerror}"
        raise unusable([f"adaptation.{key}: {fault}"]) from None


def _own_file(given: CustomEncoder | OwnStimuli) -> OwnFile | None:
    for fault in missing_files(given.file or "", given.conda, given.data):
        raise InputError(fault)
    if not given.file:
        return None
    code = own_digest(Path(given.file).expanduser().resolve(), given.data)
    return OwnFile(given.file, tuple(given.data), code)


def is_on_hub(backbone: str) -> bool:
    """Whether a backbone is a name on Hugging Face, and no folder here."""
    return not Path(backbone).expanduser().exists() and bool(HUB_NAME.fullmatch(backbone))


def _backbone(given: str) -> tuple[str, object]:
    """Its folder, and what stands for its weights."""
    if is_on_hub(given):
        return str(shared.backbone_folder(given)), given
    folder = Path(given).expanduser()
    if absent := [name for name in BACKBONE_FILES if not (folder / name).is_file()]:
        raise InputError(f"{given} is no name on Hugging Face, nor a folder with {listing(absent)}")
    return str(folder), [file_sha256(folder / name) for name in BACKBONE_FILES]


def listed(stimuli: OwnStimuli) -> Listed:
    """Where the config says that the images and their table are."""
    return Listed(str(stimuli.images), stimuli.table, stimuli.decimal, stimuli.hold_out)


@dataclass
class Resolver:
    """Turns an experiment into one whose files are checked and digested."""

    encoders: dict[str, CustomEncoder]
    seed: int
    recipes: Recipes

    def design(
        self, name: str, experiment: Experiment
    ) -> tuple[ResolvedExperiment, Catalogue | None]:
        used = [each for each in experiment.values_of("encoder") if each != PAPER]
        encoders = {each: self._encoder(each) for each in used}
        size, recipe = experiment.pool, self.recipes["stimuli"]
        pool = Stimuli("pool", digest(to_json(size), recipe), size.contexts, size.levels)
        given, stimuli, catalogue = experiment.stimuli, None, None
        with _about(f"experiments.{name}.stimuli"):
            if given and (own := _own_file(given)):
                stimuli = Stimuli("function", own.code, own=own)
            elif given:
                features = experiment.all_features()
                catalogue = Catalogue(listed(given), features)
                stimuli = Stimuli(
                    "images",
                    digest(catalogue.identity, self.recipes["images"]),
                    len(catalogue.files),
                    tolerance=given.tolerance,
                    values=tuple((each, catalogue.values_identity(each)) for each in features),
                )
            design = ResolvedExperiment(experiment, self.seed, encoders, stimuli, pool)
            if catalogue:
                check_pairs((cell for _, cell in design.cells()), catalogue)
        with _about(f"experiments.{name}"):
            refuse_unless_allowed(departures(design, catalogue), experiment)
        return design, catalogue

    def _encoder(self, name: str) -> Encoder:
        given = self.encoders[name]
        built_in = "backbone" if given.backbone else given.built_in
        with _about(f"custom_encoders.{name}"):
            own = _own_file(given)
            folder, weights = _backbone(given.backbone) if given.backbone else (None, None)
        options = json.dumps(given.options, sort_keys=True)
        code = own.code if own else self.recipes[f"encoder.{built_in}"]
        identity = digest(code, options, given.frozen, weights, self.recipes["training.module"])
        return Encoder(name, identity, options, bool(given.frozen), built_in, own, folder)
