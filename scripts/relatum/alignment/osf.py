"""Fetch the raw logs from a project or registration on OSF."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import requests

from relatum.alignment.raw_files import PAPER_NODES, RAW_FILES
from relatum.core.errors import InputError, listing
from relatum.core.job import Job
from relatum.core.tables import write_table
from relatum.data.download import TIMEOUT, connection, fetch
from relatum.data.locations import split_key
from relatum.data.reading import Node

AUTHORS_README = "https://github.com/kaarinaaho/learning_alignment"
PAPER_ADVICE = (
    "The paper cites the node 95md4, but its authors' README puts the data at v8adf, behind a "
    f"view-only link. Set `osf: v8adf`, and `view_only` to the key in that link: {AUTHORS_README}"
)
Record = dict[str, Any]  # an entry of OSF's JSON


class Fetched(NamedTuple):
    """Where a downloaded file came from, and how it was checked."""

    node: str
    file: str
    path: str | None
    size: int
    version: int | None
    checked_against: str | None


def fetch_node(api: str, node: str, view_only: str | None, folder: Path) -> list[Fetched]:
    """Fetch the three raw files, wherever in the node they lie. Returns what was fetched."""
    try:
        with connection(f"the OSF node {node}", view_only) as session:
            chosen = _choose(_search(session, api.rstrip("/"), node), node)
            return [_fetch(session, node, file, folder / name) for name, file in chosen.items()]
    except InputError as error:
        advice = f"\n{PAPER_ADVICE}" if node.lower() in PAPER_NODES else ""
        raise InputError(f"{error}{advice}") from None


def _fetch(session: requests.Session, node: str, file: Record, path: Path) -> Fetched:
    facts, known_hash = file["attributes"], _hash_of(file)
    fetch(session, split_key(file["links"]["download"])[0], path, known_hash)
    if facts.get("size") not in (None, size := path.stat().st_size):
        raise InputError(f"OSF lists {path.name} with {facts['size']} bytes, but sent {size}.")
    where, version = facts.get("materialized_path"), facts.get("current_version")
    return Fetched(node, path.name, where, size, version, known_hash)


def _hash_of(file: Record) -> str | None:
    hashes = (file["attributes"].get("extra") or {}).get("hashes") or {}
    return next((f"{kind}:{hashes[kind]}" for kind in ("sha256", "md5") if hashes.get(kind)), None)


def _choose(files: list[Record], node: str) -> dict[str, Record]:
    chosen = {}
    for name in RAW_FILES:
        copies = [file for file in files if file["attributes"]["name"].casefold() == name]
        if not copies:
            raise InputError(f"The OSF node {node} has no file named {name}.")
        if len({_hash_of(file) or file["id"] for file in copies}) > 1:
            paths = listing(file["attributes"].get("materialized_path") for file in copies)
            raise InputError(
                f"The OSF node {node} has different files named {name}: {paths}. Download the "
                "right ones to a folder, and name it as `raw_logs`."
            )
        chosen[name] = copies[0]
    return chosen


def _search(session: requests.Session, api: str, node: str) -> list[Record]:
    """OSF's own storage comes first, since an add-on may be large or no longer connected."""
    storages = list(_storages(session, _collection(session, api, node), node))
    own = [each for each in storages if each["attributes"]["name"] == "osfstorage"]
    files, unread = [file for each in own for file in _files_in(session, each)], []

    def is_complete() -> bool:
        return {file["attributes"]["name"].casefold() for file in files} >= set(RAW_FILES)

    for add_on in (each for each in storages if each not in own and not is_complete()):
        try:
            files += _files_in(session, add_on)
        except requests.RequestException as error:
            unread.append(f"{add_on['attributes']['name']} ({error})")
    if unread and not is_complete():
        raise InputError(f"The OSF node {node} lacks raw files, or has them in {listing(unread)}.")
    return files


def _collection(session: requests.Session, api: str, node: str) -> str:
    """The address under which the node and its components lie."""
    for kind in ("nodes", "registrations"):
        reply = session.get(f"{api}/{kind}/{node}/", timeout=TIMEOUT)
        if reply.status_code in (401, 403):
            raise InputError(
                f"The OSF node {node} is private. Set `view_only` to the key of a view-only link "
                "that still holds: the part after `view_only=`."
            )
        if reply.status_code != 404:
            reply.raise_for_status()
            return f"{api}/{kind}"
    raise InputError(f"The OSF node {node} is neither a project nor a registration (404).")


def _storages(session: requests.Session, collection: str, node: str) -> Iterator[Record]:
    yield from _listing(session, f"{collection}/{node}/files/", "name")
    for child in _listing(session, f"{collection}/{node}/children/", "title"):
        yield from _storages(session, collection, child["id"])


def _files_in(session: requests.Session, folder: Record) -> Iterator[Record]:
    address = folder["relationships"]["files"]["links"]["related"]["href"]
    for entry in _listing(session, address, "name"):
        if entry["attributes"]["kind"] == "folder":
            yield from _files_in(session, entry)
        else:
            yield entry


def _listing(session: requests.Session, first: str, sort: str) -> list[Record]:
    """Unsorted listings have repeated some entries and dropped others between pages."""
    entries: dict[str, Record] = {}
    address: str | None = first
    query = {"page[size]": "100", "sort": sort}
    while address:
        reply = session.get(split_key(address)[0], params=query, timeout=TIMEOUT)
        reply.raise_for_status()
        page = reply.json()
        entries |= {entry["id"]: entry for entry in page["data"]}
        address, query = page["links"].get("next"), {}
    total = page.get("meta", {}).get("total") or page["links"].get("meta", {}).get("total")
    if total is not None and total != len(entries):
        raise InputError(f"OSF listed {len(entries)} of the {total} entries at {first}. Try again.")
    return list(entries.values())


def main(job: Job, settings: Node) -> None:
    """Fetch the raw logs from an OSF node, and record what was fetched."""
    record = job.output("fetched.csv")
    api, key = os.environ[settings.api_variable], os.getenv(settings.key_variable)
    fetched = fetch_node(api, settings.node, key, record.parent)
    write_table(record, pd.DataFrame(fetched))
