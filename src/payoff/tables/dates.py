"""Dates as people and spreadsheets write them, read as days since 1970 (UTC where an offset is given)."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import polars as pl

from payoff.tables.column import looked_up

SECONDS_A_DAY = 86_400
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# What a cell must resemble before its column is worth parsing.
LIKE_DATE = re.compile(
    r"(?is)(?=\s*((19|20)\d{6}\s*$|(\w+,? )?\w{1,9}([-/.]|\.? )\w{1,9}))(?=.{0,99}?\d\d)"
    rf".{{0,99}}?(\d[-/.]\d|\d{{8}}|{'|'.join(_MONTHS)})"
)
_MONTH_NAME = (
    "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DATE_AND_TIME = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<date>.+?)"
    r"(?:[t ,]+(?<hour>\d{1,2}):(?<minute>\d{2})(?::(?<second>\d{2}(?:\.\d+)?))?\s*(?<half>[ap]m)?"
    r"\s*(?:z|utc|gmt)?(?:(?<zone_sign>[-+])(?<zone_hour>\d{2}):?(?<zone_minute>\d{2})?)?)?$"
)
_PLAIN_DAY = "^[12][0-9]{3}-[0-9]{2}-[0-9]{2}"
_YEAR, _SHORT, _ANY_YEAR = r"([12]\d{3})", r"(\d{1,2})", r"([12]\d{3}|\d{2})"
_GAP = r"[-/., ]+"
# Each layout is a pattern and the order of its groups.
_CLEAR_LAYOUTS = (
    (f"{_YEAR}[-/.]{_SHORT}[-/.]{_SHORT}", "ymd"),
    (r"((?:19|20)\d{2})(\d{2})(\d{2})", "ymd"),
    (f"{_SHORT}(?:st|nd|rd|th)?[-/., ]*{_MONTH_NAME}[-/., ]*{_ANY_YEAR}", "dmy"),
    (f"{_MONTH_NAME}{_GAP}{_SHORT}(?:st|nd|rd|th)?{_GAP}{_ANY_YEAR}", "mdy"),
    (f"{_YEAR}{_GAP}{_MONTH_NAME}{_GAP}{_SHORT}", "ymd"),
    (f"{_MONTH_NAME}{_GAP}{_ANY_YEAR}", "my"),
    (f"{_YEAR}{_GAP}{_MONTH_NAME}", "ym"),
    (rf"{_YEAR}[-/](\d{{2}})", "ym"),
    (f"{_SHORT}[-/]{_YEAR}", "my"),
)
_OPEN_LAYOUT = f"{_SHORT}[-/.]{_SHORT}[-/.]{_ANY_YEAR}"
# Fixed, so that a saved model reads a two-digit year the same way for ever.
_FIRST_YEAR_OF_LAST_CENTURY = 45
# Fewer dates could fall in early January by chance.
_FEWEST_MONTHS = 6
_SERIAL_OF_1970 = 25_569
# 1954 to 2064.
LIKELY_SERIALS = (20_000, 60_000)


@dataclass(frozen=True)
class SpeltDates:
    """The cells of a column, read with the day first (True) and with the month first (False)."""

    by_order: dict[bool, pl.Series]

    def evident_order(self) -> bool | None:
        if self.by_order[True].equals(self.by_order[False]):
            return None
        day_first, month_first = (self.by_order[order].null_count() for order in (True, False))
        return self._monthly_order() if day_first == month_first else day_first < month_first

    def _monthly_order(self) -> bool | None:
        """The order that gives the firsts of months, where the other gives only early January, year after year."""
        read = {order: _dates(days).drop_nulls().unique() for order, days in self.by_order.items()}
        if len(read[True]) < _FEWEST_MONTHS or read[True].dt.year().n_unique() < 2:
            return None
        firsts = [order for order, dates in read.items() if (dates.dt.day() == 1).all()]
        return firsts[0] if len(firsts) == 1 else None

    def depends_on_order(self) -> pl.Series:
        return (self.by_order[True] != self.by_order[False]).fill_null(False)

    def likelier_order(self) -> bool:
        """The first of each month is likelier than the first twelve days of each January."""
        return len(_dates(self.by_order[True]).dt.day().unique().drop_nulls()) == 1


def spell_dates(cells: pl.Series) -> SpeltDates:
    if _all_spelt(cells, _PLAIN_DAY + "$"):
        days = cells.str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64)
        return SpeltDates({True: days, False: days})
    parts = cells.str.strip_chars().str.to_lowercase().str.extract_groups(_DATE_AND_TIME).struct.unnest()
    # A million time stamps fall on a few thousand days.
    dates = parts["date"].drop_nulls().unique()
    either_way = {order: _read_layout(dates, _OPEN_LAYOUT, order) for order in ("dmy", "mdy")}
    clear = either_way["dmy"].clear(len(dates))
    for layout in _CLEAR_LAYOUTS:
        if (clear.is_null() & either_way["dmy"].is_null() & either_way["mdy"].is_null()).any():
            clear = clear.fill_null(_read_layout(dates, *layout))
    time_of_day = parts.select(_seconds_into_day() / SECONDS_A_DAY).to_series()

    def read(order: str) -> pl.Series:
        return looked_up(parts["date"], dates, clear.fill_null(either_way[order])) + time_of_day

    return SpeltDates({True: read("dmy"), False: read("mdy")})


def _read_layout(dates: pl.Series, pattern: str, order: str) -> pl.Series:
    groups = dates.str.extract_groups(f"^{pattern}$").struct.rename_fields(list(order)).struct.unnest()
    year = pl.col("y").cast(pl.Int32, strict=False)
    century = pl.when(year >= 100).then(0).when(year >= _FIRST_YEAR_OF_LAST_CENTURY).then(1900).otherwise(2000)
    day = pl.col("d") if "d" in order else pl.lit("1")
    written = pl.format("{}-{}-{}", year + century, month_number(pl.col("m")), day)
    return groups.select(written.str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64)).to_series()


def month_number(month: pl.Expr) -> pl.Expr:
    """1 to 12 from a month's English name or its digits."""
    digits = month.str.to_lowercase().str.head(3).replace(_MONTHS, [str(n) for n in range(1, 13)])
    return digits.cast(pl.Int32, strict=False)


