"""One row over HTTP beside AutoGluon behind the same server, and 32 clients while the model file is replaced."""

import json
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import polars as pl
from contest import AUTOGLUON
from harness import HERE, PAYOFF, WORK, peer_python, print_table

import payoff

CLIENTS = 32
MONEY = {"target": "Churn", "benefit": "0.3 * 12 * MonthlyCharges", "cost": 60}


@contextmanager
def serving(*command: object) -> Iterator[int]:
    """The port of a server, which is stopped afterwards."""
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as errors:
        process = subprocess.Popen([str(part) for part in command], stderr=errors)
        try:
            for _ in range(6000):
                if (found := re.search(r"http://127.0.0.1:(\d+)\s", log.read_text())) or process.poll() is not None:
                    break
                time.sleep(0.1)
            if not found:
                raise RuntimeError(f"the server did not start:\n{log.read_text()[-3000:]}")
            yield int(found[1])
        finally:
            process.terminate()
            process.wait(60)


def connect(port: int) -> closing[HTTPConnection]:
    return closing(HTTPConnection("127.0.0.1", port, timeout=30))


def ask(connection: HTTPConnection, row: dict) -> float:
    connection.request("POST", "/score", json.dumps([row]).encode(), {"Content-Type": "application/json"})
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise HTTPException(body)
    return json.loads(body)[0]["probability"]


def milliseconds(ports: list[int], rows: list[dict]) -> list[float]:
    """The median for each server. They take turns, so that both meet the same load on the machine."""
    times: dict[int, list[float]] = {port: [] for port in ports}
    for first in range(0, len(rows), 25):
        for port in ports:
            with connect(port) as connection:
                ask(connection, rows[0])
                for row in rows[first : first + 25]:
                    start = time.perf_counter()
                    ask(connection, row)
                    times[port].append(1000 * (time.perf_counter() - start))
    return [statistics.median(each) for each in times.values()]


def crowd(
    port: int, rows: list[dict], scores: list[pl.Series], file: Path, versions: list[bytes], seconds: int
) -> Counter:
    """Counts the answers of each model, and those that were lost or of neither."""
    end = time.monotonic() + seconds

    def client(number: int) -> Counter:
        counts: Counter = Counter()
        with connect(port) as connection:
            for turn in range(1000 * seconds):
                if time.monotonic() > end:
                    break
                place = (number + turn * CLIENTS) % len(rows)
                try:
                    answer = ask(connection, rows[place])
                    counts[next((at for at, each in enumerate(scores) if each[place] == answer), "wrong")] += 1
                except (OSError, HTTPException):
                    counts["lost"] += 1
                    connection.close()
        return counts

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(client, range(CLIENTS))
        for second in range(seconds):
            time.sleep(1)
            file.write_bytes(versions[second % len(versions)])
        return sum(clients, Counter())


def run(data: Path, requests: int = 150, seconds: int = 60) -> None:
    folder, train = WORK / "serving", WORK / "serving/train.csv"
    folder.mkdir(parents=True, exist_ok=True)
    table = pl.read_csv(data / "telco_churn.csv", null_values=" ").drop("customerID")
    table.write_csv(train)
    new = table.drop("Churn").head(requests)
    models = [payoff.decide(train, **MONEY, seed=seed, out=folder / str(seed)).model for seed in (0, 1)]
    scores = [payoff.score(model, new).rows["probability"] for model in models]
    first, second = ((folder / f"{seed}/model.payoff").read_bytes() for seed in (0, 1))
    (file := folder / "live.payoff").write_bytes(first)
    python = peer_python(*AUTOGLUON)
    if subprocess.run([python, "-c", "import fastapi, uvicorn"], capture_output=True).returncode:
        subprocess.run([python, "-m", "pip", "install", "--quiet", "fastapi", "uvicorn"], check=True)

    with serving(PAYOFF, "serve", file, "--port", 0) as port:
        with serving(python, HERE / "peers/autogluon_serve.py", train, "Churn", folder / "autogluon") as peer:
            ours, theirs = milliseconds([port, peer], new.to_dicts())
        print_table(
            ["One telco row over HTTP", "Payoff", "AutoGluon", "Ratio"],
            [["Median ms", f"{ours:.2f}", f"{theirs:.2f}", f"**{ours / theirs:.3f}**"]],
        )
        counts = crowd(port, new.to_dicts(), scores, file, [second, first[:1000], first], seconds)
    print_table(
        [f"{CLIENTS} clients, {seconds} s", "Requests", "By the first model", "By the second", "Wrong", "Lost"],
        [
            [
                "File overwritten each second, a third broken",
                counts.total(),
                *(counts[key] for key in (0, 1, "wrong", "lost")),
            ]
        ],
    )
