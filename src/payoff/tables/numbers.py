"""Numbers as people and spreadsheets write them: 1.200,50, $1,200, (300), 12%."""

from dataclasses import dataclass

import polars as pl

from payoff.errors import InputError

_SPELLING = (
    r"^(?<open>\()?\s*(?<sign>[-+])?\s*(?<currency>[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR) )?\s*"
    r"(?<inner>[-+(])?(?<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?<exponent>[eE][-+]?[0-9]+)?"
    r"(?<unit>\s*[%\p{Sc}]| [\p{L}°/]{1,8}\.?)?(?<trailing>-)?\)?$"
)
THOUSANDS_LIKE = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"
_WELL_FORMED = {
    ".": r"^([0-9]*|[1-9][0-9]{0,2}([,' ][0-9]{2,3})*[,' ][0-9]{3})(\.[0-9]*)?$",
    ",": r"^([0-9]*|[1-9][0-9]{0,2}([.' ][0-9]{3})+)(,[0-9]*)?$",
}


@dataclass(frozen=True)
class SpeltNumbers:
    """The cells of a column, read under each decimal mark. A cell that is no number is null."""

    by_mark: dict[str, pl.Series]

    def evident_mark(self) -> str | None:
        """The mark that reads more of the cells, if either does."""
        point, comma = (self.by_mark[mark].null_count() for mark in ".,")
        return None if point == comma else "." if point < comma else ","

    def depends_on_mark(self) -> pl.Series:
        return (self.by_mark["."] != self.by_mark[","]).fill_null(False)


def spell_numbers(cells: pl.Series) -> SpeltNumbers:
    tidy = cells.str.normalize("NFKC").str.replace_many(["\u2212", "\u2013", "\u2019"], ["-", "-", "'"])
    parts = tidy.str.strip_chars().str.extract_groups(_SPELLING).struct.unnest()
    parts = parts.with_columns(unit=pl.coalesce("unit", "currency").str.strip_chars())
    units = parts["unit"].drop_nulls()
    # "6 months" beside "2 years", or dollars beside euros, are not on one scale.
    same_unit = pl.col("unit").is_null() | (pl.col("unit") == (units.mode().min() if len(units) else ""))
    signs = pl.concat_str("open", "sign", "inner", "trailing", ignore_nulls=True)
    sign = pl.when(signs.str.contains("[-(]")).then(-1.0).otherwise(1.0)
    # As an exponent, 12.3% gives exactly the float that 0.123 does.
    exponent = pl.coalesce("exponent", pl.when(pl.col("unit") == "%").then(pl.lit("e-2")), pl.lit(""))

    def read(mark: str) -> pl.Expr:
        digits = pl.col("digits").str.replace_all(f"[^0-9{mark}]", "").str.replace(",", ".", literal=True)
        value = (digits + exponent).cast(pl.Float64, strict=False) * sign
        return pl.when(pl.col("digits").str.contains(_WELL_FORMED[mark]) & same_unit).then(value)

    both = parts.select(point=read("."), comma=read(","))
    return SpeltNumbers({".": both["point"], ",": both["comma"]})


def plain_numbers(cells: pl.Series) -> pl.Series | None:
    """The quick way, for a column in which every cell is spelt as a program would."""
    values = cells.cast(pl.Float64, strict=False)
    return values if values.null_count() == cells.null_count() else None


def typed_number(value: float | str, option: str) -> float:
    """An option's value as a number: 50000, "50,000" or "5%"."""
    spelt = spell_numbers(pl.Series([str(value)]))
    number = spelt.by_mark[spelt.evident_mark() or "."][0]
    if number is None:
        raise InputError(f'{option} needs a number, not "{value}".')
    return number
