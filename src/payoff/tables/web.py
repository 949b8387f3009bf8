"""Fetch the bytes at an http(s) address. No message quotes the address or a library's words about it."""

import io
import socket
import time
import zlib
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection, HTTPException, HTTPResponse, IncompleteRead, responses
from http.cookiejar import CookieJar
from ssl import SSLCertVerificationError
from typing import Any
from urllib import request as opening
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit

from payoff.errors import InputError
from payoff.tables.addresses import without_secrets
from payoff.tables.limits import check_bytes
from payoff.tables.sources import read_within_limit
from payoff.version import __version__

AGENT = f"payoff/{__version__}"
FAILURES = (OSError, HTTPException, ValueError, zlib.error)
_PATIENCE_SECONDS = 60
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True)
class Reply:
    address: str
    status: int
    headers: Message
    body: bytes


def fetch(name: str, address: str) -> bytes:
    """A file, from wherever the address redirects to, for as long as it keeps coming."""
    try:
        with opening.urlopen(_request(address, {}), timeout=_PATIENCE_SECONDS) as reply:
            check_bytes(name, getattr(reply, "length", None) or 0)
            data = read_within_limit(name, reply)
            if getattr(reply, "length", None):
                raise IncompleteRead(b"")
            return data
    except InputError:
        raise
    except FAILURES as error:
        cause = cause_of(error)
    raise InputError(f"cannot fetch {without_secrets(address)}: {cause}. Check the address, or download the file.")


def exchange(address: str, headers: Mapping[str, str], cookies: CookieJar, seconds: float, most_bytes: int) -> Reply:
    """One request and its reply, whatever the status. It follows no redirect, and raises one of FAILURES.

    A body of over `most_bytes`, packed or unpacked, raises OverflowError.
    """
    opener = opening.OpenerDirector()
    for handler in (opening.ProxyHandler(), opening.HTTPCookieProcessor(cookies), _Hurried(seconds)):
        opener.add_handler(handler)
    with opener.open(_request(address, {**headers, "Accept-Encoding": "gzip"}), timeout=seconds) as reply:
        return Reply(address, reply.status, reply.headers, _body(reply, most_bytes) if reply.status < 300 else b"")


def answered(status: int) -> str:
    return f"the server answered {status} {responses.get(status, '')}".strip()


def cause_of(error: Exception) -> str:
    if isinstance(error, HTTPError):
        return answered(error.code)
    if isinstance(error, IncompleteRead):
        return "the download was cut short"
    if isinstance(reason := getattr(error, "reason", error), SSLCertVerificationError):
        return f"its certificate is not trusted ({reason.verify_message}; SSL_CERT_FILE can name your own authority)"
    if isinstance(error, OSError):
        return getattr(reason, "strerror", None) or "the server did not answer"
    return "the address or the answer is malformed"


def bare(address: str) -> str:
    """The address as it is sent: escaped, and with no login or fragment."""
    parts = urlsplit(address.strip())
    path, query = (quote(piece, safe="%/:=&?~+!$,;'@()*[]") for piece in (parts.path or "/", parts.query))
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], path=path, query=query, fragment="").geturl()


def login_header(address: str) -> dict[str, str]:
    parts = urlsplit(address.strip())
    if parts.username is None:
        return {}
    login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}


def _request(address: str, headers: Mapping[str, str]) -> opening.Request:
    request = opening.Request(bare(address), headers={**headers, "User-Agent": AGENT})
    for name, value in login_header(address).items():
        # A redirect may lead to another host, which must not get the login.
        request.add_unredirected_header(name, value)
    return request


def _body(reply: HTTPResponse, most_bytes: int) -> bytes:
    if (reply.length or 0) > most_bytes:
        raise OverflowError
    whole = io.BytesIO()
    while whole.tell() <= most_bytes and (chunk := reply.read(2**16)):
        whole.write(chunk)
    body, is_whole = whole.getvalue(), not reply.length
    if len(body) <= most_bytes and reply.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip", "deflate"):
        unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
        body = unpacker.decompress(body, most_bytes + 1)
        is_whole = unpacker.eof and not unpacker.unused_data.strip()
    if len(body) > most_bytes:
        raise OverflowError
    if not is_whole:
        raise IncompleteRead(b"")
    return body


class _Hurried(opening.HTTPHandler, opening.HTTPSHandler):
    """Gives a whole reply one deadline. A socket's own timeout starts afresh with every byte that drips in."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._deadline = time.monotonic() + seconds

    def do_open(self, http_class: Any, req: opening.Request, **settings: Any) -> HTTPResponse:
        def respond(line: socket.socket, *arguments: Any, **keywords: Any) -> HTTPResponse:
            response = HTTPResponse(line, *arguments, **keywords)
            response.fp = io.BufferedReader(_UntilDeadline(line, response.fp.detach(), self._deadline))
            return response

        def connect(*arguments: Any, **keywords: Any) -> HTTPConnection:
            connection = http_class(*arguments, **keywords)
            connection.response_class = respond
            return connection

        return super().do_open(connect, req, **settings)


class _UntilDeadline(io.RawIOBase):
    def __init__(self, line: socket.socket, stream: Any, deadline: float) -> None:
        self._line, self._stream, self._deadline = line, stream, deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._line.settimeout(left)
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()
