from samples import customers

TABLES = {"history.csv": customers(200)}
OPTIONS = {"id": "customer_id", "to": ["C0-00003", "C0-00007"]}
NEEDED_COLUMN = "customer_id"
