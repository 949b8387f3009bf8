"""A model of effects in SQL: each row's best treatment, and whether to give it."""

from collections.abc import Sequence

from payoff.deploy.sql.acting import act
from payoff.deploy.sql.amounts import Amounts
from payoff.deploy.sql.cells import Cells
from payoff.deploy.sql.forms import probability, raw_scores
from payoff.deploy.sql.steps import case, number
from payoff.deploy.sql.trees import Boosters
from payoff.models.uplift import UpliftModel


def offer_columns(cells: Cells, boosters: Boosters, model: UpliftModel, features: Sequence[str]) -> dict[str, str]:
    steps, amounts = cells.steps, Amounts(cells, model.columns)
    (leverage,) = raw_scores(boosters, model.response, features)
    if model.is_binary:
        response = probability(steps, leverage)
        leverage = steps.real(f"{response} * (1 - {response})")
    value, costs = amounts.value(model.value), [amounts.value(each.cost) for each in model.treatments]
    eligible = steps.let(" AND ".join([f"{value} IS NOT NULL", *(f"{cost} >= 0" for cost in costs)]))
    value, *costs = (steps.real(case([(eligible, amount)], 0)) for amount in (value, *costs))
    effects, gains, merits = [], [], []
    for treatment, cost in zip(model.treatments, costs, strict=True):
        (direct,), (relative,) = (
            raw_scores(boosters, form, features) for form in (treatment.direct, treatment.relative)
        )
        effects.append(steps.real(f"{direct} + {leverage} * {relative}"))
        gains.append(steps.real(f"{value} * {effects[-1]} - {cost}"))
        merits.append(steps.real(f"{gains[-1]} - {number(model.rule.price)} * {cost}"))

    def of_best(by_arm: Sequence[str]) -> str:
        is_best = (f"{merit} = {steps.largest(merits)}" for merit in merits)
        return steps.let(case(zip(is_best, by_arm, strict=True)))

    acts = act(cells, model, model.rule.cutoff, of_best(gains), of_best(costs), features)
    label = of_best([steps.dialect.literal(each.label) for each in model.treatments])
    action = case([(f"{acts} = 1", label)], steps.dialect.literal(model.control))
    return {"effect": of_best(effects), "expected_value": of_best(gains), "act": acts, "action": action}
