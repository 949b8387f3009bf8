"""Listen on an address, and run an app there until stopped."""

import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from payoff.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        raise InputError(f"cannot listen on {host}, port {port} ({error}). Pass another --port or --host.") from None
    # Otherwise an answer's body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    # No access log: a caller may put a token or a customer's details in an address.
    return uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning", timeout_graceful_shutdown=30))


def run_until_stopped(app: FastAPI, listener: socket.socket) -> None:
    with suppress(KeyboardInterrupt):
        server_for(app).run([listener])
