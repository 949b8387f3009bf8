"""A proposal's claims against the result of a real run."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from payoff import words
from payoff.errors import InputError
from payoff.measures.intervals import Estimate
from payoff.methods.reviewing.checks import Check, Status, base_rate
from payoff.methods.reviewing.proposal import Proposal, letters

RUN = "Against the run"
# Further apart than these factors, two figures are not the same claim.
_FOR_A_RATE, _FOR_A_COST = 1.5, 1.1


class _Note(msgspec.Struct):
    code: str
    message: str
    columns: list[str]


class _Baseline(msgspec.Struct):
    name: str
    rule: str | None = None
    model_gain: float | None = None
    model_gain_low: float | None = None
    model_gain_high: float | None = None
    within_limits: bool = True


class _Tables(msgspec.Struct):
    baselines: list[_Baseline] = []


class _Provenance(msgspec.Struct):
    command: str
    target: str | None = None
    validation: str | None = None
    inputs: list[Any] = []


class Run(msgspec.Struct):
    figures: dict[str, dict[str, float | None]]
    tables: _Tables
    findings: list[_Note]
    provenance: _Provenance

    def figure(self, name: str) -> Estimate | None:
        parts = self.figures.get(name, {})
        return None if (value := parts.get("value")) is None else Estimate(value, parts.get("low"), parts.get("high"))

    def notes(self, *codes: str) -> str:
        return " ".join(note.message for note in self.findings if note.code in codes)


def read_run(name: str, result: bytes | Mapping[str, Any]) -> Run:
    try:
        return msgspec.json.decode(result, type=Run) if isinstance(result, bytes) else msgspec.convert(result, Run)
    except msgspec.MsgspecError as error:
        raise InputError(f"{name} is not a Payoff result ({error}). Give --result a run's result.json.") from error


def check_run(proposal: Proposal, run: Run) -> list[Check]:
    if run.provenance.validation is None:
        raise InputError("--result is of a run that learned no model. Give one from `payoff decide`, train or uplift.")
    verdicts = {
        "Hold-out": ("ok", f"The run's figures come from {run.provenance.validation}."),
        "Beats the baseline": _baseline(run),
        "No leaks": _leaks(run),
        "No selection bias": _selection(run),
        "Profit as claimed": _profit(proposal, run),
        **dict(_premises(proposal, run)),
    }
    return [Check(RUN, name, *verdict) for name, verdict in verdicts.items()]


def _baseline(run: Run) -> tuple[Status, str]:
    if no_signal := run.notes("no-signal"):
        return "problem", no_signal
    rivals = [each for each in run.tables.baselines[1:] if each.within_limits and each.model_gain is not None]
    if not rivals:
        return "not checked", "The run priced no baseline. Run `payoff decide` with --benefit, --cost and --baseline."
    best = min(rivals, key=lambda each: each.model_gain or 0)
    gain = Estimate(best.model_gain or 0, best.model_gain_low, best.model_gain_high)
    evidence = f"The model's gain over the best other policy, {best.rule or best.name}, is {gain}."
    if "--baseline" not in run.provenance.command:
        evidence += " To test today's own rule, pass it as --baseline."
    return "ok" if gain.is_clearly_positive else "problem", evidence


def _leaks(run: Run) -> tuple[Status, str]:
    if suspected := run.notes("suspected-leak"):
        return "problem", suspected
    return "ok", run.notes("leak") or "The run found no column that gives the outcome away. It cannot find them all."


def _selection(run: Run) -> tuple[Status, str]:
    if shifted := run.notes("drift"):
        return "problem", shifted
    if len(run.provenance.inputs) < 2:
        return "not checked", "The run saw only the history. Pass the cases to be decided as --apply."
    return "ok", "The history's columns look like those of the cases to be decided. Unrecorded ones may differ."


def _profit(proposal: Proposal, run: Run) -> tuple[Status, str]:
    claimed, cases, per_row = proposal.number("Expected profit"), proposal.number("Cases"), run.figure("profit_per_row")
    if per_row is None:
        return "not checked", "The run measured no profit. Run `payoff decide` with --benefit and --cost."
    if claimed is None or cases is None or cases <= 0:
        return "not checked", f"The run earns {per_row} a case. Give Cases and Expected profit as numbers to compare."
    measured = per_row.times(cases)
    evidence = f"Over {words.count(cases, 'case')} the run comes to {measured}. The claim is {words.rounded(claimed)}."
    is_met = measured.is_clearly_positive and claimed <= (measured.high or measured.value)
    return "ok" if is_met else "problem", evidence


def _premises(proposal: Proposal, run: Run) -> Iterator[tuple[str, tuple[Status, str]]]:
    """The profit speaks for the proposal only if the run was about the same thing."""
    if (target := run.provenance.target) and (named := letters(proposal.text("Target"))):
        is_named = letters(target) in named or named in letters(target)
        doubt = "" if is_named else " The proposal's target does not name it: check that they are the same."
        yield "Same target", ("ok" if is_named else "not checked", f"The run predicts {target}.{doubt}")
    if (claimed := base_rate(proposal)) and (seen := run.figure("base_rate")):
        evidence = f"The run has {words.percent(seen.value)}, and the proposal {words.percent(claimed)}."
        yield "Same base rate", _agreement(claimed, seen.value, _FOR_A_RATE, evidence)
    spend, targeted, rows = (run.figure(name) for name in ("spend", "targeted", "rows"))
    if spend and targeted and targeted.value and (cost := proposal.number("Cost")) is not None:
        each = spend.value / targeted.value
        evidence = f"The run spends {words.number(each)} a case, and the proposal {words.number(cost)}."
        yield "Same cost", _agreement(cost, each, _FOR_A_COST, evidence)
    budget, cases = proposal.number("Budget"), proposal.number("Cases")
    if spend and rows and rows.value and budget is not None and cases is not None:
        total = spend.value * cases / rows.value
        evidence = f"Over all cases the run would spend {words.rounded(total)}, of a budget of {words.rounded(budget)}."
        yield "Within budget", ("ok" if total <= 1.01 * budget else "problem", evidence)


def _agreement(claimed: float, seen: float, factor: float, evidence: str) -> tuple[Status, str]:
    return "ok" if max(claimed, seen) <= factor * min(claimed, seen) else "problem", evidence
