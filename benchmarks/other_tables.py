"""The main job on tables that chose none of Payoff's settings."""

from pathlib import Path

from contest import AUTOGLUON, compare, payoff_tool, peer_tool, split

# Each one's file, its target, its positive value, and the identifiers and outcomes that are dropped.
TABLES = {
    "donors": ("donors.csv", "TARGET_B", "1", ["Row Id", "Row Id.", "TARGET_D"]),
    "ads": ("ads_conversion.tsv", "y_buy", "1", []),
    "hillstrom": ("hillstrom.csv", "visit", "1", ["conversion", "spend"]),
    "cookie cats": ("cookie_cats.csv", "retention_7", "TRUE", ["userid"]),
    "ames": ("ames.tsv", "Fireplaces", "0", ["Order", "PID", "Fireplace Qu"]),
    "college": ("iv_card_college.csv", "nearc4", "1", []),
}


def run(data: Path) -> None:
    tools = {"Payoff": payoff_tool(), "AutoGluon": peer_tool(AUTOGLUON, "autogluon_fit.py")}
    folders = [split(data / file, name, *rest) for name, (file, *rest) in TABLES.items()]
    compare(tools, folders, [("Payoff", "AutoGluon")])
