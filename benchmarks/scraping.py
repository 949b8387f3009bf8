"""scrape beside pandas.read_html, on a server on this machine and with no waits."""

import tempfile
from pathlib import Path

import polars as pl
from harness import HERE, PAYOFF, peer_python, print_table, timed
from websites import website

# Pages, and rows on each.
SIZES = ((1, 1_000), (1, 100_000), (50, 1_000))


def run(data: Path, sizes: tuple[tuple[int, int], ...] = SIZES) -> None:
    python, lines = peer_python("read_html", "pandas", "lxml"), []
    with tempfile.TemporaryDirectory() as folder, website() as site:
        own, other = Path(folder) / "ours.csv", Path(folder) / "theirs.csv"
        for pages, rows in sizes:
            site.pages = {f"/{page}": _page(page, rows, page + 1 < pages).encode() for page in range(pages)}
            ours = timed(PAYOFF, "scrape", f"{site.url}/0", "--follow", "--wait", 0, "--rows", own)
            theirs = timed(python, HERE / "peers/pandas_read_html.py", other, *(site.url + path for path in site.pages))
            assert pl.read_csv(own).equals(pl.read_csv(other))
            seconds = f"{ours.seconds:.2f} / {theirs.seconds:.2f}", f"{ours.seconds / theirs.seconds:.2f}"
            lines.append([f"{pages} of {rows:,} rows", *seconds, f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}"])
    print_table(["Pages", "Seconds, Payoff / pandas.read_html", "Ratio", "Peak MB"], lines)


def _page(page: int, rows: int, has_next: bool) -> str:
    body = "\n".join(
        f"<tr><td>{row}</td><td><a href='/item/{row}'>Item {row}</a></td><td>Shop {row % 37}</td>"
        f"<td>{row % 991}.25</td><td>{row % 13}</td><td>2024-03-{row % 28 + 1:02}</td></tr>"
        for row in range(page * rows, (page + 1) * rows)
    )
    header = "".join(f"<th>{name}</th>" for name in ("id", "name", "shop", "price", "stock", "since"))
    link = f"<a href='/{page + 1}'>Next</a>" * has_next
    return f"<html><body><table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>{link}</body></html>"
