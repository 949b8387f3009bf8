"""What a proposal leaves out, and where its answers are at odds with each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from payoff import words
from payoff.methods.reviewing.form import BUSINESS, DEPLOYMENT, EVALUATION, ITEMS, Item
from payoff.methods.reviewing.proposal import Proposal

Status = Literal["ok", "missing", "problem", "not checked"]
_RARE = 0.2
_IF_NO = {
    "Same population": "The past cases differ from those to be decided, which is selection bias. Get outcomes for a "
    "random sample, and compare the two with `payoff audit --against`.",
    "Known in time": "A column recorded afterwards makes a model look better than it is. Name each with --after.",
    "Hold-out": "A model always looks good on the cases it learned from. Measure it on others.",
    "Control group": "Without cases left alone at random, nobody will know what acting earned. Use --holdout 10%.",
}


@dataclass(frozen=True)
class Check:
    stage: str
    name: str
    status: Status
    evidence: str


def base_rate(proposal: Proposal) -> float | None:
    rate = proposal.number("Base rate")
    return rate if rate is not None and 0 < rate < 1 else None


def check_proposal(proposal: Proposal) -> list[Check]:
    asked = [item for item in ITEMS if item.needed or (item.label in proposal.answers and item.kind != "yes or no")]
    return [*(_answer(proposal, item) for item in asked), *_money(proposal), *_plan(proposal)]


def _answer(proposal: Proposal, item: Item) -> Check:
    def check(status: Status, evidence: str) -> Check:
        return Check(item.stage, item.label, status, evidence)

    if (answer := proposal.answers.get(item.label)) is None:
        return check("missing", item.asks)
    quoted = f'"{words.shortened(answer, 120)}"'
    if item.kind == "yes or no":
        if (said := proposal.says_yes(item.label)) is None:
            return check("missing", f"{quoted} does not begin with yes or no. {item.asks}")
        if not said and item.label in _IF_NO:
            return check("problem", _IF_NO[item.label])
    elif item.needed and re.fullmatch(r"(none|no|nobody|no one)\.?", answer.casefold()) and item.label != "Baseline":
        return check("missing", item.asks)
    elif item.kind == "number":
        if (number := proposal.number(item.label)) is None:
            return check("not checked", f"{quoted} is not a single number, so the sums leave it out.")
        if item.label == "Base rate" and base_rate(proposal) is None:
            return check("problem", f"{quoted} is not a share between 0 and 100%. Write it as, say, 5%.")
        if number < 0:
            return check("problem", f"{quoted} is negative. Give it as an amount of 0 or more.")
        return check("ok", f"{quoted}, read as {words.number(number, 4)}")
    return check("ok", quoted)


def _money(proposal: Proposal) -> Iterator[Check]:
    benefit, cost, cases, budget, claimed = map(
        proposal.number, ("Benefit", "Cost", "Cases", "Budget", "Expected profit")
    )
    if benefit is None or cost is None or min(benefit, cost) < 0:
        return
    if benefit <= cost:
        evidence = f"Acting costs {words.number(cost)} and brings {words.number(benefit)} at best, so it never pays."
        yield Check(BUSINESS, "Acting can pay", "problem", evidence)
        return
    yield Check(BUSINESS, "Acting can pay", "ok", f"It pays for a chance above {words.percent(cost / benefit)}.")
    if cases is None or claimed is None or (rate := base_rate(proposal)) is None:
        return
    reached = cases * rate if budget is None or not cost else min(cases * rate, budget / cost)
    ceiling = reached * (benefit - cost)
    evidence = (
        f"A model that was never wrong would act on {words.count(reached, 'case')} and earn "
        f"{words.rounded(ceiling)}. The claim is {words.rounded(claimed)}."
    )
    yield Check(BUSINESS, "The profit is possible", "problem" if claimed >= ceiling else "ok", evidence)


def _plan(proposal: Proposal) -> Iterator[Check]:
    measure, rate = proposal.text("Measure"), base_rate(proposal)
    if measure and not re.search(
        r"profit|money|revenue|margin|cost|saving|value|roi|return|loss(?<!log loss)|[$€£]", measure
    ):
        evidence = "The measure is not money, and a better score need not pay. Judge it by profit."
        if "accura" in measure and rate is not None and min(rate, 1 - rate) < _RARE:
            evidence += f" Giving every case the same answer is already {words.percent(max(rate, 1 - rate))} accurate."
        yield Check(EVALUATION, "Judged in money", "problem", evidence)
    if proposal.says_yes("Personal data") and not re.match(r"(?!(none|no)\.?$).", proposal.text("Privacy")):
        yield Check(DEPLOYMENT, "Privacy", "missing", "The data is about people. On what basis, and who may see it?")
    if proposal.says_yes("Personal data") is False and re.search(
        r"customer|patient|employee|subscriber|applicant|donor|people", proposal.text("Population")
    ):
        evidence = "Personal data is answered no, yet the population seems to be people. Check both."
        yield Check(DEPLOYMENT, "Personal data agrees", "problem", evidence)
