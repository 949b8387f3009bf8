import os
import signal

import numpy as np
import pytest
from loopback import cluster
from samples import MONEY, customers, figure

import payoff
from payoff.methods.scoring import streaming
from payoff.tables import limits


@pytest.fixture(scope="module")
def two_workers():
    with cluster(2) as running:
        yield running


def test_the_race_gives_the_same_model(two_workers, decision):
    spread = payoff.decide(customers(), target="left", scheduler=two_workers.address, **MONEY)
    np.testing.assert_allclose(spread.rows["probability"], decision.rows["probability"], atol=1e-6)
    assert figure(spread, "profit") == pytest.approx(figure(decision, "profit"))


def test_losing_a_worker_loses_and_doubles_no_row(two_workers, decision, tmp_path, monkeypatch):
    customers(6000, seed=2).write_csv(path := tmp_path / "new.csv")
    payoff.score(decision.model, path, capacity=500, rows=tmp_path / "here.csv")
    monkeypatch.setattr(limits, "PIECE_ROWS", 300)
    lost, append = two_workers.workers[0], streaming.Parts.append

    def append_and_end_a_worker(parts, part):
        append(parts, part)
        if len(parts.blocks) == 4:
            os.kill(lost.pid, signal.SIGKILL)

    monkeypatch.setattr(streaming.Parts, "append", append_and_end_a_worker)
    payoff.score(decision.model, path, capacity=500, rows=tmp_path / "there.csv", scheduler=two_workers.address)
    assert lost.wait(5) == -signal.SIGKILL
    assert two_workers.workers[1].poll() is None
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()


def test_a_scheduler_needs_a_port():
    with pytest.raises(payoff.InputError, match="a host and a port"):
        payoff.train(customers(), target="left", scheduler="cluster")
