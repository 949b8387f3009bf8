"""What was scraped, as a Result."""

import shlex
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.scraping.crawl import Crawl
from payoff.questions.data.query_presenting import page_sheet, present_answer
from payoff.results.page import Page, Section, sheet
from payoff.results.result import Result
from payoff.tables.write import Rows

_FIRST_ROWS, _MOST_LISTED = 12, 20


def present_crawl(crawl: Crawl, *, follow: bool, file: Path) -> Result:
    first = crawl.pages[0].address
    table = crawl.harvest.table(first)
    if not len(table):
        raise InputError(f"found only labels or headers at {first}. Pick other elements with --select.")
    shown = present_answer(table.stored, [], {}, [])
    offered: list[dict[str, Any]] = [
        {"table": number, "title": grid.title, "rows": len(grid.rows), "columns": grid.headers, "read": is_read}
        for number, (grid, is_read) in enumerate(crawl.harvest.offered, 1)
    ]
    choice = sheet(
        "Tables on the page",
        "--table picks one by its number.",
        offered[:_MOST_LISTED],
        {
            "Table": lambda each: each["table"],
            "Title": lambda each: words.shortened(each["title"], 24),
            "Rows": lambda each: f"{each['rows']:,}",
            "Columns": lambda each: words.shortened(", ".join(filter(None, each["columns"])) or "no header"),
            "Read": lambda each: "yes" if each["read"] else "",
        },
    )
    choices = [choice] if len(offered) > 1 else []
    pages = sheet(
        "Pages",
        "In the order of their rows. Parameters are hidden, since they may hold a token.",
        enumerate(crawl.pages, 1),
        {
            "Page": lambda each: each[0],
            "Address": lambda each: each[1].address,
            "Rows": lambda each: f"{each[1].rows:,}",
            "Fetched": lambda each: "unchanged" if each[1].is_unchanged else "afresh",
        },
    )
    # Few enough that a warning of missing rows is seen below them.
    first_rows = page_sheet(table.stored, _FIRST_ROWS)
    size = f"{words.count(len(table), 'row')} and {words.count(len(table.names), 'column')}"
    source = first if len(crawl.pages) == 1 else f"{len(crawl.pages):,} pages, starting at {first}"
    return replace(
        shown,
        headline=f"Scraped {size} from {source}." + " It stopped early, so rows may be missing." * bool(crawl.stopped),
        figures={**shown.figures, "pages": Estimate(len(crawl.pages))},
        tables={**shown.tables, "pages": list(map(asdict, crawl.pages)), "tables": offered},
        findings=list(dict.fromkeys([*_notes(crawl, follow), *table.findings, *crawl.findings])),
        provenance={"inputs": [{"name": first, "rows": len(table), "columns": len(table.names)}]},
        row_table=Rows(pl.DataFrame(), table),
        summary=[*shown.summary, *choices],
        next_step=f"Next: payoff audit {shlex.quote(str(file))}",
        rows_saves="the rows",
        page=lambda: Page(lead=[first_rows], sections=[Section("Sources", [*choices, pages])], holds_rows=True),
    )


def _notes(crawl: Crawl, follow: bool) -> list[Finding]:
    site, unchanged = crawl.site, sum(page.is_unchanged for page in crawl.pages)
    notes = [
        (crawl.stopped, Finding("stopped-early", crawl.stopped)),
        (crawl.unmet, Finding("unmet-requests", crawl.unmet_sentence())),
        (crawl.unread and not follow, Finding("more-pages", "There is a next page. Add --follow to read on.")),
        (
            follow and len(crawl.pages) == 1 and not crawl.has_next,
            Finding("no-next-page", "Found no link to a further page. If there is one, name it with --next."),
        ),
        (site.retries, Finding("retried", f"Tried again {words.count(site.retries, 'time')}.", routine=True)),
        (site.cache.has_failed, Finding("cache", f"Could not write to {site.cache.folder}. Name another --cache.")),
        (
            site.cache.is_used,
            Finding("cache", f"Pages are kept in {site.cache.folder}; {unchanged:,} had not changed.", routine=True),
        ),
    ]
    return [note for applies, note in notes if applies]
