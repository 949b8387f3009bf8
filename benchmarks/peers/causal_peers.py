"""The usual library call for `assign` and `effect` in jobs/cause.py."""

import sys
from hashlib import sha256

import pandas as pd

job, path, *out = sys.argv[1:]
table = pd.read_csv(path)
if job == "hash":
    first_bytes = table["id"].map(lambda key: sha256(f"experiment:{key}".encode()).digest()[0])
    table.assign(arm=(first_bytes < 128).map({True: "control", False: "treated"}), propensity=0.5).to_csv(
        *out, index=False
    )
elif job == "adjust":
    from doubleml import DoubleMLData, DoubleMLIRM
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    data = DoubleMLData(pd.get_dummies(table, dtype=float), "y", "offer")
    print(
        DoubleMLIRM(data, HistGradientBoostingRegressor(), HistGradientBoostingClassifier(), score="ATTE").fit().coef[0]
    )
else:
    from statsmodels.sandbox.regression.gmm import IV2SLS

    table["one"] = 1
    print(IV2SLS(table["y"], table[["visits", "age", "one"]], table[["letter", "age", "one"]]).fit().params["visits"])
