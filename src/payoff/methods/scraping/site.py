"""Every request of a run goes through one Site, which holds it to the site, its robots.txt and the limits."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from http.client import IncompleteRead
from http.cookiejar import CookieJar
from urllib.parse import urljoin, urlsplit

from protego import Protego

from payoff import words
from payoff.errors import InputError
from payoff.methods.scraping.cache import Cache, conditions
from payoff.tables import web
from payoff.tables.addresses import without_secrets

_PORTS = {"http": 80, "https": 443}
_REDIRECTS, _PASSING = (301, 302, 303, 307, 308), (408, 429, 500, 502, 503, 504)
_MOST_REDIRECTS, _TRIES = 10, 4


class Refused(InputError):
    """A page that could not, or may not, be had."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Manners:
    wait: float = 1
    timeout: float = 20
    time_limit: float = 600
    max_mb: float = 100
    max_pages: int = 100


def origin(address: str) -> tuple[str, str, int] | None:
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.scheme in _PORTS and parts.hostname:
            return parts.scheme, parts.hostname, _PORTS[parts.scheme] if parts.port is None else parts.port
    return None


class Site:
    def __init__(self, address: str, manners: Manners, cache: Cache) -> None:
        self.manners, self.cache, self.retries = manners, cache, 0
        self._origin, self._login, self._cookies = origin(address), web.login_header(address), CookieJar()
        self._deadline, self._room = time.monotonic() + manners.time_limit, int(manners.max_mb * 2**20)
        self._robots: dict[str, Protego] = {}
        self._wait, self._last, self._not_before = manners.wait, -float("inf"), 0.0

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def holds(self, address: str) -> bool:
        """The same scheme, host and port, or the step from http up to https."""
        found = origin(address)
        return found is not None and self._origin in (found, found[::2] == ("https", 443) and ("http", found[1], 80))

    def get(self, address: str, headers: Mapping[str, str] | None = None, *, is_robots: bool = False) -> web.Reply:
        """The reply at the end of any redirects. Its status is 304 where the body is the cache's."""
        trail: list[str] = []
        # Coming back once is no loop: a site may set a cookie on the way.
        while len(trail) <= _MOST_REDIRECTS and trail.count(address) < 2:
            trail.append(address)
            if not self.holds(address):
                raise Refused(f"it leads off the site, to {without_secrets(address)}. To go there, give that address.")
            address = web.bare(address)
            if not is_robots and not self._rules(address).can_fetch(address, web.AGENT):
                raise Refused("the site's robots.txt forbids it. Ask the site's owner for an export.")
            reply = self._patiently(address, headers or {})
            if reply.status not in _REDIRECTS or "Location" not in reply.headers:
                return reply
            try:
                # Headers are read as Latin-1, and sent as UTF-8.
                address = urljoin(address, reply.headers["Location"].encode("latin-1").decode(errors="replace"))
            except ValueError:
                raise Refused("it redirects to a malformed address. Check it in a browser.") from None
        raise Refused(f"it redirects in a loop, or over {_MOST_REDIRECTS} times. Check it in a browser.")

    def _rules(self, address: str) -> Protego:
        """As RFC 9309 has it: no robots.txt allows everything, and one that cannot be reached allows nothing."""
        if (place := urljoin(address, "/robots.txt")) not in self._robots:
            last = self._last
            try:
                text = self.get(place, is_robots=True).body[: 2**19].decode("utf-8-sig", errors="replace")
            except Refused as refusal:
                if refusal.status is None or refusal.status in _PASSING or refusal.status >= 500:
                    raise Refused(f"robots.txt must be read first, and {refusal}") from None
                text = ""
            self._robots[place] = rules = Protego.parse(text)
            rate = rules.request_rate(web.AGENT)
            asked = max(0, rules.crawl_delay(web.AGENT) or 0, rate.seconds / max(rate.requests, 1) if rate else 0)
            # Our own wait is between pages, so that a single page takes none.
            self._wait, self._last, self._not_before = max(self._wait, asked), last, self._last + asked
        return self._robots[place]

    def _patiently(self, address: str, headers: Mapping[str, str]) -> web.Reply:
        kept, stalls, cause, status = self.cache.recall(address, headers.get("accept", "")), 0, "", None
        headers = {**headers, **self._login, **(conditions(kept.headers) if kept else {})}
        for attempt in range(_TRIES):
            self._take_turn(cause)
            self.retries += attempt > 0
            pause, status = self.manners.wait * 2**attempt, None
            try:
                reply = self._exchange(address, headers, kept)
            except web.FAILURES as error:
                if isinstance(error, Refused):
                    raise
                reason, cause = getattr(error, "reason", error), web.cause_of(error)
                if isinstance(reason, TimeoutError):
                    cause, stalls = f"no whole reply came within --timeout {self.manners.timeout:g}", stalls + 1
                if stalls > 1 or not isinstance(reason, TimeoutError | ConnectionResetError | IncompleteRead):
                    break
            else:
                if reply.status < 300 or reply is kept or (reply.status in _REDIRECTS and "Location" in reply.headers):
                    return reply
                cause, status = web.answered(reply.status), reply.status
                if status not in _PASSING:
                    break
                pause = max(pause, _seconds_until(reply.headers.get("Retry-After", "")))
            self._not_before = time.monotonic() + pause
        raise Refused(f"{cause}. Check the address, or try again later.", status)

    def _exchange(self, address: str, headers: Mapping[str, str], kept: web.Reply | None) -> web.Reply:
        seconds = max(min(self.manners.timeout, self.seconds_left), 0.001)
        try:
            reply = web.exchange(address, headers, self._cookies, seconds, self._room)
            reply = kept if kept and reply.status == 304 else reply
            if len(reply.body) > self._room:
                raise OverflowError
        except OverflowError:
            raise Refused(f"it would take the run past {self.manners.max_mb:g} MB unpacked. Raise --max-mb.") from None
        finally:
            self._last = time.monotonic()
        self._room -= len(reply.body)
        if reply.status == 200:
            self.cache.keep(reply, headers.get("accept", ""))
        return reply

    def _take_turn(self, cause: str) -> None:
        pause = max(0, max(self._last + self._wait, self._not_before) - time.monotonic())
        if pause >= self.seconds_left:
            late = f"a wait of {words.number(pause)} seconds would pass" if pause else "the run has reached"
            because = f"{cause}, and " if cause else ""
            raise Refused(f"{because}{late} --time-limit {self.manners.time_limit:g}. Raise it, or try again later.")
        time.sleep(pause)


def _seconds_until(retry_after: str) -> float:
    """It is a number of seconds, or a date."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else float(retry_after)
    return 0
