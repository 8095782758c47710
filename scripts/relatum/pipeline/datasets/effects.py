"""The checks on `effects` that need no job."""

from collections.abc import Iterator

from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.core.errors import InputError, listing
from relatum.modelling.evidence.formulas import Formulas, columns_named
from relatum.modelling.evidence.runner import ONE_VALUE
from relatum.modelling.evidence.sampling import check_formulas
from relatum.modelling.models.model import Model
from relatum.modelling.models.registry import Entry, registry
from relatum.modelling.settings import Dataset
from relatum.pipeline.config import Config


def effect_faults(config: Config) -> Iterator[str]:
    models = registry(config.all_models(), WITH_NETWORKS)
    for name, dataset in config.selected().items():
        for model, formulas in dataset.effects.items():
            try:
                if model not in dataset.to_fit:
                    raise InputError(f"is not among the `models`: {listing(dataset.to_fit)}")
                _check(dataset, models[model], formulas)
            except InputError as error:
                yield f"{config.key_of(name)}.effects.{model}: {error}"


def _check(dataset: Dataset, model: Entry, formulas: Formulas) -> None:
    """A user's model is not loaded here, so its job checks the parameters' names."""
    if not model.custom:
        check_formulas(Model(model.spec(dataset.ranges.get(model.name))), formulas)
    between = (
        [*dataset.usual_factors(), "condition"] if dataset.between is None else dataset.between
    )
    known = dataset.columns_of([*between, *dataset.covariates, *dataset.within])
    for name, column in columns_named({model.name: formulas}, dataset.columns_of).items():
        if column not in known:
            raise InputError(
                f"`{name}` is not among `between`, `covariates` or `within`. Add it there, as "
                f"`between: [{name}]` for a group, `covariates: [{name}]` for a score, or "
                f"`within: [{name}]` if it changes within a person"
            )
        if column in dataset.columns_of(dataset.within) and not (model.in_steps or dataset.reset):
            raise InputError(f"this model {ONE_VALUE}")
