from samples import customers

TABLES = {"history.csv": customers(400)}
OPTIONS = {"target": "left"}
