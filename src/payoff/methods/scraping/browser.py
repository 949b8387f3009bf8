"""Run a page's scripts in a browser that has no network: the Site fetches whatever they ask for."""

import asyncio
import os
import shutil
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from math import inf
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from playwright.async_api import Browser, Error, Page, Playwright, Route, async_playwright

from payoff.errors import InputError
from payoff.methods.scraping.site import Refused, Site
from payoff.tables import web
from payoff.tables.addresses import without_secrets

# For what no route sees, such as sockets and early connections: no name or number resolves, and WebRTC sends nothing.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_NEEDED = ("document", "script", "xhr", "fetch")
_MOST_REQUESTS, _QUIET_SECONDS, _CLOSING_SECONDS = 200, 0.5, 5
_Done = TypeVar("_Done")

# From an address and its HTML, to where the page ended up and its HTML then.
Render = Callable[[str, bytes], tuple[str, bytes]]
# Requests for the calling thread to make, where Ctrl-C can cut them short. None ends them.
_Errands = SimpleQueue[tuple[Callable[[], web.Reply], Future[web.Reply]] | None]


@contextmanager
def renderer(site: Site, awaited: str, unmet: dict[str, str]) -> Iterator[Render]:
    """`awaited` is a selector for the rows. `unmet` gathers the requests that were not met, each with its cause."""
    # A thread of its own, since a notebook's is already running a loop.
    loop, scripts = asyncio.new_event_loop(), dict[str, web.Reply]()
    Thread(target=lambda: (loop.run_forever(), loop.close()), daemon=True).start()

    def run(work: Coroutine[Any, Any, _Done], errands: _Errands | None = None) -> _Done:
        future, errands = asyncio.run_coroutine_threadsafe(work, loop), errands or SimpleQueue()
        future.add_done_callback(lambda _: errands.put(None))
        try:
            for errand, outcome in iter(errands.get, None):
                try:
                    outcome.set_result(errand())
                except Refused as refusal:
                    outcome.set_exception(refusal)
            return future.result()
        finally:
            future.cancel()

    def render(address: str, html: bytes) -> tuple[str, bytes]:
        visit = _Visit(site, address, html, unmet, scripts)
        return run(visit.render(browser, awaited), visit.errands)

    playwright = run(async_playwright().start())
    try:
        browser = run(_launch(playwright))
        yield render
    finally:
        with suppress(TimeoutError):
            run(asyncio.wait_for(playwright.stop(), _CLOSING_SECONDS))
        loop.call_soon_threadsafe(loop.stop)


async def _launch(playwright: Playwright) -> Browser:
    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    # Chromium's sandbox refuses to run as root.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    try:
        return await playwright.chromium.launch(
            executable_path=installed, args=_NO_NETWORK, chromium_sandbox=not is_root, handle_sigint=False
        )
    except Error:
        raise InputError(
            "--browser could not start Chromium with its sandbox. Install it with `playwright install chromium`."
        ) from None


@dataclass
class _Visit:
    site: Site
    address: str
    html: bytes
    unmet: dict[str, str]
    # Fetched once for the whole run.
    scripts: dict[str, web.Reply]
    fetched: dict[str, web.Reply] = field(default_factory=dict)
    errands: _Errands = field(default_factory=SimpleQueue)
    one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    requests: int = 0
    last_request: float = 0
    # Moves on by the time that is spent in fetching, which has limits of its own.
    deadline: float = 0

    async def render(self, browser: Browser, awaited: str) -> tuple[str, bytes]:
        context = await browser.new_context(user_agent=web.AGENT, service_workers="block", accept_downloads=False)
        await context.route("**/*", self._answer)
        page = await context.new_page()
        self.deadline = time.monotonic() + self.site.manners.timeout
        drawing = asyncio.create_task(self._draw(page, awaited))
        try:
            while not drawing.done() and min(self.deadline - time.monotonic(), self.site.seconds_left) > 0:
                await asyncio.wait([drawing], timeout=0.05)
            if not drawing.done():
                raise Refused("its scripts did not finish in time. Raise --timeout or --time-limit.")
            html = drawing.result()
            if not self.site.holds(page.url):
                raise Refused("its scripts lead off the site, or to a page that cannot be had. Check it in a browser.")
            if len(html) > self.site.manners.max_mb * 2**20:
                raise Refused("its scripts make it larger than --max-mb. Raise that.")
            return page.url, html.encode(errors="replace")
        except Error:
            raise Refused("the browser could not draw it. Try it without --browser.") from None
        finally:
            drawing.cancel()
            with suppress(Error):
                await context.close()

    async def _draw(self, page: Page, awaited: str) -> str:
        """The page once it has rows and has stopped changing, or as it stands when half the time is gone."""
        await page.goto(self.address, wait_until="commit", timeout=0)
        before = None
        while True:
            await asyncio.sleep(_QUIET_SECONDS)
            # The page may be on its way to another.
            with suppress(Error):
                rows, is_loaded = await page.evaluate(
                    "rows => [[...document.querySelectorAll(rows)].map(row => row.textContent).join(''),"
                    " document.readyState == 'complete']",
                    awaited,
                )
                is_quiet = is_loaded and time.monotonic() - self.last_request >= _QUIET_SECONDS
                is_late = self.deadline - time.monotonic() < self.site.manners.timeout / 2
                if is_quiet and (is_late or (rows and rows == before) or not self.site.holds(page.url)):
                    return await page.content()
                before = rows

    async def _answer(self, route: Route) -> None:
        request = route.request
        with suppress(Error):
            if request.resource_type not in _NEEDED:
                return await route.abort()
            if request.is_navigation_request() and not self.last_request:
                self.last_request = time.monotonic()
                return await route.fulfill(body=self.html, content_type="text/html; charset=utf-8")
            try:
                known = self.scripts if request.resource_type == "script" else self.fetched
                if request.method != "GET":
                    raise Refused(f"it is a {request.method}, and scrape only reads.")
                async with self.one_at_a_time:
                    if request.url not in known:
                        known[request.url] = await self._fetch(request.url, request.headers)
            except Refused as refusal:
                self.unmet[without_secrets(request.url)] = str(refusal)
                return await route.abort()
            reply = known[request.url]
            await route.fulfill(body=reply.body, content_type=reply.headers.get("Content-Type"))

    async def _fetch(self, address: str, headers: dict[str, str]) -> web.Reply:
        self.requests += 1
        if self.requests > _MOST_REQUESTS:
            raise Refused(f"the page has made {_MOST_REQUESTS} requests, the limit.")
        own = {
            name: value
            for name, value in headers.items()
            if name.startswith(("x-", "authorization")) or name == "accept"
        }
        # The page's clock stands still meanwhile.
        left, self.deadline, self.last_request = self.deadline - time.monotonic(), inf, inf
        outcome = Future[web.Reply]()
        outcome.set_running_or_notify_cancel()
        self.errands.put((lambda: self.site.get(address, own), outcome))
        try:
            return await asyncio.wrap_future(outcome)
        finally:
            self.last_request = time.monotonic()
            self.deadline = self.last_request + left
