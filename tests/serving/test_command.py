import json
import os
import re
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest
from samples import customers

import payoff
from payoff.deploy.service import server
from payoff.deploy.service.access import is_loopback


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("PAYOFF_TOKEN", raising=False)


IN_A_NOTEBOOK = """
import asyncio, sys, payoff
async def cell():
    print(payoff.serve(sys.argv[1], port=0).to_json())
loop = asyncio.new_event_loop()
loop.run_until_complete(cell())
loop.close()
"""


@pytest.mark.parametrize(
    "start", [("-m", "payoff", "serve", "--port", "0", "--json"), ("-c", IN_A_NOTEBOOK)], ids=["cli", "notebook"]
)
def test_it_serves_until_interrupted_and_never_shows_the_token(decision, tmp_path, start):
    command = [sys.executable, *start, decision.save(tmp_path)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env={**os.environ, "PAYOFF_TOKEN": "s3cret"}, **pipes) as process:
        try:
            first, statuses = process.stderr.readline(), []
            for token in ("s3cret", "other"):
                port = int(re.search(r"http://127\.0\.0\.1:(\d+)", first)[1])
                with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
                    rows = json.dumps(customers(1).to_dicts())
                    connection.request("POST", "/score?s3cret", rows, {"Authorization": f"Bearer {token}"})
                    statuses.append(connection.getresponse().status)
        finally:
            process.send_signal(signal.SIGINT)
        try:
            out, err = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (statuses, process.returncode, err) == ([200, 401], 0, "")
    assert "Stopped" in json.loads(out)["headline"]
    assert "s3cret" not in first + out


def test_the_recorded_command_leaves_out_the_token(decision, monkeypatch):
    monkeypatch.setattr(server, "run_until_stopped", lambda app, listener: None)
    result = payoff.serve(decision.model, port=0, token="s3cret")
    assert result.provenance["command"] == "payoff serve MODEL --port 0"
    assert "s3cret" not in result.to_json() + result.to_html()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_any_other_address_needs_a_token(decision, monkeypatch, host):
    monkeypatch.setattr(server, "listen", lambda *_: pytest.fail("it would have listened"))
    monkeypatch.setenv("PAYOFF_TOKEN", "")
    with pytest.raises(payoff.InputError, match="needs a token"):
        payoff.serve(decision.model, host=host)
    with pytest.raises(payoff.InputError, match="token is empty"):
        payoff.serve(decision.model, host=host, token="")


def test_loopback_has_several_spellings():
    assert all(map(is_loopback, ["127.0.0.1", "::1", "LocalHost"]))


def test_a_port_in_use_is_named(decision):
    with server.listen("127.0.0.1", 0) as taken, pytest.raises(payoff.InputError, match="another --port"):
        payoff.serve(decision.model, port=taken.getsockname()[1])


def test_without_the_extra_one_line_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.delattr("payoff.deploy.service.server")
    monkeypatch.delitem(sys.modules, "payoff.deploy.service.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    done = cli("serve", "model.payoff")
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert 'pip install ".[serve]"' in done.err


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(payoff.InputError, match='Did you mean "port"'):
        payoff.serve("model.payoff", prot=1)
