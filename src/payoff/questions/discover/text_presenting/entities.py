"""What --entities says and shows."""

from typing import Any

import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.learning.text.languages import guess_language
from payoff.measures.intervals import Estimate
from payoff.methods.topics.entities import Entities
from payoff.methods.topics.exploring import Exploration
from payoff.methods.topics.tagger import DEFAULT_MODEL
from payoff.questions.discover.text_presenting.part import Part
from payoff.results.page import Bar, Bars, Block, Prose, Tile, sheet

_LISTED, _IN_TERMINAL, _MOST_NAMES = 10, 5, 1000
_PLURALS = {"person": "people", "organisation": "organisations", "place": "places"}


def entities_part(found: Exploration, entities: Entities) -> Part:
    ranked, columns, blocks, counts = entities.ranked(), {}, list[Block](), {}
    rows = pl.DataFrame({"read": entities.read}).with_row_index("row")
    for kind, plural in _PLURALS.items():
        own = ranked.filter(kind=kind)
        counts[plural] = len(own)
        bars = [Bar(name, texts, f"{texts:,}") for name, texts in own.select("name", "texts").head(_LISTED).rows()]
        blocks += [Bars(plural.title(), "How many texts name each.", bars)] if bars else []
        names = pl.col("name").unique(maintain_order=True).str.join("; ")
        by_row = entities.mentions.filter(kind=kind).group_by("row").agg(names)
        columns[plural] = rows.join(by_row, "row", "left", maintain_order="left")["name"]
    findings, unread = _entity_doubts(found, entities), int((~entities.read).sum())
    if unread:
        columns["entities_read"] = entities.read.cast(pl.Int8)
    where = "A sample of the texts" if unread else "The texts"
    named = words.listed(
        [
            words.count(n, kind) if n == 1 else f"{n:,} {_PLURALS[kind]}"
            for kind, n in zip(_PLURALS, counts.values(), strict=True)
        ]
    )
    sentence = f"{where} name{'s' * bool(unread)} {named}" + (f", {ranked['name'][0]} most widely." if blocks else ".")
    listed: dict[str, Any] = {"Name": lambda each: each[0], "Kind": lambda each: each[1], "Texts": lambda each: each[2]}
    first = ranked.group_by("kind", maintain_order=True).head(_IN_TERMINAL).select(ranked.columns)
    return Part(
        "Who and where",
        sentence,
        [sheet("", "", first.rows(), listed)] if blocks else [],
        blocks or [Prose("", [sentence])],
        [Tile("Names", f"{len(ranked):,}", "people, organisations, places")],
        {plural: Estimate(count) for plural, count in counts.items()},
        {"entities": ranked.head(_MOST_NAMES).to_dicts()},
        columns,
        findings,
        f"Labelled by a model, {entities.model}, which misses some names and mistakes others.",
    )


def _entity_doubts(found: Exploration, entities: Entities) -> list[Finding]:
    texts, findings = found.corpus.texts.drop_nulls(), []
    if unread := int((~entities.read).sum()):
        message = (
            f"Names were sought in a random sample: {len(texts) - unread:,} of {words.count(len(texts), 'text')} were "
            "read to the end. For more, raise --entity-words, at about a minute for each 50,000."
        )
        findings.append(Finding("sampled", message))
    is_cased = (texts.str.contains(r"\p{Lu}") & texts.str.contains(r"\p{Ll}")).sum() > len(texts) / 2
    if entities.model == DEFAULT_MODEL and not (is_cased and guess_language(texts) == "english"):
        message = (
            "The model learned from English with capitals on its names. Most of these texts are not like that, so it "
            "will miss many. Another can be named with --entity-model."
        )
        findings.append(Finding("unfamiliar-text", message))
    return findings
