"""What a reader should know before relying on a decision."""

from concurrent.futures import Executor

from payoff import words
from payoff.findings import Finding
from payoff.methods.deciding.decision import Decision
from payoff.methods.deciding.pricing import against_the_median, priced_suspects
from payoff.questions.predict.decide_presenting.wording import ASSUMPTION
from payoff.questions.predict.presenting.learning import imputation_finding


def decision_caveats(decision: Decision, executor: Executor) -> list[Finding]:
    has_money = decision.terms.stakes.has_returns
    caveats = [*priced_suspects(decision.learned, decision, executor), *decision.findings]
    if comparison := against_the_median(decision.learned, executor):
        caveats.append(imputation_finding(comparison, comparison.profit_gained(decision) if has_money else None))
    if has_money:
        if why := decision.earnings.widened_because:
            caveats.append(Finding("wide-interval", f"The profit's interval is widened because {why}."))
        caveats.append(Finding("assumption", ASSUMPTION, routine=True))
    if decision.is_backtest and (unmeasured := int((decision.ledger.decided.weights == 0).sum())):
        message = (
            f"{words.count(unmeasured, 'row')} only taught the model, or could not be used. They come last in the "
            "list, with no prediction, and the figures are scaled up to make up for them."
        )
        caveats.append(Finding("unmeasured-rows", message, routine=True))
    listed, counted = int(decision.holdout.treated.sum()), round(decision.ledger.targeted(decision.treated))
    if decision.terms.can_choose and listed != counted:
        message = (
            "The figures are for the whole population that the measured rows stand for. The list itself "
            f"marks {listed:,} of {words.count(len(decision.act), 'row')}."
        )
        caveats.append(Finding("reweighted", message, routine=True))
    return caveats
