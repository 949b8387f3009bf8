from samples import MONEY, customers

TABLES = {"history.csv": customers(300)}
OPTIONS = {"target": "left", **MONEY, "model": "piecewise"}
