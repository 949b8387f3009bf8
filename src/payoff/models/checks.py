"""Whether the parts of a loaded model fit together. A fault raises here, and not on the user's table."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
import polars as pl

from payoff.measures.profit import AMOUNTS
from payoff.models.encoder import Encoder, Lookup, Numeric
from payoff.models.form_checks import check_form, require, require_places
from payoff.models.imputers import NeighbourImputer
from payoff.models.limits import Cutoff
from payoff.models.model import Model
from payoff.models.outcomes import ManyClasses, Quantity
from payoff.models.patterns.pattern import PatternModel
from payoff.models.predictors import Predictor
from payoff.models.profile import Profile, Quantiles
from payoff.models.text.analyser import MOST_CHAR_NGRAMS, MOST_NGRAMS
from payoff.models.text.block import Text
from payoff.models.text.vocabulary import Vocabulary
from payoff.models.uplift import UpliftModel
from payoff.tables.amounts import amount_values
from payoff.tables.column import Column
from payoff.tables.frames import table_from_columns
from payoff.tables.table import Table

# Far above the square of any feature, and far enough below a float's limit that no row's sum overflows.
_LARGEST = 1e100
_LARGEST_FEATURE = float(np.finfo(np.float32).max)


@np.errstate(all="ignore")
def check_model(model: Model | UpliftModel | PatternModel) -> None:
    _check_values(model)
    for derivation in model.derivations:
        amount_values(derivation.amount, blank_row(derivation.columns), "--derive", derivation.columns)
    if isinstance(model, PatternModel):
        model.check()
        return
    codes, width = check_encoder(model.encoder), sum(block.width for block in model.encoder.blocks)
    features = model.encoder.encode(row := blank_row([*model.encoder.columns, *model.money_columns]))

    def check(form: Predictor, *outputs: int) -> None:
        check_form(form, width, codes)
        raw = form.predict(features)
        require(raw.shape == (1, *outputs) and np.isfinite(raw).all(), "a predictor does not give one finite score")

    if model.profile:
        _check_profile(model.profile, model.encoder)
    if isinstance(model, UpliftModel):
        for form in (model.response, *(form for each in model.treatments for form in (each.direct, each.relative))):
            check(form)
        model.scores(row)
        return
    outcome = model.outcome
    check(model.predictor, *([len(outcome.labels)] if isinstance(outcome, ManyClasses) else []))
    if isinstance(outcome, Quantity) and outcome.spread:
        check_form(outcome.spread.root_error, width + 1, codes)
    if model.policy:
        stakes = model.policy.stakes
        require({*stakes.amounts, *stakes.estimated} <= {*AMOUNTS}, "it has an unknown amount")
        for amount in stakes.estimated.values():
            check(amount.predictor)
        model.prospects(row)
    scored = outcome.columns(model.predict(features), features)
    require(all(np.isfinite(cell) for cell in scored.row(0) if isinstance(cell, float)), "its scores are not finite")


def blank_row(columns: Sequence[Column]) -> Table:
    names = list(dict.fromkeys(column.name for column in columns)) or ["row"]
    return table_from_columns("a blank row", names, [pl.Series([None], dtype=pl.String)] * len(names))


def _check_values(part: Any) -> None:
    if isinstance(part, Column):
        require(part.decimal in (None, ".", ","), "a column has an unknown decimal mark")
        require(part.kind == "number" or not part.order, "a column with an order is not a number")
    elif isinstance(part, float):
        require(abs(part) <= _LARGEST, "a number in it is too large")
    elif isinstance(part, np.ndarray):
        require(max(float(part.max(initial=0)), -float(part.min(initial=0))) <= _LARGEST, "a number in it is too large")
    # These hold the user's own numbers, and only compare with them.
    elif isinstance(part, msgspec.Struct) and not isinstance(part, Cutoff | Profile):
        _check_values(msgspec.structs.astuple(part))
    elif isinstance(part, tuple | dict):
        for each in part.values() if isinstance(part, dict) else part:
            if not isinstance(each, str):
                _check_values(each)


def check_encoder(encoder: Encoder) -> dict[int, int]:
    """Returns the features that hold a level's number, each with how many there are."""
    is_numeric = {column.name: column.kind in ("number", "date") for column in encoder.columns}
    require(len(is_numeric) == len(encoder.columns), "it has a column twice")
    dates = {column.name for column in encoder.columns if column.kind == "date"}
    plain = {Column(column.name, column.kind) for column in encoder.columns}
    codes, marked, width = {}, set(), 0
    for block, span in encoder.spans():
        require(is_numeric.get(block.column) == isinstance(block, Numeric), "a feature has no column of its kind")
        if isinstance(block, Lookup):
            fits = block.values.ndim == 2 and len(block.values) == len(block.levels) + 2 == len({*block.levels}) + 2
            require(fits and (abs(block.values) <= _LARGEST_FEATURE).all(), "a category's levels and values differ")
            if block.coded and block.values[:, 0].min() >= 0:
                codes[span.start] = int(block.values[:, 0].max()) + 1
        elif isinstance(block, Text):
            require(Column(block.column, "text") in plain, "a feature has no column of its kind")
            _check_text(block)
        else:
            require(block.part == "value" or block.column in dates, "it takes part of a date from a number")
            require(abs(block.fill) <= _LARGEST_FEATURE, "a number in it is too large")
            require(block.log_unit is None or block.log_unit > 1e-270, "a logarithm has no unit")
            marked |= {span.start} if block.marks_blanks else set()
        width = span.stop
    if (imputer := encoder.imputer) is not None:
        require_places(imputer.features, width, "feature")
        require(marked.issuperset(imputer.features.tolist()), "it fills a feature whose blanks are not marked")
        stored = (imputer.rows,) if isinstance(imputer, NeighbourImputer) else (imputer.low, imputer.high)
        require(all((abs(each) <= _LARGEST_FEATURE).all() for each in stored), "a number in it is too large")
    return codes


