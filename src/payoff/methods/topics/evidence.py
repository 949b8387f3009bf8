"""The terms that tell a target's values apart: chosen on half the rows, and measured on the other half."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.learning.entities import LONG_TEXT
from payoff.measures.intervals import Estimate
from payoff.methods.topics.corpus import Corpus
from payoff.tables.column import Column

MOST_VALUES, FEWEST_ROWS = 20, 10
_TERMS_FOR_A_VALUE, _MOST_NUMBERS = 10, 10
_TAIL, _TAIL_IN_CHOOSING, _FALSE_ALARMS = 0.025, 0.001, 0.05


@dataclass(frozen=True)
class Split:
    """Each row's place in `values`, where the rarer values all come after them, and the two halves."""

    target: str
    values: list[str]
    codes: Ints
    choosing: Ints
    measuring: Ints
    copies: int
    unnamed: int


@dataclass(frozen=True)
class Evidence:
    """`share` of the `texts` that use the term have the value, against `base_rate` of all. `lift` is their ratio."""

    value: str
    term: str
    texts: int
    share: float | None
    base_rate: float
    lift: float | None
    low: float
    high: float
    p_value: float

    @property
    def holds(self) -> bool:
        return self.low > 1


def split_rows(corpus: Corpus, target: str, seed: int) -> Split:
    labels = _labels(corpus, target)
    rows = pl.DataFrame({"text": corpus.texts, "label": labels}).with_row_index("row").drop_nulls()
    is_short = pl.col("text").str.len_chars() <= LONG_TEXT
    counted = rows.filter(is_short | pl.struct("text", "label").is_first_distinct())
    sizes = counted.group_by("label").len().sort("len", "label", descending=[True, False])
    values = sizes.filter(pl.col("len") >= FEWEST_ROWS)["label"].head(MOST_VALUES).to_list()
    if not values or len(sizes) < 2:
        raise InputError(
            f"--target needs two values or more, and {FEWEST_ROWS} different texts with one of them, which {target} "
            "lacks. Name another column, or drop --target."
        )
    codes = labels.cast(pl.Enum(values), strict=False).to_physical().cast(pl.Int32).fill_null(len(values)).to_numpy()
    order = random_stream(seed, "evidence").permutation(counted["row"].to_numpy().astype(np.int64))
    order = order[np.argsort(codes[order], kind="stable")]
    return Split(target, values, codes, order[::2], order[1::2], len(rows) - len(counted), len(sizes) - len(values))


def _labels(corpus: Corpus, target: str) -> pl.Series:
    """A quantity is cut at its median."""
    field = corpus.table.typed(target)
    if field.kind != "number" or field.distinct <= _MOST_NUMBERS or field.column.order:
        return corpus.table.typed_as(Column(target, "category")).values
    cut = min(float(np.nanquantile(field.numbers(), 0.5, method="lower")), field.levels[-2])
    names = {True: f"above {words.number(cut, 6)}", False: f"{words.number(cut, 6)} or less"}
    return (field.values > cut).replace_strict(names, default=None, return_dtype=pl.String)


def weigh_evidence(corpus: Corpus, split: Split) -> list[Evidence]:
    """For each value, its terms in the order that they were chosen in, whether or not they then held."""
    from scipy.special import bdtrc

    def users(rows: Ints) -> Ints:
        return np.bincount(corpus.counts[rows].indices, minlength=corpus.counts.shape[1])

    found, halves = [], (split.choosing, split.measuring)
    seen, texts = map(users, halves)
    for code, value in enumerate(split.values):
        own = [half[split.codes[half] == code] for half in halves]
        seen_with, hits = map(users, own)
        leaning = np.flatnonzero((seen_with > 1) & (seen_with * len(split.choosing) > seen * len(own[0])))
        sureness = _least_share(seen_with[leaning], seen[leaning], _TAIL_IN_CHOOSING)
        base = len(own[1]) / len(split.measuring)
        for place in corpus.unrepeated(leaning[np.argsort(-sureness, kind="stable")], _TERMS_FOR_A_VALUE):
            hit, used = int(hits[place]), int(texts[place])
            low, high = (end / base for end in _share_interval(hit, used))
            share, lift = (hit / used, hit / used / base) if used else (None, None)
            p_value = float(bdtrc(hit - 1, used, base)) if hit else 1.0
            found.append(Evidence(value, corpus.spelt(place), used, share, base, lift, low, high, p_value))
    return found


def beyond_luck(found: list[Evidence]) -> list[Evidence]:
    """Some terms hold by luck, so these pass a test that allows for how many were tried."""
    return [each for each in found if each.holds and each.p_value * len(found) < _FALSE_ALARMS]


def of_most_interest(sure: list[Evidence], split: Split) -> str:
    """The rarest value that any term surely tells. Among many values, those far behind the second are passed over."""
    sizes = dict(zip(split.values, np.bincount(split.codes), strict=False))
    told = list(dict.fromkeys(each.value for each in sure))
    return [value for value in told if 4 * sizes[value] >= sizes[told[:2][-1]]][-1]


def agreement(groups: Ints, split: Split) -> tuple[Estimate, Estimate]:
    """How often a row has its group's commonest value, and how often it has the commonest value of all."""
    counts = np.zeros((groups.max() + 1, len(split.values) + 1))
    np.add.at(counts, (groups[split.choosing], split.codes[split.choosing]), 1)
    named, truth = counts[:, :-1], split.codes[split.measuring]

    def right(guesses: Ints) -> Estimate:
        hits = int((guesses == truth).sum())
        return Estimate(hits / len(truth), *_share_interval(hits, len(truth)))

    return right(named.argmax(axis=1)[groups[split.measuring]]), right(named.sum(axis=0).argmax())


def _share_interval(hits: int, tries: int) -> tuple[float, float]:
    return float(_least_share(hits, tries, _TAIL)), 1 - float(_least_share(tries - hits, tries, _TAIL))


def _least_share(hits: Ints | int, tries: Ints | int, tail: float) -> Floats:
    """Clopper and Pearson's exact bound, since many terms have only a handful of texts."""
    from scipy.special import betaincinv

    return np.where(hits > 0, betaincinv(np.maximum(hits, 1), tries - hits + 1, tail), 0)
