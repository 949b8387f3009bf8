"""A decision in plain words."""

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.measures.intervals import Estimate
from payoff.methods.deciding.baselines import Standing
from payoff.methods.deciding.decision import Decision

ASSUMPTION = (
    "The profit assumes that the stakes you gave are what acting causes. History alone cannot show that: "
    "some rows would turn out the same if left alone. Only a trial can tell."
)


def with_range(estimate: Estimate) -> str:
    return f"{words.rounded(estimate.value)} (95%: {as_range(estimate)})"


def as_range(estimate: Estimate) -> str:
    return "" if estimate.low is None else f"{words.rounded(estimate.low)} to {words.rounded(estimate.high or 0)}"


def policy_name(standing: Standing, action: str) -> str:
    if standing.name in ("nobody", "everybody"):
        return f"{action} {standing.name}"
    return standing.name.capitalize()


def _as_rival(standing: Standing, action: str) -> str:
    if standing.name in ("amounts alone", "at random"):
        return "choosing at random" if standing.name == "at random" else "going by the amounts alone"
    if standing.detail:
        return f"{'your' if standing.name == 'rule of thumb' else 'the'} {standing.name} ({standing.detail})"
    return f'"{policy_name(standing, action).lower()}"'


def rival(decision: Decision) -> Standing:
    """The baseline that earns most within the limits or, if the model clearly beats that one, any that it does not."""
    allowed = [standing for standing in decision.standings[1:] if standing.within_limits]
    best = max(allowed, key=lambda standing: round(standing.profit.value, 6))
    unbeaten = [standing for standing in allowed if not standing.model_gain.is_clearly_positive]
    return best if best in unbeaten or not unbeaten else max(unbeaten, key=lambda standing: standing.profit.value)


def headline(decision: Decision, lift: float) -> str:
    sentences = [_the_list(decision)]
    if not decision.classifier.has_signal:
        sentences.append(
            f"Nothing in the table predicts {decision.problem.outcome.column}, so every row has the base rate."
        )
    if decision.terms.stakes.has_returns:
        sentences += _the_money(decision)
    else:
        sentences += _the_ranking(decision, lift)
    if decision.is_backtest:
        sentences.append("To decide on new rows, add --apply NEW.csv.")
    return " ".join(sentences)


def _the_list(decision: Decision) -> str:
    ledger = decision.ledger
    latest = decision.is_backtest and decision.problem.splits.forward and not decision.terms.population
    rows = f"{'the latest ' if latest else ''}{words.count(ledger.population, 'row')}"
    if not decision.terms.can_choose:
        return f"Ranked {rows} by their chance of {decision.problem.outcome}."
    targeted = round(ledger.targeted(decision.choice))
    return f"{decision.terms.action} {f'{targeted:,}' if targeted else 'none'} of {rows}."


def _the_ranking(decision: Decision, lift: float) -> list[str]:
    ledger = decision.ledger
    weights = ledger.past.weights * decision.choice.past
    add = "Add --benefit and --cost to learn whom to act on and what it will earn."
    if not decision.classifier.has_signal:
        return [add]
    which, rate = "the top 10%", lift * ledger.sampling.mean(ledger.truth)
    if decision.terms.can_choose and weights.any():
        which, rate = "such a list", float(weights @ ledger.truth / weights.sum())
    base_rate = ledger.sampling.mean(ledger.truth)
    return [
        f"In a backtest, {words.percent(rate)} of {which} had {decision.problem.outcome}, against "
        f"{words.percent(base_rate)} overall: a lift of {words.number(rate / base_rate, 2)}.",
        add,
    ]


def better_blanket(decision: Decision) -> Standing:
    """Acting on all or on none, whichever earns more within the limits."""
    blankets = [each for each in decision.standings if each.name in ("nobody", "everybody") and each.within_limits]
    return max(blankets, key=lambda standing: standing.profit.value)


