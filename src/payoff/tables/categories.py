"""When two cells of text are the same category, and when one is blank."""

import re

import polars as pl

from payoff.tables.column import FEW_CELLS

# NA and None are absent: one is Namibia, the other an answer.
BLANK_IN_TEXT = ("", "null", "#n/a", "n/a", "nan", "?", "\\n", "<na>")
MAY_BE_ANSWERS = ("none", "nil", "missing", "unknown")
BLANK_IN_NUMBERS = (*BLANK_IN_TEXT, *MAY_BE_ANSWERS, "na", "nat", "n.a.", "(blank)")
# Text whose key is just its lower case: single-spaced ASCII that is not a padded or decimal number.
_PLAIN = re.compile(r"0|[1-9][0-9]*|(?![-0-9.,]+\Z)[!-~]+(?: [!-~]+)*")
_BLANK_SIGNS = r"^(\W{1,3}|#[a-z/0]+[!?]|[-+]?inf(inity)?)$"


def plain_keys(cells: pl.Series) -> dict[str, str] | None:
    """The quick way, for a few cells that are all plainly spelt: the key of each distinct one."""
    if len(cells) > FEW_CELLS:
        return None
    keys = {cell: cell.lower() for cell in cells.to_list() if cell is not None}
    return keys if all(map(_PLAIN.fullmatch, keys)) else None


def category_keys(cells: pl.Series) -> pl.Series:
    """One key for `Yes`, `yes ` and `YES`, and for `7`, `07` and `7.0`."""
    if (keys := plain_keys(cells)) is not None:
        return pl.Series(cells.name, list(map(keys.get, cells.to_list())), pl.String)
    return (
        cells.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_many(["\u2019", "\u2013", "\0"], ["'", "-", ""])
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
        .str.replace(r"^0*([0-9]+?)(?:[.,]0{1,2})?$|^(-[0-9]+)[.,]0{1,2}$", "${1}${2}")
    )


def category_key(cell: object) -> str:
    return category_keys(pl.Series([str(cell)]))[0]


def is_blank_mark(cells: pl.Series) -> pl.Series:
    """Whether each cell, among numbers or dates, says that there is no value."""
    if (plain := plain_keys(cells)) is not None:
        is_mark = {cell: key in BLANK_IN_NUMBERS or bool(re.match(_BLANK_SIGNS, key)) for cell, key in plain.items()}
        return pl.Series(cells.name, list(map(is_mark.get, cells.to_list())), pl.Boolean)
    keys = category_keys(cells)
    return keys.is_in(BLANK_IN_NUMBERS) | keys.str.contains(_BLANK_SIGNS)


def merge_spellings(cells: pl.Series) -> pl.Series:
    """Give every cell of a category its commonest spelling, and make blanks null."""
    distinct = cells if len(cells) <= FEW_CELLS else cells.unique()
    if (keys := plain_keys(distinct)) is not None and len(set(keys.values()).difference(BLANK_IN_TEXT)) == len(keys):
        return cells
    distinct = distinct.drop_nulls().unique()
    counts = pl.DataFrame({"cell": distinct, "key": category_keys(distinct)})
    # Counting is slow, and only needed where spellings compete.
    if counts["key"].n_unique() == len(distinct):
        counts = counts.with_columns(rows=1)
    else:
        counts = counts.join(cells.alias("cell").value_counts(name="rows"), on="cell")
    commonest = pl.col("cell").sort_by(["rows", "cell"], descending=[True, False]).first().over("key")
    counts = counts.with_columns(label=pl.when(~pl.col("key").is_in(BLANK_IN_TEXT)).then(commonest.str.strip_chars()))
    changed = counts.filter(pl.col("label").ne_missing(pl.col("cell")))
    return cells.replace(changed["cell"], changed["label"]) if len(changed) else cells
