"""Fit CausalML's learners at their defaults, and save each one's effects on new rows.

Its default model of the propensity takes several times as long as any learner, so a plain logistic one stands in.

Usage: causalml_fit.py LEARNER,LEARNER FOLDER...
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from causalml.inference import meta
from sklearn.linear_model import LogisticRegression
from xgboost import XGBRegressor

LEARNERS = {
    "linear S": lambda: meta.LRSRegressor(control_name="none"),
    "S": lambda: meta.BaseSRegressor(XGBRegressor(), control_name="none"),
    "T": lambda: meta.XGBTRegressor(control_name="none"),
    "X": lambda: meta.BaseXRegressor(XGBRegressor(), control_name="none"),
    "R": lambda: meta.BaseRRegressor(XGBRegressor(), control_name="none"),
    "DR": lambda: meta.BaseDRRegressor(XGBRegressor(), control_name="none"),
}


def propensities(features, offer, at):
    pairs = {arm: np.isin(offer, [arm, "none"]) for arm in set(offer) - {"none"}}
    return {
        arm: LogisticRegression().fit(features[rows], offer[rows] == arm).predict_proba(at)[:, 1]
        for arm, rows in pairs.items()
    }


for folder in map(Path, sys.argv[2:]):
    trial, new = pd.read_csv(folder / "trial.csv"), pd.read_csv(folder / "new.csv")
    features, offer = trial[new.columns].to_numpy(), trial["offer"].to_numpy()
    for name in sys.argv[1].split(","):
        learner = LEARNERS[name]()
        known = {"p": propensities(features, offer, features)} if name in ("X", "R", "DR") else {}
        learner.fit(X=features, treatment=offer, y=trial["y"].to_numpy(), **known)
        at_new = {"p": propensities(features, offer, new.to_numpy())} if name == "X" else {}
        np.save(folder / f"{name}.npy", learner.predict(new.to_numpy(), **at_new))
