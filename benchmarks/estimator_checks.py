"""Every one of scikit-learn's checks, on the default blend. The tests run most of them on a quicker learner."""

from collections import Counter
from pathlib import Path

from harness import print_table
from sklearn.utils.estimator_checks import check_estimator

from payoff.estimators import Classifier, Regressor

# scikit-learn excuses its own boosters from this one.
EXCUSED = {"check_sample_weight_equivalence_on_dense_data": "a weight is not the same as repeating a row"}


def run(_: Path) -> None:
    rows = []
    for estimator in (Classifier(), Regressor()):
        results = check_estimator(estimator, expected_failed_checks=EXCUSED, on_skip=None, on_fail=None)
        counts = Counter(result["status"] for result in results)
        rows.append([estimator, *(counts[status] for status in ("passed", "xfail", "skipped", "failed"))])
    print_table(["Estimator", "Passed", "Excused", "Skipped", "Failed"], rows)
