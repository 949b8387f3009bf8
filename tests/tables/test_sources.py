import gzip
import io
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import customers

import payoff
from payoff import InputError
from payoff.tables.addresses import short_name, without_secrets
from payoff.tables.read import read_table

CSV = customers(30).write_csv().encode()


@pytest.fixture(scope="module")
def server():
    """Serves the table on loopback, and records each request's path and login."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Authorization"]))
            self.send_response({"/moved": 302, "/gone": 404}.get(self.path.partition("?")[0], 200))
            self.send_header("Location", "/new.csv")
            self.send_header("Content-Length", len(CSV) + self.path.startswith("/cut"))
            self.end_headers()
            self.wfile.write(CSV)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield SimpleNamespace(host=f"127.0.0.1:{running.server_port}", seen=seen)
        running.shutdown()


def test_an_address_is_read_and_its_secrets_are_written_nowhere(server, decision, cli, tmp_path):
    decision.save(tmp_path / "model")
    done = cli("score", "model", f"http://ann:hunter%402@{server.host}/my list.csv?token=hunter3", "--out", "out")
    assert server.seen[-1] == ("/my%20list.csv?token=hunter3", "Basic " + b64encode(b"ann:hunter@2").decode())
    assert (done.status, pl.read_csv(tmp_path / "out/rows.csv").height) == (0, 30)
    assert "hunter" not in done.out + done.err + "".join(file.read_text() for file in (tmp_path / "out").iterdir())


def test_a_login_does_not_follow_a_redirect(server):
    assert len(read_table(f"http://ann:hunter2@{server.host}/moved", {})) == 30
    assert server.seen[-1] == ("/new.csv", None)


@pytest.mark.parametrize(("path", "cause"), [("gone", "404"), ("cut", "cut short")])
def test_a_failed_fetch_names_the_cause_and_no_secret(server, path, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_table(f"http://ann:hunter2@{server.host}/{path}?key=hunter3", {})
    assert "hunter" not in str(refusal.value)
    assert refusal.value.__context__ is None


def test_an_address_given_as_a_model_is_not_quoted(server):
    with pytest.raises(InputError, match="Download") as refusal:
        payoff.score(f"http://ann:hunter2@{server.host}/model.payoff", customers(3))
    assert "hunter" not in str(refusal.value)


@given(st.text("Q@:/?#%& ;=1", max_size=6))
def test_no_password_is_shown_whatever_marks_it_holds(marks):
    for address in (f"postgresql://ann:Q{marks}Q@db.example/shop", f"https://files.example/a.csv?key=Q{marks}Q"):
        assert "Q" not in without_secrets(address) + short_name(address)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://files.example/2024/sales_by_region.csv", "https://files.example/2024/sales_by_region.csv"),
        ("https://files.example/d/1aB3dE5fG7hI9jK/export?x=1", "https://files.example/d/***/export?***"),
        ("postgresql://ann:pw@db.example:5432/shop#orders", "postgresql://***@db.example:5432/shop#orders"),
        ("C:/data/a@b.csv", "C:/data/a@b.csv"),
    ],
)
def test_the_rest_of_an_address_is_shown(address, shown):
    assert without_secrets(address) == shown


def test_standard_input_is_read(decision, cli, tmp_path, monkeypatch):
    decision.save(tmp_path / "model")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV))))
    source = cli("score", "model", "-", "--json").json()["provenance"]["inputs"][0]
    assert (source["name"], source["rows"]) == ("standard input", 30)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "weeks [all]"
    folder.mkdir()
    (folder / "week2.csv").write_text("day,spend\n25/03/2024,1.5\n02/04/2024,1.250\n")
    (folder / "week10.csv").write_text("Spend;Day\n2,5;3/26/2024\n1.250;4/2/2024\n")
    (folder / "week11.csv").write_text("day,spend\n")
    for name in ("README.txt", "~$week2.xlsx", ".hidden.csv", "chart.png"):
        (folder / name).write_text("not a table")
    return folder


def test_like_files_are_stacked_each_by_its_own_spelling(folder, monkeypatch):
    monkeypatch.chdir(folder)
    for table in (read_table(folder, {}), read_table("week*.csv", {})):
        assert [field.values.to_list() for field in table.fields()] == [
            [19807, 19815, 19808, 19815],
            [1.5, 1.25, 2.5, 1250],
        ]
        assert table.locate(pl.Series([1, 2]).to_numpy()) == "lines 3 of week2.csv and 2 of week10.csv"


def test_unlike_files_and_empty_patterns_are_refused(folder, tmp_path):
    (folder / "week3.csv").write_text("day,cost\n2024-01-01,1\n")
    with pytest.raises(InputError, match=r"week3.csv is not like week2.csv: it lacks spend and adds cost"):
        read_table(folder, {})
    with pytest.raises(InputError, match="found no table"):
        read_table(tmp_path / "*.tsv", {})


@pytest.mark.parametrize("source", ["new", "new/*.csv"])
def test_files_behind_a_folder_or_pattern_are_never_overwritten(source, cli, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new/a.csv").write_bytes(CSV)
    for command in (["score", "model", source], ["decide", "history.csv", "--apply", source]):
        assert "overwrite an input" in cli(*command, "--rows", "new/a.csv").err
    assert (tmp_path / "new/a.csv").read_bytes() == CSV
