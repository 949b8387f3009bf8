import gzip
import time
from email.utils import formatdate
from itertools import pairwise

import polars as pl
import pytest

import payoff
from payoff import InputError


def page(number, link=None):
    link = f'<a href="{link}">Next &raquo;</a>' if link else ""
    return f"<table><tr><th>item<th>price<tr><td>tea {number}<td>{number}</table>{link}"


def follow(site, **options):
    site.pages.setdefault("/1", page(1, "/2"))
    return payoff.scrape(f"{site.url}/1", **{"follow": True, "wait": 0, **options})


def said(result):
    return {finding.code: finding.message for finding in result.findings}


def drip(start):
    def write(line):
        line.write(start)
        for _ in range(200):
            line.write(b"a")
            time.sleep(0.05)

    return write


def test_pages_are_followed_into_rows_that_another_command_reads(site, cli, tmp_path, open_report):
    site.pages |= {"/1": page(1, "2"), "/2": page(2, "/3#top"), "/3": page(3, "/1")}
    done = cli("scrape", f"{site.url}/1", "--follow", "--wait", 0, "--out", "out", "--json")
    assert (done.status, done.json()["findings"]) == (0, [])
    assert [request.path for request in site.seen] == ["/robots.txt", "/1", "/2", "/3"]
    assert {request.headers["User-Agent"] for request in site.seen} == {f"payoff/{payoff.__version__}"}
    assert payoff.query("SELECT sum(price) FROM rows", tmp_path / "out/rows.csv").rows.item() == 6
    assert open_report(follow(site), width=375).evaluate("document.documentElement.scrollWidth") <= 375
    assert "--follow" in said(follow(site, follow=False))["more-pages"]


@pytest.mark.parametrize(
    "link",
    [
        '<link rel="next" href="/2">',
        '<a href="/9">»</a><a href="/2">&rsaquo;</a>',
        '<a href="/9">Next steps</a><a href="/2" aria-label="Next page"></a>',
        '<ul class="pagination"><li class="active">1<li><a href="/2">2</a><li><a href="/9">»</a></ul>',
    ],
)
def test_the_next_link_is_found(site, link):
    site.pages |= {"/1": page(1) + link, "/2": page(2)}
    assert follow(site).rows["price"].to_list() == [1, 2]


