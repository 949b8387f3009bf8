"""The commands that fit a proposal's wording, and what its answers say of the team."""

import re
from dataclasses import dataclass

from payoff import words
from payoff.methods.reviewing.form import ADVANTAGE, ITEMS, TEAM, Item
from payoff.methods.reviewing.proposal import Proposal

_BY_QUESTION = (
    (r"persuad|uplift|incremental|offer|discount|coupon", "uplift", "whom the action really moves, from a trial"),
    (r"a/b|experiment|trial", "experiment", "whether a trial's arms differ, and by how much money"),
    (r"\bcaus|effect of|impact of", "effect", "an action's effect where there was no trial"),
    (r"how much|how many|estimate|amount", "train", "a prediction of a number for each case"),
    (
        r"forecast|demand|(how much|how many).* (next|each|per) (day|week|month|quarter|year)",
        "forecast",
        "the periods ahead, with intervals",
    ),
    (r"recommend|cross.?sell|next best", "recommend", "what to offer each customer next"),
    (r"basket|bought together|bundle", "baskets", "which items go together"),
    (r"anomal|unusual|outlier|suspicious", "anomalies", "the odd rows, with no need of known outcomes"),
    (r"cluster|personas?\b|natural group", "cluster", "groups of like rows, with no need of a target"),
    (r"segment|which kinds?|what kinds?", "segment", "a few readable rules"),
    (r"\bwhy\b|drives?\b|driver|reason", "explain", "what a model's predictions rest on"),
    (r"vendor|existing (model|score)", "evaluate", "what scores that you already have are worth"),
    (r"(buy|more|extra|external) data", "worth", "whether more data would pay"),
)
_BY_DELIVERY = (
    (r"\bapi\b|service|real.?time|website|\bapp\b", "serve", "decisions one at a time, over HTTP"),
    (r"warehouse|sql|database", "export", "the decision as one SQL query"),
)
_LEVELS = ("ad hoc", "ad hoc", "developing", "developing", "established", "mature")
_SOURCES = {
    "Unique data": "data that rivals cannot buy",
    "Improves with use": "data that grows with use",
    "Hard to copy": "assets that are hard to copy",
    "Rare skills": "rare skills",
}


@dataclass(frozen=True)
class Suggestion:
    command: str
    gives: str


@dataclass(frozen=True)
class Rating:
    area: str
    verdict: str
    yes: list[Item]
    no: list[Item]
    unanswered: list[Item]


def suggestions(proposal: Proposal) -> list[Suggestion]:
    def matching(rules: tuple[tuple[str, str, str], ...], *labels: str) -> list[Suggestion]:
        text = " ".join(map(proposal.text, labels))
        return [Suggestion(f"payoff {name}", gives) for cue, name, gives in rules if re.search(cue, text)]

    answer = proposal.answers.get("Target", "")
    target = words.flag("target", answer if len(answer.split()) == 1 else "COL")
    options = {"benefit": "Benefit", "cost": "Cost", "budget": "Budget", "population": "Cases"}
    numbers = {option: proposal.number(label) for option, label in options.items()}
    money = [words.flag(option, f"{number:.12g}") for option, number in numbers.items() if number is not None]
    money += [f"--{option} AMOUNT" for option in ("benefit", "cost") if numbers[option] is None]
    return [
        Suggestion(f"payoff audit TABLE {target}", "the data's faults and leaks"),
        Suggestion(f"payoff decide TABLE {target} {' '.join(money)}", "whom to act on, and what it earns"),
        *matching(_BY_QUESTION, "Question", "Action", "Method"),
        *matching(_BY_DELIVERY, "Delivery"),
        Suggestion("payoff monitor MODEL TABLE", "whether it still works, once in use"),
    ]


def ratings(proposal: Proposal) -> list[Rating]:
    rated = []
    for area in (TEAM, ADVANTAGE):
        items = [item for item in ITEMS if item.stage == area]
        yes, no, unanswered = (
            [item for item in items if proposal.says_yes(item.label) is side] for side in (True, False, None)
        )
        if len(unanswered) > len(items) / 2:
            verdict = "not rated, with so few answers"
        elif area == TEAM:
            verdict = f"{_LEVELS[len(yes)]}, with {len(yes)} of {len(items)} practices"
        elif yes:
            verdict = f"could come from {words.listed([_SOURCES[item.label] for item in yes])}"
        else:
            verdict = "none named, so a rival could do the same"
        rated.append(Rating(area, verdict, yes, no, unanswered))
    return rated
