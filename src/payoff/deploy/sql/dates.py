"""Dates in SQL, as days since 1970. Plain text functions and arithmetic do it, which are alike in every engine."""

from string import ascii_lowercase, digits

from payoff.deploy.sql.steps import Steps, case
from payoff.models.encoder import Part
from payoff.tables.column import Column

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_GAPS = "-/., "
# From 1 March of the year 0, since a year that starts in March ends with its leap day.
_DAYS_TO_1970 = 719_468


def read_days(steps: Steps, text: str, column: Column) -> str:
    """`text` is trimmed and in lower case."""
    has_weekday = f"SUBSTR({text}, 1, 3) IN ({steps.dialect.literals(_WEEKDAYS)})"
    text = steps.let(case([(has_weekday, f"LTRIM(LTRIM({text}, '{ascii_lowercase}'), ', ')")], text))
    head, clock = _take(steps, text, digits + ascii_lowercase + _GAPS)
    dated = steps.let(case([(f"{clock} LIKE ':%'", f"RTRIM({head}, '{digits}')")], text))
    hour = _number(steps, steps.let(f"SUBSTR({head}, LENGTH({dated}) + 1)"))
    date = steps.let(case([(f"{clock} LIKE ':%'", f"RTRIM({dated}, 't ,')")], text))
    serial = _number(steps, text)
    days = f"{_days(steps, date, column)} + {_seconds(steps, hour, clock)} / 86400e0"
    return steps.real(case([(f"{serial} BETWEEN 10000 AND 80000", f"{serial} - 25569")], days))


def _take(steps: Steps, text: str, characters: str) -> tuple[str, str]:
    """The run of these characters at the start, and the rest."""
    rest = f"LTRIM({text}, '{characters}')"
    return steps.let(f"SUBSTR({text}, 1, LENGTH({text}) - LENGTH({rest}))"), steps.let(rest)


def _number(steps: Steps, text: str) -> str:
    return steps.let(steps.dialect.try_number.format(text))


def _days(steps: Steps, date: str, column: Column) -> str:
    is_packed = f"LENGTH({date}) = 8 AND LTRIM({date}, '{digits}') = ''"
    unpacked = f"SUBSTR({date}, 1, 4) || '-' || SUBSTR({date}, 5, 2) || '-' || SUBSTR({date}, 7)"
    rest, values, is_name, is_long = steps.let(case([(is_packed, unpacked)], date)), [], [], []
    for _ in range(3):
        after = case([(f"LTRIM({rest}, '{digits}') = {rest}", f"LTRIM({rest}, '{ascii_lowercase}')")], _past(rest))
        word = steps.let(f"SUBSTR({rest}, 1, LENGTH({rest}) - LENGTH({after}))")
        named = steps.real(case([(f"'{name}'", n) for n, name in enumerate(_MONTHS, 1)], of=f"SUBSTR({word}, 1, 3)"))
        figures = steps.let(f"RTRIM({word}, 'stndrh')")
        values.append(steps.real(f"COALESCE({named}, {_number(steps, figures)})"))
        is_name.append(f"{named} IS NOT NULL")
        is_long.append(f"LENGTH({word}) = 4 AND {named} IS NULL")
        rest = steps.let(f"LTRIM({after}, '{_GAPS}')")
    first, second, third = values
    day_first = f"{second} <= 12" if column.day_first else f"{first} > 12"
    # The year, month and day under each layout.
    layouts = {
        f"{is_long[0]}": (first, second, f"COALESCE({third}, 1)"),
        f"{third} IS NULL AND ({is_name[0]} OR {is_long[1]})": (second, first, "1"),
        f"{is_name[1]} OR NOT {is_name[0]} AND {day_first}": (third, second, first),
        "1 = 1": (third, first, second),
    }
    year, month, day = (steps.real(case((test, parts[part]) for test, parts in layouts.items())) for part in range(3))
    year = steps.real(case([(f"{year} < 45", f"{year} + 2000"), (f"{year} < 100", f"{year} + 1900")], year))
    start, end = (_first_of(steps, year, this) for this in (month, f"({month} + 1)"))
    is_real = f"{year} BETWEEN 1000 AND 2999 AND {month} BETWEEN 1 AND 12 AND {day} BETWEEN 1 AND {end} - {start}"
    return steps.real(case([(f"{rest} = '' AND {is_real}", f"{start} + {day} - 1")]))


def _past(text: str) -> str:
    """What follows the leading digits, and the "th" of "4th"."""
    rest = f"LTRIM({text}, '{digits}')"
    return case([(f"SUBSTR({rest}, 1, 2) IN ('st', 'nd', 'rd', 'th')", f"SUBSTR({rest}, 3)")], rest)


def _first_of(steps: Steps, year: str, month: str) -> str:
    early = case([(f"{month} <= 2", 1)], 0)
    years, months = steps.real(f"{year} - {early}"), steps.real(f"{month} - 3 + 12 * {early}")
    return steps.real(f"{_days_in(years)} + FLOOR((153 * {months} + 2) / 5) - {_DAYS_TO_1970}")


def _days_in(years: str) -> str:
    return f"(365 * {years} + FLOOR({years} / 4) - FLOOR({years} / 100) + FLOOR({years} / 400))"


def _seconds(steps: Steps, hour: str, clock: str) -> str:
    """`clock` is what follows the hour, such as ":30:15.5 pm +01:00"."""

    def part(text: str) -> str:
        return f"COALESCE({_number(steps, steps.let(text))}, 0)"

    second, rest = _take(steps, steps.let(f"LTRIM(SUBSTR({clock}, 4), ':')"), digits + ".")
    zone = steps.let(f"REPLACE(LTRIM({rest}, ' {ascii_lowercase}'), ':', '')")
    halves = [(f"{rest} LIKE '%pm%' AND {hour} < 12", 12), (f"{rest} LIKE '%am%' AND {hour} = 12", -12)]
    east = case([(f"{zone} LIKE '-%'", -1)], 1)
    return steps.real(
        f"(COALESCE({hour}, 0) + {case(halves, 0)}) * 3600 + {part(f'SUBSTR({clock}, 2, 2)')} * 60 + {part(second)}"
        f" - {east} * ({part(f'SUBSTR({zone}, 2, 2)')} * 3600 + {part(f'SUBSTR({zone}, 4, 2)')} * 60)"
    )


def date_part(steps: Steps, days: str, part: Part) -> str:
    hours = steps.real(f"FLOOR(FLOOR({days} * 86400000 + 0.5) / 3600000)")
    whole = steps.real(f"FLOOR({hours} / 24)")
    if part == "hour":
        return steps.real(f"{hours} - 24 * {whole}")
    if part == "weekday":
        return steps.real(f"{whole} + 4 - 7 * FLOOR(({whole} + 3) / 7)")
    since = steps.real(f"{whole} + {_DAYS_TO_1970}")
    at_most = steps.real(f"FLOOR(({since} + 2) / 365.2425e0)")
    years = steps.real(f"{at_most} - {case([(f'{_days_in(at_most)} > {since}', 1)], 0)}")
    into_year = steps.real(f"{since} - {_days_in(years)}")
    months = steps.real(f"FLOOR((5 * {into_year} + 2) / 153)")
    if part == "day":
        return steps.real(f"{into_year} - FLOOR((153 * {months} + 2) / 5) + 1")
    return steps.real(f"{months} + {case([(f'{months} < 10', 3)], -9)}")
