import hashlib
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ava_engine.runtime.models import catalog


@pytest.fixture
def hub(monkeypatch):
    """A model hub on the loopback address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            server.starts.append(start)
            body = server.bodies[self.path.rpartition("/")[2]]
            self.send_response(server.status or (206 if start else 200))
            self.send_header("Content-Length", len(body) - start)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(body[start : server.cut])

        def log_message(self, *_):
            pass

    def publish(name, body):
        server.bodies[catalog.HUB[name].file] = body
        monkeypatch.setitem(
            catalog.HUB, name, replace(catalog.HUB[name], size_bytes=len(body), sha256=hashlib.sha256(body).hexdigest())
        )

    server = HTTPServer(("127.0.0.1", 0), Handler)
    vars(server).update(bodies={}, starts=[], status=None, cut=None, publish=publish)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
