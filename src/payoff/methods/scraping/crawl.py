"""Go from page to page, and keep the rows so far when one fails."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.scraping.site import Refused, Site
from payoff.progress import Progress
from payoff.tables import web
from payoff.tables.addresses import without_secrets
from payoff.tables.pages.document import Document, page_as_utf8
from payoff.tables.pages.harvest import Harvest

if TYPE_CHECKING:
    from payoff.methods.scraping.browser import Render

_NEXT_HEADER = re.compile(r'<([^<>]*)>[^,<]*;\s*rel="?next\b', re.IGNORECASE)


@dataclass(frozen=True)
class PageRead:
    address: str
    rows: int
    is_unchanged: bool


@dataclass
class Crawl:
    site: Site
    harvest: Harvest
    encoding: str | None
    next_selector: str | None
    pages: list[PageRead] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # The next page, where there is one that was not read.
    unread: str | None = None
    has_next: bool = False
    # Why following ended before the last page.
    stopped: str = ""
    # What the pages' scripts asked for and did not get, each with its cause.
    unmet: dict[str, str] = field(default_factory=dict)

    def run(self, address: str, progress: Progress, *, follow: bool, browser: bool) -> None:
        self.unread, visited, most = address, set[str](), self.site.manners.max_pages if follow else 1
        with ExitStack() as stack:
            render = self._renderer(stack) if browser else None
            try:
                while self.unread and len(self.pages) < most:
                    progress(f"Fetching page {len(self.pages) + 1}", len(self.pages) / most)
                    self.unread = self._read(self.unread, render, visited)
            except InputError as error:
                shown = without_secrets(self.unread or address)
                if not self.pages:
                    raise InputError(f"cannot scrape {shown}: {error} {self.unmet_sentence()}".strip()) from None
                self.stopped = f"Stopped at page {len(self.pages) + 1}, {shown}: {error}"
            except KeyboardInterrupt:
                if not self.pages:
                    raise
                self.stopped = f"Stopped by you at page {len(self.pages) + 1}."
        if follow and self.unread and not self.stopped:
            self.stopped = f"Stopped at the limit of {words.count(most, 'page')}. Raise --max-pages."

    def unmet_sentence(self) -> str:
        if not self.unmet:
            return ""
        address, cause = next(iter(self.unmet.items()))
        return f"The browser went without {words.count(len(self.unmet), 'request')}, such as {address}: {cause}"

    def _renderer(self, stack: ExitStack) -> "Render":
        try:
            from payoff.methods.scraping.browser import renderer
        except ModuleNotFoundError:
            raise InputError(
                '--browser needs Playwright. In a clone, run: pip install ".[browser]" && playwright install chromium'
            ) from None
        return stack.enter_context(renderer(self.site, self.harvest.selector or "td", self.unmet))

    def _read(self, address: str, render: "Render | None", visited: set[str]) -> str | None:
        """Take the page's rows, and give the next page's address."""
        reply = self.site.get(address, {"accept": "text/html, application/xhtml+xml, */*;q=0.1"})
        kind = reply.headers.get_content_type()
        if "html" not in kind and not reply.body[:1000].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            raise Refused("it is not a web page. Other commands, such as audit, read a file by its address.")
        html, notes = page_as_utf8(reply.body, reply.headers.get_content_charset(), self.encoding)
        document = Document(*(render(reply.address, html) if render else (reply.address, html)))
        document.has_scripts &= not render
        header = _NEXT_HEADER.search(str(reply.headers.get("Link", "")))
        link = document.next_page(self.next_selector) or (document.absolute(header[1]) if header else None)
        self.has_next |= bool(link)
        if not (rows := self.harvest.add(document)) and self.pages:
            message = f"Page {len(self.pages) + 1} only repeats an earlier page, so following ended there."
            self.findings.append(Finding("repeated-page", message))
            return None
        self.pages.append(PageRead(without_secrets(reply.address), rows, reply.status == 304))
        self.findings += notes
        visited |= {web.bare(address), reply.address}
        return None if not link or (self.site.holds(link) and web.bare(link) in visited) else link
