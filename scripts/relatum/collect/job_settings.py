"""What the jobs of a collected data set are told."""

import json
import os
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module

from relatum.collect.protocol import Protocol
from relatum.collect.settings import Collect
from relatum.core.digests import digest
from relatum.core.records import Json, from_json, to_json
from relatum.data.reading import Reading


def secrets_variable(name: str) -> str:
    """The environment variable that holds a data set's secrets."""
    return f"RELATUM_COLLECT_{digest(name)}"


@dataclass(frozen=True)
class PackedProtocol:
    """Any task's protocol, in a form that can be passed to a job."""

    module: str
    kind: str
    fields: Json

    @classmethod
    def of(cls, protocol: Protocol) -> "PackedProtocol":
        return cls(type(protocol).__module__, type(protocol).__name__, to_json(protocol))

    @cached_property
    def protocol(self) -> Protocol:
        return from_json(getattr(import_module(self.module), self.kind), self.fields)


@dataclass(frozen=True)
class SiteSettings:
    """For the job that writes the site."""

    name: str
    task: PackedProtocol
    collect: Collect
    lists: int
    sources: str  # the digest of the texts and secrets, so that an edit builds it again

    def with_secrets(self) -> "SiteSettings":
        """They come by environment variable, since commands are shown, logged and recorded."""
        secrets = json.loads(os.environ[secrets_variable(self.name)])
        return replace(self, collect=self.collect.model_copy(update=secrets))


@dataclass(frozen=True)
class ReadSettings:
    """For the job that turns the records into tables."""

    name: str
    folder: str
    task: PackedProtocol
    reading: Reading
    questions: list[str]
    extent: str  # so that a new record has it read again


@dataclass(frozen=True)
class ExportSettings:
    """For the job that writes the Psych-DS folder."""

    name: str
    title: str
    task: PackedProtocol
    codebook: str  # its digest
