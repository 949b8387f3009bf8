"""Ask, in a terminal, for the options that decide was not given."""

import signal
import sys
import webbrowser
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from payoff import words
from payoff.errors import InputError
from payoff.learning.target import Target, read_target
from payoff.measures.profit import CELLS
from payoff.methods.deciding.terms import DecisionOptions, check_sense, decision_target, read_terms
from payoff.options import Reading
from payoff.questions.question import command_line
from payoff.results.terminal import printable
from payoff.tables.categories import is_blank_mark
from payoff.tables.column import Column
from payoff.tables.identifiers import name_words
from payoff.tables.read import read_table
from payoff.tables.table import Table

_Answer = TypeVar("_Answer")
_OUTCOME_WORDS = (
    *("target", "label", "outcome", "class", "churn", "attrition", "left", "leave", "cancel", "default", "fraud"),
    *("respon", "conver", "bought", "buy", "purchase", "renew", "came"),
)
_MOST_OFFERED, _MOST_OUTCOMES = 8, 20


def complete_options(source: str, given: dict[str, Any]) -> dict[str, Any]:
    """The given options and the answers. The whole command is printed, so that next time needs no questions."""
    # Under the handler that Polars installs, Ctrl-C at a prompt would wait for Enter.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    table = read_table(source, cast(Reading, given))
    _say(f"{table.name} has {words.count(len(table), 'row')} and {words.count(len(table.names), 'column')}.")
    options = {**_ask_outcome(table, given.get("positive")), **given}
    target = decision_target(table, cast(DecisionOptions, options))
    # A fault in what was given could not be mended by any answer.
    read_terms(cast(DecisionOptions, {name: given[name] for name in given.keys() - {"cost", "budget"}}), table, target)
    if "action" not in options:
        _say("", "What will you do to the rows that are chosen? One verb, such as Call, Mail or Refuse.")
        options |= _ask("Action [Act on]", lambda verb: {"action": verb} if verb else {})
    if not options.keys() & {"benefit", "value", *CELLS}:
        options |= _ask_stakes(table, target, options)
    _say("", "Next time, this command does the same without the questions:", command_line("decide", (source,), options))
    _say("")
    return options


def offer_report(path: Path) -> None:
    try:
        wanted = _ask("\nOpen the report? [Y/n]", _is_yes)
    except KeyboardInterrupt:
        return
    if wanted and not webbrowser.open(path.resolve().as_uri()):
        _say(f"Found no browser here. The report is {path}")


def _ask_outcome(table: Table, positive: object | None) -> dict[str, Any]:
    likely = _likely_outcomes(table)
    _say("", "Which column holds the outcome that you want to predict?")
    _offer([f"{name} ({words.listed(_values(table, name), joiner='or')})" for name in likely])

    def is_amount(name: str) -> bool:
        return positive is None and table.typed(name).kind == "number" and table.typed(name).distinct > _MOST_OUTCOMES

    def outcome(answer: str) -> str:
        name = table.resolve(_picked(answer, likely, table.names))
        if is_amount(name):
            return name
        values = _values(table, name)
        if len(values) > _MOST_OUTCOMES:
            raise InputError(f"{name} has {len(values):,} values. Choose a column of amounts, or of a few answers.")
        read_target(table, name, next(iter(values), None) if positive is None else positive).check_learnable()
        return name

    name = _ask(f"Number, or any column's name [{likely[0]}]" if likely else "Column", outcome)
    values = _values(table, name)
    if (
        positive is not None
        or is_amount(name)
        or {value.lower() for value in values} in ({"yes", "no"}, {"true", "false"}, {"0", "1"})
    ):
        return {"target": name}
    _say("", f"Which value of {name} do you want to find and act on?")
    _offer(values, numbered=not any(value.isdigit() for value in values))

    def value(answer: str) -> str:
        if not answer:
            raise InputError(f"choose {words.listed(values, joiner='or')}.")
        by_number = [] if any(each.isdigit() for each in values) else values
        target = read_target(table, name, _picked(answer, by_number, values))
        target.check_learnable()
        return target.labels[1]

    return {"target": name, "positive": _ask("Value", value)}


