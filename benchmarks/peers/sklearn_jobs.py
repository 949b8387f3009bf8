"""sklearn_jobs.py JOB TABLE MODEL: what an analyst would write in scikit-learn for one of Payoff's commands."""

import pickle
import sys
from pathlib import Path

import pandas as pd
from sklearn import metrics


def boosting():
    from sklearn.ensemble import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(early_stopping=True, random_state=0)


def evaluate(features, truth):
    for score in (features["x0"], features["x1"]):
        metrics.roc_curve(truth, score)
        metrics.precision_recall_curve(truth, score)
        metrics.average_precision_score(truth, score)
    return metrics.roc_auc_score(truth, features["x0"])


def segment(features, truth):
    from sklearn.model_selection import GridSearchCV, train_test_split
    from sklearn.tree import DecisionTreeClassifier

    taught, tested, known, unknown = train_test_split(features, truth, random_state=0)
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=20)
    search = GridSearchCV(tree, {"max_leaf_nodes": [4, 8, 12]}, cv=3, scoring="neg_log_loss").fit(taught, known)
    return metrics.roc_auc_score(unknown, search.predict_proba(tested)[:, 1])


def fit(features, truth):
    Path(sys.argv[3]).write_bytes(pickle.dumps(boosting().fit(features, truth)))


def explain(features, truth):
    from sklearn.inspection import permutation_importance

    permutation_importance(pickle.loads(Path(sys.argv[3]).read_bytes()), features, truth, random_state=0)


def tune(features, truth):
    from sklearn.model_selection import GridSearchCV, cross_val_score

    search = GridSearchCV(boosting(), {"max_depth": [2, 4, 6, 8]}, cv=3, scoring="neg_log_loss")
    search.fit(features, truth)
    return cross_val_score(search, features, truth, cv=4, scoring="roc_auc").mean()


def worth(features, truth):
    """Two sources, each alone and left out, then the learning curve, on two shuffles of four folds."""
    from sklearn.model_selection import KFold, cross_val_predict, learning_curve

    for seed in range(2):
        folds = KFold(4, shuffle=True, random_state=seed)
        for source in (["x0", "x1"], ["x6", "x7"]):
            for columns in (features[source], features.drop(columns=source)):
                cross_val_predict(boosting(), columns, truth, cv=folds, method="predict_proba")
        learning_curve(boosting(), features, truth, train_sizes=[1 / 8, 1 / 4, 1 / 2, 1.0], cv=folds)


def words(features, truth):
    """Words and pairs of words, measured on four folds, then fitted on every row and saved."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), min_df=5), LogisticRegression(C=3))
    Path(sys.argv[3]).write_bytes(pickle.dumps(model.fit(features["text"], truth)))
    return cross_val_score(model, features["text"], truth, cv=4, scoring="roc_auc").mean()


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[2])
    print(globals()[sys.argv[1]](table.drop(columns="y"), table["y"]) or "")
