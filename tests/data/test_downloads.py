"""Downloads, against a mock of OSF on loopback."""

import hashlib
import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlparse

import pytest

from relatum.alignment.osf import fetch_node
from relatum.alignment.raw_files import RAW_FILES
from relatum.core.errors import InputError
from relatum.data import download
from support import SYNTHETIC

KEY = "0123secret"
FITS = b"participant,model,nll\na,random,50\na,memory,20\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mock, address = self.server, urlparse(self.path)
        query = parse_qs(address.query)
        mock.requests[address.path] += 1
        if mock.key and query.get("view_only", [""])[0] != mock.key:
            return self.reply(401)
        if mock.faults.get(address.path):
            fault = mock.faults[address.path].pop()
            return self.reply(200, fault) if isinstance(fault, bytes) else self.reply(fault)
        if address.path in mock.files:
            return self.reply(200, mock.files[address.path])
        if f"{address.path}children/" in mock.listings:
            return self.reply(200, b"{}")
        if address.path not in mock.listings:
            return self.reply(404)
        entries, page = mock.listings[address.path], int(query.get("page", [0])[0])
        following = f"{mock.url}{address.path}?page={page + 1}" if entries[2 * page + 2 :] else None
        links = {"next": following, "meta": {"total": len(entries)}}
        return self.reply(
            200, json.dumps({"data": entries[2 * page :][:2], "links": links}).encode()
        )

    def reply(self, status, body=b""):
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def osf(monkeypatch):
    """One file is on the second page, one in a folder, and one in a component."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_factor=0))
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    mock = HTTPServer(("127.0.0.1", 0), Handler)
    mock.url, mock.key = f"http://127.0.0.1:{mock.server_port}", None
    mock.requests, mock.faults, mock.files = Counter(), {}, {"/fits.csv": FITS}

    def file(name):
        content = (SYNTHETIC / "raw_a" / name).read_bytes() if name in RAW_FILES else b"other"
        mock.files[f"/download/{name}"] = content
        hashes = {"sha256": hashlib.sha256(content).hexdigest(), "md5": None}
        facts = {"kind": "file", "name": name, "size": len(content), "extra": {"hashes": hashes}}
        return {
            "id": name,
            "attributes": facts,
            "links": {"download": f"{mock.url}/download/{name}?view_only={KEY}"},
        }

    def folder(name, path):
        inside = {"files": {"links": {"related": {"href": f"{mock.url}{path}?view_only={KEY}"}}}}
        return {"id": path, "attributes": {"kind": "folder", "name": name}, "relationships": inside}

    def node(path, *storages, children=()):
        return {
            f"{path}/files/": [folder(it, f"{path}/files/{it}/") for it in storages],
            f"{path}/children/": [{"id": each} for each in children],
        }

    mock.listings = {
        **node("/nodes/top", "github", "osfstorage", children=["part"]),
        "/nodes/top/files/osfstorage/": [
            file("a.txt"),
            folder("raw", "/folder/"),
            file(RAW_FILES[0]),
        ],
        "/folder/": [file(RAW_FILES[1])],
        **node("/nodes/part", "osfstorage"),
        "/nodes/part/files/osfstorage/": [file(RAW_FILES[2])],
        **node("/registrations/frozen", "box", "dropbox", "osfstorage", children=["inner"]),
        "/registrations/frozen/files/osfstorage/": [file(RAW_FILES[0])],
        "/registrations/frozen/files/dropbox/": [file(RAW_FILES[1])],
        **node("/registrations/inner", "osfstorage"),
        "/registrations/inner/files/osfstorage/": [file(RAW_FILES[2])],
    }
    threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
    yield mock
    mock.shutdown()
    mock.server_close()


def test_it_retries_refusals_and_a_corrupt_transfer_with_a_view_only_key(osf, tmp_path):
    osf.key, osf.faults = KEY, {"/folder/": [429, 503], "/download/all_maps.csv": [b"cut", 502]}
    fetch_node(osf.url, "top", KEY, tmp_path)
    for name in RAW_FILES:
        assert (tmp_path / name).read_bytes() == (SYNTHETIC / "raw_a" / name).read_bytes()
    assert osf.requests["/folder/"] == osf.requests["/download/all_maps.csv"] == 3


def test_a_registration_with_a_file_in_an_add_on_beside_one_that_is_gone(osf, tmp_path):
    assert [each.file for each in fetch_node(osf.url, "frozen", None, tmp_path)] == [*RAW_FILES]
    del osf.listings["/registrations/frozen/files/dropbox/"]
    with pytest.raises(InputError, match=r"or has them in box .*, dropbox"):
        fetch_node(osf.url, "frozen", None, tmp_path)


def test_the_papers_node_points_to_the_authors_own(osf, tmp_path):
    osf.key = KEY
    with pytest.raises(
        InputError, match=r"(?s)95md4 is private.*Set `osf: v8adf`, and `view_only`"
    ):
        fetch_node(osf.url, "95md4", None, tmp_path)


def test_the_key_is_in_no_command_log_or_record(osf, project):
    osf.key, osf.faults = KEY, {"/download/all_maps.csv": [410] * 3}
    project.configure(
        alignment={"datasets": {"raw": {"osf": "top", "osf_api": osf.url, "view_only": KEY}}}
    )
    failed = project.refusal(target := "results/alignment/raw/trials.csv", "-p")
    assert "410" in failed
    logs = [path.read_text() for path in project.folder.glob("logs/**/*.log")]
    project.run(target, "-p")
    assert KEY not in failed + project.console + "".join(logs)
    files = (path for path in project.folder.rglob("*") if path.is_file())
    assert [path.name for path in files if KEY.encode() in path.read_bytes()] == ["config.yaml"]


def test_a_key_inside_an_address_is_hidden_too(osf, project):
    osf.key, sha256 = KEY, hashlib.sha256(FITS).hexdigest()
    source = {"fits": f"{osf.url}/fits.csv?view_only={KEY}", "sha256": sha256}
    project.configure(alignment={"datasets": {"d": source}}).run("-p")
    files = (path for path in project.folder.rglob("*") if path.is_file())
    assert [path.name for path in files if KEY.encode() in path.read_bytes()] == ["config.yaml"]
    assert KEY not in project.console


def test_a_file_with_the_wrong_hash_is_never_kept(osf, tmp_path):
    osf.files["/download/all_assignments.csv"] = b"changed"
    with pytest.raises(InputError, match="does not have the expected hash"):
        fetch_node(osf.url, "top", None, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_listing_that_drops_an_entry_is_refused(osf, tmp_path):
    entries = osf.listings["/nodes/top/files/osfstorage/"]
    entries[2] = entries[0]
    with pytest.raises(InputError, match="listed 2 of the 3"):
        fetch_node(osf.url, "top", None, tmp_path)


@pytest.mark.parametrize(("node", "cause"), [("part", "no file named"), ("absent", "404")])
def test_a_wrong_node_is_named(osf, tmp_path, node, cause):
    with pytest.raises(InputError, match=f"node {node}.*{cause}"):
        fetch_node(osf.url, node, None, tmp_path)


def test_the_workflow_fetches_each_source_once(osf, project):
    pinned = {"fits": f"{osf.url}/fits.csv", "sha256": hashlib.sha256(FITS).hexdigest()}
    datasets = {"raw": {"osf": "top", "osf_api": osf.url}, "pinned": pinned}
    targets = ["results/alignment/raw/trials.csv", "results/alignment/pinned/best_models.csv"]
    project.configure(alignment={"datasets": datasets}).run(*targets)
    assert len(project.table("alignment/raw/trials.csv")) == 24 * 91
    assert project.table("alignment/pinned/best_models.csv")["model"].tolist() == ["memory"]
    before = osf.requests.total()
    datasets["raw"]["between"] = ["alignment"]
    assert project.configure(alignment={"datasets": datasets}).run(*targets) == {
        "import_raw_logs": 1
    }
    assert osf.requests.total() == before
