"""Fetch the bytes at an http(s) address. No message quotes the address or a library's words about it."""

from base64 import b64encode
from http.client import HTTPException, responses
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request, urlopen

from payoff.errors import InputError
from payoff.tables.addresses import without_secrets
from payoff.tables.limits import check_bytes
from payoff.tables.sources import read_within_limit
from payoff.version import __version__

_PATIENCE_SECONDS = 60


def fetch(name: str, address: str) -> bytes:
    try:
        with urlopen(_request(address), timeout=_PATIENCE_SECONDS) as reply:
            check_bytes(name, getattr(reply, "length", None) or 0)
            data = read_within_limit(name, reply)
            if not getattr(reply, "length", None):
                return data
            cause = "the download was cut short"
    except InputError:
        raise
    except HTTPError as error:
        cause = f"the server answered {error.code} {responses.get(error.code, '')}".strip()
    except OSError as error:
        cause = getattr(getattr(error, "reason", error), "strerror", None) or "the server did not answer"
    except (HTTPException, ValueError):
        cause = "the address or the answer is malformed"
    raise InputError(f"cannot fetch {without_secrets(address)}: {cause}. Check the address, or download the file.")


def _request(address: str) -> Request:
    parts = urlsplit(address.strip())
    path, query = (quote(piece, safe="%/:=&?~+!$,;'@()*[]") for piece in (parts.path, parts.query))
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], path=path, query=query, fragment="")
    request = Request(bare.geturl(), headers={"User-Agent": f"payoff/{__version__}"})
    if parts.username is not None:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        # A redirect may lead to another host, which must not get the login.
        request.add_unredirected_header("Authorization", f"Basic {b64encode(login.encode()).decode()}")
    return request
