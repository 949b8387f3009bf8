"""The option groups. Each option is declared here once, with its help, for Python and the command line."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Annotated, Any, TypedDict, cast

from payoff.errors import InputError

# A path, an address, or a pandas or Polars frame.
Source = Any
Place = str | PathLike[str]
# A number, a column, or arithmetic on columns.
Amount = str | float
# One value or several; on the command line, repeat the option.
Names = str | Sequence[str]

DEFAULT_SEED = 0


class Reading(TypedDict, total=False):
    """Reading the table"""

    sheet: Annotated[str, "NAME", "The workbook's sheet, by name or number. For one table alone, write book.xlsx#NAME."]
    query: Annotated[str, "SQL", "What to read from a database: a SELECT, or a table's name."]
    header: Annotated[bool, "", "The first row names the columns; with --no-header it is data. Guessed by default."]
    encoding: Annotated[str, "NAME", "The file's text encoding, such as cp1252. Guessed by default."]
    separator: Annotated[str, "CHAR", 'What separates fields: a character, "tab" or "space".']
    decimal: Annotated[str, "MARK", 'The decimal mark, "." or ",".']
    day_first: Annotated[bool, "", "Read 02/04/2024 as 2 April; --no-day-first reads it as February 4."]
    missing: Annotated[Names, "VALUE", "A value that means blank, such as -1."]
    kind: Annotated[Names, "COL=KIND", "Read a column as number, category, date, text or id."]
    order: Annotated[Names, "COL=A,B,C", "The order of a category's values, lowest first. It is read as their ranks."]
    derive: Annotated[Names, "NAME=AMOUNT", 'Add a column, such as "per_month=total / months".']
    where: Annotated[str, "CONDITION", "Keep only the rows that meet this, such as \"region = 'North'\"."]


class Roles(TypedDict, total=False):
    """What the columns are"""

    target: Annotated[str, "COL", "The outcome to predict."]
    positive: Annotated[str | int | bool, "VALUE", "The outcome to act on. By default yes, true, 1 or the rarer."]
    id: Annotated[str, "COL", "The column that identifies a row."]
    ignore: Annotated[Names, "COL", "Never a predictor."]
    keep: Annotated[Names, "COL", "A predictor, though it would be left out."]
    after: Annotated[Names, "COL", "Known only after the outcome: never a predictor, not needed at scoring."]
    time: Annotated[str, "COL", "When a row happened. Validation then runs forward in time."]
    group: Annotated[str, "COL", "Which rows belong together. A group stays in one fold."]
    weight: Annotated[str, "COL", "Row weights."]
    base_rate: Annotated[float | str, "P", "The true share of positives, where the history was oversampled."]


class Describing(TypedDict, total=False):
    """What the columns are"""

    id: Annotated[str, "COL", "The column that identifies a row."]
    ignore: Annotated[Names, "COL", "Never used."]
    keep: Annotated[Names, "COL", "Used, though it would be left out."]


class Comparing(TypedDict, total=False):
    """What the columns are"""

    target: Annotated[str, "COL", "The outcome to compare: yes or no, or a number."]
    positive: Annotated[str | int | bool, "VALUE", "The outcome to count. By default yes, true, 1 or the rarer."]


class Adjusting(TypedDict, total=False):
    """What the columns are"""

    id: Annotated[str, "COL", "The column that identifies a row."]
    ignore: Annotated[Names, "COL", "Never allowed for, nor checked for balance."]
    after: Annotated[Names, "COL", "Known only after the treatment, so never allowed for, nor checked for balance."]


class Limits(TypedDict, total=False):
    """Limits"""

    budget: Annotated[float | str, "N", "The most --cost to spend."]
    capacity: Annotated[int | str, "N", "The most rows to act on: a count, or a share such as 10%."]


class Proving(TypedDict, total=False):
    """Proving that it paid"""

    holdout: Annotated[float | str, "N%", "Leave this share of the chosen rows alone, as a control group, such as 10%."]


class Money(TypedDict, total=False):
    """Money (an AMOUNT is a number, a column, or arithmetic on columns)"""

    benefit: Annotated[Amount, "AMOUNT", "What acting on a positive brings in, before the cost."]
    cost: Annotated[Amount, "AMOUNT", "What acting on any row costs."]
    value: Annotated[Amount, "AMOUNT", "For a numeric target: what one unit of it brings in. The default is 1."]
    tp: Annotated[Amount, "AMOUNT", "In place of --benefit: the payoff of acting on a positive."]
    fp: Annotated[Amount, "AMOUNT", "The payoff of acting on a negative. A loss is negative."]
    fn: Annotated[Amount, "AMOUNT", "The payoff of leaving a positive alone. A loss is negative."]
    tn: Annotated[Amount, "AMOUNT", "The payoff of leaving a negative alone."]
    action: Annotated[str, "VERB", 'Words the output, as in "Refuse 412 of 1,000".']
    population: Annotated[int | str, "N", "How many rows will be decided, where no such table is at hand."]
    baseline: Annotated[str, "CONDITION", 'Today\'s rule of thumb, to compare with, such as "tenure < 6".']


class Modelling(TypedDict, total=False):
    """The model"""

    model: Annotated[
        Names,
        "NAME",
        "The learner, in place of the blend: tree, linear, lasso, svm, neural, neighbours, bayes, forest, boosting "
        "and more. Repeat it to compare several.",
    ]
    validation: Annotated[
        str | int, "HOW", "A number of folds (4 by default), a share to hold out such as 25%, or loo."
    ]
    impute: Annotated[str, "HOW", "Fill a number's blanks by median (the default), mean, mode, neighbours or model."]


class Wording(TypedDict, total=False):
    """Free text"""

    language: Annotated[
        str, "NAME", "The text's language, such as german, for stems and stop words. Guessed by default."
    ]
    stem: Annotated[bool, "", 'Count "refunds" and "refunded" as one word; --no-stem keeps them apart.']
    stop_words: Annotated[bool, "", 'Drop words such as "the", but never "not"; --no-stop-words keeps them.']
    keep_case: Annotated[bool, "", 'Tell "US" from "us".']
    fix_spelling: Annotated[bool, "", "Read a rare word as the common one that is a slip away from it."]
    synonyms: Annotated[Names, "WORD=A,B", "Read A and B as WORD. Or name a file with one such line for each word."]
    ngrams: Annotated[int, "N", "The most words in a phrase, from 1 to 4."]
    char_ngrams: Annotated[int, "N", "Also count runs of up to N characters, from 2 to 6, or 0 for none."]
    min_texts: Annotated[
        int, "N", "Drop terms that fewer than N different texts use. Models that are saved need 5 by default."
    ]
    weighting: Annotated[str, "HOW", "What a term counts for: presence, counts, normalised or tfidf."]


class Trying(TypedDict, total=False):
    """Time against accuracy"""

    effort: Annotated[str, "LEVEL", "quick, normal (the default) or thorough."]
    time_limit: Annotated[float | str, "SECONDS", "The most time to learn for. It picks an effort that fits."]


class Learning(TypedDict, total=False):
    """Chance"""

    seed: Annotated[int, "N", "The same input and seed give the same output. The default is 0."]


class Cluster(TypedDict, total=False):
    """Many machines"""

    scheduler: Annotated[str, "ADDRESS", "Run on the Dask cluster with this scheduler, such as tcp://HOST:8786."]


class ByGroup(TypedDict, total=False):
    by: Annotated[Names, "COL", "Show selection rates, errors and profit for each group of this column."]


class Reasons(TypedDict, total=False):
    reasons: Annotated[int, "N", "Add the N largest reasons for each row's score, in plain words."]


class Output(TypedDict, total=False):
    """Output"""

    out: Annotated[Place, "DIR", "Write report.html, result.json, and any rows and model, to this folder."]
    rows: Annotated[Place, "FILE", "Write the per-row table alone: .csv, .xlsx, .parquet, or - for stdout."]


GROUPS = (
    *(Roles, Describing, Comparing, Adjusting),
    *(Money, Limits, Proving, Modelling, Wording, Trying, Learning, Reading, Cluster, Output),
)


def values(options: Mapping[str, Any], option: str) -> tuple[Any, ...]:
    """The values of an option that may be given once, several times or not at all."""
    given = options.get(option, ())
    return tuple(given) if isinstance(given, list | tuple | set) or getattr(given, "ndim", False) else (given,)


def names(options: Mapping[str, Any], option: str) -> tuple[str, ...]:
    return tuple(map(str, values(options, option)))


def wording_of(options: Mapping[str, Any]) -> Wording:
    return cast(Wording, {name: options[name] for name in Wording.__annotations__ if name in options})


def seed_of(options: Learning) -> int:
    try:
        return int(options.get("seed", DEFAULT_SEED)) % 2**32
    except ValueError:
        raise InputError(f"--seed is a whole number, not {options['seed']}.") from None
