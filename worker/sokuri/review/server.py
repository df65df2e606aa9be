"""HTTP: the page's files, and `POST /api/NAME` for each method of the desk."""

import asyncio
import logging
import re
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import resources
from typing import Any, get_type_hints

import msgspec
import redis
from aiohttp import web
from aiohttp.typedefs import Handler
from kafka.errors import KafkaError

from sokuri.errors import SokuriError
from sokuri.review import access
from sokuri.review.desk import Desk
from sokuri.review.refusal import Refusal
from sokuri.settings import Review, Settings
from sokuri.store.connection import explain

log = logging.getLogger(__name__)

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@contextmanager
def serving(settings: Settings) -> Iterator[str]:
    """Serves from other threads. Gives the address to open, with the token only if we made it.

    That is in the fragment, which a browser sends to no server or proxy.
    """
    where = settings.review
    given = where.token.get_secret_value() if where.token else ""
    if not re.fullmatch("[!-~]*", given):
        raise SokuriError("review.token: use only ASCII letters, digits and punctuation")
    token = given or secrets.token_urlsafe(24)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(where))
        application = _application(Desk(settings, stack), where.host, token)
        stack.enter_context(_running(application, listener))
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(where.host, where.host)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        yield address if given else f"{address}#token={token}"


def _listen(where: Review) -> socket.socket:
    family = socket.AF_INET6 if ":" in where.host else socket.AF_INET
    try:
        return socket.create_server((where.host, where.port), family=family)
    except OSError as error:
        raise SokuriError(
            f"cannot listen on {where.host}:{where.port}: {error.strerror}. "
            "Choose another port with --port or SOKURI_REVIEW__PORT"
        ) from None


@contextmanager
def _running(application: web.Application, listener: socket.socket) -> Iterator[None]:
    loop = asyncio.new_event_loop()
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=2)
    thread = threading.Thread(target=loop.run_forever, name="review", daemon=True)
    thread.start()

    async def start() -> None:
        await runner.setup()
        await web.SockSite(runner, listener).start()

    try:
        asyncio.run_coroutine_threadsafe(start(), loop).result()
        yield
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def _application(desk: Desk, host: str, token: str) -> web.Application:
    files = {file.name: file for file in (resources.files(__package__) / "static").iterdir()}

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            access.check_site(request.headers, host)
            if request.match_info.handler is not send_file:
                access.check_token(request.headers, token)
            return await handler(request)
        except Refusal as refusal:
            return _json({"cause": refusal.cause, "detail": str(refusal)}, refusal.status)

    async def send_file(request: web.Request) -> web.Response:
        name = request.path.removeprefix("/") or "index.html"
        kind = _TYPES[name.rpartition(".")[2]]
        return web.Response(body=files[name].read_bytes(), content_type=kind, charset="utf-8")

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(access.HEADERS)

    application = web.Application(middlewares=[guard])
    application.on_response_prepare.append(add_headers)
    for name in ("", *files):
        application.router.add_get(f"/{name}", send_file)
    for name in vars(Desk):
        if not name.startswith("_"):
            application.router.add_post(f"/api/{name}", _endpoint(getattr(desk, name)))
    return application


def _endpoint(method: Callable[[Any], object]) -> Handler:
    decoder = msgspec.json.Decoder(get_type_hints(method)["request"])

    async def answer(request: web.Request) -> web.Response:
        try:
            body = decoder.decode(await request.read() or b"{}")
        except (ValueError, msgspec.DecodeError) as error:
            raise Refusal("invalid", str(error)) from None
        try:
            return _json(await asyncio.to_thread(method, body))
        except redis.RedisError as error:
            fault = explain(error)
        except (KafkaError, SokuriError) as error:
            fault = str(error)
        log.warning("%s", fault)
        raise Refusal("unavailable", fault)

    return answer


def _json(value: object, status: int = 200) -> web.Response:
    body = msgspec.json.encode(value)
    return web.Response(body=body, status=status, content_type="application/json")
