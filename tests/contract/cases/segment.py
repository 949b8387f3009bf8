from samples import MONEY, customers

TABLES = {"history.csv": customers(600)}
OPTIONS = {"target": "left", **MONEY}
