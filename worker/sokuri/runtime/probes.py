"""`/metrics`, `/healthz` and `/readyz`, on a thread of their own so they answer during a stall."""

import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from sokuri.errors import SokuriError

Faults = Callable[[], list[str]]


def serve_probes(host: str, port: int, *, liveness: Faults, readiness: Faults) -> int:
    """Returns the port. A probe answers `ok`, or 503 with one fault a line."""
    probes = {"/healthz": liveness, "/readyz": readiness}

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._answer(200, generate_latest(), CONTENT_TYPE_LATEST)
            elif path in probes:
                faults = probes[path]()
                self._answer(503 if faults else 200, "\n".join([*(faults or ["ok"]), ""]).encode())
            else:
                self._answer(404, b"try /metrics, /healthz or /readyz\n")

        def _answer(
            self, status: int, body: bytes, kind: str = "text/plain; charset=utf-8"
        ) -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            """Requests are not worth a log line."""

    class Server(ThreadingHTTPServer):
        def handle_error(self, request: Any, client_address: Any) -> None:
            """Nor is a client that hangs up."""

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        advice = "Choose another port with --port or SOKURI_HTTP__PORT"
        raise SokuriError(f"cannot listen on {host}:{port}: {error.strerror}. {advice}") from None
    threading.Thread(target=server.serve_forever, name="probes", daemon=True).start()
    return server.server_port
