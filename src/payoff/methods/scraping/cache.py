"""Copies of pages, kept so that a server need only say that nothing changed."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from email import message_from_bytes
from email.message import Message
from pathlib import Path

from payoff.errors import InputError
from payoff.tables.web import Reply
from payoff.tables.write import write_files

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_KEPT_HEADERS = ("Content-Type", "Link", *_CONDITIONS)


@dataclass
class Cache:
    """A file holds a checksum, a few headers and the body. Its name is a hash, since an address may hold a token."""

    folder: Path | None
    is_used: bool = False
    has_failed: bool = False

    def recall(self, address: str, accept: str) -> Reply | None:
        if self.folder is not None:
            with suppress(OSError):
                checksum, _, kept = (self.folder / _name(address, accept)).read_bytes().partition(b"\n")
                if checksum == _digest(kept).encode():
                    self.is_used = True
                    headers, _, body = kept.partition(b"\n\n")
                    return Reply(address, 304, message_from_bytes(headers), body)
        return None

    def keep(self, reply: Reply, accept: str) -> None:
        if self.folder is None or not conditions(reply.headers) or "no-store" in reply.headers.get("Cache-Control", ""):
            return
        lines = [
            f"{name}: {' '.join(str(reply.headers[name]).split())}" for name in _KEPT_HEADERS if name in reply.headers
        ]
        kept = "\n".join(lines).encode() + b"\n\n" + reply.body
        path = self.folder / _name(reply.address, accept)
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            write_files({path: lambda file: file.write(_digest(kept).encode() + b"\n" + kept)})
            self.is_used = True
        except (OSError, InputError):
            self.has_failed = True


def conditions(headers: Message) -> dict[str, str]:
    return {
        asked: str(headers[name])
        for name, asked in _CONDITIONS.items()
        if name in headers and str(headers[name]).isascii()
    }


def _name(address: str, accept: str) -> str:
    """One address may give a page or its data, by what is asked for."""
    return _digest(f"{address} {accept}".encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
