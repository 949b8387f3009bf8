"""What was done to each row, from the `act` and `arm` columns that `score` wrote."""

from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Mask
from payoff.errors import InputError
from payoff.methods.monitoring.batch import columns_read
from payoff.models.model import Model
from payoff.tables.categories import category_keys
from payoff.tables.column import Column
from payoff.tables.table import Table

_YES, _NO = ("1", "true", "yes", "y"), ("0", "false", "no", "n")


@dataclass(frozen=True)
class Actions:
    acted: Mask
    # The two sides of a holdout.
    treated: Mask
    control: Mask
    # The rows for which the table says what was done.
    recorded: Mask


def read_actions(table: Table, model: Model) -> Actions:
    own = {table.find(column.name) for column in columns_read(model)} | {table.find(model.outcome.column)}

    def marked(name: str, *sides: tuple[str, ...]) -> list[Mask]:
        if table.find(name) in {None, *own}:
            return [np.zeros(len(table), bool) for _ in sides]
        field = table.typed_as(Column(name, "category"))
        keys = category_keys(field.levels)
        if name == "act" and len(strays := field.levels.filter(~keys.is_in([*_YES, *_NO]))):
            shown = words.listed([f'"{words.shortened(value)}"' for value in strays], 4)
            raise InputError(f"act holds {shown}. Make it 1 for a row that was acted on and 0 for one left alone.")
        return [np.append(keys.is_in(side).to_numpy(), False)[field.codes] for side in sides]

    (yes, no), (treated, control) = marked("act", _YES, _NO), marked("arm", ("treated",), ("control",))
    return Actions(yes | (treated & ~no), treated, control, yes | no | treated | control)
