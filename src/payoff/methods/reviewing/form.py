"""The proposal's questions, by the stages of CRISP-DM, and the blank form."""

from dataclasses import dataclass
from typing import Literal

BUSINESS, DATA, PREPARATION = "Business understanding", "Data understanding", "Data preparation"
MODELLING, EVALUATION, DEPLOYMENT = "Modelling", "Evaluation", "Deployment"
TEAM, ADVANTAGE = "Team maturity", "Lasting advantage"


@dataclass(frozen=True)
class Item:
    label: str
    stage: str
    asks: str
    kind: Literal["text", "number", "yes or no"] = "text"
    needed: bool = True


def _yes_or_no(label: str, stage: str, asks: str) -> Item:
    return Item(label, stage, asks, "yes or no", needed=stage not in (TEAM, ADVANTAGE))


ITEMS = (
    Item("Question", BUSINESS, "What does the business want to know?"),
    Item("Action", BUSINESS, "What will be done differently, and to whom?"),
    Item("Target", BUSINESS, "Which outcome counts? Give its column's name, if there is one."),
    Item("Benefit", BUSINESS, "What does acting on one right case bring in?", "number"),
    Item("Cost", BUSINESS, "What does acting on any one case cost?", "number"),
    Item("Cases", BUSINESS, "How many cases will be decided on?", "number"),
    Item("Base rate", BUSINESS, "What share of them has the outcome, such as 5%?", "number"),
    Item("Budget", BUSINESS, "What is the most that may be spent on acting, if there is a limit?", "number", False),
    Item("Expected profit", BUSINESS, "What profit is claimed over all those cases?", "number"),
    Item("Data source", DATA, "Where do the past cases and their outcomes come from?"),
    Item("Population", DATA, "Who will the decision be used on?"),
    _yes_or_no("Same population", DATA, "Are the past cases like those, and not only the ones once chosen?"),
    _yes_or_no("Known in time", PREPARATION, "Is every column known at the moment of deciding?"),
    Item("Method", MODELLING, "Which method is planned, if any?", needed=False),
    _yes_or_no("Hold-out", EVALUATION, "Will it be measured on cases that it did not learn from?"),
    Item("Measure", EVALUATION, "By what figure will it be judged?"),
    Item("Baseline", EVALUATION, "What is done today, that it must beat?"),
    _yes_or_no("Control group", EVALUATION, "Will some chosen cases be left alone, at random?"),
    Item("Delivery", DEPLOYMENT, "How do decisions reach those who act: a list, a service, the warehouse?"),
    Item("Monitoring", DEPLOYMENT, "Who checks that it still works, and how often?"),
    _yes_or_no("Personal data", DEPLOYMENT, "Is the data about people?"),
    Item("Privacy", DEPLOYMENT, "If so, on what basis is it used, and who may see it?", needed=False),
    _yes_or_no("Sponsor", TEAM, "Does a manager own the decision and question the figures?"),
    _yes_or_no("Shipped before", TEAM, "Has the team put a model to work before?"),
    _yes_or_no("Repeatable", TEAM, "Can someone else rerun an analysis from the raw data?"),
    _yes_or_no("Runs experiments", TEAM, "Are changes usually tested against a control group?"),
    _yes_or_no("Invests in data", TEAM, "Is money spent to get data that is lacking?"),
    _yes_or_no("Unique data", ADVANTAGE, "Is there data that a rival could not buy?"),
    _yes_or_no("Improves with use", ADVANTAGE, "Does acting bring in more of that data?"),
    _yes_or_no("Hard to copy", ADVANTAGE, "Does it rest on a channel, patent or process that rivals lack?"),
    _yes_or_no("Rare skills", ADVANTAGE, "Has the team skills that rivals would struggle to hire?"),
)
STAGES = tuple(dict.fromkeys(item.stage for item in ITEMS))
TITLE = "Project proposal"
INSTRUCTION = "Answer after each colon, on as many lines as you like. Leave blank what is not yet known."


def blank_form() -> str:
    lines = [f"# {TITLE}", f"# {INSTRUCTION}"]
    for stage in STAGES:
        lines += ["", f"## {stage}"]
        for item in (item for item in ITEMS if item.stage == stage):
            lines += ["", f"# {item.asks}{' Yes or no.' * (item.kind == 'yes or no')}", f"{item.label}: "]
    return "\n".join(lines) + "\n"
