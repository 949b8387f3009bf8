from samples import customers

TABLES = {"customers.csv": customers(300)}
OPTIONS = {"k": 3, "method": "hierarchical", "ignore": "left"}
NEEDED_COLUMN = "left"
