"""The confusion matrix, in rows and in money."""

from payoff import words
from payoff.learning.target import Target
from payoff.measures.profit import Confusion
from payoff.results.page import Sheet


def confusion_sheets(cells: Confusion, target: Target, action: str, setting: str) -> list[Sheet]:
    """`setting` opens the sentence, as in "In the backtest"."""
    header = ["", *(f"{target.column} = {label}" if label else "Any other" for label in target.labels[::-1]), "All"]

    def matrix(title: str, sentence: str, totals: dict[str, float], digits: int) -> Sheet:
        pairs = {action: (totals["tp"], totals["fp"]), "Leave alone": (totals["fn"], totals["tn"])}
        rows = [
            [label, *(words.number(round(value, digits)) for value in (*pair, sum(pair)))]
            for label, pair in pairs.items()
        ]
        return Sheet(title, sentence, header, rows, highlight=0, wide=False)

    counts, acted = cells.rows, cells.rows["tp"] + cells.rows["fp"]
    recall = counts["tp"] / (counts["tp"] + counts["fn"])
    reach = f"{setting}, the list reaches {words.percent(recall)} of the positives"
    reach += f", and {words.percent(counts['tp'] / acted)} of it is positive." if acted else "."
    sheets = [matrix("Confusion matrix, in rows", reach, counts, 0)]
    if cells.money is not None:
        sentence = f"The same rows' payoffs after costs, which come to {words.number(sum(cells.money.values()))}."
        sheets.append(matrix("Confusion matrix, in money", sentence, cells.money, 2))
    return sheets
