"""The tables at some addresses as one CSV file: OUT ADDRESS..."""

import sys

import pandas as pd

pd.concat([pd.read_html(address)[0] for address in sys.argv[2:]]).to_csv(sys.argv[1], index=False)
