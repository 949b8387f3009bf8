from samples import customers

ARGUMENTS = ['SELECT "left", usage > 0 AS active, avg(charge) AS charge FROM history GROUP BY ALL']
TABLES = {"history.csv": customers(200)}
OPTIONS = {"pivot": True}
NEEDED_COLUMN = "usage"
