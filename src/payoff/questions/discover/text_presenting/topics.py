"""What --topics says and shows."""

from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.topics.evidence import agreement
from payoff.methods.topics.exploring import Exploration
from payoff.methods.topics.topics import Topics
from payoff.questions.discover.text_presenting.part import Part, name_of, quoted
from payoff.results.page import Bar, Bars, Block, Tile, sheet


def topics_part(found: Exploration, topics: Topics) -> Part:
    placed = int(np.count_nonzero(topics.main))
    records: list[dict[str, Any]] = [
        {
            "topic": number,
            "name": ", ".join(topic.words[:3]),
            "texts": topic.texts,
            "share": topic.texts / placed,
            "words": topic.words,
            "typical": [quoted(found, row) for row in topic.typical],
        }
        for number, topic in enumerate(topics.topics, 1)
    ]
    sentence = (
        f"The {words.count(placed, 'text')} fall into {words.count(len(records), 'topic')}; the largest, with "
        f"{words.percent(records[0]['share'])}, is about {words.listed(records[0]['words'][:3])}."
    )
    figures, tiles, findings = {"topics": Estimate(len(records))}, [], []
    if found.split:
        right, usual = agreement(topics.main, found.split)
        figures |= {"topic_agreement": right, "topic_agreement_baseline": usual}
        note = f"{words.percent(usual.value)} by guessing the commonest"
        tiles.append(Tile(f"Topic tells {found.split.target}", words.percent(right.value), note))
        sentence += f" The topic tells {found.split.target} for {words.percent(right.value)} of texts, against {note}."
    if len(records) < topics.asked:
        findings.append(Finding("few-topics", f"The texts vary too little for {topics.asked} topics."))
    if left := found.corpus.size - placed:
        message = f"No topic was given to {words.count(left, 'text')} with only rare words or stop words."
        findings.append(Finding("no-terms", message, routine=True))
    overview: dict[str, Any] = {
        "Topic": lambda each: each["topic"],
        "Texts": lambda each: f"{each['texts']:,} ({words.percent(each['share'])})",
        "Words": lambda each: words.shortened(", ".join(each["words"][:7]), 72),
    }
    sizes = [Bar(f"{each['topic']}. {each['name']}", each["share"], words.percent(each["share"])) for each in records]
    blocks: list[Block] = [Bars("The topics", "The share of the texts that are mainly about each.", sizes)]
    for each in records:
        columns: dict[str, Any] = {"Typical text": lambda quote: quote["text"], "Which": name_of}
        about = f"{words.count(each['texts'], 'text')}. Its words: {', '.join(each['words'])}."
        blocks.append(sheet(f"Topic {each['topic']}: {each['name']}", about, each["typical"], columns))
    shares = {f"topic_{number}": pl.Series(own, nan_to_null=True) for number, own in enumerate(topics.shares.T, 1)}
    return Part(
        "Each topic",
        sentence,
        [sheet("", "", records, overview)],
        blocks,
        tiles,
        figures,
        {"topics": records},
        {"topic": pl.Series(topics.main).replace(0, None), **shares},
        findings,
    )
