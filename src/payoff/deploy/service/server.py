"""Listen on an address, and run an app there until stopped."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor, wait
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
    server = server_for(app)
    with suppress(KeyboardInterrupt):
        if not _is_in_a_loop():
            server.run([listener])
            return
        # A notebook's loop cannot be run again, so the server gets a thread. Signals reach only this one.
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(server.run, [listener])
            try:
                # An endless wait would not wake for Ctrl+C.
                while wait([running], timeout=0.2).not_done:
                    pass
                running.result()
            finally:
                server.should_exit = True


def _is_in_a_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