def test_the_next_link_may_be_named_or_be_a_header(site):
    site.pages |= {"/1": page(1) + '<p id="on"><a href="/2">more</a>', "/3": page(3)}
    site.pages["/2"] = (200, {"Link": '</3>; rel="next"'}, page(2))
    assert follow(site, next="#on").rows.height == 3


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ((429, {"Retry-After": 3600}, ""), "--time-limit"),
        ((429, {"Retry-After": formatdate(time.time() + 36000, usegmt=True)}, ""), "--time-limit"),
        ((500, {}, ""), "500 Internal Server Error"),
        ((404, {}, ""), "404"),
        ((302, {"Location": "/2"}, ""), "loop"),
        ((302, {"Location": "/private"}, ""), "robots.txt"),
        (lambda line: time.sleep(2), "--timeout"),
        (drip(b"HTTP/1.0 200 OK\r\n\r\n"), "--timeout"),
        (drip(b"HTTP/1.0 200 OK\r\nX-Slow: "), "--timeout"),
        (lambda line: line.write(b"nonsense"), "malformed"),
        ((200, {"Content-Length": 9999}, page(2)), "cut short"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(page(2).encode())[:-12]), "cut short"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**22))), "--max-mb"),
        (lambda line: line.write(b"HTTP/1.0 200 OK\r\n\r\n" + bytes(2**21)), "--max-mb"),
        ((200, {"Content-Type": "text/csv"}, "a,b"), "not a web page"),
        ("<table><tr><th>other<tr><td>1</table>", "first page's columns"),
        ("<p>Please sign in", "no table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failing_page_keeps_the_rows_so_far(site, second, cause):
    site.pages |= {"/2": second, "/robots.txt": "User-agent: *\nDisallow: /private"}
    result = follow(site, timeout=0.3 if cause == "--timeout" else 10, max_mb=1)
    assert result.rows.rows() == [("tea 1", 1)]
    assert "stopped early" in result.headline
    assert cause in said(result)["stopped-early"]
    assert "/private" not in [request.path for request in site.seen]


def test_passing_faults_are_waited_out(site):
    packed = (200, {"Content-Encoding": "gzip"}, gzip.compress(page(2).encode()))
    site.pages["/2"] = [(429, {"Retry-After": 1}, ""), (500, {}, ""), packed]
    assert follow(site).rows["price"].to_list() == [1, 2]
    assert site.seen[3].time - site.seen[2].time >= 1


@pytest.mark.parametrize(("robots", "wait"), [("User-agent: payoff\nCrawl-delay: 0.1", 0), ("", 0.1)])
def test_requests_are_spaced(site, robots, wait):
    site.pages |= {"/robots.txt": robots, "/2": page(2, "/3"), "/3": page(3)}
    assert follow(site, wait=wait).rows.height == 3
    assert min(later.time - earlier.time for earlier, later in pairwise(site.seen[0 if robots else 1 :])) >= 0.1


@pytest.mark.parametrize("robots", ["\ufeffUser-agent: payoff\nDisallow: /*1$", (503, {}, "")])
def test_robots_that_forbids_or_fails_stops_everything(site, cli, robots):
    site.pages |= {"/robots.txt": robots, "/1": page(1)}
    done = cli("scrape", f"{site.url}/1", "--wait", 0)
    assert (done.status, done.err.count("\n"), "robots.txt" in done.err) == (2, 1, True)
    assert {request.path for request in site.seen} == {"/robots.txt"}


def test_nothing_leads_off_the_site(site, elsewhere):
    away = elsewhere.url
    for pages in (
        {"/1": page(1, away)},
        {"/1": page(1, away.removeprefix("http:"))},
        {"/1": page(1, away.replace("//", f"//{site.url[7:]}@"))},
        {"/1": f'<base href="{away}">' + page(1, "/2")},
        {"/1": page(1, "/2"), "/2": (301, {"Location": away}, "")},
    ):
        site.pages = pages
        assert "off the site" in said(follow(site))["stopped-early"]
    site.pages["/robots.txt"] = (302, {"Location": away}, "")
    with pytest.raises(InputError, match="off the site"):
        follow(site)


def test_pages_and_time_are_limited(site):
    site.pages |= {f"/{number}": page(number, f"/{number + 1}") for number in range(1, 9)}
    result = follow(site, max_pages=3)
    assert (result.rows.height, site.seen[-1].path) == (3, "/3")
    assert "--max-pages" in said(result)["stopped-early"]
    assert "--time-limit" in said(follow(site, wait=30, time_limit=10))["stopped-early"]


def test_a_page_that_repeats_adds_nothing(site):
    site.pages["/2"] = page(1, "/3")
    result = follow(site)
    assert (result.rows.height, list(said(result))) == (1, ["repeated-page"])


def test_a_rerun_fetches_only_what_changed(site, tmp_path):
    site.pages |= {"/1": (200, {"ETag": '"a"'}, page(1, "/2")), "/2": (200, {"ETag": '"b"'}, page(2))}
    follow(site, rows=tmp_path / "rows.csv")
    site.pages["/2"] = (200, {"ETag": '"c"'}, page(5))
    again = follow(site, rows=tmp_path / "rows.csv")
    assert [each["is_unchanged"] for each in again.tables["pages"]] == [True, False]
    assert pl.read_csv(tmp_path / "rows.csv")["price"].to_list() == [1, 5]
    for file in (tmp_path / ".payoff-cache").iterdir():
        file.write_bytes(file.read_bytes()[:-20])
    assert follow(site, rows=tmp_path / "rows.csv").rows.equals(again.rows)
    assert follow(site, cache=tmp_path / "rows.csv").rows.equals(again.rows)


def test_nothing_is_written_unasked_and_a_login_nowhere(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site.pages |= {"/1": (200, {"ETag": '"a"'}, page(1, "/2")), "/2": page(2) + '<a href="#">Next</a>'}
    follow(site)
    assert not list(tmp_path.iterdir())
    payoff.scrape(site.url.replace("//", "//ann:hunter2@") + "/1", follow=True, wait=0, out=".")
    assert site.seen[-1].headers["Authorization"] == "Basic YW5uOmh1bnRlcjI="
    assert not any("hunter2" in file.read_text(encoding="utf-8") for file in tmp_path.iterdir())


@pytest.mark.parametrize("options", [{"select": "a[["}, {"wait": -1}, {"max_pages": 0}, {"timeout": "x"}, {"outt": 1}])
def test_bad_options_are_refused_before_any_request(site, options):
    with pytest.raises(InputError):
        follow(site, **options)
    assert site.seen == []


def test_the_command_line_shows_an_address_that_a_colon_follows(site, cli):
    site.pages["/shop"] = "<p>Nothing here</p>"
    assert f"{site.url}/shop: there is no table" in cli("scrape", f"{site.url}/shop", "--wait", 0).err
