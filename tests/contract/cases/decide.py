from samples import MONEY, customers

TABLES = {"history.csv": customers(400)}
OPTIONS = {"target": "left", **MONEY}
