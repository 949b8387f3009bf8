import io
import shlex
import sys
from pathlib import Path

import polars as pl
import pytest
from samples import customers


@pytest.fixture
def answer(cli, monkeypatch):
    """Runs decide as if in a terminal, typing these lines."""
    table = customers(300)
    grade = pl.when(pl.col("left") == table["left"][0]).then(pl.lit("good")).otherwise(pl.lit("bad"))
    table.write_csv("history.csv")
    table.with_columns(grade=grade).drop("left").write_csv("graded.csv")
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda address: opened.append(address) or True)

    def run(lines, *arguments):
        keyboard = io.StringIO("".join(line + "\n" for line in lines))
        keyboard.isatty = lambda: True
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", keyboard)
            patch.setattr(sys.stderr, "isatty", lambda: True)
            done = cli("decide", *arguments)
        done.opened = opened
        done.command = next(line for line in done.err.splitlines() if line.startswith("payoff decide"))
        return done

    return run


def test_bad_answers_are_asked_again_and_the_command_repeats_the_run(answer, cli):
    lines = ["lfet", "customer_id", "", "Call", "3 +", "4 * charge", "99999", "20", "lots", "10%", "maybe", "y"]
    done = answer(lines, "history.csv", "--json")
    assert done.err.count("That won't do") == 6
    assert done.command == (
        "payoff decide history.csv --target left --action Call --benefit '4 * charge' --cost 20 --capacity 10%"
    )
    assert done.opened == [Path("payoff-decide-history/report.html").resolve().as_uri()]
    assert cli(*shlex.split(done.command)[1:], "--json").json() == done.json()


def test_it_asks_for_an_unclear_positive_and_not_for_what_was_given(answer):
    done = answer(["grade", "", "ugly", "BAD"], "graded.csv", "--action", "Refuse", "--fn", "-5", "--fp", "-1")
    assert "--target grade --positive bad" in done.command
    assert (done.status, done.opened) == (0, [])


def test_the_end_of_input_stops_it_with_nothing_written(answer):
    with pytest.raises(KeyboardInterrupt):
        answer(["left"], "history.csv")
    assert len(list(Path().iterdir())) == 2
