"""`relatum serve`."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from ipaddress import ip_address

import uvicorn

from relatum.collect.admission import Admission
from relatum.collect.database import Database
from relatum.collect.live import Edition, LiveStudy, in_memory
from relatum.collect.server import application
from relatum.core.errors import InputError


def serve(name: str, load: Callable[[], Edition], host: str, port: int) -> None:
    """Serve the study that `load` gives, now and after each edit."""
    edition = load()
    collect, served = edition.collect, edition.id
    print("Building the study, if it has changed.", flush=True)
    site = in_memory(edition.build())
    with (
        closing(_listening(host, port)) as listener,
        closing(Database(collect.place(name))) as database,
    ):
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
        study = LiveStudy(name, Admission(database, edition.protocol, collect), site)
        # With no access log, since an address may hold a recruitment id or the token.
        config = uvicorn.Config(
            application(study),
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )

        async def run() -> None:
            following = asyncio.create_task(study.follow(load, served))
            await uvicorn.Server(config).serve([listener])
            following.cancel()

        with suppress(KeyboardInterrupt):
            asyncio.run(run())


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
        # Connections inherit it. Without it an answer's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}. Try --port.") from None
    return listener
