"""Answers for a request's rows, from the same model code as `score`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Mask
from payoff.deploy.service.rows import Refusal, Row, renamed, table_of
from payoff.models.encoder import Lookup
from payoff.models.limits import Limits, TieBreaker
from payoff.models.model import Model
from payoff.models.reasons.contributions import Explainer
from payoff.models.reasons.wording import reason_columns
from payoff.models.uplift import UpliftModel
from payoff.tables.column import Column
from payoff.tables.table import Table

_UNUSABLE = "An amount is blank, infinite or negative, so the row is not acted on and its expected value is given as 0."


@dataclass(frozen=True)
class Scorer:
    model: Model | UpliftModel

    @cached_property
    def inputs(self) -> list[Column]:
        """What a row must hold. A derived column is worked out from its makings."""
        model = self.model
        makings = [column for derivation in model.derivations for column in derivation.columns]
        derived, columns = {derivation.name for derivation in model.derivations}, dict[str, Column]()
        for column in (*model.encoder.columns, *model.money_columns, *makings):
            if column.name not in derived:
                columns.setdefault(column.name, column)
        return list(columns.values())

    @cached_property
    def _explainer(self) -> Explainer | None:
        return Explainer(self.model) if isinstance(self.model, Model) else None

    @property
    def gives_reasons(self) -> bool:
        return isinstance(self.model, Model)

    @property
    def action(self) -> str:
        model = self.model
        return model.action if isinstance(model, UpliftModel) else model.policy.action if model.policy else ""

    def answers(self, rows: list[Row], reasons: int = 0) -> list[Row]:
        if reasons and not self.gives_reasons:
            raise Refusal("An uplift model gives no reasons for a row. Drop reasons.", "query", "reasons")
        identifier = self.model.identifier
        rows = renamed(rows, [column.name for column in self.inputs], identifier)
        answers: dict[int, Row] = {}
        # Ties break by the identifier where there is one, so rows without it must not borrow a blank one.
        labels: list[list[Column]] = [[], [Column(identifier, "id")]] if identifier else [[]]
        for label in labels:
            if some := {place: row for place, row in enumerate(rows) if (identifier in row) == bool(label)}:
                table = self.model.prepared(table_of(some, [*label, *self.inputs]))
                for (place, row), answer in zip(some.items(), self._scored(table, reasons), strict=True):
                    answers[place] = {column.name: row[column.name] for column in label} | answer
        return [answers[place] for place in range(len(rows))]

    def _scored(self, table: Table, reasons: int) -> list[Row]:
        added, usable = self._columns(table)
        if reasons and isinstance(self.model, Model):
            added = added.hstack(reason_columns(self.model, table, reasons, explainer=self._explainer))
        derived = [table.stored[each.name] for each in table.derivations if each.name not in added.columns]
        answers = (pl.DataFrame(derived).hstack(added) if derived else added).to_dicts()
        unusable = [(int(row), _UNUSABLE) for row in np.flatnonzero(~usable)]
        for row, note in self._unknown_values(table) + unusable:
            answers[row].setdefault("notes", []).append(note)
        return answers

    def _columns(self, table: Table) -> tuple[pl.DataFrame, Mask]:
        model = self.model
        if isinstance(model, UpliftModel):
            offers = model.offers(table)
            offers = replace(offers, ties=_each_alone(offers.ties))
            return model.row_columns(offers, *model.rule.chosen(offers)), offers.eligible
        if model.policy is None:
            return model.predictions(table), table.sound_rows()
        prospects = model.prospects(table)
        prospects = replace(prospects, ties=_each_alone(prospects.ties))
        return prospects.columns(model.policy.chosen(prospects, Limits())), prospects.payoffs.usable

    def _unknown_values(self, table: Table) -> list[tuple[int, str]]:
        notes, columns = [], {column.name: column for column in self.model.encoder.columns}
        for block in self.model.encoder.blocks:
            column = columns[block.column]
            if isinstance(block, Lookup):
                unknown = block.places(table.typed_as(column)) > len(block.levels)
            elif column.order:
                unknown = table.typed_as(column).blanks() & table.stored[column.name].is_not_null().to_numpy()
            else:
                continue
            for row in unknown.nonzero()[0].tolist():
                value = words.shortened(table.stored[column.name][row])
                notes.append((row, f'{column.name} is "{value}", which the model does not know. Scored as unknown.'))
        return notes


def _each_alone(ties: TieBreaker) -> TieBreaker:
    """In a file, rows that cannot be told apart get different draws. Here each gets the one it would get alone."""
    return lambda rows: np.array([ties(row)[0] for row in rows[:, None]])
