"""The account of an instrumented estimate, with the first stage's strength."""

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.causal.effects.instrument import WEAKEST, Instrumented
from payoff.methods.causal.effects.study import Study
from payoff.questions.cause.effect_presenting.account import Account, outcome_name, with_interval
from payoff.results.page import Prose, Tile


def instrument_account(study: Study, found: Instrumented) -> Account:
    levers, cause = words.listed([key.name for key in study.keys]), study.treatment.name
    strength = words.rounded(found.strength) if found.strength < 1e6 else "over a million"
    figures = {"first_stage_f": Estimate(found.strength), "least_squares": found.least_squares.estimate}
    others = {"Least squares, with no instrument": found.least_squares.estimate} if study.controls else {}
    steps = [f"Only the part of {cause} that follows from {levers} is used."]
    if found.first_stage and found.reduced_form:
        figures |= {"first_stage": found.first_stage.estimate, "reduced_form": found.reduced_form.estimate}
        steps.append(
            f"A step in {levers} moves {cause} by {found.first_stage.estimate}, and {outcome_name(study)} by "
            f"{with_interval(study, found.reduced_form.estimate)}. The effect is the second over the first."
        )
    if found.weak_proof:
        figures["anderson_rubin"] = found.weak_proof
        others = {"The same, safe for a weak instrument": found.weak_proof, **others}
    given = f", given {words.listed(study.controls, 12)}" if study.controls else ""
    return Account(
        method="Instrumental variables",
        effect=found.effect.estimate,
        error=found.effect.error,
        whom=f"for those whom {levers} moved",
        assumptions={
            f"{levers} moves {cause}.": f"The first stage's F is {strength}; under {WEAKEST} is too weak.",
            f"{levers} is as good as random{given}.": "No data can show this.",
            f"{levers} reaches {study.target.column} only through {cause}, and pushes nobody the other way.": (
                "Only you can know this."
            ),
        },
        findings=found.findings,
        tiles=[Tile("First stage's F", strength, f"{WEAKEST} is the least that will do")],
        blocks=[Prose("The first stage", steps, wide=False)],
        figures=figures,
        others=others,
    )
