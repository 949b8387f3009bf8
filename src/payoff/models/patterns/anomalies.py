"""A profile of what is typical, which says how odd any row is and why. It holds summaries, and no rows."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.findings import Finding
from payoff.models.checks import blank_row
from payoff.models.encoder import read_columns
from payoff.models.form_checks import require
from payoff.models.patterns.anomaly_context import CYCLE_LENGTHS, ERAS, Context, Setting
from payoff.models.patterns.anomaly_reasons import Cells, Term, reason
from payoff.models.patterns.anomaly_terms import Category, Number, Pair, Profile, Relation, Tail
from payoff.models.patterns.pattern import Applied, PatternModel
from payoff.tables.column import Column, Field
from payoff.tables.summing import Count, Phrase, counted
from payoff.tables.table import Table
from payoff.tables.write import Rows

NO_REASON = "Nothing stands out"
_ROWS_AT_ONCE = 2**14
_LARGEST = 1e30
# Every row is a little surprising in every column. Only what exceeds this counts in full, or width would drown it.
_ORDINARY, _ORDINARY_WEIGHT = 2.0, 0.7
# One value adds no more than this to the sum. It also stands alone, less what the oddest of a few columns would reach.
_MOST_SUMMED, _HEAD_START = 7.0, 4.0
_PAIR_WEIGHT, _RELATION_WEIGHT = 1.25, 0.85
# One wrong cell breaks many pairs, so they are joined by a norm that is close to their largest.
_PAIR_POWER = 8
# About one in twenty.
_WORTH_SAYING = 3.0


@dataclass(frozen=True)
class Judged:
    scores: Floats
    # For each row, the two terms that surprise most, or -1 where there is little to say.
    causes: Ints
    cells: Cells


class AnomalyModel(PatternModel, frozen=True, kw_only=True):
    command: ClassVar[str] = "anomalies"
    noun: ClassVar[str] = "oddness"

    context: Context
    profiles: tuple[Profile, ...]
    pairs: tuple[Pair, ...]
    relations: tuple[Relation, ...]
    # The median of `odd_values` in the history, and what puts its excess on the scale of the other surprises.
    typical: float
    stretch: float
    # This share of the history scored at least the threshold.
    threshold: float = 0
    share: float = 0

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*(profile.column for profile in self.profiles), *self.context.columns)

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*self.profiles, *self.relations, *self.pairs)

    def judge(self, table: Table) -> Judged:
        fields = read_columns(table, self.columns)
        setting = self.context.setting(fields, len(table))
        values = [values_of(profile, fields[profile.column.name]) for profile in self.profiles]

        def judge_from(start: int) -> tuple[Floats, Ints]:
            rows = slice(start, start + _ROWS_AT_ONCE)
            return self._judge([each[rows] for each in values], setting.take(rows))

        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            scores, causes = zip(*pool.map(judge_from, range(0, len(table), _ROWS_AT_ONCE)), strict=True)
        cells = Cells(table, self.profiles, self.context, fields, values, setting)
        return Judged(np.concatenate(scores), np.concatenate(causes, axis=1), cells)

    def _judge(self, values: list[Floats], setting: Setting) -> tuple[Floats, Ints]:
        alone, bins = zip(
            *(one.judge(each, setting) for one, each in zip(self.profiles, values, strict=True)), strict=True
        )
        binned = [*bins, setting.places("trend")] if self.context.time else list(bins)
        misfits = [_RELATION_WEIGHT * np.maximum(each.surprise(values) - _ORDINARY, 0) for each in self.relations]
        clashes = [_PAIR_WEIGHT * pair.surprise(binned) for pair in self.pairs]
        together = sum(misfits) + sum(each.astype(float) ** _PAIR_POWER for each in clashes) ** (1 / _PAIR_POWER)
        surprises = np.array([*alone, *misfits, *clashes], np.float32)
        # A soft maximum: a row is as odd as all its values, its oddest one or its combinations.
        summed = self.stretch * (odd_values(alone) - self.typical)
        scores = np.logaddexp(np.logaddexp(summed, surprises[: len(alone)].max(axis=0) - _HEAD_START), together)
        least = np.where(scores >= _WORTH_SAYING, _WORTH_SAYING / 2, _WORTH_SAYING)
        causes, rows = np.empty((2, len(scores)), np.int32), np.arange(len(scores))
        for cause in causes:
            best = surprises.argmax(axis=0)
            cause[:] = np.where(surprises[best, rows] >= least, best, -1)
            surprises[best, rows] = 0
        return scores, causes

    def columns_for(self, judged: Judged) -> pl.DataFrame:
        """The new columns: `anomaly` and `reason`."""
        said = []
        for causes in judged.causes:
            order = np.argsort(causes, kind="stable")
            unexplained, *explained = np.split(order, np.searchsorted(causes[order], np.arange(len(self.terms))))
            parts = [
                reason(term, judged.cells, rows) for term, rows in zip(self.terms, explained, strict=True) if len(rows)
            ]
            places = np.empty_like(order)
            places[order] = np.arange(len(order))
            said.append(pl.concat([pl.Series(dtype=pl.String).clear(len(unexplained)), *parts]).gather(places))
        reasons = said[0].fill_null(NO_REASON) + ("; " + said[1]).fill_null("")
        return pl.DataFrame({"anomaly": judged.scores, "reason": reasons})

    def applied(self, table: Table) -> Applied:
        judged = self.judge(table)
        odd = int((judged.scores >= self.threshold).sum())
        labels = Counter({"odd": odd, "ordinary": len(table) - odd})
        return Applied(Rows(self.columns_for(judged), table), self.context_findings(judged), labels)

    def context_findings(self, judged: Judged) -> list[Finding]:
        context, setting, findings = self.context, judged.cells.setting, []
        if context.group and (others := int((setting.groups == len(context.groups)).sum())):
            said: list[Phrase] = [f"{context.group.name} is blank, new or too seldom seen in ", Count(others)]
            said.append(". They are compared with the whole history.")
            findings.append(counted("unseen-category", said, (context.group.name,)))
        if context.time and (later := int((setting.times > context.moments[-1]).sum())):
            said = [f"{context.time.name} is after the end of the history in ", Count(later)]
            said.append(". They are compared with its last level, so run anomalies again once that has moved.")
            findings.append(counted("after-history", said, (context.time.name,), routine=True))
        return findings

    def in_words(self, rows: int, labels: Counter[str]) -> str:
        return (
            f"Scored {words.count(rows, 'row')}. The anomaly is {words.number(self.threshold)} or more in "
            f"{labels['odd']:,} ({words.percent(labels['odd'] / rows)}), "
            f"against {words.percent(self.share)} in the history."
        )

    def check(self) -> None:
        context, heights = self.context, (1, len(self.context.groups) + 1)
        require(self.profiles and 0 <= self.share <= 1 and self.stretch > 0, "its profile is empty")
        require(not context.group or context.group.kind == "category", "its group is not a category")
        require(not context.time or context.time.kind in ("number", "date"), "its time is not a number or date")
        for profile in self.profiles:
            kinds = ("category",) if isinstance(profile, Category) else ("number", "date")
            require(profile.column.kind in kinds, "a profile has no column of its kind")
            if isinstance(profile, Category):
                bins, levels = profile.lookup.values, len(profile.lookup.levels) + 2
                require(bins.shape == (levels, 1) and bins.dtype == np.uint8, "a category's levels and bins differ")
                require(profile.surprises.shape in [(each, levels) for each in heights], "a category lacks a level")
                continue
            _check_tail(profile.tail)
            require(profile.edges.ndim == 1 and profile.size < 256, "a number has too many bins")
            if norm := profile.norm:
                require(norm.spreads.shape == heights[1:] and norm.spreads.min() > 0, "a group has no spread")
                for effect in norm.effects:
                    height, width = effect.values.shape
                    fits = width > 2 if effect.cycle == "trend" else width == CYCLE_LENGTHS[effect.cycle] + 1
                    require(fits and height in heights, "an effect does not fit its groups or its cycle")
        sizes = dict(enumerate([*(profile.size for profile in self.profiles), *([ERAS + 1] if context.time else [])]))
        for pair in self.pairs:
            fits = pair.surprises.shape == (sizes.get(pair.first), sizes.get(pair.second))
            require(fits and pair.first < pair.second, "a pair does not fit its columns")
        numbers = {place for place, profile in enumerate(self.profiles) if isinstance(profile, Number)}
        for relation in self.relations:
            require(
                numbers >= {*relation.places} and relation.weights and relation.step > 0, "a relation lacks a number"
            )
            _check_tail(relation.tail)
        scales = [scale for relation in self.relations for scale in relation.scales]
        scales += [each.norm.scale for each in self.profiles if isinstance(each, Number) and each.norm]
        require(all(each.log_unit is None or each.log_unit > 0 for each in scales), "a logarithm has no unit")
        require(np.isfinite(self.judge(blank_row(self.columns)).scores).all(), "its scores are not finite")


def odd_values(surprises: Sequence[Floats]) -> Floats:
    """Added column by column, so that a row's sum does not depend on the batch that it is in."""
    total = np.zeros(len(surprises[0]))
    for surprise in surprises:
        total += np.minimum(surprise, _MOST_SUMMED) - (1 - _ORDINARY_WEIGHT) * np.minimum(surprise, _ORDINARY)
    return total


def _check_tail(tail: Tail | None) -> None:
    require(tail and min(tail.below, tail.above) > 0 and (np.diff(tail.knots) > 0).all(), "a tail is out of order")


def numbers_of(field: Field) -> Floats:
    values = field.numbers()
    return values.clip(-_LARGEST, _LARGEST) if (abs(values) > _LARGEST).any() else values


def values_of(profile: Profile, field: Field) -> Floats:
    return profile.lookup.places(field) if isinstance(profile, Category) else numbers_of(field)
