from typing import Annotated, TypedDict, Unpack

from payoff.options import Describing, Learning, Names, Output, Reading, Source, Wording, seed_of
from payoff.progress import progress_bar, stage
from payoff.questions.question import question
from payoff.results.result import Result

_USUAL_TOP, _MOST_TOP = 10, 1000


class Comparing(TypedDict, total=False):
    column: Annotated[Names, "COL", 'Use only these columns. A pattern such as "nose.*" names several.']
    weigh: Annotated[Names, "COL=N", "Count a column N times. Each counts once by default."]
    scale: Annotated[str, "HOW", "tamed (logarithms for long tails, then standard), standard or none."]


class SimilarOptions(Comparing, Describing, Wording, Learning, Reading, Output, total=False):
    to: Annotated[Names, "ID", "A row to compare with, or a table of them. Rows with no identifier count from 1."]
    like: Annotated[str, "CONDITION", 'In place of --to: compare with the rows that meet this, such as "spend > 900".']
    distance: Annotated[str, "NAME", "mixed (the default), euclidean, manhattan, minkowski, cosine, jaccard or edit."]
    power: Annotated[float, "P", "The power of the Minkowski distance, from 1 to 10. The default is 3."]
    top: Annotated[int, "N", "How many of the nearest to show and describe. The default is 10."]


@question
def similar(table: Source, **options: Unpack[SimilarOptions]) -> Result:
    """The rows most like one row, or like a list of your best, and what they share.

    Without --to or --like, it finds each row's nearest other row, which brings up near-duplicates.

    Example: payoff similar customers.csv --id customerID --to 7590-VHVEG
    """
    from payoff.choices import one_of, whole_number
    from payoff.methods.patterns.comparing import identifier_of
    from payoff.methods.patterns.similar.examples import read_examples
    from payoff.methods.patterns.similar.metrics import DISTANCES, compared_columns, read_metric, with_words
    from payoff.methods.patterns.similar.search import near_each_other, near_examples
    from payoff.questions.discover.similar_presenting import Likeness, present_similar
    from payoff.tables.read import read_table

    distance, seed = one_of(options, "distance", DISTANCES, "mixed"), seed_of(options)
    top = whole_number(options, "top", 1, _MOST_TOP) or _USUAL_TOP
    with progress_bar() as progress:
        progress("Reading", 0)
        described = compared_columns(read_table(table, options), distance, options)
        identifier, size = identifier_of(described, options), len(described.table)
        examples = read_examples(described, identifier, options)
        described = with_words(described, examples.outside, distance, options)
        metric, notes = read_metric(described, examples.outside, distance, options)
        if len(examples.rows):
            found = near_examples(metric, size, examples.rows, stage(progress, 0.2, 1))
        else:
            found = near_each_other(metric, size, seed, stage(progress, 0.2, 1))
        return present_similar(Likeness(described, identifier, examples, distance, found, top, seed), notes)
