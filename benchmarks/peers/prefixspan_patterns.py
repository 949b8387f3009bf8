"""prefixspan_patterns.py LOG SUPPORT OUT: the sequential patterns of two and three steps, by PrefixSpan."""

import math
import sys

import pandas as pd
from prefixspan import PrefixSpan

path, support, out = sys.argv[1:]
histories = pd.read_csv(path).sort_values("time").groupby("customer")["item"].agg(list).tolist()
miner = PrefixSpan(histories)
miner.minlen, miner.maxlen = 2, 3
found = miner.frequent(math.ceil(float(support) * len(histories) - 1e-9))
pd.DataFrame(found, columns=["ids", "pattern"]).to_csv(out, index=False)
