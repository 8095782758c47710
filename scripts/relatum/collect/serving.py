"""`relatum serve`."""

import shutil
import socket
import tempfile
from contextlib import closing, suppress
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from relatum.collect.admission import Admission
from relatum.collect.database import Database
from relatum.collect.protocol import Protocol
from relatum.collect.server import application
from relatum.collect.settings import Collect
from relatum.core.errors import InputError


def serve(
    name: str, protocol: Protocol, collect: Collect, site: Path, host: str, port: int
) -> None:
    """Serve a copy of the site, so that the workflow may rebuild or delete its own meanwhile."""
    with (
        closing(_listening(host, port)) as listener,
        closing(Database(collect.place(name))) as database,
        tempfile.TemporaryDirectory() as folder,
    ):
        copy = shutil.copytree(site, Path(folder, "site"), ignore=shutil.ignore_patterns("*.jzip"))
        bound, port = listener.getsockname()[:2]
        is_open = not ip_address(bound).is_loopback
        shown = socket.gethostname() if ip_address(bound).is_unspecified else host
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/"
        lines = [
            f"Participants:  {address}",
            f"In a lab:      {address}?participant=ID",
            f"Preview:       {address}?preview",
            f"Progress:      {address}progress?token={database.token}",
            f"Data:          {database.path}",
        ]
        if is_open:
            lines.append("Other computers can connect, with no encryption. Put it behind HTTPS.")
        if not collect.consent:
            lines.append("The consent text is a sample. Set `collect.consent` to yours.")
        print(*lines, "Stop with Ctrl-C.", sep="\n", flush=True)
        app = application(name, Admission(database, protocol, collect), copy)
        # With no access log, since an address may hold a recruitment id or the token.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
        # Connections inherit it. Without it an answer's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}. Try --port.") from None
    return listener
