"""A GitHub on a Unix socket, which the real gh reaches through `http_unix_socket`.

`Site` has the helpers that seed and inspect it. Give gh `bare_environment(…) | .environment`.
"""

import hashlib
import json
import os
import re
import socketserver
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.scratch import SCRATCH
from tests.standins import github_graphql
from tests.standins.github_issue_links import foreign_issue
from tests.standins.github_remote import Remote
from tests.standins.github_routes import HttpError, Listing, serve
from tests.standins.github_site import USER, Site

TOKEN = "dummy-token"
TRAFFIC = os.environ.get("HUNTAWAY_GITHUB_TRAFFIC")  # a file, for github_conformance.py


@dataclass
class Fault:
    method: str
    path: str
    status: int | None
    times: int
    after_effect: bool
    body: dict
    headers: dict
    before: Callable[[], object] | None


@dataclass
class Seen:
    method: str
    path: str
    data: dict  # the query or the body
    host: str
    status: int | None = None
    at: float = field(default_factory=time.time)

    @property
    def is_write(self):
        return self.method != "GET" and not self.path.startswith("/graphql/query/")


class GitHubStandIn(Site):
    def __init__(self, folder, bare_remote=None, repository="acme/widgets"):
        self._config = Path(folder) / "gh-config"
        self._config.mkdir(parents=True, exist_ok=True)
        super().__init__(repository, bare_remote and Remote(bare_remote, Path(folder)))
        self.page_size = 100  # the most that a page holds, whatever is asked for
        self.requests = []
        self._faults = []
        self.environment = {
            "GH_CONFIG_DIR": str(self._config),
            "GH_TOKEN": TOKEN,
            "GH_ENTERPRISE_TOKEN": TOKEN,
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GOGC": "off",  # gh lives for a moment, and would spend a sixth of it collecting
        }

    def __enter__(self):
        self._stack = stack = ExitStack()
        short = stack.enter_context(tempfile.TemporaryDirectory(prefix="gh", dir=SCRATCH))
        (self._config / "config.yml").write_text(f"http_unix_socket: {short}/api\n")
        server = stack.enter_context(_Server(f"{short}/api", _Handler))
        server.github = self
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return self

    def __exit__(self, *error):
        self._stack.close()

    @property
    def writes(self):
        return [each for each in self.requests if each.is_write]

    def fail(self, method="", path="", status=502, *, times=1, after_effect=False, **reply):
        """The next requests that match these patterns get `status`; with None, no reply at all."""
        headers = reply.pop("headers", {})
        body = reply or {"message": "Server Error"}
        self._faults.append(Fault(method, path, status, times, after_effect, body, headers, None))

    def before(self, method, path, action):
        """Calls `action` once, when such a request has arrived and has had no effect yet."""
        self._faults.append(Fault(method, path, 0, 1, True, {}, {}, action))

    def rate_limit(self, seconds, *, secondary=False, method="", times=1):
        reset = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time() + seconds)}
        headers = {"Retry-After": seconds} if secondary else reset
        self.fail(method, "", 403, times=times, message="API rate limit exceeded", headers=headers)

    def spend_graphql_quota(self, seconds, kind="RATE_LIMIT"):
        """That of REST is another. GitHub has two words for it, and sends both with a 200."""
        reset = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time() + seconds)}
        errors = [{"type": kind, "message": "API rate limit already exceeded for user ID 1."}]
        self.fail("POST", "^/graphql", 200, errors=errors, headers=reset)

    def respond(self, method, target, headers, content):
        url = urlsplit(target)
        path = unquote(url.path).removeprefix("/api/v3")
        data = json.loads(content) if content else dict(parse_qsl(url.query))
        if path in ("/graphql", "/api/graphql"):  # so that a fault can name the operation
            path = "/graphql/{}/{}".format(*re.match(r"(\w+) (\w+)", data["query"]).groups())
        seen = Seen(method, path, data, headers["Host"])
        self.requests.append(seen)
        fault = self._take_fault(seen)
        if fault and fault.before:
            fault.before()
        if not fault or fault.after_effect:
            with self.lock:
                seen.status, extra, body = self._serve(seen, headers)
            if TRAFFIC:
                _record(seen, url.query, content, body)
        if fault and not fault.before:
            seen.status, extra, body = fault.status, fault.headers, _json(**fault.body)
        return seen.status, extra, body

    def _take_fault(self, seen):
        with self.lock:
            for fault in self._faults:
                matches = re.match(fault.method, seen.method) and re.search(fault.path, seen.path)
                if matches and fault.times:
                    fault.times -= 1
                    return fault
        return None

    def _serve(self, seen, headers):
        try:
            body, extra = self._route(seen, headers), {}
        except HttpError as error:
            return error.status, {}, _json(**error.body)
        if isinstance(body, Listing):
            body, extra = self._page(body, seen)
        content = json.dumps(body).encode()
        if seen.path.startswith("/graphql/"):
            return 200, extra, content
        if seen.method != "GET":
            creates = seen.method == "POST" and not seen.path.endswith("/labels")
            return 201 if creates else 200, extra, content
        etag = f'W/"{hashlib.sha256(content).hexdigest()}"'
        if headers["If-None-Match"] == etag:
            return 304, {"ETag": etag}, b""
        return 200, extra | {"ETag": etag}, content

    def _route(self, seen, headers):
        if not (headers["Authorization"] or "").endswith(TOKEN):
            raise HttpError(401, "Bad credentials")
        if seen.path in ("/", "/user"):
            return {"login": USER, "user_view_type": "private"}
        if seen.path.startswith("/graphql/"):
            return github_graphql.serve(self, seen.path.rpartition("/")[2], seen.data["variables"])
        home = re.match(f"(?i)/repos/{re.escape(self.repository)}|/repositories/1", seen.path)
        if not home:
            return foreign_issue(self, seen.path)
        return serve(self, seen.method, seen.path[home.end() :], seen.data)

    def _page(self, listing, seen):
        size = min(int(seen.data.get("per_page", 30)), self.page_size)
        page, headers = int(seen.data.get("page", 1)), {}
        items = listing.items[(page - 1) * size : page * size]
        if page * size < len(listing.items):
            path = seen.path.replace(f"/repos/{self.repository}", "/repositories/1")
            query = urlencode(seen.data | {"page": page + 1})
            headers["Link"] = f'<https://{seen.host}{path}?{query}>; rel="next"'
        whole = {"total_count": len(listing.items), listing.key: items} | listing.extra
        return whole if listing.key else items, headers


def _record(seen, query, request, reply):
    """Faults are left out: a test words those itself."""
    exchange = {
        "method": seen.method,
        "path": seen.path,
        "query": dict(parse_qsl(query)),
        "body": json.loads(request or "null"),
        "status": seen.status,
        "reply": json.loads(reply or "null"),
    }
    with Path(TRAFFIC).open("ab", buffering=0) as traffic:
        traffic.write(_json(**exchange) + b"\n")


def _json(**fields):
    return json.dumps(fields).encode()


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError):  # tests kill gh at any moment
            self.handle_one_request()

    def _answer(self):
        github = self.server.github
        status, headers, body = github.respond(self.command, self.path, self.headers, self._body())
        if status is None:
            return
        self.send_response(status)
        fixed = {"Content-Type": "application/json; charset=utf-8", "Connection": "close"}
        for name, value in (fixed | headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _answer  # noqa: N815

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while line := self.rfile.readline().strip():
            chunk = self.rfile.read(int(line, 16) + 2)[:-2]
            if not chunk:
                return body
            body += chunk
        raise ConnectionError("the request broke off")

    def log_message(self, *arguments):
        pass
