"""Fit CausalML's learners at their defaults, and save each one's effects on new rows.

Usage: causalml_fit.py LEARNER,LEARNER FOLDER...
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from causalml.inference import meta
from xgboost import XGBRegressor

LEARNERS = {
    "linear S": lambda: meta.LRSRegressor(control_name="none"),
    "S": lambda: meta.BaseSRegressor(XGBRegressor(), control_name="none"),
    "T": lambda: meta.XGBTRegressor(control_name="none"),
    "X": lambda: meta.BaseXRegressor(XGBRegressor(), control_name="none"),
    "R": lambda: meta.BaseRRegressor(XGBRegressor(), control_name="none"),
    "DR": lambda: meta.BaseDRRegressor(XGBRegressor(), control_name="none"),
}

for folder in map(Path, sys.argv[2:]):
    trial, new = pd.read_csv(folder / "trial.csv"), pd.read_csv(folder / "new.csv")
    for name in sys.argv[1].split(","):
        learner = LEARNERS[name]()
        learner.fit(X=trial[new.columns].to_numpy(), treatment=trial["offer"].to_numpy(), y=trial["y"].to_numpy())
        np.save(folder / f"{name}.npy", learner.predict(new.to_numpy()))
