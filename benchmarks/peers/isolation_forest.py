"""isolation_forest.py TABLE OUT: scikit-learn's IsolationForest, from a CSV file to a score for each row."""

import sys

import pandas as pd
from sklearn.ensemble import IsolationForest


def oddness(frame, seed=0):
    features = pd.get_dummies(frame.fillna(frame.median(numeric_only=True)))
    return -IsolationForest(random_state=seed).fit(features).score_samples(features)


if __name__ == "__main__":
    table, out = sys.argv[1:]
    frame = pd.read_csv(table)
    # Only the scores are written, since pandas would take longer over the rows than the forest does.
    pd.DataFrame({"anomaly": oddness(frame)}).to_csv(out, index=False)
