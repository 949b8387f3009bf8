"""Payoff: from a raw business table to whom to act on, what it will earn, and whether to believe it."""

from typing import TYPE_CHECKING

from payoff.errors import InputError
from payoff.questions.cause.assign import assign
from payoff.questions.cause.effect import effect
from payoff.questions.cause.experiment import experiment
from payoff.questions.cause.uplift import uplift
from payoff.questions.data.audit import audit
from payoff.questions.data.map import map as map
from payoff.questions.data.query import query
from payoff.questions.data.scrape import scrape
from payoff.questions.data.snapshot import snapshot
from payoff.questions.discover.anomalies import anomalies
from payoff.questions.discover.baskets import baskets
from payoff.questions.discover.cluster import cluster
from payoff.questions.discover.links import links
from payoff.questions.discover.recommend import recommend
from payoff.questions.discover.reduce import reduce
from payoff.questions.discover.sequences import sequences
from payoff.questions.discover.similar import similar
from payoff.questions.discover.text import text
from payoff.questions.operate.export import export
from payoff.questions.operate.monitor import monitor
from payoff.questions.operate.review import review
from payoff.questions.operate.score import score
from payoff.questions.operate.serve import serve
from payoff.questions.predict.decide import decide
from payoff.questions.predict.demo import demo
from payoff.questions.predict.evaluate import evaluate
from payoff.questions.predict.explain import explain
from payoff.questions.predict.forecast import forecast
from payoff.questions.predict.segment import segment
from payoff.questions.predict.train import train
from payoff.questions.predict.tune import tune
from payoff.questions.predict.worth import worth
from payoff.results.result import Result
from payoff.version import __version__

if TYPE_CHECKING:
    from payoff.estimators import Classifier, Regressor

# Not map, which would hide the builtin after a star import.
__all__ = [
    "Classifier",
    "InputError",
    "Regressor",
    "Result",
    "__version__",
    "anomalies",
    "assign",
    "audit",
    "baskets",
    "cluster",
    "decide",
    "demo",
    "effect",
    "evaluate",
    "experiment",
    "explain",
    "export",
    "forecast",
    "links",
    "monitor",
    "query",
    "recommend",
    "reduce",
    "review",
    "score",
    "scrape",
    "segment",
    "sequences",
    "serve",
    "similar",
    "snapshot",
    "text",
    "train",
    "tune",
    "uplift",
    "worth",
]


def __getattr__(name: str) -> type:
    """The estimators load scikit-learn, so they wait until they are asked for."""
    if name not in ("Classifier", "Regressor"):
        raise AttributeError(f"module 'payoff' has no attribute {name!r}")
    from payoff import estimators

    return getattr(estimators, name)
