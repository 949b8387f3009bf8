"""The learners. Each is one module with a `LEARNER`, whose `fit` turns a Lesson into a Path, and a line here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from payoff import words
from payoff.errors import InputError, suggest
from payoff.learning.efforts import Level
from payoff.learning.learners import (
    absolute,
    bagging,
    bayes,
    boosting,
    estimator,
    forest,
    kernel_svm,
    lasso,
    linear,
    majority,
    neighbours,
    neural,
    piecewise,
    stump,
    svm,
    tree,
)
from payoff.learning.learners.blends import default_blend
from payoff.learning.learners.shared import growing, penalised
from payoff.learning.learners.shared.scales import RowLimit
from payoff.learning.lessons import Contestant, Learner
from payoff.learning.tasks import Regression, Task


@dataclass(frozen=True)
class _Offer:
    learner: Learner
    # Other names for it, with spaces between them.
    spellings: str = ""
    limit: RowLimit | None = None
    classes: bool = True
    numbers: bool = True

    def suits(self, task: Task) -> bool:
        return self.numbers if isinstance(task, Regression) else self.classes


_OFFERS = (
    _Offer(majority.LEARNER, "mean base-rate baseline constant dummy"),
    _Offer(stump.LEARNER, "decision-stump", growing.LIMIT),
    _Offer(tree.LEARNER, "decision-tree cart", growing.LIMIT),
    _Offer(linear.LEARNER, "ridge l2 linear-regression", penalised.LIMIT),
    _Offer(replace(linear.LEARNER, name="logistic"), "logit logistic-regression", penalised.LIMIT, numbers=False),
    _Offer(lasso.LEARNER, "l1 logistic-l1 linear-l1", penalised.LIMIT),
    _Offer(absolute.LEARNER, "absolute-error lad median robust", penalised.LIMIT, classes=False),
    _Offer(svm.LEARNER, "linear-svm svc svr", penalised.LIMIT),
    _Offer(kernel_svm.LEARNER, "kernel rbf rbf-svm svm-rbf", kernel_svm.LIMIT),
    _Offer(neural.LEARNER, "mlp network neural-network neural-net", neural.LIMIT),
    _Offer(neighbours.LEARNER, "neighbors knn nearest-neighbours nearest-neighbors", neighbours.LIMIT),
    _Offer(bayes.LEARNER, "naive-bayes nb", numbers=False),
    _Offer(bayes.GAUSSIAN, "gaussian gaussian-nb gaussian-naive-bayes", numbers=False),
    _Offer(bayes.BERNOULLI, "bernoulli bernoulli-nb bernoulli-naive-bayes", numbers=False),
    _Offer(bayes.MULTINOMIAL, "multinomial-nb multinomial-naive-bayes", numbers=False),
    _Offer(bayes.COMPLEMENT, "complement complement-nb complement-naive-bayes", numbers=False),
    _Offer(bagging.LEARNER, "bagged-trees", forest.LIMIT),
    _Offer(forest.LEARNER, "rf random-forest", forest.LIMIT),
    _Offer(replace(forest.LEARNER, name="extra-trees", settings={"extreme": True}), "", forest.LIMIT),
    _Offer(boosting.LEARNER, "boost gbm gradient-boosting boosted-trees catboost"),
    _Offer(piecewise.LEARNER, "additive gam"),
)


def contestants(models: Sequence[object], task: Task, level: Level = "normal") -> tuple[Contestant, ...]:
    """What --model asks for, under the names that it used: by default, the blend."""
    chosen: dict[tuple[Learner, ...], Contestant] = {}
    for model in models:
        if isinstance(model, str):
            contestant = _named(model.strip().lower(), task, level)
        else:
            learner = estimator.learner_of(model, task)
            namesakes = sum(other[0].name == learner.name for other in chosen)
            contestant = Contestant(f"{learner.name} {namesakes + 1}" if namesakes else learner.name, (learner,))
        chosen.setdefault(contestant.learners, contestant)
    return tuple(chosen.values()) or (_named("blend", task, level),)


def rows_borne(contestant: Contestant, size: int, width: int) -> int:
    """How many of these rows a lone learner learns from."""
    limits = [offer.limit for offer in _OFFERS if contestant.learners == (offer.learner,)]
    return min([size, *(limit.of(size, width) for limit in limits if limit)])


def _named(name: str, task: Task, level: Level) -> Contestant:
    if _squeezed(name) in ("blend", "race", "auto", "default"):
        return default_blend(task, level)
    suited = [*(offer.learner.name for offer in _OFFERS if offer.suits(task)), "blend"]
    for offer in _OFFERS:
        if _squeezed(name) in map(_squeezed, [offer.learner.name, *offer.spellings.split()]):
            if not offer.suits(task):
                kinds = (
                    "classes, and the target is a number" if offer.classes else "numbers, and the target has classes"
                )
                raise InputError(f"--model {name} is for {kinds}. Use {words.listed(suited, 25, joiner='or')}.")
            return Contestant(name, (offer.learner,))
    raise InputError(f'there is no --model "{name}". {suggest(name, suited, "models")}')


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_-]", "", name)
