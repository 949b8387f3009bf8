"""ydata_report.py TABLE OUT MODE: ydata-profiling's page. MODE is "default", or "minimal", which is its quickest."""

import os
import sys

os.environ["YDATA_PROFILING_NO_ANALYTICS"] = "true"

import pandas as pd
from ydata_profiling import ProfileReport

table, out, mode = sys.argv[1:]
ProfileReport(pd.read_csv(table), minimal=mode == "minimal", progress_bar=False).to_file(out)