def _check_text(block: Text) -> None:
    shapes, outputs = (block.weights.shape, block.intercept.shape, block.usual.shape[1:]), block.intercept.size
    fits = shapes == ((block.vocabulary.width, outputs), (outputs,), (block.width,))
    require(fits, "a text's terms and weights differ")
    require(outputs > 0 and len(block.usual) > 0, "a text has no scores")
    require(all((abs(each) <= 1e30).all() for each in (block.weights, block.usual)), "a number in it is too large")
    check_vocabulary(block.vocabulary)


def check_vocabulary(vocabulary: Vocabulary) -> None:
    analyser, fits = vocabulary.analyser, vocabulary.idf.shape == (vocabulary.width,)
    require(fits and len(vocabulary.spellings) == len(vocabulary.terms), "a text's terms and weights differ")
    require(((vocabulary.idf >= 1) & (vocabulary.idf < 100)).all(), "a term has an impossible frequency")
    runs = range(2 if vocabulary.pieces else 0, MOST_CHAR_NGRAMS + 1)
    require(1 <= analyser.ngrams <= MOST_NGRAMS and analyser.char_ngrams in runs, "a text is cut in an unknown way")


def _check_profile(profile: Profile, encoder: Encoder) -> None:
    described = [(summary.name, isinstance(summary, Quantiles)) for summary in profile.columns]
    wanted = [(column.name, column.kind in ("number", "date")) for column in encoder.columns]
    require(described == wanted, "its profile is of other columns")
    for summary in (*profile.columns, *profile.scores):
        bins = summary.edges if isinstance(summary, Quantiles) else summary.levels
        fits = len(summary.shares) == len(bins) + 2 and all(0 <= share <= 1 for share in summary.shares)
        require(fits, "its profile's shares do not fit its bins")
    require(all(sum(summary.shares) > 0 for summary in profile.columns), "its profile is empty")
