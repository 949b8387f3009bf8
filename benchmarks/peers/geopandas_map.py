"""Join a table to shapes and save the shaded map: TABLE SHAPES KEY COLUMN OUT."""

import sys

import geopandas
import matplotlib as mpl
import pandas as pd

mpl.use("svg")
table, shapes, key, column, out = sys.argv[1:]
regions = geopandas.read_file(shapes)
regions[key] = regions[key].astype(int)
joined = regions.merge(pd.read_csv(table), on=key)
joined.plot(column=column, legend=True).figure.savefig(out)
print(joined[column].sum())
