from samples import customers

TABLES = {"history.csv": customers(300)}
OPTIONS = {"target": "left", "model": "piecewise"}
