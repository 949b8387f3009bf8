"""The race as scikit-learn estimators, for pipelines, searches and cross-validation."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.learning.encoding import fit_encoder
from payoff.learning.entities import copied_rows
from payoff.learning.executors import local_executor
from payoff.learning.learners import contestants
from payoff.learning.lessons import Examples
from payoff.learning.level_rates import coded_features
from payoff.learning.race import Course, constant_entry, pick_best, run_race
from payoff.learning.splits import FOLDS, shuffled_splits
from payoff.learning.target import MOST_CLASSES, Target
from payoff.learning.tasks import Binary, Multinomial, Regression, Task
from payoff.learning.text.prose import holds_names
from payoff.learning.text.scores import learn_text, with_texts, with_words
from payoff.measures.probabilities import sigmoid, softmax
from payoff.options import DEFAULT_SEED, Names, values
from payoff.tables.column import Column
from payoff.tables.frames import read_frame, table_from_columns
from payoff.tables.table import Table


class _Race(BaseEstimator):  # type: ignore[misc]
    def __init__(self, model: Names | None = None, *, random_state: Any = DEFAULT_SEED) -> None:
        self.model = model
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _columns(self, X: Any, *, reset: bool) -> list[pl.Series]:
        if hasattr(X, "iloc") and X.ndim == 2:
            # The reader would make a named index a column.
            X = X.reset_index(drop=True)
        elif not isinstance(X, pl.DataFrame):
            array = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
            return [_as_series(column) for column in array.T]
        validate_data(self, X, reset=reset, skip_check_array=True)
        return read_frame("X", X).stored.get_columns()

    def _table(self, columns: list[pl.Series]) -> Table:
        return table_from_columns("X", self._names, columns)

    def _outcomes(self, y: Any, dtype: Any) -> np.ndarray:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        return column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)

    def _learn(self, X: Any, truth: Floats, sample_weight: Any, task: Task) -> Self:
        columns = self._columns(X, reset=True)
        check_consistent_length(X, truth)
        has_names = hasattr(self, "feature_names_in_")
        self._names = list(self.feature_names_in_) if has_names else [f"x{place}" for place in range(len(columns))]
        weights = _check_sample_weight(sample_weight, truth, dtype=np.float64, ensure_non_negative=True)
        rows = np.flatnonzero(weights)
        if len(rows) < 2:
            raise InputError(f"learning needs 2 rows whose weight is not zero, and n_samples={len(rows)}.")
        table, truth, weights = self._table(columns).take(rows), truth[rows], weights[rows]
        # With no name to go by, distinct whole numbers are as likely a measure as an identifier.
        fields = [
            table.typed_as(Column(name, "number")) if column.dtype.is_numeric() and not has_names else table.typed(name)
            for name, column in zip(table.names, columns, strict=True)
        ]
        self.left_out_ = [
            field.name for field in fields if field.kind == "id" or holds_names(field) or not field.distinct
        ]
        fields = [field for field in fields if field.name not in self.left_out_]
        is_number = isinstance(task, Regression)
        self.encoder_ = fit_encoder(table, [field for field in fields if field.kind != "text"], logs=not is_number)

        state = self.random_state
        seed = int(state if isinstance(state, int | np.integer) else check_random_state(state).randint(2**31))
        groups = copied_rows(fields, truth)
        groups = groups if groups is not None and len(np.unique(groups)) >= FOLDS else None
        strata = Target("y", "number" if is_number else "many classes", truth, np.isnan(truth)).classes
        splits = shuffled_splits(strata, groups, seed, min(FOLDS, len(rows)))
        examples = Examples(self.encoder_.encode(table), truth, weights / weights.mean())
        course = Course(task, examples, splits, seed, groups, coded_features(self.encoder_))
        models = () if self.model is None else values(self.get_params(deep=False), "model")
        with local_executor() as executor:
            if texts := [learn_text(field, {}, course, weights, executor) for field in fields if field.kind == "text"]:
                self.encoder_, course = with_texts(texts, self.encoder_, course)
            racing = [with_words(each, self.encoder_, len(rows)) for each in contestants(models, task)]
            best = pick_best(course, [run_race(course, each, executor) for each in racing])
        constant = constant_entry(course)
        chosen = best if models or course.beats(best, constant) else constant
        self.model_name_, self.predictor_ = chosen.name, chosen.predictor
        return self

    def _raw_scores(self, X: Any) -> Floats:
        check_is_fitted(self, "predictor_")
        features = self.encoder_.encode(self._table(self._columns(X, reset=False)))
        return np.asarray(self.predictor_.predict(features), np.float64)


def _as_series(column: np.ndarray) -> pl.Series:
    if column.dtype.kind in "biuf":
        return pl.Series(column.astype(np.float64), nan_to_null=True)
    cells = pl.Series([cell if cell is None else str(cell) for cell in column], dtype=pl.String)
    return cells.replace(["nan", "<NA>", "NaT"], None)


class Classifier(ClassifierMixin, _Race):  # type: ignore[misc]
    """Payoff's calibrated blend, for two classes or many. X is an array, or a raw pandas or Polars frame.

    `model` names a learner as --model does, or several, of which the best is kept.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        labels = self._outcomes(y, None)
        check_classification_targets(labels)
        self.classes_, truth = np.unique(labels, return_inverse=True)
        classes = len(self.classes_)
        if not 2 <= classes <= MOST_CLASSES:
            held = "only one class" if classes == 1 else f"{classes:,} classes"
            raise InputError(f"y has {held}, and learning takes 2 to {MOST_CLASSES}. For amounts, use Regressor.")
        return self._learn(X, truth.astype(float), sample_weight, Binary() if classes == 2 else Multinomial(classes))

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        raw = self._raw_scores(X)
        return softmax(raw) if raw.ndim == 2 else np.column_stack([sigmoid(-raw), sigmoid(raw)])

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class Regressor(RegressorMixin, _Race):  # type: ignore[misc]
    """Payoff's blend, for a number. X is an array, or a raw pandas or Polars frame.

    `model` names a learner as --model does, or several, of which the best is kept.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._learn(X, self._outcomes(y, np.float64), sample_weight, Regression())

    def predict(self, X: Any) -> Floats:
        return self._raw_scores(X)
