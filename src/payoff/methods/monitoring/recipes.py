"""Store a decision's options in its model, and read them back for `decide --like`."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Number
from typing import Any

import msgspec

from payoff import options as given
from payoff.errors import InputError
from payoff.measures.profit import CELLS
from payoff.methods.deciding.decision import Decision
from payoff.methods.monitoring.batch import columns_read
from payoff.models.model import Model
from payoff.models.profile import summaries
from payoff.models.recipe import Recipe, checksum

# Only these are written or read, so a model file can never name a file, an address or a query.
_GROUPS = (
    given.Roles,
    given.Money,
    given.Limits,
    given.Proving,
    given.Modelling,
    given.Trying,
    given.Learning,
    given.Reasons,
)
_STORED = (
    *(name for group in _GROUPS for name in group.__annotations__),
    *(name for name in given.Wording.__annotations__ if name != "synonyms"),
    *("day_first", "missing", "kind", "order", "derive", "where", "by"),
)
_GAINS = {"benefit", "value", *CELLS}


def remembered(decision: Decision, options: Mapping[str, Any]) -> Decision:
    """The decision with a model that can be monitored and made again."""
    problem, model = decision.problem, decision.model
    stored = {name: plain for name in _STORED if name in options and (plain := _plain(options, name)) is not None}
    if problem.target.kind == "two classes":
        stored["positive"] = problem.target.labels[1]
    if problem.new is not None and decision.terms.limits:
        # The limits were for a table of this size.
        stored["population"] = str(len(problem.new))
    latest = None if problem.time is None else float(problem.time.numbers().max())
    if problem.time is not None:
        stored["time"] = problem.time.name
    recipe = Recipe(stored, len(problem.history), checksum(decision.learned.saved_features), latest)
    fields = [problem.history.typed_as(column) for column in columns_read(model)[len(model.encoder.columns) :]]
    money_columns = summaries(fields, problem.sampling().weights, problem.seed)
    profile = msgspec.structs.replace(decision.learned.profile, money_columns=money_columns)
    return replace(decision, model=msgspec.structs.replace(model, recipe=recipe, profile=profile))


def _plain(options: Mapping[str, Any], name: str) -> str | bool | tuple[str, ...] | None:
    """None for an object, such as an estimator."""
    if isinstance(value := options[name], bool):
        return value
    if not all(isinstance(each, str | Number) for each in given.values(options, name)):
        return None
    return str(value) if isinstance(value, str | Number) else given.names(options, name)


def stored_options(model: Model, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the model's options that the ones given now do not replace."""
    if model.recipe is None:
        raise InputError("--like needs a model made by `payoff decide`. Drop it, and give the options yourself.")
    replaced = set(options)
    if replaced & _GAINS:
        # One cell of a matrix replaces only itself; another way of stating the gain replaces them all.
        replaced |= _GAINS - set(CELLS) if replaced & set(CELLS) else _GAINS
    if "target" in options and str(options["target"]).casefold() != model.outcome.column.casefold():
        replaced.add("positive")
    stored = {name: value for name, value in model.recipe.options.items() if name in _STORED}
    for block in model.encoder.texts[:1]:
        stored["synonyms"] = tuple(f"{meant}={word}" for word, meant in block.vocabulary.analyser.synonyms.items())
    return {name: value for name, value in stored.items() if name not in replaced}
