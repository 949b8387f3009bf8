"""Repeated elements as rows: each part of one is a column, named after its class."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import polars as pl
from selectolax.lexbor import LexborNode

from payoff.tables.limits import check_shape
from payoff.tables.pages.document import Document, text_of
from payoff.tables.table import unique_names

_INLINE = frozenset(("a", "b", "i", "u", "em", "strong", "span", "small", "sub", "sup", "mark", "code", "abbr", "br"))
_TAG_NAMES = {**dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "title"), "time": "time", "address": "address"}
_LINKS = {"a": ("href", "link"), "img": ("src", "image")}
_UNWRITTEN = ("datetime", "content", "aria-label", "title", "alt")

Names = tuple[str, ...]


class Part(NamedTuple):
    # What the nearest named element may be called, and likewise the named one around that.
    names: Names
    outer: Names
    # The element's tag for its text, or what else the value is, such as a link.
    kind: str
    value: str


Card = tuple[Part, ...]


def read_card(document: Document, element: LexborNode) -> Card:
    parts = [
        Part((name.removeprefix("data-"),), (), "data", value or "")
        for name, value in element.attributes.items()
        if name.startswith("data-") and value
    ]
    waiting: list[tuple[LexborNode, Names, Names, bool]] = [(element, (), (), False)]
    while waiting:
        node, names, outer, is_read = waiting.pop()
        children = [(child, _names(child)) for child in node.iter() if child.is_element_node]
        # Emphasis within a sentence belongs to the sentence.
        in_sentence = is_read or bool(node.text(deep=False).strip())
        merged = {child.mem_id for child, own in children if in_sentence and not own and child.tag in _INLINE}
        if not is_read and (in_sentence or not children):
            pieces = (
                each.text() for each in node.iter(include_text=True) if each.is_text_node or each.mem_id in merged
            )
            text = " ".join("".join(pieces).split()) or _unwritten(node)
            parts.append(Part(names, outer, node.tag or "", text))
        if node.tag in _LINKS:
            attribute, kind = _LINKS[node.tag]
            link = node.attributes.get(f"data-{attribute}") or node.attributes.get(attribute)
            parts.append(Part(names, outer, kind, document.absolute(link)))
        waiting += [
            (child, own or names, names if own else outer, child.mem_id in merged)
            for child, own in reversed(children)
            if child.tag not in ("dt", "svg", "button", "br")
        ]
    document.spend(sum(len(part.value) + 8 for part in parts))
    return tuple(parts)


def _names(node: LexborNode) -> Names:
    attributes = node.attributes
    if node.tag == "dd":
        term = node.prev
        while term and not term.is_element_node:
            term = term.prev
        if term and term.tag == "dt":
            return (text_of(term).rstrip(": "),)
    given = attributes.get("itemprop") or attributes.get("class") or _TAG_NAMES.get(node.tag or "", "")
    return tuple(given.split())


def _unwritten(node: LexborNode) -> str:
    """What an element with no text says: by an attribute, or by a second class, as in "rating four"."""
    attributes = node.attributes
    return next(filter(None, map(attributes.get, _UNWRITTEN)), " ".join(_names(node)[1:]))


def cards_frame(cards: list[Card]) -> pl.DataFrame:
    """Columns are settled over all the cards, so that a part that one lacks shifts nothing."""
    columns: dict[tuple[str, str], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row, card in enumerate(_named(cards)):
        for key, value in card:
            columns[key][row].append(value)
    kept: list[tuple[str, tuple[str | None, ...]]] = []
    check_shape("the selection", len(cards), len(columns))
    # Addresses are long, and would crowd the words out of a first look.
    for (name, kind), values in sorted(columns.items(), key=lambda column: column[0][1] in ("link", "image", "img")):
        for cells in _split(values, len(cards)):
            filled = set(cells) - {None}
            is_label = len(filled) == 1 and str(min(filled, key=str)).endswith(":")
            # A card often links to one place twice, from its picture and its title.
            if filled and not is_label and not (kind == "link" and any(cells == other for _, other in kept)):
                kept.append((name, cells))
    names = unique_names([name for name, _ in kept])
    return pl.DataFrame([pl.Series(name, cells, pl.String) for name, (_, cells) in zip(names, kept, strict=True)])


def _split(values: dict[int, list[str]], rows: int) -> list[tuple[str | None, ...]]:
    """As many in every card are so many columns. Otherwise they are a list, such as tags."""
    counts = set(map(len, values.values()))
    if len(counts) > 1:
        return [tuple("; ".join(filter(None, values.get(row, ()))) or None for row in range(rows))]
    check_shape("the selection", rows, max(counts))
    return [
        tuple((values[row][place] or None) if row in values else None for row in range(rows))
        for place in range(max(counts))
    ]


def _named(cards: list[Card]) -> Iterator[list[tuple[tuple[str, str], str]]]:
    """Of an element's classes, the name is the one that most cards have, and that fewest other parts share."""
    holders = Counter(name for card in cards for name in {name for part in card for name in part.names + part.outer})
    uses = Counter(name for card in cards for names in {part.names for part in card} for name in names)

    @cache
    def best(names: Names) -> str:
        return min(names, key=lambda name: (-holders[name], uses[name]), default="")

    # One name in two places of a card, such as an old and a new price, is told apart by what surrounds it.
    places = (Counter(name for name, _ in {(best(part.names), best(part.outer)) for part in card}) for card in cards)
    ambiguous = {name for counts in places for name, count in counts.items() if count > 1}

    @cache
    def key(names: Names, outer: Names, kind: str) -> tuple[str, str]:
        name = "_".join(filter(None, [best(outer) if best(names) in ambiguous else "", best(names)]))
        if kind in ("link", "image"):
            return (kind if name in ("", kind) else f"{name}_{kind}"), kind
        if kind == "img":
            return f"{name or 'image'}_alt", kind
        return (name, "data" if kind == "data" else "") if name else ("text", kind)

    return ([(key(*part[:3]), part.value) for part in card] for card in cards)
