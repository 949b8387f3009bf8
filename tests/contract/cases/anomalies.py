from samples import customers

TABLES = {"history.csv": customers(600)}
OPTIONS = {"target": "left", "group": "plan"}
