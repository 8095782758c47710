"""What the jobs of a collected data set are told."""

import json
import os
from dataclasses import dataclass, replace

from relatum.collect.protocol import Protocol
from relatum.collect.settings import Collect
from relatum.collect.wording import as_html
from relatum.core.digests import digest
from relatum.data.reading import Reading


def secrets_variable(name: str) -> str:
    return f"RELATUM_COLLECT_{digest(name)}"


@dataclass(frozen=True)
class Building:
    name: str
    protocol: Protocol
    collect: Collect
    lists: int
    sources: str = ""  # the digest of the texts and secrets, so that an edit builds it again

    def with_secrets(self) -> "Building":
        """They come by environment variable, since commands are shown, logged and recorded."""
        secrets = json.loads(os.environ[secrets_variable(self.name)])
        return replace(self, collect=self.collect.model_copy(update=secrets))

    def texts(self) -> dict[str, str]:
        design = self.protocol.design
        numbers = {"items": design.items, "blocks": design.blocks}
        return as_html(self.collect, numbers | {"minutes": self.protocol.minutes()})


@dataclass(frozen=True)
class Collected:
    name: str
    folder: str
    protocol: Protocol
    reading: Reading
    extent: str  # so that a new record has it read again


@dataclass(frozen=True)
class Sharing:
    name: str
    title: str
    protocol: Protocol
    codebook: str  # its digest
