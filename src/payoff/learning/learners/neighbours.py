"""Nearest neighbours among scaled rows, with nearer ones' votes counting for more."""

import numpy as np
from msgspec.structs import replace

from payoff.chance import random_stream
from payoff.learning.learners.shared.paths import path_of, wanted
from payoff.learning.learners.shared.scales import RowLimit, fit_scaling, sample
from payoff.learning.learners.shared.votes import loss_of_votes, scored
from payoff.learning.lessons import Learner, Lesson, Path
from payoff.learning.tasks import Multinomial
from payoff.models.predictors import Predictor
from payoff.models.stored_rows import Neighbours

LIMIT = RowLimit(20_000, compares_rows=True)
_COUNTS = (150, 100, 70, 50, 35, 25, 15, 10, 7, 5, 3, 1)


def fit(lesson: Lesson) -> Path:
    train = sample(lesson, LIMIT)
    # Ties go to the earlier row, and a table may be sorted by its outcome.
    train = train.take(random_stream(lesson.seed, "neighbours").permutation(len(train)))
    counts = [min(count, len(train)) for count in wanted(lesson, _COUNTS)]
    scaling = fit_scaling(train.features)
    values = (
        lesson.task.indicators(train.truth).astype(np.int8) if isinstance(lesson.task, Multinomial) else train.truth
    )
    rows, equal_votes = scaling.placed(train.features).astype(np.float32), lesson.settings.get("votes") == "equal"
    widest = Neighbours(scaling, rows, values, train.weights, counts[0], equal_votes)

    def at(step: int) -> Predictor:
        return scored(replace(widest, count=counts[step]), lesson, doubt=1 / counts[step])

    losses = []
    if lesson.held_out is not None:
        places, distances = widest.nearest(lesson.held_out.features)
        for step, count in enumerate(counts):
            losses.append(loss_of_votes(at(step), widest.vote(places[:, :count], distances[:, :count]), lesson))
    return path_of(losses, at, wanted(lesson, _COUNTS))


LEARNER = Learner("neighbours", fit, usual_step=6, knob="neighbours", grid={"votes": ("weighted", "equal")})