def _likely_outcomes(table: Table) -> list[str]:
    """Columns with two values, or a few and a telling name. Exports tend to put the outcome last."""

    def is_telling(name: str) -> bool:
        return any(word == "y" or word.startswith(_OUTCOME_WORDS) for word in name_words(name))

    few = [field for field in reversed(table.fields()) if 2 <= field.distinct <= (5 if is_telling(field.name) else 2)]
    few.sort(key=lambda field: (field.distinct > 2, not is_telling(field.name)))
    return [field.name for field in few[:_MOST_OFFERED]]


def _values(table: Table, name: str) -> list[str]:
    """The commonest first."""
    values = table.typed_as(Column(name, "category")).values.drop_nulls().alias("value")
    values = values.value_counts().sort("count", "value", descending=[True, False])["value"]
    return (values.filter(~is_blank_mark(values)) if len(values) > 2 else values).to_list()


def _ask_stakes(table: Table, target: Target, options: dict[str, Any]) -> dict[str, Any]:
    stakes: dict[str, Any] = {}

    def checked(option: str, answer: str) -> dict[str, Any]:
        if not answer and (option, "budget" in options) != ("cost", True):
            if option == "benefit" and "cost" in options and not options.keys() & {"budget", "capacity"}:
                raise InputError("with a --cost and no gain, acting never pays. Give an amount.")
            return {}
        trial = {**options, **stakes, option: answer}
        terms = read_terms(cast(DecisionOptions, {"cost": 0, **trial} if "budget" in trial else trial), table, target)
        if terms.stakes.has_returns:
            check_sense(terms.stakes, terms.stakes.payoffs(table, {}), float(target.take(target.known()).truth.max()))
        return {option: answer}

    gain = "value" if target.kind == "number" else "benefit"
    what = f"one unit of {target.column}" if target.kind == "number" else "acting on one that has this outcome"
    _say("", f"What does {what} bring in, before the cost?")
    _say('Give a number, a column, or arithmetic such as "0.3 * 12 * [Monthly Charges]".')
    stakes |= _ask(f"{gain.capitalize()} [none: only rank the rows]", lambda answer: checked(gain, answer.strip('"')))
    if "cost" not in options and (stakes or "budget" in options):
        _say("", "What does acting on any one row cost?")
        stakes |= _ask("Cost [0]", lambda answer: checked("cost", answer.strip('"')))
    if not options.keys() & {"budget", "capacity"}:
        _say("", "How many rows can you act on at most? A count, or a share such as 10%.")
        stakes |= _ask("Capacity [no limit]", lambda answer: checked("capacity", answer))
    return stakes


def _offer(choices: Sequence[str], *, numbered: bool = True) -> None:
    _say(*(f"  {f'{place}.' if numbered else '-'} {choice}" for place, choice in enumerate(choices, 1)))


def _picked(answer: str, offered: Sequence[str], names: Sequence[str]) -> str:
    """A choice by its number; the first by default. Where a column is called 2, its name wins."""
    by_number = {str(place): choice for place, choice in enumerate(offered, 1)}
    return answer if answer in names else by_number.get(answer or "1", answer)


def _is_yes(answer: str) -> bool:
    if answer.lower() not in ("", "y", "yes", "n", "no"):
        raise InputError("answer y or n.")
    return not answer.lower().startswith("n")


def _ask(prompt: str, accept: Callable[[str], _Answer]) -> _Answer:
    while True:
        # Standard output may be a file of rows or JSON.
        print("\n".join(map(printable, prompt.split("\n"))), end=": ", file=sys.stderr, flush=True)
        try:
            return accept(input().strip())
        except InputError as error:
            _say(f"That won't do: {error}")
        except (EOFError, KeyboardInterrupt):
            _say("")
            raise KeyboardInterrupt from None


def _say(*lines: str) -> None:
    print("\n".join(map(printable, lines)), file=sys.stderr)
