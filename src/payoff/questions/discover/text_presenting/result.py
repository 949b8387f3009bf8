"""The whole result: what was asked for, then the main terms."""

from dataclasses import asdict

import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.topics.corpus import FEW_TEXTS, Term
from payoff.methods.topics.exploring import Exploration
from payoff.questions.discover.text_presenting.entities import entities_part
from payoff.questions.discover.text_presenting.evidence import evidence_part
from payoff.questions.discover.text_presenting.part import Part
from payoff.questions.discover.text_presenting.search import search_part
from payoff.questions.discover.text_presenting.topics import topics_part
from payoff.results.page import Bar, Bars, Chart, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.results.word_cloud import word_cloud
from payoff.tables.write import Rows

_IN_CLOUD, _LISTED = 80, 10
_RANKED_BY = {
    "tfidf": "TF-IDF, which favours terms that are used much but not everywhere",
    "counts": "how often they are used",
    "presence": "how many texts use them",
    "normalised": "their share of each text",
}


def present_text(found: Exploration) -> Result:
    corpus = found.corpus
    parts = [
        *([search_part(found, found.search)] if found.search else []),
        *([topics_part(found, found.topics)] if found.topics else []),
        *([evidence_part(found, found.split)] if found.split else []),
        *([entities_part(found, found.entities)] if found.entities else []),
    ]
    terms = _terms_part(found)
    every = [terms, *parts]
    columns = {name: cells for part in [*parts, terms] for name, cells in part.columns.items()}
    rows = Rows(pl.DataFrame(columns), corpus.table)
    return Result(
        " ".join(part.sentence for part in parts or [terms]),
        {name: figure for part in every for name, figure in part.figures.items()},
        {name: table for part in every for name, table in part.tables.items()},
        [*(finding for part in every for finding in part.findings), *corpus.table.all_findings(), *rows.findings()],
        {"inputs": [dict(corpus.table.source)], "column": corpus.column}
        | ({"entity_model": found.entities.model} if found.entities else {}),
        row_table=rows,
        summary=[table for part in parts or [terms] for table in part.summary],
        next_step=_next_step(found),
        rows_saves="each text's results" if found.search or found.topics or found.entities else "",
        page=lambda: _page(found, terms, parts),
    )


def _terms_part(found: Exploration) -> Part:
    corpus, size = found.corpus, found.corpus.size
    kinds = {kind: [term for term in found.terms if term.kind == kind][:_LISTED] for kind in ("word", "phrase")}
    leading = words.listed([f'"{term.term}"' for term in found.terms[:3]])
    analyser, findings = corpus.vocabulary.analyser, []
    if blanks := len(corpus.texts) - size:
        message = f"{corpus.column} is blank in {words.count(blanks, 'row')}."
        findings.append(Finding("blank-text", message, (corpus.column,), routine=True))
    if analyser.stemmer:
        message = f"Read {corpus.column} as {analyser.stemmer.title()}, counting the forms of a word as one."
        findings.append(Finding("language", message + " For another, pass --language.", (corpus.column,), routine=True))
    return Part(
        "The main terms",
        f"In {words.count(size, 'text')}, the main terms are {leading}.",
        [_listed(kind, terms, size) for kind, terms in kinds.items() if terms],
        [_drawn(kind, terms, size) for kind, terms in kinds.items() if terms],
        [
            Tile("Texts", f"{size:,}", f"in {corpus.column}"),
            Tile("Terms", f"{len(corpus.vocabulary.terms):,}", "words and phrases"),
        ],
        {"texts": Estimate(size), "terms": Estimate(len(corpus.vocabulary.terms))},
        {"terms": [asdict(term) for term in found.terms]},
        {"terms": pl.Series(corpus.counts.sum(axis=1), dtype=pl.Int64)},
        findings,
    )


def _listed(kind: str, terms: list[Term], size: int) -> Sheet:
    return sheet(
        "",
        "",
        terms,
        {
            kind.title(): lambda term: words.shortened(term.term),
            "Texts": lambda term: f"{term.texts:,} ({words.percent(term.texts / size)})",
            "Uses": lambda term: f"{term.uses:,}",
        },
    )


def _drawn(kind: str, terms: list[Term], size: int) -> Bars:
    bars = [
        Bar(words.shortened(term.term), term.texts, words.percent(term.texts / size), words.count(term.uses, "use"))
        for term in sorted(terms, key=lambda term: -term.texts)
    ]
    return Bars(f"The main {kind}s", "The share of the texts that use each.", bars)


def _page(found: Exploration, terms: Part, parts: list[Part]) -> Page:
    heaviest = sorted(found.terms, key=lambda term: -term.weight)[:_IN_CLOUD]
    cloud = Chart(
        "What the texts talk about",
        f"Terms are sized by {_RANKED_BY[found.corpus.vocabulary.weighting]}.",
        word_cloud({words.shortened(term.term): term.weight for term in heaviest}),
    )
    beside, *rest = (parts[0] if parts and isinstance(parts[0].blocks[0], Bars) else terms).blocks
    sections = [
        Section(part.title, blocks, part.intro)
        for part in [*parts, terms]
        if (blocks := rest if part.blocks and part.blocks[0] is beside else part.blocks)
    ]
    return Page(
        [tile for part in [terms, *parts] for tile in part.tiles],
        [cloud, beside],
        sections,
        holds_rows=bool(found.search or found.topics or found.entities) or found.corpus.texts.n_unique() < FEW_TEXTS,
    )


def _next_step(found: Exploration) -> str:
    if found.split:
        return f"Next: predict it from the text with: payoff train TABLE {words.flag('target', found.split.target)}"
    if found.search or found.topics or found.entities:
        return "Next: add --target COL for the terms that go with an outcome."
    return "Next: add --topics 5 to group the texts, or --target COL for the terms that go with an outcome"