def _seconds_into_day() -> pl.Expr:
    def part(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64, strict=False).fill_null(0)

    afternoon = (pl.col("half") == "pm").cast(pl.Float64) * 12
    hour = pl.when(pl.col("half").is_null()).then(part("hour")).otherwise(part("hour") % 12 + afternoon)
    east = pl.when(pl.col("zone_sign") == "-").then(-1).otherwise(1)
    offset = east * (part("zone_hour") * 3600 + part("zone_minute") * 60)
    return hour * 3600 + part("minute") * 60 + part("second") - offset


def plain_moments(cells: pl.Series) -> pl.Series | None:
    """The quick way, for a column of time stamps that are all spelt as a database would."""
    for gap, end in ((" ", ""), ("T", ""), ("T", "Z")):
        if _all_spelt(cells, rf"{_PLAIN_DAY}{gap}[0-9:]{{8}}(\.[0-9]+)?{end}$"):
            fraction = "%.f" if cells.str.contains(".", literal=True).any() else ""
            layout = f"%Y-%m-%d{gap}%H:%M:%S{fraction}{end}"
            return native_days(cells.str.to_datetime(layout, time_unit="ms", strict=False, cache=False))
    return None


def _all_spelt(cells: pl.Series, pattern: str) -> bool:
    is_likely = all(re.match(pattern, cell) for cell in cells.head(20).to_list() if cell)
    return is_likely and cells.str.contains(pattern).all()


def native_days(dates: pl.Series) -> pl.Series:
    return dates.dt.epoch("ms") / (1000 * SECONDS_A_DAY)


def serial_days(numbers: pl.Series) -> pl.Series:
    """A spreadsheet's day numbers, for the years 1927 to 2119."""
    return (numbers - _SERIAL_OF_1970).set(~numbers.is_between(10_000, 80_000).fill_null(False), None)


def _dates(days: pl.Series) -> pl.Series:
    return days.floor().cast(pl.Int32).cast(pl.Date)


def written_date(days: float) -> str:
    return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(days=days)).date().isoformat()
