"""saved_models.py JOB STEP MODEL TABLE [OUT]: fit a pickled model to the column y, or put it to work."""

import pickle
import sys
from pathlib import Path


def read(table):
    import pandas as pd

    return pd.read_csv(table)


def pipeline(rows, encoder, booster):
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline

    texts, numbers = (rows.select_dtypes(**{side: "number"}).columns.tolist() for side in ("exclude", "include"))
    return make_pipeline(make_column_transformer((encoder, texts), ("passthrough", numbers)), booster)


def decided(rows, probability):
    worth = 100 * probability - 20
    return rows.assign(probability=probability, expected_value=worth, act=(worth > 0).astype(int))


def fit_score(rows, truth):
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.preprocessing import TargetEncoder

    return pipeline(rows, TargetEncoder(), HistGradientBoostingClassifier(random_state=0)).fit(rows, truth)


def run_score(model, table, out):
    rows = read(table)
    decided(rows, model.predict_proba(rows)[:, 1]).to_csv(out, index=False)


def fit_reasons(rows, truth):
    """A fifth of CatBoost's usual trees, which is about what one of Payoff's four folds has."""
    from catboost import CatBoostClassifier

    texts = rows.select_dtypes(exclude="number").columns.tolist()
    settings = {"one_hot_max_size": 255, "verbose": False, "allow_writing_files": False}
    return CatBoostClassifier(200, cat_features=texts, **settings).fit(rows, truth)


def run_reasons(model, table, out):
    import numpy as np
    from catboost import Pool

    rows, names = read(table), np.array(model.feature_names_)
    pool = Pool(rows[names], cat_features=model.get_cat_feature_indices())
    shares = model.get_feature_importance(pool, type="ShapValues")[:, :-1]
    rows = decided(rows, model.predict_proba(pool)[:, 1])
    for place, columns in enumerate(np.argsort(-abs(shares), axis=1)[:, :3].T, 1):
        rows[f"reason_{place}"], rows[f"contribution_{place}"] = names[columns], shares[np.arange(len(rows)), columns]
    rows.to_csv(out, index=False)


def fit_export(rows, truth):
    from orbital.types import guess_datatypes
    from sklearn.ensemble import GradientBoostingClassifier
    from sklearn.preprocessing import OneHotEncoder

    rows = rows.astype(dict.fromkeys(rows.select_dtypes("number"), float))
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return pipeline(rows, encoder, GradientBoostingClassifier(random_state=0)).fit(rows, truth), guess_datatypes(rows)


def run_export(model):
    import orbital

    # Its optimiser only tidies the query, and takes most of the time.
    print(orbital.export_sql("customers", orbital.parse_pipeline(*model), dialect="duckdb", optimize=False))


if __name__ == "__main__":
    job, step, path, *files = sys.argv[1:]
    work = globals()[f"{step}_{job}"]
    if step == "fit":
        history = read(*files)
        Path(path).write_bytes(pickle.dumps(work(history.drop(columns=["id", "y"]), history["y"])))
    else:
        work(pickle.loads(Path(path).read_bytes()), *files)
