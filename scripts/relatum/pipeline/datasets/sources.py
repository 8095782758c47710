"""The rules that read or fetch a data set."""

from pathlib import Path

from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.alignment.raw_files import RAW_FILES
from relatum.core.digests import digest
from relatum.core.job import JobSpec, job_spec
from relatum.data.locations import is_address
from relatum.data.reading import Address, Node, Source
from relatum.pipeline.datasets.context import Context
from relatum.pipeline.datasets.models import ModelWiring


def _key_variable(name: str) -> str:
    return f"RELATUM_VIEW_ONLY_{digest(name)}"


def _address_variable(name: str) -> str:
    return f"RELATUM_ADDRESS_{digest(name)}"


class SourceWiring:
    """The files and jobs of the sources. A method named after a rule gives that rule's job."""

    def __init__(self, context: Context, models: ModelWiring, digests: dict[str, str]) -> None:
        self.context, self.models, self.digests = context, models, digests

    def downloaded(self, name: str) -> list[Path]:
        """A data set's downloads. They are named by node or hash, so that they are fetched once."""
        dataset = self.context.dataset(name)
        if dataset.source == "osf":
            node = self.context.preset(name).osf
            return self.context.files(name, *(f"downloads/{node}/{file}" for file in RAW_FILES))
        if dataset.fits and is_address(dataset.fits):
            return self.context.files(name, f"downloads/{str(dataset.sha256).lower()}.csv")
        return []

    def _source(self, name: str) -> Source:
        """The user's files are no inputs, which Snakemake would judge by their times and read
        wildcards into. Their digest takes that place."""
        dataset = self.context.dataset(name)
        if files := self.downloaded(name):
            path = files[0].parent if dataset.source == "osf" else files[0]
        else:
            path = Path(dataset.trials or getattr(dataset, dataset.source)).expanduser()
        models = dataset.models if dataset.fits else None
        further = self.models.columns(
            it for each in dataset.models_by_key().values() for it in each
        )
        further = [*dataset.reading().further, *further]
        return Source(str(path), self.digests.get(name), dataset.reading(), models, further)

    def read_trials(self, name: str) -> JobSpec:
        return job_spec("relatum.data.trials", self._source(name))

    def import_raw_logs(self, name: str) -> JobSpec:
        return job_spec("relatum.alignment.raw_logs", self._source(name))

    def import_fits(self, name: str) -> JobSpec:
        source, specs = self._source(name), [each.spec() for each in WITH_NETWORKS.values()]
        modules = tuple(str(each.module) for each in specs)
        if self.context.has_preset(name):
            return job_spec("relatum.alignment.authors_fits", source, modules)
        return job_spec("relatum.modelling.estimation.imported", (source, specs), modules)

    def fetch_osf(self, name: str, node: str) -> JobSpec:
        return job_spec(
            "relatum.alignment.osf", Node(_address_variable(name), node, _key_variable(name))
        )

    def keys(self) -> dict[str, str]:
        """Secrets by environment variable, since commands are shown, logged and recorded."""
        datasets = self.context.datasets.items()
        keys = {_key_variable(name): each.view_only for name, each in datasets if each.view_only}
        return keys | {
            _address_variable(name): each.fits or self.context.preset(name).osf_api
            for name, each in datasets
            if self.downloaded(name)
        }

    def download_fits(self, name: str, sha256: str) -> JobSpec:
        address = Address(_address_variable(name), sha256, _key_variable(name))
        return job_spec("relatum.data.download", address)
