from samples import customers

TABLES = {"history.csv": customers(200)}
OPTIONS = {"id": "customer_id", "label": "left"}
NEEDED_COLUMN = "customer_id"
