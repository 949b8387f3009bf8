from samples import customers

TABLES = {"customers.csv": customers()}
OPTIONS = {"id": "customer_id", "arm": ["control=20%", "<b>offer</b>"], "name": "spring", "strata": "plan"}
NEEDED_COLUMN = "customer_id"
