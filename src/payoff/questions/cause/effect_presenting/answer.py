"""An estimated effect as a Result: beside the naive comparison, and with what it rests on."""

from collections.abc import Callable
from dataclasses import replace

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.causal.effects.study import Study
from payoff.questions.cause.effect_presenting.account import Account, change, in_units, outcome_name, with_interval
from payoff.questions.cause.effect_presenting.designs import account_of
from payoff.results.page import Bar, Bars, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result

_DOUBTS = ("suspected-leak", "earlier-trends", "bunching")


def present_effect(study: Study) -> Result:
    account, naive = account_of(study), study.naive().estimate
    findings = [*_priced_suspects(study), *account.findings, *study.findings, *study.table.all_findings()]
    plain = "Naive: the plain slope" if study.treatment.is_amount else "Naive: treated less untreated"
    estimates = {account.method: account.effect, **account.others, plain: naive}
    doubts = [finding.message for finding in findings if finding.code in _DOUBTS]
    return Result(
        headline=" ".join([*_headline(study, account, naive), *doubts]),
        figures={
            "effect": account.effect,
            "standard_error": Estimate(account.error),
            "naive": naive,
            "rows": Estimate(len(study.outcome)),
            **account.figures,
        },
        tables={
            "estimates": [
                {"method": name, "effect": each.value, "low": each.low, "high": each.high}
                for name, each in estimates.items()
            ],
            "assumptions": [{"assumption": claim, "check": check} for claim, check in account.assumptions.items()],
            **account.tables,
        },
        findings=findings,
        provenance={
            "inputs": [study.table.source],
            "target": study.target.column,
            "treatment": study.treatment.name,
            "design": study.design,
            "adjusted_for": study.controls,
        },
        summary=[
            _estimates_sheet(study, estimates),
            *(f"Assumes: {claim} {check}" for claim, check in account.assumptions.items()),
        ],
        next_step="Next: before much rides on this, confirm it with a trial. `payoff assign` plans and draws one.",
        page=lambda: _page(study, account, estimates, naive),
    )


def _headline(study: Study, account: Account, naive: Estimate) -> list[str]:
    effect, outcome, name = account.effect, outcome_name(study), study.treatment.name
    cause = f"Each unit more of {name}" if study.treatment.is_amount else f"The treatment ({name})"
    if effect.is_clearly_positive or effect.negated().is_clearly_positive:
        verb, size = ("raised", effect) if effect.value > 0 else ("lowered", effect.negated())
        claim = [
            f"{cause} {verb} {outcome} by {change(study, size.value)}.",
            f"The 95% interval is {in_units(study, size).span()}.",
            f"That is {account.whom}, if the assumptions below hold.",
        ]
    else:
        claim = [
            f"{cause} shows no clear effect on {outcome}.",
            f"The estimate is {with_interval(study, effect)} {account.whom}, if the assumptions below hold.",
        ]
    return [*claim, f"The naive comparison gives {change(study, naive.value)}."]


def _priced_suspects(study: Study) -> list[Finding]:
    if not study.suspects:
        return []
    rest = tuple(name for name in study.controls if name not in study.suspects)
    try:
        without = f"the effect is {with_interval(study, account_of(replace(study, controls=rest)).effect)}"
    except InputError:
        without = "there is no estimate"
    flags = " ".join(words.flag("after", name) for name in study.suspects)
    message = (
        f"{words.listed(study.suspects)} all but gives away {study.target.column}, and was allowed for. That is right "
        f"only if it was known before the treatment. If not, pass {flags}: then {without}."
    )
    return [Finding("suspected-leak", message, study.suspects)]


def _estimates_sheet(study: Study, estimates: dict[str, Estimate]) -> Sheet:
    columns: dict[str, Callable[[str], object]] = {
        "Method": lambda name: name,
        "Effect": lambda name: change(study, estimates[name].value),
        "95% interval": lambda name: in_units(study, estimates[name]).span(),
    }
    return sheet("", "", estimates, columns)


def _page(study: Study, account: Account, estimates: dict[str, Estimate], naive: Estimate) -> Page:
    tiles = [
        Tile("Effect", change(study, account.effect.value), f"95%: {in_units(study, account.effect).span()}"),
        Tile("Naive comparison", change(study, naive.value), "with nothing allowed for"),
        *account.tiles,
    ]
    bars = [
        Bar(name, each.value, change(study, each.value), "", each.low, each.high, name == account.method)
        for name, each in estimates.items()
    ]
    beside = Bars("Beside the naive comparison", f"The effect on {outcome_name(study)}, with 95% intervals.", bars)
    rests = Sheet("", "", ["Assumption", "What the data says"], list(account.assumptions.items()))
    sections = [Section("What this rests on", [rests], "There was no trial, so this is a cause only if these hold.")]
    if account.blocks[1:]:
        sections.append(Section("Checks on the design", account.blocks[1:]))
    return Page(tiles, [beside, account.blocks[0]], sections)
