from effect_worlds import confounded

_TABLE, OPTIONS, _ = confounded(0, rows=300)
TABLES = {"offers.csv": _TABLE}
