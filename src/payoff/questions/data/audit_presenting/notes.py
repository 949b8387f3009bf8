"""What an audit found, in words, worst first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from payoff import words
from payoff.findings import Finding
from payoff.learning.roles import role_findings
from payoff.learning.target import FEWEST_OF_A_CLASS
from payoff.measures.bins import written_value
from payoff.methods.auditing.examination import Audit
from payoff.methods.auditing.outcome import Outcome
from payoff.methods.auditing.overlaps import MOST_COMPARED
from payoff.methods.auditing.profiles import Profile
from payoff.methods.auditing.relations import Outcomes

# Findings of reading and of the target, which are not listed, go where the star is.
_WORST_FIRST = (
    *("leak", "suspected-leak", "missing-column", "drift", "*", "no-signal", "duplicate-rows", "repeated-id"),
    *("blank-code", "outliers", "many-blanks", "blank-predicts", "redundant-columns", "blanks-together"),
)
_MOST_OF_A_CODE = 3
_MANY_BLANKS, _NEARLY_CONSTANT = 0.3, 0.99
SKEWED = 2
# What the findings of one code say together, past the first few.
_AND_MORE = {
    "blank-code": "Codes that may stand for blanks are also in {}.",
    "outliers": "Values far from all the rest are also in {}.",
    "blank-predicts": "Being blank also predicts in {}.",
    "redundant-columns": "More columns repeat one another: {}.",
    "blanks-together": "More columns are blank together: {}.",
    "repeated-id": "A few values also repeat in {}.",
}


def audit_findings(audit: Audit) -> list[Finding]:
    found = [
        *audit.table.all_findings(),
        *role_findings(audit.roles),
        *_row_findings(audit),
        *(finding for profile in audit.profiles.values() for finding in _column_findings(audit, profile)),
        *_column_lists(audit),
        *_overlap_findings(audit),
        *(_outcome_findings(audit, audit.outcome) if audit.outcome else ()),
        *_shift_findings(audit),
    ]
    rank = {code: place for place, code in enumerate(_WORST_FIRST)}
    return sorted(_condensed(found), key=lambda finding: (finding.routine, rank.get(finding.code, rank["*"])))


def _condensed(findings: Sequence[Finding]) -> Iterator[Finding]:
    """A wide table must not bury its worst fault under fifty of a lesser kind."""
    yield from (finding for finding in findings if finding.code not in _AND_MORE)
    for code, sentence in _AND_MORE.items():
        alike = [finding for finding in findings if finding.code == code]
        shown = len(alike) if len(alike) <= _MOST_OF_A_CODE + 1 else _MOST_OF_A_CODE
        yield from alike[:shown]
        if rest := alike[shown:]:
            names = tuple(name for finding in rest for name in finding.columns)
            yield Finding(code, sentence.format(words.listed(names, 12)), names, all(each.routine for each in rest))


def _row_findings(audit: Audit) -> Iterator[Finding]:
    table = audit.table
    for rows, apart in ((audit.duplicates, False), (audit.renumbered, True)):
        if len(rows):
            by_chance = audit.could_be_chance(len(rows), apart_from_ids=apart)
            is_routine = by_chance or (apart and len(rows) < len(table) / 100)
            verdict = "Different cases may be this alike by chance." if is_routine else "Check for double counting."
            message = (
                f"{words.count(len(rows), 'row')} ({words.percent(len(rows) / len(table))}) "
                f"{'repeats' if len(rows) == 1 else 'repeat'} an earlier row "
                f"{'in all but the identifier' if apart else 'exactly'}: {table.locate(rows)}. {verdict}"
            )
            yield Finding("duplicate-rows", message, routine=is_routine)


def _column_findings(audit: Audit, profile: Profile) -> Iterator[Finding]:
    name, field = profile.name, audit.table.typed(profile.name)
    filled = len(audit.table) - profile.blanks
    if audit.roles[name].name == "id" and len(audit.duplicates) < filled - profile.distinct <= filled / 10:
        repeats = words.count(filled - profile.distinct, "row")
        yield Finding("repeated-id", f"{name} looks like a key, but an earlier value recurs in {repeats}.", (name,))
    if field.is_numeric and (codes := profile.blank_codes):
        held = words.listed([f"{code} in {words.count(rows, 'row')}" for code, rows in codes.items()])
        flags = " ".join(words.flag("missing", code) for code in codes)
        message = f"{name} is {held}, which may be a code for a blank. If it is so in every column, pass {flags}."
        yield Finding("blank-code", message, (name,))
    if len(far := profile.far_values) and profile.spread:
        furthest = far[np.abs(far - profile.spread.box.median).argmax()]
        message = (
            f"{name} has {words.count(len(far), 'value')} far from all the rest, out to "
            f"{written_value(field, furthest)} against a median of {written_value(field, profile.spread.box.median)}. "
            "Nothing was removed."
        )
        yield Finding("outliers", message, (name,))


def _column_lists(audit: Audit) -> Iterator[Finding]:
    rows, profiles = len(audit.table), audit.profiles.values()
    if sparse := sorted((p for p in profiles if _MANY_BLANKS * rows <= p.blanks < rows), key=lambda p: -p.blanks):
        shares = words.listed([f"{each.name} ({words.percent(each.blanks / rows)})" for each in sparse], 8)
        yield Finding("many-blanks", f"Often blank: {shares}.", tuple(each.name for each in sparse))
    # A category's "unknown" is learned as one more level, and does no harm; a number's 999 bends every mean.
    if marked := [each for each in profiles if each.blank_codes and not each.spread]:
        codes = words.listed([f'"{code}"' for code in sorted({code for each in marked for code in each.blank_codes})])
        names = tuple(each.name for each in marked)
        message = (
            f"In {words.listed(names, 12)}, {codes} may mean blank, and counted as a value. --missing changes that."
        )
        yield Finding("blank-level", message, names, routine=True)
    if flat := tuple(each.name for each in profiles if each.distinct > 1 and each.top_share >= _NEARLY_CONSTANT):
        message = f"One value fills 99% or more of {words.listed(flat, 12)}."
        yield Finding("nearly-constant", message, flat, routine=True)
    if skewed := tuple(each.name for each in profiles if is_skewed(each)):
        message = f"A long tail pulls the mean away from the typical row in {words.listed(skewed, 12)}."
        yield Finding("skew", message, skewed, routine=True)


def is_skewed(profile: Profile) -> bool:
    return profile.spread is not None and not profile.common and abs(profile.spread.skew) >= SKEWED


def _overlap_findings(audit: Audit) -> Iterator[Finding]:
    for cluster in audit.redundant:
        same = "the same" if cluster.strength > 1 - 1e-9 else "nearly the same"
        message = f"{words.listed(cluster.columns)} say {same} thing. One of them may be enough."
        yield Finding("redundant-columns", message, cluster.columns)
    for cluster in audit.blank_together:
        same = "the same" if cluster.strength > 1 - 1e-9 else "mostly the same"
        message = f"{words.listed(cluster.columns)} are blank in {same} rows, so they probably share a cause."
        yield Finding("blanks-together", message, cluster.columns, routine=True)
    if len(audit.table.names) > MOST_COMPARED:
        message = f"Only the first {MOST_COMPARED:,} columns were compared with one another."
        yield Finding("not-checked", message, routine=True)


def _outcome_findings(audit: Audit, outcome: Outcome) -> Iterator[Finding]:
    target, name = outcome.target, outcome.target.column
    yield from target.findings
    yield from (suspect.finding(of="a simple model's skill") for suspect in outcome.suspects)
    if unknown := len(audit.table) - len(outcome.history):
        message = f"What is said of {name} leaves out {words.count(unknown, 'row')} with no usable outcome or weight."
        yield Finding("blank-target", message, (name,))
    if rare := [
        f"{label} ({n})" for label, n in zip(target.labels, outcome.counts, strict=False) if n < FEWEST_OF_A_CLASS
    ]:
        message = f"{name} has fewer than {FEWEST_OF_A_CLASS} rows of {words.listed(rare)}: too few to learn from."
        yield Finding("rare-class", message, (name,))
    usable = [relation for relation in outcome.relations if audit.roles[relation.name].name == "predictor"]
    if usable and not any(relation.beats_chance for relation in usable):
        message = f"No predictor alone says more about {name} than chance would. Several together still might."
        yield Finding("no-signal", message)
    for relation in usable:
        if relation.by_blank:
            message = f"A blank {relation.name} itself predicts: {_blank_contrast(outcome, relation.by_blank)}."
            yield Finding("blank-predicts", message, (relation.name,))


def _blank_contrast(outcome: Outcome, by_blank: Outcomes) -> str:
    target, (filled, blank) = outcome.target, by_blank.values
    if target.kind == "number":
        return f"{target.column} averages {words.rounded(blank[0])} there, and {words.rounded(filled[0])} elsewhere"
    at = 1 if target.kind == "two classes" else int(np.abs(blank - filled).argmax())
    return (
        f"{target.column} is {target.labels[at]} in {words.percent(blank[at])} of those rows, "
        f"and in {words.percent(filled[at])} of the rest"
    )


def _shift_findings(audit: Audit) -> Iterator[Finding]:
    if audit.shift is None or audit.other is None:
        return
    yield from audit.shift.findings
    for finding in audit.other.all_findings():
        is_placed = audit.other.name in finding.message
        yield finding if is_placed else replace(finding, message=f"{audit.other.name}: {finding.message}")
    if absent := audit.shift.absent:
        message = f"{audit.other.name} lacks {words.listed(absent, 12)}. What it lacks cannot be used to decide on it."
        yield Finding("missing-column", message, tuple(absent))
