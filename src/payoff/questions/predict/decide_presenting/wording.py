"""A decision in plain words."""

from collections.abc import Sequence

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.findings import Finding
from payoff.methods.deciding.baselines import Standing
from payoff.methods.deciding.decision import Decision

ASSUMPTION = (
    "The profit assumes that the stakes you gave are what acting causes. History alone cannot show that: "
    "some rows would turn out the same if left alone. Only a trial can tell."
)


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


def headline(decision: Decision, cautions: Sequence[Finding]) -> str:
    learned, sentences = decision.learned, [_the_list(decision)]
    if not learned.has_signal:
        then = " known at its time" if decision.is_backtest and decision.problem.splits.forward else ""
        sentences.append(
            f"Nothing in the table predicts {decision.problem.target.column}, so every row has the "
            f"{learned.constant.name}{then}."
        )
    sentences += _the_money(decision) if decision.terms.stakes.has_returns else _the_ranking(decision)
    sentences += [finding.message for finding in cautions if finding.code == "suspected-leak"]
    if decision.is_backtest:
        sentences.append("To decide on new rows, add --apply NEW.csv.")
    return " ".join(sentences)


def _the_list(decision: Decision) -> str:
    ledger, problem = decision.ledger, decision.problem
    rows = words.count(ledger.population, "row")
    if not decision.terms.can_choose:
        return f"Ranked {rows} by their {'expected' if problem.is_number else 'chance of'} {problem.outcome}."
    targeted = round(ledger.targeted(decision.treated))
    how_many = f"{targeted:,}" if targeted else "none"
    return f"{decision.terms.action} {how_many} of {rows}. {decision.holdout.sentence()}".strip()


def _the_ranking(decision: Decision) -> list[str]:
    ledger, problem = decision.ledger, decision.problem
    add = (
        f"Add --{'value' if problem.is_number else 'benefit'} and --cost to learn whom to act on and what it will earn."
    )
    if not decision.learned.has_signal:
        return [add]
    which, top, overall = "the top 10%", decision.top_tenth, ledger.sampling.mean(ledger.truth)
    if decision.terms.can_choose and (weights := ledger.past.weights * decision.choice.past).any():
        which, top = "such a list", float(weights @ ledger.truth / weights.sum())
    if problem.is_number:
        return [f"In a backtest, {which} averaged {words.rounded(top)}, against {words.rounded(overall)} overall.", add]
    return [
        f"In a backtest, {words.percent(top)} of {which} had {problem.outcome}, against "
        f"{words.percent(overall)} overall: a lift of {words.number(top / overall, 2)}.",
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
        earned, compared, link = f"{lead} {decision.profit}", "nobody", ","
    else:
        blanket = better_blanket(decision)
        earned, compared, link = _gain_over_blanket(decision, blanket), blanket.name, ". That is"

    best = rival(decision)
    gain, name = best.model_gain, _as_rival(best, decision.terms.action)
    if gain.is_clearly_positive:
        return [
            f"{earned}." if best.name == compared else f"{earned}{link} {words.rounded(gain.value)} more than {name}."
        ]
    if gain.negated().is_clearly_positive:
        return [f"{earned}.", f"The model does not beat {name}, which earns {gain.negated()} more."]
    if abs(gain.value) < 1e-6 * max(abs(decision.profit.value), 1):
        return [f"{earned}.", f"The model does not beat {name}, which earns the same."]
    return [f"{earned}.", f"The model does not clearly beat {name}: the difference is {gain}."]


def _gain_over_blanket(decision: Decision, blanket: Standing) -> str:
    assert decision.matrix_total is not None
    population = decision.ledger.population
    ours = decision.matrix_total.value / population
    theirs = ours - blanket.model_gain.value / population
    noun, sign = ("cost", -1) if max(ours, theirs) <= 0 else ("payoff", 1)
    lead = "In a backtest this would have earned" if decision.is_backtest else "This is expected to earn"
    gain = blanket.model_gain
    compared = f"{gain} more" if gain.value >= 0 else f"{gain.negated()} less"
    return (
        f"{lead} {compared} than {_as_rival(blanket, decision.terms.action)}, the better "
        f"blanket policy: a {noun} of {words.number(sign * ours)} a row against {words.number(sign * theirs)}"
    )


def stakes_in_words(decision: Decision) -> str:
    outcome, stakes, rows = decision.problem.outcome, decision.history.stakes, decision.ledger.decided
    payoffs = rows.payoffs.take(np.flatnonzero(rows.eligible))
    known = f"A positive is a row with {outcome}, {words.percent(decision.problem.mean)} of all rows."
    if rows.is_quantity:
        known = f"{outcome} averages {words.rounded(decision.problem.mean)}."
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
    if rows.is_quantity:
        return (
            f"{known} Each unit of it brings in {amount('tp')}, and to {verb} a row costs {amount('cost')}. "
            f"So acting pays above a prediction of about {words.rounded(np.median(payoffs.break_even()))}."
        )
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
