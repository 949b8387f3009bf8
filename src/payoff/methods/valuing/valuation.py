"""What each source adds, alone and on top of the rest, and what each doubling of the rows added."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.learned import Learned, learn
from payoff.learning.problem import Problem
from payoff.learning.target import FEWEST_OF_A_CLASS
from payoff.measures.intervals import Estimate
from payoff.methods.deciding.decision import Decision, make_decision
from payoff.methods.deciding.pricing import MOST_ROWS
from payoff.methods.deciding.terms import Terms
from payoff.methods.valuing.sources import DataSource, main_columns, source_findings
from payoff.methods.valuing.trials import Holding, Trials
from payoff.progress import Progress, stage

_MOST_FOLDS, _HALVINGS, _FEWEST_ROWS = 10, 3, 40


@dataclass(frozen=True)
class Price:
    source: DataSource
    alone: Estimate
    on_top: Estimate

    @property
    def most_to_pay(self) -> float:
        """Where buying breaks even; nothing for a gain that may be chance."""
        return self.on_top.value if self.on_top.is_clearly_positive else 0.0


@dataclass(frozen=True)
class Step:
    rows: int
    level: Estimate
    # Over the step before, which had half the rows.
    gain: Estimate | None


@dataclass(frozen=True)
class Valuation:
    learned: Learned
    # None where there is no money, and gains are in loss saved.
    decision: Decision | None
    # The dearest first.
    prices: list[Price]
    curve: list[Step]
    # With no data: the level, and what all the data adds to it.
    blind: Estimate
    whole_gain: Estimate
    repeats: int
    findings: list[Finding]


def value_data(
    problem: Problem, terms: Terms, sources: list[DataSource], executor: Executor, progress: Progress
) -> Valuation:
    if len(problem.splits.folds) > _MOST_FOLDS:
        raise InputError(f"worth learns dozens of models, so it takes at most {_MOST_FOLDS} folds. Lower --validation.")
    first = stage(progress, 0, 0.05)
    decision = make_decision(problem, terms, executor, first) if terms.stakes.has_returns else None
    learned = decision.learned if decision else learn(problem, executor, first)
    trials = Trials(learned, decision, executor)
    amounts = [column.name for column in decision.history.stakes.columns] if decision else []
    sources, findings = (sources, []) if sources else main_columns(learned, amounts)
    findings += source_findings(sources, problem, amounts)
    if len(problem.history) > MOST_ROWS:
        message = f"Sources are priced by models of {MOST_ROWS:,} sampled rows, and measured on all rows held out."
        findings.append(Finding("sampled", message, routine=True))

    # Every source alone is set against this. An amount that is in no source is taken to be free.
    for_sale = frozenset(amounts) & {column for source in sources for column in source.reach(problem.table)}
    nothing = Holding(frozenset(), min(len(problem.history), MOST_ROWS), for_sale)
    pairs, steps = [_comparisons(source, trials, nothing) for source in sources], _halvings(trials)
    compared = [holding for both in pairs for more, less in both if more != less for holding in (more, less)]
    trials.run([nothing, *compared, *steps], stage(progress, 0.05, 1))
    prices = [
        Price(source, trials.gain(*alone), trials.gain(*on_top))
        for source, (alone, on_top) in zip(sources, pairs, strict=True)
    ]
    prices.sort(key=lambda price: (-price.most_to_pay, -price.on_top.value))
    whole_gain = trials.gain(trials.everything, nothing)
    curve = [
        Step(holding.rows, trials.level(holding), trials.gain(holding, steps[place - 1]) if place else None)
        for place, holding in enumerate(steps)
    ]
    return Valuation(learned, decision, prices, curve, trials.level(nothing), whole_gain, trials.repeats, findings)


def _comparisons(source: DataSource, trials: Trials, nothing: Holding) -> list[tuple[Holding, Holding]]:
    """With the source and without it: alone, and then on top of the rest."""
    predictors, rows = trials.everything.predictors, nothing.rows
    own = source.reach(trials.learned.problem.table)
    # Alone, a source cannot have a column that is derived from another's too.
    by_itself = set(source.columns)
    for derivation in trials.learned.problem.table.derivations:
        if all(column.name in by_itself for column in derivation.columns):
            by_itself.add(derivation.name)
    return [
        (Holding(predictors & by_itself, rows, nothing.hidden - by_itself), nothing),
        (Holding(predictors, rows), Holding(predictors - own, rows, nothing.hidden & own)),
    ]


def _halvings(trials: Trials) -> list[Holding]:
    everything, target = trials.everything, trials.learned.problem.target
    fewest = float(_FEWEST_ROWS)
    if target.kind == "two classes":
        fewest = max(fewest, FEWEST_OF_A_CLASS * everything.rows / np.bincount(target.classes).min())
    sizes = [everything.rows >> halvings for halvings in range(_HALVINGS, 0, -1)]
    return [*(replace(everything, rows=size) for size in sizes if size >= fewest), everything]
