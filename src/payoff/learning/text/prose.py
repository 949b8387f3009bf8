"""Tell sentences from names and addresses, which are long and varied too but only identify people."""

from payoff.learning.text.languages import guess_language, stop_words_of
from payoff.tables.column import Field
from payoff.tables.identifiers import name_words
from payoff.tables.kinds import SENTENCES, glance

_PERSONAL = {"name", "names", "fullname", "address", "addresses", "addr", "street"}
_MOST_WORDS = 15


def holds_names(field: Field) -> bool:
    """Never so for a column that the user called text."""
    if field.why != SENTENCES:
        return False
    sample = glance(field.values)
    used = sample.str.head(1000).str.extract_all(r"[\w']+").explode().drop_nulls()
    if len(used) > _MOST_WORDS * len(sample):
        return False
    if not _PERSONAL.isdisjoint([word for word in name_words(field.name) if word != "line"][-1:]):
        return True
    small = used.str.to_lowercase().is_in(stop_words_of(guess_language(sample)))
    capitals = used.filter(~small).str.contains(r"^[\p{Lu}\d]")
    is_titled, is_numbered = capitals.sum() > 0.8 * len(capitals), sample.str.contains(r"\d").sum() > 0.9 * len(sample)
    # Names have a "de" or a "van", but far fewer small words than sentences, even sentences in capitals.
    return bool((is_titled and small.sum() < 0.2 * len(used)) or (is_numbered and small.sum() < 0.03 * len(used)))
