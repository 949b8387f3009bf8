"""Who may ask: anyone on this machine or, with a token, whoever holds it."""

import base64
import hashlib
import hmac
import ipaddress
import re

from payoff.errors import InputError

TOKEN_VARIABLE = "PAYOFF_TOKEN"


def is_loopback(host: str) -> bool:
    """Judged without a look-up, since a name can be pointed anywhere."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_exposure(host: str, token: str | None) -> None:
    if token is None and not is_loopback(host):
        raise InputError(
            f'--host "{host}" would let other machines in, so it needs a token. Set {TOKEN_VARIABLE} or pass --token.'
        )
    if token is not None and not re.fullmatch(r"[!-~]+", token):
        raise InputError("the token is empty, or has a space or a character that no header can carry. Use plain ASCII.")


def names_this_machine(host_header: str) -> bool:
    """A web page elsewhere can point its own name at 127.0.0.1, but the request then carries that name."""
    return is_loopback(re.sub(r":[0-9]+\Z", "", host_header).strip("[]"))


def holds_token(authorization: str, token: str) -> bool:
    """As a bearer token or, from a browser, as the password."""
    scheme, _, offered = authorization.partition(" ")
    secret = offered.strip().encode()
    if scheme.lower() == "basic":
        try:
            secret = base64.b64decode(secret).partition(b":")[2]
        except ValueError:
            return False
    elif scheme.lower() != "bearer":
        return False
    # Digests have one length, so the time taken does not give away the token's.
    return hmac.compare_digest(hashlib.sha256(secret).digest(), hashlib.sha256(token.encode()).digest())
