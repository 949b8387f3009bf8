"""A reviewed proposal as a Result."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.reviewing.advice import Rating, Suggestion, ratings, suggestions
from payoff.methods.reviewing.checks import Check, check_proposal
from payoff.methods.reviewing.evidence import RUN, Run, check_run
from payoff.methods.reviewing.form import STAGES
from payoff.methods.reviewing.proposal import Proposal
from payoff.results.page import Listing, Page, Prose, Section, Sheet, Tile, sheet
from payoff.results.result import Result

_LIMITS = "This is a checklist with evidence. It cannot tell whether the answers are true, or the project wise."
_STATUSES = {"problem": "problems", "missing": "missing", "not checked": "not_checked", "ok": "passed"}


def present_review(proposal: Proposal, run: Run | None, inputs: Sequence[Path]) -> Result:
    checks = [*check_proposal(proposal), *(check_run(proposal, run) if run else ())]
    commands, rated = suggestions(proposal), ratings(proposal)
    counts = {name: sum(check.status == status for check in checks) for status, name in _STATUSES.items()}
    of_run = [check for check in checks if check.stage == RUN]
    return Result(
        headline=_headline(proposal, counts),
        figures={name: Estimate(count) for name, count in counts.items()},
        tables={
            "checks": [asdict(check) for check in checks],
            "commands": [asdict(command) for command in commands],
            "ratings": [_rating_record(rating) for rating in rated],
        },
        findings=[*_findings(checks), *proposal.findings],
        summary=[
            _LIMITS,
            *(
                [sheet("", "", of_run, {RUN: lambda each: each.name, "Status": lambda each: each.status})]
                if run
                else []
            ),
            *(f"`{each.command}`: {each.gives}." for each in commands),
            " ".join(f"{rating.area}, by the proposal's own answers: {rating.verdict}." for rating in rated),
        ],
        next_step=_next_step(counts, run),
        page=lambda: _page(checks, counts, commands, rated),
        inputs=inputs,
    )


def _headline(proposal: Proposal, counts: dict[str, int]) -> str:
    faults = [
        words.count(counts[name], noun)
        for name, noun in (("problems", "problem"), ("missing", "missing answer"))
        if counts[name]
    ]
    if faults:
        return f"{proposal.name} has {words.listed(faults)} to settle before money is spent."
    unchecked = f" {counts['not_checked']} more could not be made." if counts["not_checked"] else ""
    return f"{proposal.name} passes {words.count(counts['passed'], 'check')}, and fails none.{unchecked}"


def _next_step(counts: dict[str, int], run: Run | None) -> str:
    if counts["problems"] or counts["missing"]:
        return "Next: settle each of these in the proposal, and run this again."
    if run is None:
        return "Next: after `payoff decide`, check the claims by adding --result and its folder."
    return "Next: put it to work with `payoff score MODEL TABLE --holdout 10%`, so that its profit can be measured."


def _findings(checks: list[Check]) -> Iterator[Finding]:
    for check in checks:
        if check.status == "problem":
            code = "unsupported-claim" if check.stage == RUN else "inconsistent"
            yield Finding(code, f"{check.name}? No. {check.evidence}")
    for check in checks:
        if check.status == "missing":
            yield Finding("missing-answer", f"{check.name} needs an answer. {check.evidence}")
        elif check.status == "not checked":
            yield Finding("not-checked", f"{check.name}: not checked. {check.evidence}", routine=True)


def _rating_record(rating: Rating) -> dict[str, object]:
    sides = {"yes": rating.yes, "no": rating.no, "unanswered": rating.unanswered}
    return {"area": rating.area, "verdict": rating.verdict} | {
        side: [item.label for item in items] for side, items in sides.items()
    }


def _check_sheet(stage: str, checks: list[Check]) -> Sheet:
    rows = [[check.name, check.status, check.evidence] for check in checks if check.stage == stage]
    return Sheet(stage, "", ["Check", "Status", "Evidence"], rows)


def _rating_sheet(rating: Rating) -> Sheet:
    sides = {"yes": rating.yes, "no": rating.no, "not answered": rating.unanswered}
    rows = [[item.asks, side] for side, items in sides.items() for item in items]
    return Sheet(rating.area, f"{rating.verdict.capitalize()}.", ["Question", "Answer"], rows, wide=False)


def _page(checks: list[Check], counts: dict[str, int], commands: list[Suggestion], rated: list[Rating]) -> Page:
    stages = [stage for stage in (RUN, *STAGES) if any(check.stage == stage for check in checks)]
    listing = Listing(
        "", "Chosen by the proposal's wording.", [(each.gives.capitalize(), each.command) for each in commands]
    )
    return Page(
        [Tile(name.replace("_", " ").capitalize(), str(count)) for name, count in counts.items()],
        [Prose("What this is", [_LIMITS])],
        [
            Section("The checklist", [_check_sheet(stage, checks) for stage in stages]),
            Section("Commands that fit", [listing]),
            Section("The team", [_rating_sheet(rating) for rating in rated], "By the proposal's own answers."),
        ],
        notes_title="What could not be checked",
    )
