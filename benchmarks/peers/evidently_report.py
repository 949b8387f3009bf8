"""evidently_report.py HISTORY NEW OUT: Evidently's drift report, with its telemetry off."""

import os
import sys

os.environ["DO_NOT_TRACK"] = os.environ["ITERATIVE_DO_NOT_TRACK"] = "1"

import pandas as pd
from evidently import Report
from evidently.presets import DataDriftPreset

history, new, out = sys.argv[1:]
Report([DataDriftPreset()]).run(current_data=pd.read_csv(new), reference_data=pd.read_csv(history)).save_html(out)
