"""The study over HTTP: its site, what participants send, and the researcher's page."""

import json
import mimetypes
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from secrets import compare_digest
from typing import Any, TypeVar

import jinja2
from limits import RateLimitItemPerMinute, storage, strategies
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from relatum.collect.admission import STATES, Admission, Known, Refusal
from relatum.collect.live import LiveStudy, NotSaved
from relatum.collect.records import Record, Start
from relatum.core.digests import digest

MOST_BYTES = 512_000  # of a request: 40 records with all the clicks that they may hold
# A class of 500 behind one address arrives within a minute, and then saves 15,000 times a minute.
PER_ADDRESS, ARRIVALS_PER_ADDRESS = RateLimitItemPerMinute(40_000), RateLimitItemPerMinute(1500)
PER_PERSON = RateLimitItemPerMinute(600)
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
Endpoint = Callable[[Request], Awaitable[Response]]


class Keyed(BaseModel):
    """A request with the key that proves whose it is."""

    key: str = Field(pattern=r"^[0-9a-f]{32}$")


class Arrival(Keyed):
    """A request to begin or to carry on."""

    start: Start


class Saving(Keyed):
    """A request to store records."""

    records: list[Record] = Field(min_length=1, max_length=100)


Body = TypeVar("Body", Arrival, Saving)


def _said(status: int, message: str, reason: str = "closed") -> Response:
    headers = {"Retry-After": "5"} if status == 429 else {}
    return JSONResponse({"reason": reason, "message": message}, status, headers)


class Guard:
    """Limits each address's requests, and sets the headers of every answer."""

    def __init__(self, app: ASGIApp, limiter: strategies.RateLimiter) -> None:
        self.app, self.limiter = app, limiter

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        is_over = scope["type"] == "http" and not self.limiter.hit(PER_ADDRESS, _address(scope))
        app = _said(429, "Too many requests.") if is_over else self.app
        await app(scope, receive, with_headers)


def _address(scope: Scope) -> str:
    return str((scope.get("client") or ("",))[0])


def application(study: LiveStudy) -> Starlette:
    """The web application. Its handlers share one event loop, and so the database."""
    limiter = strategies.FixedWindowRateLimiter(storage.MemoryStorage())
    database = study.admission.database
    template = jinja2.Template(
        Path(__file__).with_name("progress.html.jinja").read_text(encoding="utf-8"), autoescape=True
    )

    def api(kind: type[Body], act: Callable[[Any, Admission], Known | None]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            try:
                body = kind.model_validate_json(await request.body())
                is_arrival = isinstance(body, Arrival)
                if not limiter.hit(PER_PERSON, body.key) or (
                    is_arrival and not limiter.hit(ARRIVALS_PER_ADDRESS, _address(request.scope))
                ):
                    return _said(429, "Too many requests.")
                known = await study.commit(partial(act, body))
            except (ValidationError, ClientDisconnect):
                return _said(400, "The server could not read what this page sent.")
            except Refusal as refusal:
                return _said(403, str(refusal), refusal.reason)
            except NotSaved:  # the page keeps its records, and tries again
                return _said(503, "The server cannot save just now.")
            return JSONResponse(known and asdict(known))

        return endpoint

    def private(answer: Callable[[], Response]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            given = request.query_params.get("token", "")
            if not compare_digest(given.encode(), database.token.encode()):
                return PlainTextResponse("This page needs the token that the server printed.", 403)
            return answer()

        return endpoint

    def progress() -> Response:
        admission = study.admission
        page = template.render(
            name=study.name,
            pools={
                "People": admission.progress(False),
                "Simulated participants": admission.progress(True),
            },
            troubles=study.troubles(),
            factors=list(admission.protocol.cells[0]),
            states=STATES,
            wanted=admission.collect.participants,
            token=database.token,
        )
        return HTMLResponse(page)

    def download() -> Response:
        text = "".join(f"{each}\n" for each in database.records())
        disposition = {"Content-Disposition": f'attachment; filename="{study.name}.jsonl"'}
        return Response(text, headers=disposition, media_type="application/jsonl")

    async def site(request: Request) -> Response:
        name = request.path_params["name"] or "index.html"
        if not (file := study.site.get(name)):
            return PlainTextResponse("Not Found", 404)
        if request.headers.get("If-None-Match") == file.tag:
            return Response(status_code=304)
        return Response(file.content, 200, {"ETag": file.tag}, mimetypes.guess_type(name)[0])

    settings = {"kind": "server", "store": digest(database.token)}
    saver = Response(f"var SAVER = {json.dumps(settings)};", media_type="text/javascript")
    actions = {
        "arrive": api(Arrival, lambda it, admission: admission.arrive(it.start, it.key)),
        "claim": api(Arrival, lambda it, admission: admission.claim(it.start, it.key)),
        "save": api(Saving, lambda it, admission: admission.save(it.records, it.key)),
    }
    routes = [
        *(Route(f"/api/{path}", each, methods=["POST"]) for path, each in actions.items()),
        Route("/progress", private(progress)),
        Route("/records", private(download)),
        Route("/saver.js", saver),
        Route("/{name:path}", site),
    ]
    middleware = [Middleware(Guard, limiter)]
    return Starlette(routes=routes, middleware=middleware, max_body_size=MOST_BYTES)
