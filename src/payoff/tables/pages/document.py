"""A page's bytes as a tree of what a reader sees, and its link to the next page."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from urllib.parse import urljoin

import webencodings  # type: ignore[import-untyped]
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.sources import as_utf8

BLOCKS = ("br", "p", "div", "li", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6")
_HIDDEN = ':is([hidden], [style*="display:none" i], [style*="display: none" i]):not(tbody, tr, td, th, :has(td))'
# Hidden rows and columns stay, since a script would show them. Within a cell, hidden text is a key to sort by.
_UNSEEN = f"script, style, template, sup.reference, td {_HIDDEN}, th {_HIDDEN}"
_META_CHARSET = re.compile(rb"""<meta[^>]{0,200}?charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_NEXT_WORDS = (
    r"next( page| \d+| results)?|older( posts| entries)?|weiter|nächste( seite)?|(page )?suivante?|siguiente"
    r"|próxima|successiva|volgende|次へ|下一页"
)
_ARROWS = "\u203a>→»"
_LINK = "a[href]:not(.disabled, .disabled > a)"
# Not as one :is(), which the parser fails to match against a distant ancestor.
_PAGERS = ('[class*="pagin"]', '[class*="pager"]', "nav")


class Document:
    def __init__(self, address: str, html: bytes) -> None:
        """`html` is in UTF-8."""
        self.tree = LexborHTMLParser(html)
        base = self.tree.css_first("base[href]")
        self._base = address
        self._base = (base and self.absolute(base.attributes["href"])) or address
        # Spans and nesting let a few bytes stand for any amount of text.
        self._room = 20 * len(html) + 10_000_000
        self.has_scripts = self.tree.css_first("script") is not None
        for node in reversed(self.select(_UNSEEN)):
            node.decompose(recursive=False)
        for node in self.tree.css(", ".join([*BLOCKS, "td td", "td th"])):
            node.insert_before(" ")
            node.insert_after(" ")

    def select(self, selector: str, option: str = "--select") -> list[LexborNode]:
        try:
            return list({node.mem_id: node for node in self.tree.css(selector)}.values())
        except SelectolaxError:
            raise InputError(f'{option} takes a CSS selector, such as "div.product", not "{selector}".') from None

    def absolute(self, link: str | None) -> str:
        """Empty for a link that is malformed, or that leads to no other page."""
        link = (link or "").strip()
        with suppress(ValueError):
            if link and not link.lower().startswith(("#", "javascript:", "data:")):
                return urljoin(self._base, link)
        return ""

    def spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise InputError("the page's spans or nesting make it over 20 times its size. Pick a part with --select.")

    def next_page(self, selector: str | None) -> str | None:
        found = self.select(selector, "--next") if selector else self._likely_next()
        links = (self.absolute((node.css_first("[href]") or node).attributes.get("href")) for node in found)
        return next(filter(None, links), None)

    def _likely_next(self) -> Iterator[LexborNode]:
        """The surest signs come first."""
        yield from self.tree.css(':is(a, link)[rel~="next" i]')
        links = self.tree.css(_LINK)
        is_next = re.compile(rf"[\s{_ARROWS}]*({_NEXT_WORDS})[\s{_ARROWS}]*", re.IGNORECASE).fullmatch
        texts = list(map(text_of, links))
        yield from compress(links, map(is_next, texts))
        for label in ("aria-label", "title"):
            yield from (link for link in self.tree.css(f"{_LINK}[{label}]") if is_next(link.attributes[label] or ""))
        yield from self.tree.css("a.next, li.next > a, a.next-page, a.pagination-next")
        current = map(text_of, self._in_pagers(":is([aria-current], .current, .active)"))
        if number := next((text for text in current if re.fullmatch(r"\d{1,6}", text)), None):
            yield from (link for link in self._in_pagers("a") if text_of(link) == str(int(number) + 1))
        # A double arrow may mean the last page, so it counts only where there is nothing better.
        yield from (links[texts.index(arrow)] for arrow in _ARROWS if arrow in texts)

    def _in_pagers(self, selector: str) -> list[LexborNode]:
        return self.tree.css(", ".join(f"{pager} {selector}" for pager in _PAGERS))


def text_of(node: LexborNode) -> str:
    return " ".join(node.text().split())


def page_as_utf8(data: bytes, label: str | None, encoding: str | None) -> tuple[bytes, list[Finding]]:
    """A label is believed only where the bytes bear it out."""
    if encoding or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return as_utf8("the page", data, encoding or "utf-16")[0], []
    # Seven bits with escapes are ISO-2022.
    if data.isascii() and b"\x1b$" not in data:
        return data, []
    text = data.decode(errors="replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    # Other encodings seldom form UTF-8 by chance.
    if len(text) - len(text.encode("ascii", "ignore")) > 4 * broken:
        message = "Some bytes were not UTF-8 like the rest of their page. Each is written as \ufffd."
        return text.removeprefix("\ufeff").encode(), [Finding("encoding", message)] if broken else []
    meta = _META_CHARSET.search(data[:4096])
    named = filter(None, map(webencodings.lookup, [label or "", meta[1].decode() if meta else ""]))
    # Servers say Latin-1 when they do not know, and any bytes fit it.
    for each in sorted(named, key=lambda each: each.name == "windows-1252"):
        with suppress(UnicodeError):
            if not each.name.startswith("utf"):
                return each.codec_info.decode(data)[0].encode(), []
    html, found = as_utf8("the page", data, None)
    message = f"A page's charset label was missing or wrong, so it was read as {found}. --encoding names another."
    return html, [Finding("encoding", message, routine=True)]
