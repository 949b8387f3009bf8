import re
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import MONEY, by_name, customers, figure, findings

import payoff
from payoff.methods.reviewing.advice import suggestions
from payoff.methods.reviewing.form import ITEMS
from payoff.methods.reviewing.proposal import Proposal

SOUND = (Path(__file__).parents[1] / "fixtures/proposal.txt").read_text()


@pytest.fixture
def review(tmp_path):
    def call(text=SOUND, encoding="utf-8", result=None, **answers):
        for label, answer in answers.items():
            text = re.sub(f"(?m)^{label.replace('_', '.')}:.*\n", "", text) + f"{label}: {answer}\n"
        (tmp_path / "p.txt").write_bytes(text.encode(encoding))
        return payoff.review(tmp_path / "p.txt", result=result)

    return call


def failed(result):
    return {check["name"] for check in result.tables["checks"] if check["status"] in ("problem", "missing")}


def test_a_blank_form_lacks_every_answer_and_is_never_overwritten(cli, tmp_path):
    assert cli("review", "--new").status == 0
    blank = payoff.review(tmp_path / "proposal.txt")
    assert failed(blank) == {item.label for item in ITEMS if item.needed}
    assert not findings(blank, "unread-line")
    (tmp_path / "proposal.txt").write_text(SOUND)
    assert cli("review", "--new").status == 2
    assert (tmp_path / "proposal.txt").read_text() == SOUND


def test_a_sound_proposal_passes_and_gets_commands_and_ratings(review):
    result = review()
    assert not failed(result)
    commands = [each["command"] for each in result.tables["commands"]]
    assert "payoff decide TABLE --target left --benefit 140 --cost 30 --population 20000" in commands
    assert {"payoff uplift", "payoff export"} < set(commands)
    assert [each["verdict"] for each in result.tables["ratings"]] == [
        "developing, with 2 of 5 practices",
        "could come from data that rivals cannot buy",
    ]


def test_a_question_about_the_months_ahead_is_sent_to_forecast():
    proposal = Proposal("plan.txt", {"Question": "How many personal loans will we sell next quarter?"})
    named = {each.command.split()[1] for each in suggestions(proposal)}
    assert named == {"audit", "decide", "train", "forecast", "monitor"}


@pytest.mark.parametrize(
    ("answers", "check"),
    [
        ({"Cost": "$150 a call"}, "Acting can pay"),
        # 20,000 * 30% * (140 - 30) is 660,000.
        ({"Expected_profit": "661k"}, "The profit is possible"),
        ({"Budget": "30 000"}, "The profit is possible"),
        ({"Base_rate": "30"}, "Base rate"),
        ({"Measure": "accuracy"}, "Judged in money"),
        ({"Same_population": "No, only approved loans"}, "Same population"),
        ({"Control_group": "no idea"}, "Control group"),
        ({"Privacy": "TBD"}, "Privacy"),
        ({"Personal_data": "N"}, "Personal data agrees"),
    ],
)
def test_each_fault_is_named_alone(review, answers, check):
    assert failed(review(**answers)) == {check}


@pytest.mark.parametrize(
    "retyped",
    [
        SOUND.replace("\n", "\r\n"),
        SOUND.replace(": ", " =\t"),
        SOUND.replace(": ", ":\n    "),
        SOUND.replace("Benefit", "BENIFIT").replace("Hold-out", "holdout"),
        re.sub(r"(?m)^(\w.*?): ", r"- **\1:** ", SOUND),
        re.sub(r"(?m)^(\w.*?): ", r"## \1\n\n", SOUND),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_however_it_is_typed_it_reads_the_same(review, retyped, encoding):
    assert review(retyped, encoding).tables == review().tables


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("about $1,200 per customer.", 1200),
        ("1.200,50 €", 1200.5),
        ("£1.2m", 1.2e6),
        ("40 minutes", 40),
        ("30 to 50", None),
        ("0.3 * MonthlyCharges", None),
        ("30% of the fee", None),
    ],
)
def test_numbers_in_words(typed, number):
    assert Proposal("", {"Benefit": typed}).number("Benefit") == number


@given(st.text("0123456789.,%$- kmeyno", max_size=12))
def test_any_answer_is_read_or_passed_over(answer):
    number = Proposal("", {"Cost": answer}).number("Cost")
    assert number is None or re.search(r"\d", answer)


def test_what_cannot_be_read_is_named(review):
    assert "Line 32" in findings(review(Owner="finance"), "unread-line")[0].message
    with pytest.raises(payoff.InputError, match="Cost a second time on line 32"):
        review(SOUND + "Cost: 50\n")
    with pytest.raises(payoff.InputError, match="review --new"):
        review("")


def test_claims_are_checked_against_a_run(review, decision, cli, tmp_path):
    checks = by_name(review(result=decision.save(tmp_path / "run")).tables["checks"])
    assert (checks["Hold-out"]["status"], checks["No selection bias"]["status"]) == ("ok", "not checked")
    per_row = decision.figures["profit_per_row"]
    assert "Profit as claimed" not in failed(review(result=decision, Expected_profit=round(20000 * per_row.value)))
    assert "Profit as claimed" in failed(review(result=decision, Expected_profit=round(20200 * per_row.high)))
    assert {"Same base rate", "Same cost"} <= failed(review(result=decision, Base_rate="2%", Cost=5))
    assert cli("review", "p.txt", "--result", "run", "--out", "run").status == 2
    assert cli("review", "p.txt", "--result", "p.txt").status == 2


def test_a_run_with_no_signal_on_another_population_fails(review):
    other = customers(500, 1).drop("left").with_columns(pl.col("usage") + 1)
    run = payoff.decide(customers(500, strength=0), target="left", model="linear", apply=other, **MONEY)
    result = review(result=run)
    assert {"Beats the baseline", "No selection bias"} <= failed(result)
    assert figure(result, "problems") == len(findings(result, "unsupported-claim"))
