"""A web site on 127.0.0.1, for the tests and the benchmark of scrape."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.seen.append(SimpleNamespace(path=self.path, headers=self.headers, time=time.monotonic()))
        page = site.pages.get(self.path, (404, {}, ""))
        if isinstance(page, list):
            page = page.pop(0) if len(page) > 1 else page[0]
        with suppress(ConnectionError):
            if callable(page):
                return page(self.wfile)
            status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
            if "ETag" in headers and headers["ETag"] == self.headers["If-None-Match"]:
                status, body = 304, b""
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    def verify_request(self, request, address):
        self.site.connections += 1
        return True


@contextmanager
def website():
    """`pages` maps a path to a body, (status, headers, body), a function that writes, or a list of these in turn."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.site = SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", pages={}, seen=[], connections=0)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.shutdown()
