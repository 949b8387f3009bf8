"""What every model without a target offers to `score` and to the model file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.findings import Finding
from payoff.tables.column import Derivation
from payoff.tables.deriving import derive_again
from payoff.tables.table import Table
from payoff.tables.write import Rows


@dataclass(frozen=True)
class Applied:
    rows: Rows
    findings: Sequence[Finding] = ()
    # What `score` charts: how many rows got each label or, where there are none, a number for each row.
    labels: Counter[str] = field(default_factory=Counter)
    values: Floats = field(default_factory=lambda: np.zeros(0))


class PatternModel(msgspec.Struct, frozen=True, kw_only=True):
    # The command that makes it, which is also its kind in the model file.
    command: ClassVar[str]
    # What its labels or values are, as in "Rows by cluster".
    noun: ClassVar[str]
    # False where a row's answer depends on other rows, so that a table cannot be scored in pieces.
    is_row_by_row: ClassVar[bool] = True

    derivations: tuple[Derivation, ...] = ()
    seed: int = 0

    def prepared(self, table: Table) -> Table:
        """The table with the derived columns that the model reads. `applied` expects this."""
        return derive_again(table, self.derivations)

    def applied(self, table: Table) -> Applied:
        raise NotImplementedError

    def in_words(self, rows: int, labels: Counter[str]) -> str:
        """The headline for this many scored rows."""
        raise NotImplementedError

    def check(self) -> None:
        """Raises ValueError unless the parts of a loaded model fit together."""
        raise NotImplementedError
