"""The measures beside scikit-learn's, on the same arrays in one process, by CPU time."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from harness import print_table
from sklearn import metrics

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.measures.curves import rank
from payoff.measures.intervals import Sampling
from payoff.measures.probabilities import log_losses, sigmoid

# Each is ours, then theirs.
MEASURES = {
    "AUC": (lambda y, p, w: rank(y, p, w).auc(), metrics.roc_auc_score),
    "Average precision": (lambda y, p, w: rank(y, p, w).average_precision(), metrics.average_precision_score),
    "Log loss": (lambda y, p, w: Sampling(w).mean(log_losses(y, p)), metrics.log_loss),
    "Brier score": (lambda y, p, w: Sampling(w).mean((y - p) ** 2), metrics.brier_score_loss),
}


def clocked(measure: Callable[[], float]) -> tuple[float, float]:
    start = time.process_time()
    return measure(), time.process_time() - start


def compare(case: str, truth: Floats, scores: Floats, weights: Floats | None) -> list[list[str]]:
    rows, ones = [], np.ones(len(truth))
    for name, (ours, theirs) in MEASURES.items():
        value, seconds = clocked(partial(ours, truth, scores, ones if weights is None else weights))
        expected, peer = clocked(partial(theirs, truth, scores, sample_weight=weights))
        times = f"{seconds:.2f} s", f"{peer:.2f} s (**{peer / seconds:.1f}x**)"
        rows.append([case, name, *times, f"{abs(value - expected):.0e}"])
    return rows


def run(data: Path, size: int = 10**7) -> None:
    """The scores are simulated, so `data` is not read."""
    random = random_stream(0, "measuring")
    scores = sigmoid(random.normal(-1.5, 1, size))
    truth, weights = 1.0 * (random.random(size) < scores), random.uniform(0.2, 3, size)
    rows = [
        *compare("distinct", truth, scores, None),
        *compare("tied", truth, scores.round(3).clip(0.001, 0.999), None),
        *compare("weighted", truth, scores, weights),
    ]
    print_table([f"{size:,} scores", "Measure", "Payoff", "scikit-learn", "Difference"], rows)


if __name__ == "__main__":
    run(Path(), *map(int, sys.argv[1:]))
