from samples import customers

TABLES = {"trial.csv": customers(400).with_columns(offer=customers(400, seed=9)["plan"])}
OPTIONS = {"target": "left", "treatment": "offer", "control": "basic", "value": "-2 * charge", "cost": ["1", "gold=2"]}
