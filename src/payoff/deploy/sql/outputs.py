"""From a raw score to the columns that `score` adds: predictions, expected value and the action."""

from collections.abc import Sequence

from payoff.deploy.sql.acting import act
from payoff.deploy.sql.amounts import Amounts
from payoff.deploy.sql.cells import Cells
from payoff.deploy.sql.features import encoded
from payoff.deploy.sql.forms import probability, raw_scores
from payoff.deploy.sql.steps import Steps, case, number, total
from payoff.deploy.sql.trees import Boosters
from payoff.deploy.sql.uplift import offer_columns
from payoff.measures.profit import AMOUNTS
from payoff.models.model import Model, Policy
from payoff.models.outcomes import ManyClasses, Quantity, Spread
from payoff.models.uplift import UpliftModel


def outputs(cells: Cells, boosters: Boosters, model: Model | UpliftModel) -> dict[str, str]:
    for derivation in model.derivations:
        cells.derived[derivation.name] = Amounts(cells, derivation.columns).value(derivation.amount)
    features = encoded(cells, model.encoder)
    if isinstance(model, UpliftModel):
        return cells.derived | offer_columns(cells, boosters, model, features)
    return cells.derived | _predictions(cells, boosters, model, features)


def _predictions(cells: Cells, boosters: Boosters, model: Model, features: Sequence[str]) -> dict[str, str]:
    steps, outcome = cells.steps, model.outcome
    raw = raw_scores(boosters, model.predictor, features)
    if isinstance(outcome, ManyClasses):
        return _classes(steps, outcome, raw)
    if isinstance(outcome, Quantity):
        predicted = _floored(steps, outcome, raw[0])
        columns = {"prediction": predicted}
        if model.policy is None and outcome.spread is not None:
            low, high = _interval(boosters, outcome.spread, predicted, features)
            columns |= {"low": _floored(steps, outcome, low), "high": _floored(steps, outcome, high)}
    else:
        predicted = probability(steps, f"{raw[0]} + {number(outcome.shift)}")
        labels = map(steps.dialect.literal, (outcome.positive, outcome.negative or f"not {outcome.positive}"))
        likelier = {"prediction": case([(f"{predicted} > 0.5", next(labels))], next(labels))}
        columns = {**(likelier if model.policy is None else {}), "probability": predicted}
    if model.policy is None:
        return columns
    return columns | _decision(cells, boosters, model, model.policy, predicted, features)


def _classes(steps: Steps, outcome: ManyClasses, raw: list[str]) -> dict[str, str]:
    top = steps.largest(raw)
    powers = [steps.real(f"EXP({steps.at_least(f'{score} - {top}', -30)})") for score in raw]
    whole, labelled = steps.real(total(powers)), list(zip(outcome.labels, raw, powers, strict=True))
    return {
        "prediction": case((f"{score} = {top}", steps.dialect.literal(label)) for label, score, _ in labelled),
        "probability": f"1 / {whole}",
        **{f"probability_{label}": f"{power} / {whole}" for label, _, power in labelled},
    }


def _floored(steps: Steps, outcome: Quantity, value: str) -> str:
    return steps.real(value if outcome.floor is None else steps.at_least(value, outcome.floor))


def _interval(boosters: Boosters, spread: Spread, predicted: str, features: Sequence[str]) -> list[str]:
    steps = boosters.steps
    (error,) = raw_scores(boosters, spread.root_error, [*features, steps.single(predicted)])
    root = steps.real(steps.at_least(error, spread.least_root))
    # NumPy keeps the arithmetic in 32 bits where the range is stored in them.
    rounded = steps.single if spread.highest.dtype.itemsize == 4 else steps.real
    beyond = [number(0)]
    for value, low, high in zip(features, spread.lowest, spread.highest, strict=True):
        if high > low:
            past = steps.dialect.greatest.format(f"{value} - {number(high)}", f"{number(low)} - {value}")
            beyond.append(f"{rounded(past)} / {number(high - low)}")
    scale = steps.real(f"{root} * {root} * (1 + {rounded(steps.largest(beyond))})")
    return [f"{predicted} + {number(side)} * {scale}" for side in (spread.below, spread.above)]


def _decision(
    cells: Cells, boosters: Boosters, model: Model, policy: Policy, predicted: str, features: Sequence[str]
) -> dict[str, str]:
    steps, stakes = cells.steps, policy.stakes
    amounts = Amounts(cells, stakes.columns)

    def amount(name: str) -> str:
        if (estimated := stakes.estimated.get(name)) is None:
            return amounts.value(stakes.amounts.get(name, "0"))
        (raw,) = raw_scores(boosters, estimated.predictor, features)
        return steps.real(steps.clipped(raw, estimated.low, estimated.high))

    tp, fp, fn, tn, cost = map(amount, AMOUNTS)
    gain = steps.real(f"{predicted} * ({tp} - {fn}) - (1 - {predicted}) * ({tn} - {fp}) - {cost}")
    usable = f"{gain} IS NOT NULL AND {cost} >= 0" + f" AND {tp} >= 0" * stakes.is_benefit
    # 0 for a row that cannot be valued, which so never pays.
    worth = steps.real(case([(usable, gain if stakes.has_returns else predicted)], 0))
    columns = {"expected_value": worth} if stakes.has_returns else {}
    if policy.cutoff is not None:
        columns["act"] = act(cells, model, policy.cutoff, worth, cost, features)
    return columns
