"""sklearn_patterns.py JOB TABLE OUT: scale and encode with scikit-learn, then find neighbours or components."""

import sys

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

job, table, out = sys.argv[1:]
frame = pd.read_csv(table)
points = make_column_transformer(
    (
        make_pipeline(SimpleImputer(), StandardScaler()),
        make_column_selector(dtype_include="number"),
    ),
    (OneHotEncoder(sparse_output=False), make_column_selector(dtype_exclude="number")),
).fit_transform(frame.drop(columns="id"))
if job == "one":
    from sklearn.metrics import pairwise_distances

    frame["distance"] = pairwise_distances(points, points[:1])[:, 0]
elif job == "each":
    from sklearn.neighbors import NearestNeighbors

    frame["distance"], frame["nearest"] = (
        each[:, 0] for each in NearestNeighbors(n_neighbors=1).fit(points).kneighbors()
    )
else:
    from sklearn.decomposition import PCA

    frame[["a", "b", "c"]] = PCA(3).fit_transform(points)
frame.to_csv(out, index=False)
