"""Everything that was asked about a column of text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from payoff import options as given
from payoff import words
from payoff.choices import whole_number
from payoff.errors import InputError
from payoff.methods.topics.corpus import Corpus, Term, main_terms, read_corpus, text_column
from payoff.methods.topics.entities import DEFAULT_WORDS, Entities, find_entities
from payoff.methods.topics.evidence import Evidence, Split, split_rows, weigh_evidence
from payoff.methods.topics.search import Search, search_texts
from payoff.methods.topics.tagger import DEFAULT_MODEL, load_tagger
from payoff.methods.topics.topics import MOST_TOPICS, Topics, find_topics
from payoff.progress import Progress, stage
from payoff.tables.table import Table


@dataclass(frozen=True)
class Exploration:
    corpus: Corpus
    identifier: str | None
    terms: list[Term]
    split: Split | None
    evidence: list[Evidence]
    search: Search | None
    topics: Topics | None
    entities: Entities | None


def explore(table: Table, options: Mapping[str, Any], progress: Progress) -> Exploration:
    seed = given.seed_of(cast(given.Learning, options))
    k, most_words = whole_number(options, "topics", 2, MOST_TOPICS), whole_number(options, "entity_words", 1, 10**9)
    target, identifier = (
        table.resolve(options[name], words.flag(name)) if name in options else None for name in ("target", "id")
    )
    column = text_column(table, options.get("column"), (target, identifier))
    if column == target:
        raise InputError(f"{column} is both the text and the --target. Name another column for one of them.")
    identifier = identifier or next(
        (name for name in table.names if name != column and table.typed(name).kind == "id"), None
    )
    progress("Counting terms", 0.1)
    corpus = read_corpus(table, column, cast(given.Wording, options))
    split = None if target is None else split_rows(corpus, target, seed)
    search = search_texts(corpus, str(options["search"])) if "search" in options else None
    progress("Weighing terms", 0.3)
    evidence, topics = weigh_evidence(corpus, split) if split else [], find_topics(corpus, k, seed) if k else None
    entities = None
    if options.get("entities", "entity_model" in options or "entity_words" in options):
        model = str(options.get("entity_model", DEFAULT_MODEL))
        entities = find_entities(
            corpus.texts, load_tagger(model), model, most_words or DEFAULT_WORDS, seed, stage(progress, 0.4, 1)
        )
    return Exploration(corpus, identifier, main_terms(corpus), split, evidence, search, topics, entities)
