"""Payoff: from a raw business table to whom to act on, what it will earn, and whether to believe it."""

from payoff.errors import InputError
from payoff.questions.data.audit import audit
from payoff.questions.data.query import query
from payoff.questions.data.snapshot import snapshot
from payoff.questions.operate.score import score
from payoff.questions.predict.decide import decide
from payoff.questions.predict.demo import demo
from payoff.questions.predict.train import train
from payoff.results.result import Result
from payoff.version import __version__

__all__ = [
    "InputError",
    "Result",
    "__version__",
    "audit",
    "decide",
    "demo",
    "query",
    "score",
    "snapshot",
    "train",
]
