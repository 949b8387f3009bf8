"""The learners. Each is one module with a `LEARNER`, whose `fit` turns a Lesson into a Path."""

from payoff.learning.learners import boosting, piecewise

# Slowest first.
DEFAULT_RACE = (boosting.LEARNER, piecewise.LEARNER)
