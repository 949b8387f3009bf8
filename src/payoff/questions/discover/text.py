from typing import Annotated, Unpack

from payoff.options import Learning, Output, Place, Reading, Source, Wording
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result


class TextOptions(Wording, Learning, Reading, Output, total=False):
    column: Annotated[str, "COL", "The column of text. By default, the only one."]
    id: Annotated[str, "COL", "The column that names a text where it is quoted."]
    target: Annotated[str, "COL", "Find the terms that tell this column's values apart."]
    search: Annotated[str, "QUERY", "Rank the texts by how close they are to these words."]
    topics: Annotated[int, "K", "Find K topics, and each text's share of each."]
    entities: Annotated[bool, "", "Find people, organisations and places. The first use downloads a model of 260 MB."]
    entity_model: Annotated[Place, "NAME", "Another model for --entities: a folder, or a name on the Hugging Face Hub."]
    entity_words: Annotated[int, "N", "The most words for --entities to read. The default is 50,000."]


@question
def text(table: Source, **options: Unpack[TextOptions]) -> Result:
    """Explore a column of free text: its main terms, topics and names, and the terms that go with an outcome.

    The terms for a --target are chosen on half the rows, and their lifts are measured on the other half.

    Example: payoff text reviews.csv --column comment --target stars --topics 5 --out reviews
    """
    from payoff.methods.topics.exploring import explore
    from payoff.questions.discover.text_presenting.result import present_text
    from payoff.tables.read import read_table

    with progress_bar() as progress:
        progress("Reading", 0)
        return present_text(explore(read_table(table, options), options, progress))
