"""What every question must do. Each has a file in cases/ with any of:

ARGUMENTS, which come before its tables; TABLES, by file name; OPTIONS; and NEEDED_COLUMN, if not the target.
A question that cannot pass, such as one that never returns, sets TESTED_IN to the file that tests it instead.
"""

import re
import runpy
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

import payoff
from payoff.cli.app import QUESTIONS
from payoff.questions.question import command_line

EVERY_CASE = {name: runpy.run_path(Path(__file__).parent / "cases" / f"{name}.py") for name in QUESTIONS}
CASES = {name: case for name, case in EVERY_CASE.items() if "TESTED_IN" not in case}
READERS = [name for name, case in CASES.items() if case.get("TABLES")]


def prepared(name, folder, change=lambda table: table):
    case = CASES[name]
    for file, table in case.get("TABLES", {}).items():
        change(table).write_csv(folder / file)
    arguments = (*case.get("ARGUMENTS", ()), *(folder / file for file in case.get("TABLES", ())))
    return arguments, case.get("OPTIONS", {})


def typed(name, arguments, options):
    return shlex.split(command_line(name, arguments, options))[1:]


@pytest.fixture(scope="module", params=CASES)
def answer(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    arguments, options = prepared(request.param, folder)
    result = QUESTIONS[request.param](*arguments, **options, out=folder / "out")
    return SimpleNamespace(result=result, out=folder / "out", command=typed(request.param, arguments, options))


def test_the_command_repeats_the_function_to_the_byte(answer, cli):
    before = {path.name: path.read_bytes() for path in answer.out.iterdir()}
    done = cli(*answer.command, "--json", "--out", answer.out)
    assert (done.status, done.json()) == (0, answer.result.to_dict())
    assert {path.name: path.read_bytes() for path in answer.out.iterdir()} == before


def test_every_rendering_has_the_headline(answer):
    result = answer.result
    assert " ".join(str(result).split()).startswith(" ".join(result.headline.split()))
    assert {"headline", "figures", "tables", "findings", "provenance"} <= result.to_dict().keys()
    assert (answer.out / "rows.csv").exists() == (result.rows is not None)
    assert (answer.out / "model.payoff").exists() == (result.model is not None)
    assert (answer.out / "report.html").stat().st_size < 2_000_000


def test_the_next_step_does_not_advise_saving_what_was_saved(answer):
    assert not re.search(r"--(out|rows)\b", answer.result.next_step)
    assert answer.result.next_step


def test_the_page_draws_offline_and_fits_a_phone(answer, open_report):
    page = open_report(answer.result, width=375)
    assert page.locator(".chart svg").count() == page.locator(".chart").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize("name", READERS)
def test_an_empty_table_is_refused(name, cli, tmp_path):
    done = cli(*typed(name, *prepared(name, tmp_path, lambda table: table.clear())))
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert "no rows" in done.err


@pytest.mark.parametrize("name", READERS)
def test_one_row_is_answered_or_refused(name, cli, tmp_path):
    assert cli(*typed(name, *prepared(name, tmp_path, lambda table: table.head(1))), "--out", "out").status in (0, 2)


@pytest.mark.parametrize("name", READERS)
def test_a_missing_column_is_named(name, cli, tmp_path):
    column = CASES[name].get("NEEDED_COLUMN") or CASES[name]["OPTIONS"]["target"]
    done = cli(*typed(name, *prepared(name, tmp_path, lambda table: table.drop(column, strict=False))))
    assert done.status == 2
    assert column in done.err


@pytest.mark.parametrize("name", CASES)
def test_a_misspelt_keyword_is_refused(name, tmp_path):
    arguments, options = prepared(name, tmp_path)
    with pytest.raises(payoff.InputError, match='Did you mean "out"'):
        QUESTIONS[name](*arguments, **options, outt="x")


@pytest.mark.parametrize("name", sorted(EVERY_CASE.keys() - CASES.keys()))
def test_a_question_that_is_left_out_is_tested_elsewhere(name):
    assert f"payoff.{name}(" in (Path(__file__).parents[1] / EVERY_CASE[name]["TESTED_IN"]).read_text(encoding="utf-8")
