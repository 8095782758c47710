"""Fetch a file by its address."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote_plus

import pooch
import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.data.parsing.limits import MOST_BYTES
from relatum.data.reading import Address
from relatum.report.paths import without_credentials

TIMEOUT = 60
RETRY = Retry(total=4, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))


@contextmanager
def connection(what: str, view_only: str | None = None) -> Iterator[requests.Session]:
    """Its requests have OSF's key, which no error shows, and wait as long as `Retry-After` asks."""
    with requests.Session() as session:
        session.params = {"view_only": view_only} if view_only else {}
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        try:
            yield session
        except (requests.RequestException, InputError) as error:
            message = f"Could not fetch {what}: " * (not isinstance(error, InputError)) + str(error)
            for key in (view_only, quote_plus(view_only)) if view_only else ():
                message = message.replace(key, "(hidden)")
            raise InputError(without_credentials(message)) from None


def fetch(session: requests.Session, address: str, path: Path, known_hash: str | None) -> None:
    """A transfer that breaks off, or has the wrong hash, is tried twice more."""

    def downloader(_logged: str, partial: str, _: object) -> None:
        with (
            session.get(address, stream=True, timeout=TIMEOUT) as reply,
            Path(partial).open("wb") as file,
        ):
            reply.raise_for_status()
            for chunk in reply.iter_content(1 << 16):
                file.write(chunk)
                if file.tell() > MOST_BYTES:
                    raise InputError(f"{address} is over the limit of {MOST_BYTES:,} bytes.")

    logged = {path.name: without_credentials(address)}
    store = pooch.Pooch(path.parent, "", {path.name: known_hash}, logged, 2)
    try:
        store.fetch(path.name, downloader=downloader)
    except requests.RequestException:
        raise
    except ValueError as error:
        raise InputError(f"{address} does not have the expected hash. {error}") from None


def main(job: Job, settings: Address) -> None:
    """Fetch a table of fits from its pinned address."""
    address = os.environ[settings.address_variable]
    with connection(address, os.getenv(settings.key_variable)) as session:
        fetch(session, address, job.outputs[0], f"sha256:{settings.sha256}")
