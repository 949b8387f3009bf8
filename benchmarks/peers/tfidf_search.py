"""tfidf_search.py TABLE: a tuned TF-IDF pipeline's accuracy on a Parquet table of text, label and fold.

The search runs once, on the very folds that are measured, which is quicker than nesting it and flatters it.
"""

import sys
import tempfile

import pandas as pd
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

if __name__ == "__main__":
    frame = pd.DataFrame(pl.read_parquet(sys.argv[1]).to_dict(as_series=False))
    grid = {"tfidfvectorizer__ngram_range": [(1, 1), (1, 2)], "linearsvc__C": [0.3, 1, 10]}
    with tempfile.TemporaryDirectory() as cache:
        pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True, min_df=2), LinearSVC(), memory=cache)
        search = GridSearchCV(pipeline, grid, cv=PredefinedSplit(frame["fold"]), n_jobs=-1)
        print(search.fit(frame["text"].tolist(), frame["label"].tolist()).best_score_)
