"""A saved recommender: links between items, and the users' histories that they are applied to."""

from collections import Counter
from typing import ClassVar

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.models.form_checks import require, require_places
from payoff.models.patterns.event_log import LogColumns, read_log
from payoff.models.patterns.histories import Histories, gather, sparse_rows
from payoff.models.patterns.item_lists import best_items, causes
from payoff.models.patterns.pattern import Applied, PatternModel
from payoff.models.patterns.products import NONE
from payoff.models.patterns.ratings import Ratings
from payoff.tables.labels import places_among, read_labels
from payoff.tables.table import Table, unique_names
from payoff.tables.write import Rows

MOST_TOP = 1_000
MOST_FACTORS = 32


class Recommender(PatternModel, frozen=True, kw_only=True):
    command: ClassVar[str] = "recommend"
    noun: ClassVar[str] = "first recommendation"
    is_row_by_row: ClassVar[bool] = False

    columns: LogColumns
    top: int
    users: tuple[str, ...]
    items: tuple[str, ...]
    titles: tuple[str, ...] | None
    histories: Histories
    # Item by item: how many links it has, where each leads, and how strong it is.
    link_counts: np.ndarray
    link_targets: np.ndarray
    link_weights: np.ndarray
    ratings: Ratings | None = None

    def applied(self, table: Table) -> Applied:
        """The table has users, or users' events, which come after any that the model holds."""
        named = read_labels(table, self.columns.user).values.drop_nulls().unique(maintain_order=True)
        known = places_among(named, pl.Series(self.users), self.columns.user)
        histories, findings = self.histories.of(known), list[Finding]()
        if table.find(self.columns.item.name):
            histories, findings = self._with_events(histories, named, table)
        elif blank := read_labels(table, self.columns.user).values.null_count():
            message = f"Left out {words.count(blank, 'row')} with no {self.columns.user.name}."
            findings.append(Finding("rows-left-out", message, (self.columns.user.name,)))
        if strangers := int((histories.lengths() == 0).sum()):
            message = f"Nothing is known of {words.count(strangers, 'user')}, so they get the most popular items."
            findings.append(Finding("new-users", message, (self.columns.user.name,)))
        rows, firsts = self.lists(histories, named)
        if not firsts:
            raise InputError(
                f"{table.name} names no {self.columns.user.name} with an item left to try. Add some users."
            )
        return Applied(rows, findings, firsts)

    def _with_events(self, held: Histories, named: pl.Series, table: Table) -> tuple[Histories, list[Finding]]:
        rating, time = (
            each if each and table.find(each.name) else None for each in (self.columns.rating, self.columns.time)
        )
        log = read_log(table, msgspec.structs.replace(self.columns, rating=rating, time=time))
        item = places_among(log.item.values, pl.Series(self.items), self.columns.item)
        is_known, findings = item != NONE, log.findings
        if len(unknown := log.item.values.filter(~is_known).unique().sort()):
            message = (
                f"The model does not know {words.count(len(unknown), 'item')}, whose events were left out: "
                f"{words.listed(unknown.head(4).to_list(), 4, len(unknown))}. Run recommend with them in --items."
            )
            findings.append(Finding("unseen-category", message, (self.columns.item.name,)))
        ratings = None
        if held.rating is not None and self.ratings:
            unrated = np.full(len(item), max(self.ratings.mean, held.liked_from))
            ratings = np.append(held.rating, (unrated if log.rating is None else log.rating)[is_known])
        merged = gather(
            (held.users, held.items),
            np.append(held.user, places_among(log.user.values, named, self.columns.user)[is_known]),
            np.append(held.item, item[is_known]),
            np.append(-1.0 - held.age, np.unique(log.time, return_inverse=True)[1][is_known]),
            ratings,
        )
        return msgspec.structs.replace(merged, liked_from=held.liked_from), findings

    def lists(self, histories: Histories, users: pl.Series) -> tuple[Rows, Counter[str]]:
        """A row a recommendation, and how many lists each item heads."""
        links = sparse_rows(self.link_weights, self.link_targets, self.link_counts, len(self.items))
        popularity = self.histories.popularity()
        best = best_items(histories, links, popularity, min(self.top, len(self.items)))
        user, rank = np.nonzero(best != NONE)
        item, shown = best[user, rank], pl.Series(self.titles or self.items)
        added = {"title": shown.gather(item)} if self.titles else {}
        added["rank"] = pl.Series(rank + 1)
        added["reason"] = self._reasons(causes(histories, links, user, item), item, popularity)
        if self.ratings:
            added["predicted_rating"] = pl.Series(self.ratings.predicted(histories, user, item))
        own = [self.columns.user.name, self.columns.item.name]
        names = unique_names([*own, *(f"payoff_{name}" if name in map(str.casefold, own) else name for name in added)])
        cells = [_whole_numbers(users).gather(user), _whole_numbers(pl.Series(self.items)).gather(item)]
        frame = pl.DataFrame(dict(zip(names, [*cells, *added.values()], strict=True)))
        return Rows(frame), Counter(shown.gather(item[rank == 0]).to_list())

    def _reasons(self, cause: Ints, item: Ints, popularity: Ints) -> pl.Series:
        verb, shown = "liked" if self.ratings else "bought", pl.Series(self.titles or self.items)
        counts, count = np.unique(popularity, return_inverse=True)
        # In one list of sentences, so that each is written once however many users get it.
        sentences = pl.concat(
            [
                f"because you {verb} " + shown,
                "new, and like " + shown + f", which you {verb}",
                pl.Series([f"popular: {words.count(each, 'user')} {verb} it" for each in counts.tolist()]),
            ]
        )
        is_new = np.bincount(self.histories.item, minlength=len(shown))[item] == 0
        return sentences.gather(np.where(cause == NONE, 2 * len(shown) + count[item], is_new * len(shown) + cause))

    def in_words(self, rows: int, labels: Counter[str]) -> str:
        first, count = labels.most_common(1)[0]
        return (
            f"Recommended up to {words.count(self.top, 'item')} to each of {words.count(labels.total(), 'user')}. "
            f"{first} heads the most lists, {count:,}."
        )

    def check(self) -> None:
        held, items, columns = self.histories, len(self.items), self.columns
        require(1 <= self.top <= MOST_TOP, "its lists have an impossible length")
        require(items and self.users and (held.users, held.items) == (len(self.users), items), "its counts differ")
        require(self.titles is None or len(self.titles) == items, "its titles do not fit its items")
        require({columns.user.kind, columns.item.kind} <= {"id", "category"}, "its users or items are not labels")
        require(not columns.user.order and not columns.item.order, "its users or items are not labels")
        for column in filter(None, (columns.rating, columns.time)):
            require(column.kind in ("number", "date"), "its times or ratings are not numbers")
        require_places(held.user, held.users, "user")
        require_places(held.item, items, "item")
        require_places(held.age, items, "moment")
        events = {each.shape for each in (held.user, held.item, held.age, held.rating) if each is not None}
        require(len(events) == 1 and (held.user[1:] >= held.user[:-1]).all(), "its histories are out of order")
        require_places(self.link_targets, items, "item")
        require_places(self.link_counts, items + 1, "link")
        fits = self.link_weights.shape == self.link_targets.shape == (self.link_counts.sum(),)
        require(fits and len(self.link_counts) == items, "its links do not fit its items")
        require(self.link_weights.dtype == np.float32, "its links are of the wrong type")
        require((self.ratings is None) == (held.rating is None) == (columns.rating is None), "it lacks its ratings")
        if self.ratings:
            terms = self.ratings.item_terms
            fits = terms.ndim == 2 and len(terms) == items and terms.shape[1] <= MOST_FACTORS
            require(fits and self.ratings.spread > 0, "its factors do not fit its items")


def _whole_numbers(labels: pl.Series) -> pl.Series:
    """As numbers where nothing is lost, so that they join to the user's own frame."""
    numbers = labels.cast(pl.Int64, strict=False)
    return numbers if numbers.cast(pl.String).equals(labels) else labels
