"""mlxtend_rules.py FILE SUPPORT CONFIDENCE [OUT]: FP-growth and rules, on a basket a line."""

import sys
from pathlib import Path

import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

path, support, confidence, *out = sys.argv[1:]
separator = "," if path.endswith(".csv") else None
baskets = [line.split(separator) for line in Path(path).read_text().splitlines()]
encoder = TransactionEncoder().fit(baskets)
# It is quicker and smaller on a sparse frame than on its default.
flags = pd.DataFrame.sparse.from_spmatrix(encoder.transform(baskets, sparse=True), columns=encoder.columns_)
itemsets = fpgrowth(flags, min_support=float(support), use_colnames=True)
rules = association_rules(itemsets, len(baskets), min_threshold=float(confidence))
print(len(itemsets), len(rules))
if out:
    rules.to_csv(out[0], index=False)