def _the_money(decision: Decision) -> list[str]:
    if not decision.act.any():
        some_pay = (decision.ledger.decided.expected_value > 0).any()
        reason = "No row that would pay fits the limit" if some_pay else "No row is expected to pay"
        return [f"{reason}, so the list {'would have earned' if decision.is_backtest else 'earns'} nothing."]
    if decision.matrix_total is None:
        lead = "In a backtest this would have earned" if decision.is_backtest else "Expected profit"
        earned, compared, link = f"{lead} {with_range(decision.profit)}", "nobody", ","
    else:
        blanket = better_blanket(decision)
        earned, compared, link = _gain_over_blanket(decision, blanket), blanket.name, ". That is"

    best = rival(decision)
    gain, name = best.model_gain, _as_rival(best, decision.terms.action)
    if gain.is_clearly_positive:
        return [
            f"{earned}." if best.name == compared else f"{earned}{link} {words.rounded(gain.value)} more than {name}."
        ]
    if abs(gain.value) < 1e-6 * max(abs(decision.profit.value), 1):
        return [f"{earned}.", f"The model does not beat {name}, which earns the same."]
    return [f"{earned}.", f"The model does not clearly beat {name}: the difference is {with_range(gain)}."]


def _gain_over_blanket(decision: Decision, blanket: Standing) -> str:
    assert decision.matrix_total is not None
    population = decision.ledger.population
    ours = decision.matrix_total.value / population
    theirs = ours - blanket.model_gain.value / population
    noun, sign = ("cost", -1) if max(ours, theirs) <= 0 else ("payoff", 1)
    lead = "In a backtest this would have earned" if decision.is_backtest else "This is expected to earn"
    return (
        f"{lead} {with_range(blanket.model_gain)} more than {_as_rival(blanket, decision.terms.action)}, the better "
        f"blanket policy: a {noun} of {words.number(sign * ours)} a row against {words.number(sign * theirs)}"
    )


def stakes_in_words(decision: Decision) -> str:
    outcome, stakes, rows = decision.problem.outcome, decision.history.stakes, decision.ledger.decided
    payoffs = rows.payoffs.take(np.flatnonzero(rows.eligible))
    known = f"A positive is a row with {outcome}, {words.percent(outcome.base_rate)} of all rows."
    if not stakes.has_returns or not len(payoffs.cost):
        return known

    def amount(name: str) -> str:
        values = getattr(payoffs, name)
        if not np.ptp(values) and name not in stakes.estimated:
            return words.number(abs(values[0]), 4)
        how = "estimated, typically" if name in stakes.estimated else "typically"
        return f"{stakes.amounts[name]} ({how} {words.number(float(np.median(values)))})"

    def effect(cell: str) -> str:
        is_fixed_loss = not np.ptp(values := getattr(payoffs, cell)) and values[0] < 0
        return f"{'loses' if is_fixed_loss else 'brings in'} {amount(cell)}"

    verb = decision.terms.action.lower()
    cases = {"tp": f"{verb} a positive", "fp": f"{verb} a negative", "fn": "miss a positive", "tn": "leave a negative"}
    terms = [f"to {case} {effect(cell)}" for cell, case in cases.items() if cell in stakes.amounts]
    if "cost" in stakes.amounts:
        terms.append(f"to {verb} any row costs {amount('cost')}")
    stated = words.listed(terms)
    return f"{known} {stated[0].upper()}{stated[1:]}. {_break_even(payoffs.break_even())}"


def _break_even(probabilities: Floats) -> str:
    low, typical, high = np.quantile(probabilities.clip(0, 1), [0.05, 0.5, 0.95])
    if words.percent(low) == words.percent(high):
        return f"So acting pays above a break-even probability of {words.percent(typical)}."
    return (
        f"So acting pays above a break-even probability of {words.percent(typical)} for a typical row "
        f"({words.percent(low)} to {words.percent(high)} for nine rows in ten)."
    )


def margin_in_words(decision: Decision) -> str:
    gain, loss = decision.bands.margin()
    if not decision.act.any():
        return "Move the sliders to see what would make acting pay."
    if gain <= loss:
        return "At the stated stakes this list does not cover its costs."
    if loss <= 0:
        return "Acting costs nothing here, so this list cannot lose money."
    return (
        f"This list loses money only if the benefit is under {words.percent(loss / gain)} of what you stated, "
        f"or the cost over {words.number(gain / loss, 2)} times it."
    )
