"""skrub_report.py TABLE OUT: skrub's TableReport, on a Polars frame."""

import sys

import polars as pl
from skrub import TableReport

table, out = sys.argv[1:]
TableReport(pl.read_csv(table, infer_schema_length=10_000), verbose=0).write_html(out)
