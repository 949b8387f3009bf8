"""mlxtend_rules.py FILE SUPPORT CONFIDENCE dense|sparse: FP-growth and rules, on a basket a line."""

import sys
from pathlib import Path

import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

path, support, confidence, form = sys.argv[1:]
separator = "," if path.endswith(".csv") else None
baskets = [line.split(separator) for line in Path(path).read_text().splitlines()]
encoder = TransactionEncoder().fit(baskets)
frame = pd.DataFrame.sparse.from_spmatrix if form == "sparse" else pd.DataFrame
flags = frame(encoder.transform(baskets, sparse=form == "sparse"), columns=encoder.columns_)
itemsets = fpgrowth(flags, min_support=float(support), use_colnames=True)
print(len(itemsets), len(association_rules(itemsets, len(baskets), min_threshold=float(confidence))))
