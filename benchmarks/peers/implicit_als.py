"""implicit_als.py RATINGS OUT: ten unseen films for each user, from implicit's ALS with its defaults."""

import os
import sys

# As implicit advises: it runs threads of its own.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

events = pd.read_csv(sys.argv[1])
(user, users), (item, items) = pd.factorize(events["userId"]), pd.factorize(events["movieId"])
seen = csr_matrix((np.ones(len(events), np.float32), (user, item)))
model = AlternatingLeastSquares(random_state=0)
model.fit(seen, show_progress=False)
best, _ = model.recommend(np.arange(len(users)), seen, N=10)
lists = {"userId": users.repeat(10), "movieId": items[best.ravel()], "rank": np.tile(np.arange(1, 11), len(users))}
pd.DataFrame(lists).to_csv(sys.argv[2], index=False)
