from samples import MONEY, customers

TABLES = {"scored.csv": customers(400)}
OPTIONS = {"target": "left", "score": ["usage", "months < 20"], "by": "plan", **MONEY}
