import math
from pathlib import Path
from typing import Annotated, Any, Unpack

from payoff import words
from payoff.errors import InputError
from payoff.options import Output, Place
from payoff.progress import progress_bar
from payoff.questions.question import question, rows_file
from payoff.results.result import Result
from payoff.tables import addresses

_CACHE = ".payoff-cache"


class ScrapeOptions(Output, total=False):
    select: Annotated[str, "CSS", 'The elements to read, one a row, such as "div.product". By default, tables.']
    table: Annotated[int, "N", "Which of the page's tables, from 1. By default the largest, with any like it."]
    header: Annotated[bool, "", "A table's first row names the columns; with --no-header it is data."]
    encoding: Annotated[str, "NAME", "The pages' text encoding, such as cp1252. Found by default."]
    follow: Annotated[bool, "", "Go on through the next-page links."]
    next: Annotated[str, "CSS", "The next-page link to follow, where --follow does not find it."]
    browser: Annotated[bool, "", "Run the pages' JavaScript first. This needs the browser extra."]
    wait: Annotated[float, "SECONDS", "The pause between requests: 1 by default, or more if robots.txt asks."]
    timeout: Annotated[float, "SECONDS", "The most time for one whole reply. The default is 20."]
    time_limit: Annotated[float, "SECONDS", "The most time to spend fetching. The default is 600."]
    max_pages: Annotated[int, "N", "The most pages to follow. The default is 100."]
    max_mb: Annotated[float, "N", "The most megabytes to take in all, unpacked. The default is 100."]
    cache: Annotated[
        Place, "DIR", f'Where to keep pages for a rerun, or "off". By default {_CACHE}, beside any output.'
    ]


@question
def scrape(url: str, **options: Unpack[ScrapeOptions]) -> Result:
    """Turn a web page's tables, or its repeated elements, into rows.

    It obeys robots.txt, waits between requests, and never leaves the site. If a later page fails, the rows so far
    are kept.

    Example: payoff scrape https://shop.example/products --select div.product --follow --rows products.csv
    """
    from payoff.methods.scraping.cache import Cache
    from payoff.methods.scraping.crawl import Crawl
    from payoff.methods.scraping.site import Manners, Site, origin
    from payoff.questions.data.scrape_presenting import present_crawl
    from payoff.tables.pages.document import Document
    from payoff.tables.pages.harvest import Harvest

    url = str(url).strip()
    if origin(url) is None or addresses.has_unclear_login(url):
        raise InputError("scrape takes an address that starts with http:// or https://. Copy it from your browser.")
    for option, selector in (("--select", options.get("select")), ("--next", options.get("next"))):
        if selector is not None:
            Document(url, b"").select(selector, option)
    limits = _numbers(options, ("table", *Manners.__annotations__))
    harvest = Harvest(options.get("select"), limits.pop("table", None), options.get("header"))
    site = Site(url, Manners(**limits), Cache(_cache_folder(url, options)))
    crawl = Crawl(site, harvest, options.get("encoding"), options.get("next"))
    follow = options.get("follow", "next" in options)
    with progress_bar() as progress:
        crawl.run(url, progress, follow=follow, browser=options.get("browser", False))
    return present_crawl(crawl, follow=follow, file=rows_file(options))


def _numbers(options: Any, names: tuple[str, ...]) -> dict[str, Any]:
    given = {name: options[name] for name in names if name in options}
    for name, value in given.items():
        is_whole = name in ("table", "max_pages")
        is_number = isinstance(value, int if is_whole else int | float) and math.isfinite(value)
        if not is_number or value < 0 or (value == 0 and name != "wait") or value > 10**9:
            least = "from 0" if name == "wait" else "above 0"
            raise InputError(f"{words.flag(name)} is a {'whole ' * is_whole}number {least}, not {value!r}.")
    return given


def _cache_folder(url: str, options: ScrapeOptions) -> Path | None:
    """A call that writes nothing else keeps no cache, and pages behind a login are kept only when asked."""
    from payoff.tables.web import login_header

    if "cache" in options:
        return None if options["cache"] in ("off", False) else Path(options["cache"]).expanduser()
    writes_a_file = "out" in options or options.get("rows", "-") != "-"
    return rows_file(options).expanduser().parent / _CACHE if writes_a_file and not login_header(url) else None
