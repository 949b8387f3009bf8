import signal
import socket
import sys
import threading

import pytest

from payoff import InputError

DRAW = """fetch('/data' + location.pathname).then(reply => reply.json()).then(rows => {
  document.body.insertAdjacentHTML('beforeend', rows.map(row => `<p class=row>${row}</p>`).join(''))})"""


@pytest.fixture
def chromium(need_program):
    need_program("chromium", "chromium-browser", "google-chrome")


def test_scripts_draw_rows_and_cannot_leave_the_site(chromium, read, site, elsewhere):
    away = elsewhere.url
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        datagrams.setblocking(False)
        site.pages |= {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/draw.js": (200, {"Content-Type": "text/javascript"}, DRAW),
            "/data/": '["thé", "jam"]',
            "/data/2": '["oats"]',
            "/hop": (302, {"Location": away}, ""),
            "/2": f'<script src=/draw.js></script><a rel=next href="{away}">on</a>',
        }
        result = read(
            f"""<link rel=preconnect href={away}><link rel=prefetch href={away}/p><img src={away}/i>
            <iframe src={away}/f></iframe><script src={away}/s></script><script src=/draw.js></script>
            <script type=speculationrules>{{"prefetch": [{{"source": "list", "urls": ["{away}/r"]}}]}}</script>
            <script>for (const address of ['{away}', '/hop', '/private']) fetch(address);
            navigator.sendBeacon('{away}'); new WebSocket('{away.replace("http", "ws")}'); window.open('{away}');
            new Worker(URL.createObjectURL(new Blob(["new WebSocket('{away.replace("http", "ws")}')"])));
            const urls = 'stun:127.0.0.1:{datagrams.getsockname()[1]}';
            const call = new RTCPeerConnection({{iceServers: [{{urls}}]}});
            call.createDataChannel(''); call.setLocalDescription()</script><a href=/2>Next</a>""",
            select=".row",
            browser=True,
            follow=True,
        )
        with pytest.raises(BlockingIOError):
            datagrams.recv(1)
    assert result.rows["text"].to_list() == ["thé", "jam", "oats"]
    assert {finding.code for finding in result.findings} == {"unmet-requests", "stopped-early"}
    paths = [request.path for request in site.seen]
    assert (paths.count("/private"), paths.count("/draw.js"), paths.count("/hop")) == (0, 1, 1)


def test_a_script_that_never_ends_is_cut_off(chromium, read):
    with pytest.raises(InputError, match="did not finish"):
        read("<script>while (true);</script>", browser=True, timeout=1)


def test_the_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    monkeypatch.delitem(sys.modules, "payoff.methods.scraping.browser", raising=False)
    with pytest.raises(InputError, match=r'pip install "\.\[browser\]"'):
        read("", browser=True)


def test_ctrl_c_cuts_a_stalled_script_short_and_keeps_the_rows(chromium, read, site):
    def interrupt(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    site.pages |= {"/2": "<script src=/slow.js></script>", "/slow.js": interrupt}
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = read("<p class=row>tea</p><a rel=next href=/2>on</a>", select=".row", follow=True, browser=True)
    finally:
        signal.signal(signal.SIGINT, before)
    assert "Stopped by you at page 2." in [finding.message for finding in result.findings]
    assert [seen.path for seen in site.seen].count("/slow.js") == 1
