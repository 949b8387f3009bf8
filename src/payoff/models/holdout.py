"""Leave a random share of the chosen rows alone, so that a campaign's real profit can be measured afterwards."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.models.encoder import Encoder
from payoff.models.prospects import tie_breaker
from payoff.tables.column import Column
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table

# Seeds are under this, so the draws owe nothing to those that break ties at a limit.
_OWN_SEEDS = 2**32
NOBODY_CHOSEN = "--holdout draws from the chosen rows, and with no money or limit none are chosen."


def read_holdout(given: float | str | None) -> float:
    """The share to hold out; 0 for none."""
    if given is None:
        return 0
    share = typed_number(given, "--holdout")
    if not 0 <= share < 1:
        raise InputError(f"--holdout is a share under 100% of the chosen rows, such as 10%, not {given}.")
    return share


def held_out_in_words(held: int) -> str:
    return f"Another {held:,} would qualify, and are held out as a control group: leave them alone." if held else ""


@dataclass(frozen=True)
class Holdout:
    """The chosen rows, split into those to act on and the control group."""

    share: float
    treated: Mask
    control: Mask
    # The column that was hashed, if there is one.
    identifier: str | None = None

    def marked(self, added: pl.DataFrame) -> pl.DataFrame:
        """A control row has `act` 0, so that a list filtered on `act` never reaches it."""
        if not self.share:
            return added
        arm = pl.Series([None, "treated", "control"]).gather(self.treated + 2 * self.control)
        return added.with_columns(act=pl.Series(self.treated.astype(np.int64)), arm=arm)

    def sentence(self) -> str:
        return held_out_in_words(int(self.control.sum()))

    def findings(self) -> list[Finding]:
        if not self.share:
            return []
        message = (
            f"Each chosen row had a {words.percent(self.share)} chance of being held out. Those rows have arm = "
            "control and act = 0, and add nothing to the count, the spend or the profit. "
        )
        if self.identifier is None:
            message += "Joining their outcomes later will need an identifier: learn with --id, and keep that column."
            return [Finding("holdout", message)]
        message += (
            "Once the outcomes are in, run `payoff experiment rows.csv --treatment arm --control control "
            f"--outcomes RESULTS.csv {words.flag('id', self.identifier)} --target COL`."
        )
        return [Finding("holdout", message, (self.identifier,), routine=True)]


def hold_out(chosen: Mask, share: float, table: Table, encoder: Encoder, identifier: str | None, seed: int) -> Holdout:
    """By a hash of the identifier, so that a customer falls in the same arm on every row and in any batch."""
    control = np.zeros(len(chosen), bool)
    identifier = identifier and table.find(identifier)
    if share:
        rows = np.flatnonzero(chosen)
        control[rows] = _draws(table, rows, encoder, identifier, seed) < share
    return Holdout(share, chosen & ~control, control, identifier)


def _draws(table: Table, rows: Ints, encoder: Encoder, identifier: str | None, seed: int) -> Floats:
    draws = np.full(len(rows), np.nan)
    if identifier is not None:
        names = table.typed_as(Column(identifier, "id")).values.gather(rows)
        digests = (blake2b(f"holdout:{seed}:{name}".encode(), digest_size=8).digest() for name in names.drop_nulls())
        draws[names.is_not_null().to_numpy()] = (np.frombuffer(b"".join(digests), "<u8") >> 11) / 2**53
    if (unnamed := np.isnan(draws)).any():
        draws[unnamed] = tie_breaker(table, encoder.encode(table), None, seed + _OWN_SEEDS)(rows[unnamed])
    return draws
