import json
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from threading import Thread
from types import SimpleNamespace

import pytest

from payoff.deploy.service.app import make_app
from payoff.deploy.service.server import address_of, listen, server_for
from payoff.deploy.service.watching import WatchedModel
from payoff.results.report import ASSETS


@pytest.fixture
def start():
    """Serves a model on loopback, and returns a function that sends it a request."""

    def serving(model, token=None):
        told, listener = [], stack.enter_context(listen("127.0.0.1", 0))
        server = server_for(make_app(WatchedModel(model, told.append), token, ASSETS / "report.css"))
        (thread := Thread(target=server.run, args=([listener],))).start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)

        def ask(rows=None, path="/score", **headers):
            body = json.dumps(rows).encode() if isinstance(rows, list | dict) else rows
            with closing(HTTPConnection(*listener.getsockname(), timeout=30)) as connection:
                connection.request("GET" if rows is None else "POST", path, body, headers)
                response = connection.getresponse()
                text = response.read().decode()
            return SimpleNamespace(status=response.status, text=text, json=lambda: json.loads(text))

        ask.told, ask.address = told, address_of(listener)
        return ask

    with ExitStack() as stack:
        yield serving
