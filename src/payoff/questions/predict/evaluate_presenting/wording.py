"""Judged scores in plain words."""

from collections.abc import Iterator, Sequence

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.evaluating.contest import Blind, best_first, lead
from payoff.methods.evaluating.judged import Judged
from payoff.methods.evaluating.trial import Trial
from payoff.questions.predict.decide_presenting.wording import ASSUMPTION

UNSEEN = "A score that was fitted to these same rows looks better here than it will on new ones."


def outcome(trial: Trial) -> str:
    return trial.target.column + ("" if trial.is_number else f" = {trial.target.labels[1]}")


def setting(judged: Judged) -> str:
    return f"By {judged.name}, {judged.policy}"


def next_step(trial: Trial) -> str:
    if trial.has_money:
        return "Next: to see what acting really causes, hold some rows back at random with `payoff assign`."
    return f"Add --{'value' if trial.is_number else 'benefit'} and --cost to learn what acting on a score would earn."


def error_of_the_mean(trial: Trial) -> float:
    return float(trial.ledger.sampling.mean((trial.ledger.truth - trial.mean) ** 2) ** 0.5)


def runs_backward(judged: Judged) -> bool:
    return not judged.trial.is_number and judged.measures["auc"].plus(-0.5).negated().is_clearly_positive


def headline(judged: Sequence[Judged], blind: Sequence[Blind], rows_read: int) -> str:
    best, *others = best_first(judged)
    trial = best.trial
    sentences = _money(best, blind) if trial.has_money else [_skill(best)]
    if others:
        measure = "profit" if trial.has_money else "RMSE" if trial.is_number else "AUC"
        sentences.append(_compared(lead(best, others[0]), others[0].name, measure))
    if trial.has_money:
        sentences.append(_skill(best))
    sentences += [f"{each.name} runs the wrong way." for each in judged if runs_backward(each)]
    if len(trial.ledger.truth) < rows_read:
        sentences.append(f"Only {len(trial.ledger.truth):,} of the {rows_read:,} rows could be judged.")
    return " ".join(sentences)


def yardstick(best: Judged, blind: Sequence[Blind]) -> tuple[Blind, Estimate]:
    """The gain over doing nothing or, where that has a price, over the better of acting on all or none."""
    if "payoff_per_row" not in best.outcomes:
        return blind[0], best.outcomes["profit"]
    blanket = max(blind[:2], key=lambda each: each.earnings.value)
    return blanket, best.trial.ledger.estimate(best.earnings.minus(blanket.earnings))


def _money(best: Judged, blind: Sequence[Blind]) -> list[str]:
    trial, (blanket, gain) = best.trial, yardstick(best, blind)
    earned = str(gain)
    if "payoff_per_row" in best.outcomes:
        earned = f"{gain} more than {blanket.name}" if gain.value >= 0 else f"{gain.negated()} less than {blanket.name}"
    sentence = (
        f"Going by {best.name}, {trial.terms.action.lower()} {best.outcomes['targeted'].value:,.0f} of "
        f"{words.count(trial.ledger.population, 'row')}, which would have earned {earned}."
    )
    rival = max(blind, key=lambda each: round(each.earnings.value, 6))
    if rival is blanket:
        return [sentence] if gain.is_clearly_positive else [sentence, f"It does not clearly beat {rival.name}."]
    return [sentence, _compared(trial.ledger.estimate(best.earnings.minus(rival.earnings)), rival.name, "profit")]


def _skill(judged: Judged) -> str:
    trial = judged.trial
    if trial.is_number:
        return (
            f"{judged.name} predicts {outcome(trial)} with an RMSE of {judged.measures['rmse']}, against "
            f"{words.rounded(error_of_the_mean(trial))} for guessing the mean."
        )
    return f"{judged.name} ranks {outcome(trial)} with an AUC of {judged.measures['auc']}, against 0.5 for chance."


def _compared(gain: Estimate, rival: str, measure: str) -> str:
    if gain.is_clearly_positive:
        return f"It beats {rival} by {gain}{'' if measure == 'profit' else f' in {measure}'}."
    if gain.negated().is_clearly_positive:
        return f"It loses to {rival} by {gain.negated()}."
    return f"It does not clearly beat {rival}: the difference in {measure} is {gain}."


def cautions(judged: Sequence[Judged]) -> Iterator[Finding]:
    for each in judged:
        for code, message in _cautions_on(each):
            yield Finding(code, message, each.score.columns)
    yield Finding("unseen-rows", UNSEEN, routine=True)
    if judged[0].trial.has_money:
        yield Finding("assumption", ASSUMPTION, routine=True)


def _cautions_on(judged: Judged) -> Iterator[tuple[str, str]]:
    trial, score, name = judged.trial, judged.score, judged.name
    low, high = score.values.min(), score.values.max()
    if score.cutoff is not None and not low < score.cutoff <= high:
        span = f"{name} runs from {words.number(low)} to {words.number(high)}"
        yield "cutoff-outside", f"{span}, so its --cutoff divides no rows. Give one --cutoff for each --score."
    if trial.has_money and (why := judged.earnings.widened_because):
        yield "wide-interval", f"The interval on the profit of {name} is widened because {why}."
    if trial.is_number:
        return
    auc = judged.measures["auc"]
    if runs_backward(judged):
        yield (
            "wrong-way",
            f"{name} runs the wrong way: the higher it is, the rarer {outcome(trial)}. It is judged as given. Turned "
            f"round, with {words.flag('score', score.turned_round())}, its AUC is {1 - auc.value:.3f}.",
        )
    elif not auc.plus(-0.5).is_clearly_positive:
        yield "no-signal", f"{name} does not rank {outcome(trial)} clearly better than chance."
    elif judged.is_miscalibrated:
        stated = words.percent(trial.ledger.sampling.mean(score.values))
        mended = " Its list is chosen by the rates that its scores had on other rows."
        yield (
            "miscalibrated",
            f"Read as probabilities, the scores of {name} do not match the real rates. They average {stated}, where "
            f"{words.percent(trial.mean)} are positive.{mended if trial.has_money and score.cutoff is None else ''}",
        )
