"""Tell a column that names its rows from one that measures them."""

import re

import polars as pl

_ID_WORDS = {"id", "key", "uuid", "guid", "ref", "index", "number", "no", "nr", "num", "code"}
_POSTCODES = {"zip", "zipcode", "postcode", "postalcode"}
_CODE_WORDS = {"id", "key", "uuid", "guid", *_POSTCODES}
_ENTITY_WORDS = {
    *("customer", "cust", "client", "account", "acct", "user", "member", "subscriber", "donor", "patient"),
    *("person", "employee", "household", "policy", "visitor", "borrower", "applicant", "student", "email"),
}
_NEARLY_ALL = 0.9
FEWEST_ENTITIES = 20


def name_words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = re.findall(r"[^\W\d_]+", spaced)
    if len(words) == 1 and words[0].removesuffix("id") in _ENTITY_WORDS - {words[0]}:
        return [words[0].removesuffix("id"), "id"]
    return words


def is_named_as_code(name: str) -> bool:
    """`store_id` holds labels even where they are written in digits."""
    return "".join(name_words(name)[-2:]) in _POSTCODES or not _CODE_WORDS.isdisjoint(name_words(name)[-1:])


def is_named_as_date(name: str) -> bool:
    return "date" in name_words(name)


def names_an_entity(name: str, *, is_text: bool) -> bool:
    """`customer_id` and `account no` do; so does `customer`, unless it holds numbers."""
    words = name_words(name)
    rest = [word for word in words if word not in _ID_WORDS]
    marked = is_text or (len(words) > len(rest) and words[-1] in _ID_WORDS)
    return words == ["id"] or (marked and len(rest) == 1 and rest[0] in _ENTITY_WORDS)


def why_identifier(name: str, values: pl.Series, distinct: int) -> str | None:
    """The reason to think that these whole numbers or short texts identify rows, or None."""
    filled = values.count()
    is_text = values.dtype == pl.String
    if distinct >= FEWEST_ENTITIES and names_an_entity(name, is_text=is_text):
        return "its name says whom each row is about"
    if distinct < _NEARLY_ALL * filled or filled < 2:
        return None
    if set(name_words(name)[-1:]) & _ID_WORDS or (is_text and filled >= FEWEST_ENTITIES):
        return "nearly every row has its own value"
    if is_text:
        return None
    ordered = values.drop_nulls().sort()
    low, high = ordered[filled // 20], ordered[-1 - filled // 20]
    if low >= 1e14:
        return "long numbers, nearly all different"
    # Measurements this close together would often coincide; numbers that are handed out do not.
    expected_repeats = (0.9 * filled) ** 2 / (2 * (high - low + 1))
    if expected_repeats >= 8 and filled - distinct <= expected_repeats / 8:
        return "whole numbers that count the rows"
    return None
