import io
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest
from samples import customers

import payoff
from payoff.cli.app import build_app

DECIDE = ("decide", "history.csv", "--target", "left")


@pytest.fixture(autouse=True)
def history(tmp_path):
    customers(300).write_csv(tmp_path / "history.csv")


def test_decide_writes_to_a_new_folder_each_time_and_python_writes_nothing(cli):
    assert "payoff score payoff-decide-history/model.payoff" in cli(*DECIDE).out
    assert "payoff-decide-history-2/" in cli(*DECIDE, "--fn", "-5", "--fp", "-0.1*charge").out
    files = {path.name for path in Path("payoff-decide-history").iterdir()}
    assert files == {"rows.csv", "result.json", "model.payoff", "report.html"}
    payoff.decide("history.csv", target="left")
    assert len(list(Path().iterdir())) == 3


def test_rows_can_go_to_standard_output_alone(cli):
    done = cli(*DECIDE, "--rows", "-")
    assert pl.read_csv(io.StringIO(done.out)).shape == (300, 7)
    assert "Ranked 300 rows" in done.err


def test_the_demos_command_repeats_its_run(cli):
    demo = cli("demo", "--json").json()
    assert "simulated" in demo["headline"]
    assert cli(*shlex.split(demo["next_step"].splitlines()[-1])[1:], "--json").json()["figures"] == demo["figures"]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (("decide", "histroy.csv", "--target", "left"), 'Did you mean "history.csv"'),
        (("decide", "history.csv", "--target", "lfet"), 'Did you mean "left"'),
        (("decide", "history.csv"), "--target"),
        (("decide",), "payoff decide --help"),
        (("decde",), "decide"),
        ((*DECIDE, "--benfit", "3"), "--benefit"),
        ((*DECIDE, "-benefit", "3"), "-benefit"),
        ((*DECIDE, "--seed", "x"), "--seed"),
        ((*DECIDE, "--benefit", "3 +"), "--benefit"),
        ((*DECIDE, "--rows", "history.csv"), "overwrite an input"),
        ((*DECIDE, "--out", "history.csv"), "is a file"),
        ((*DECIDE, "--rows", "rows.txt"), ".parquet"),
        ((*DECIDE, "--rows", "-", "--json"), "standard output"),
        (("score", "history.csv", "history.csv"), "not a whole Payoff model"),
    ],
)
def test_bad_input_gets_status_2_and_one_line(cli, arguments, remedy):
    done = cli(*arguments)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert remedy in done.err
    assert [path.name for path in Path().iterdir()] == ["history.csv"]


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_sees_a_progress_bar_and_the_json_stays_clean(tmp_path):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "payoff", *DECIDE, "--json"]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        shown = b""
        while b"Wrote" not in shown and b"Traceback" not in shown:
            shown += os.read(screen, 4096)
        assert process.stdout.read().startswith(b'{\n  "headline"')
    assert "━" in shown.decode(errors="ignore")


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_ctrl_c_at_a_question_stops_at_once(tmp_path):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "payoff", "decide", "history.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=terminal, stderr=terminal) as process:
        shown = b""
        while b"[left]: " not in shown and b"Error" not in shown:
            shown += os.read(screen, 4096)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(20) == 130
        finally:
            process.kill()
    assert os.read(screen, 4096).split() == [b"Stopped."]


@pytest.fixture(scope="module")
def bash_completion():
    return build_app(["--install-completion"]).generate_completion(shell="bash")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("fore", "forecast"), ("decide x --targ", "--target"), ("decide hi", "history.csv"), ("score m hi", "history.csv"),
     ("decide x --apply hi", "history.csv"), ("query q x hi", "history.csv")],
)  # fmt: skip
def test_bash_completes_commands_options_and_files(typed, offered, bash_completion, need_program, tmp_path):
    line = f"payoff {typed}"
    press_tab = f"""
        COMP_LINE='{line}' COMP_POINT={len(line)} COMP_WORDS=({line}) COMP_CWORD={line.count(" ")}
        [[ $(complete -p payoff) =~ -F\\ ([^ ]+) ]] && ${{BASH_REMATCH[1]}}; echo "${{COMPREPLY[@]}}"
    """
    script = (bash_completion + press_tab).encode()
    done = subprocess.run([need_program("bash")], input=script, cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().split() == [offered]


def test_a_name_that_completes_as_a_file_arrives_as_typed(cli):
    command = cli("audit", ".//history.csv", "--against", "./history.csv", "--json").json()["provenance"]["command"]
    assert command == "payoff audit .//history.csv --against ./history.csv"


def test_help_groups_the_commands_by_the_kind_of_question(cli):
    shown = cli("--help").out
    order = ["Predict and decide", " forecast ", "Discover patterns", " cluster ", "Put a model to work", " serve "]
    assert sorted(order, key=shown.index) == order


@pytest.mark.parametrize("arguments", [("decide", "--help"), ("--help", "decide"), (*DECIDE, "-h")])
def test_a_commands_help_lists_the_options_that_were_not_typed(arguments, cli):
    assert "--benefit" in cli(*arguments).out


def test_the_next_step_drops_only_the_advice_that_was_taken(cli):
    def next_step(*arguments):
        return cli(*arguments, "history.csv", "--json").json()["next_step"]

    saved = next_step("reduce", "--out", "saved")
    assert "payoff score" in saved
    assert next_step("reduce") == next_step("reduce", "--rows", "a.csv") == f"Add --out DIR to save the model.\n{saved}"
    saved = next_step("score", "saved", "--rows", "a.csv")
    assert next_step("score", "saved", "--out", "scored") == saved
    assert next_step("score", "saved") == f"Add --rows rows.csv to save the scored rows.\n{saved}"


def test_a_closed_pipe_ends_quietly(decision, tmp_path):
    decision.save(tmp_path)
    customers(5000).write_csv(tmp_path / "new.csv")
    command = [sys.executable, "-m", "payoff", "score", ".", "new.csv", "--rows", "-"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"customer_id")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_boosting_loads_no_pandas_or_scipy_and_leaves_the_real_ones_to_be_had(tmp_path):
    customers(200).write_csv(tmp_path / "history.csv")
    program = (
        "import sys; from payoff.cli.app import run;"
        "run(['decide', 'history.csv', '--target', 'left', '--model', 'blend']);"
        "print(bool({'pandas', 'scipy'} & sys.modules.keys())); import pandas, scipy.sparse;"
        "print(scipy.sparse.csr_matrix(pandas.DataFrame([1, 2])).nnz)"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split()[-2:] == ["False", "2"]
