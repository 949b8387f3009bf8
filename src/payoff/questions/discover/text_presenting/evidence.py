"""What --target says and shows."""

from dataclasses import asdict
from typing import Any

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.topics.evidence import Evidence, Split, beyond_luck, of_most_interest
from payoff.methods.topics.exploring import Exploration
from payoff.questions.discover.text_presenting.part import Part
from payoff.results.page import Bar, Bars, Block, Prose, Tile, sheet

_IN_TERMINAL, _VALUES_IN_TERMINAL = 5, 6


def evidence_part(found: Exploration, split: Split) -> Part:
    evidence, target, findings = found.evidence, split.target, []
    held, sure = [each for each in evidence if each.holds], beyond_luck(evidence)
    subject = of_most_interest(sure, split) if sure else None
    values = sorted(split.values, key=lambda value: value != subject)
    by_value = {value: own for value in values if (own := [each for each in evidence if each.value == value])}
    if sure:
        leading = [f'"{each.term}"' for each in sure if each.value == subject][:3]
        sentence = f"Texts with {words.listed(leading, joiner='or')} point to {target} = {subject}."
    else:
        sentence = f"No term clearly tells the values of {target} apart."
        message = f"On rows that did not choose them, the terms tell {target} no better than luck might."
        findings.append(Finding("no-signal", message + " Read no meaning into them.", (target,)))
    if split.copies:
        message = f"In weighing evidence, left out {words.count(split.copies, 'row')} that repeat a long text exactly."
        findings.append(Finding("copies", message, routine=True))
    if split.unnamed:
        message = f"No terms were sought for the rarest {words.count(split.unnamed, 'value')} of {target}."
        findings.append(Finding("rare-values", message, (target,), routine=True))
    columns: dict[str, Any] = {
        target: lambda each: words.shortened(each.value, 24),
        "Evidence": lambda each: words.shortened(each.term, 30),
        "Texts": lambda each: f"{each.texts:,}",
        "Lift (95%)": lambda each: f"{_lift(each)} ({each.low:.2f} to {each.high:.2f})" if each.texts else "",
    }
    first = [each for own in [*by_value.values()][:_VALUES_IN_TERMINAL] for each in own[:_IN_TERMINAL]]
    blocks: list[Block] = [_evidence_bars(target, own) for own in by_value.values()]
    return Part(
        f"The terms that tell {target}",
        sentence,
        [sheet("", "", first, columns)] if first else [],
        blocks or [Prose("", [sentence])],
        [Tile("Terms that held", f"{len(held)} of {len(evidence)}", f"on {len(split.measuring):,} other rows")],
        {"evidence_held": Estimate(len(held))},
        {"evidence": [{**asdict(each), "holds": each.holds} for each in evidence]},
        findings=findings,
        intro="A lift of 3 means that texts with the term have the value three times as often as texts at large. "
        "Half the rows chose the terms, and the other half gave these lifts.",
    )


def _lift(evidence: Evidence) -> str:
    return "" if evidence.lift is None else f"{evidence.lift:.2f}"


def _evidence_bars(target: str, own: list[Evidence]) -> Bars:
    bars = [
        Bar(
            words.shortened(each.term),
            each.lift or 0,
            _lift(each),
            words.count(each.texts, "text") + ("" if each.holds else ", may be luck"),
            each.low,
            each.high,
            highlight=each.holds,
        )
        for each in own
    ]
    base = own[0].base_rate
    sentence = f"Each term's lift. {words.percent(base)} of texts have this value, so the most is {1 / base:.2f}."
    return Bars(f"Evidence for {target} = {own[0].value}", sentence, bars)
