"""Just enough of a web framework: plain requests and responses, served on loopback."""

import json
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Self
from urllib.parse import urlsplit

LARGEST_BODY = 64 * 1024


class RefusedError(Exception):
    """The request is at fault, and gets this 4xx status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    cookies: Mapping[str, str]
    body: bytes

    def json(self) -> dict[str, object]:
        try:
            value = json.loads(self.body)
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise RefusedError(400, "Send a JSON object.")
        return value


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes = b""
    headers: tuple[tuple[str, str], ...] = ()

    def with_header(self, name: str, value: str) -> Self:
        return replace(self, headers=(*self.headers, (name, value)))

    def with_cookie(self, name: str, value: str) -> Self:
        """Set a cookie; an empty value removes it."""
        lifetime = "" if value else "; Max-Age=0"
        return self.with_header("Set-Cookie", f"{name}={value}; Path=/; HttpOnly; SameSite=Lax{lifetime}")


def json_response(status: int, value: object) -> Response:
    return Response(status, json.dumps(value).encode()).with_header("Content-Type", "application/json")


def redirect(path: str) -> Response:
    return Response(303).with_header("Location", path)


class Server(ThreadingTCPServer):
    """Unlike http.server's own, it does not look up its host name, which can take seconds."""

    allow_reuse_address = sys.platform != "win32"  # On Windows this would let two servers share a port.
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port: int, app: Callable[[Request], Response], headers: Mapping[str, str]) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.app = app
        self.headers = headers


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:  # A browser that leaves is not worth a traceback.
            return

    def _serve(self) -> None:
        response = self._respond()
        self.send_response(response.status)
        for name, value in (*self.server.headers.items(), *response.headers):
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(response.body)

    do_GET = do_HEAD = do_POST = do_DELETE = _serve  # noqa: N815 - http.server chooses these names.

    def _respond(self) -> Response:
        try:
            return self.server.app(self._request())
        except RefusedError as refusal:
            return json_response(refusal.status, {"error": str(refusal)})
        except Exception:
            traceback.print_exc()
            return json_response(500, {"error": "Something went wrong on our side."})

    def _request(self) -> Request:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > LARGEST_BODY:
            self.close_connection = True
            raise RefusedError(413, f"Send a body of at most {LARGEST_BODY} bytes.")
        pairs = (pair.strip().partition("=") for pair in self.headers.get("Cookie", "").split(";"))
        return Request(
            method="GET" if self.command == "HEAD" else self.command,
            path=urlsplit(self.path).path,
            cookies={name: value for name, _, value in pairs},
            body=self.rfile.read(int(length)),
        )
