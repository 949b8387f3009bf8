"""What really happened to the rows, and whether the model's predictions still come true."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.learning.target import read_target
from payoff.measures.intervals import Estimate, Sampling
from payoff.measures.scorecard import scorecard
from payoff.models.outcomes import ManyClasses, Outcome, Quantity
from payoff.models.profile import BANDS, Profile, as_one_prediction
from payoff.tables.categories import category_key, category_keys, is_blank_mark
from payoff.tables.column import Column
from payoff.tables.table import Table

FEWEST_OUTCOMES = 30
# Six comparisons at this many standard errors raise a false alarm about 0.3% of the time.
_BEYOND_CHANCE = 3.5
# A miss matters from this share of the base rate, or of a number's standard deviation.
_SMALLEST_MISS = 0.15


@dataclass(frozen=True)
class Band:
    rows: int
    predicted: float
    observed: float
    is_off: bool


@dataclass(frozen=True)
class Calibration:
    whole: Band
    # From the lowest predictions to the highest.
    bands: list[Band]
    skill: dict[str, Estimate]

    @property
    def worst(self) -> Band | None:
        """The whole if it is off, or else the band that is furthest off."""
        off = [self.whole] if self.whole.is_off else [band for band in self.bands if band.is_off]
        return max(off, key=lambda band: abs(band.observed - band.predicted), default=None)


def read_truth(table: Table, name: str, outcome: Outcome) -> Floats:
    """As the model counts it, with NaN where it is not known. One batch may well hold only one of the classes."""
    if isinstance(outcome, Quantity):
        truth = table.typed_as(Column(name, "number")).numbers()
    else:
        field = table.typed_as(Column(name, "category"))
        labels = outcome.labels if isinstance(outcome, ManyClasses) else (outcome.negative or "", outcome.positive)
        places = {category_key(label): float(place) for place, label in enumerate(labels)}
        of_level = np.array([places.get(key, np.nan) for key in category_keys(field.levels)])
        strange = np.isnan(of_level) & ~is_blank_mark(field.levels).to_numpy()
        if not isinstance(outcome, ManyClasses):
            if outcome.negative is None:
                of_level[strange] = 0
            elif strange.any() and np.isnan(of_level).all():
                return read_target(table, name, outcome.positive).truth
        truth = np.append(of_level, np.nan)[field.codes]
    return np.where(table.sound_rows(), truth, np.nan)


def judge_calibration(
    outcome: Outcome, truth: Floats, predicted: Floats, judged: Mask, profile: Profile
) -> Calibration | None:
    """Allows for chance in the new rows and in the history, and for the miss that the model had from the start."""
    if judged.sum() < FEWEST_OUTCOMES:
        return None
    is_number = isinstance(outcome, Quantity)
    has_skill = np.ptp(truth[judged]) > 0
    sampling = Sampling(np.ones(judged.sum()))
    skill = scorecard(truth[judged], predicted[judged], sampling, is_number=is_number) if has_skill else {}
    truth, predicted = as_one_prediction(truth, predicted)
    scale = truth[judged].std() if is_number else min(predicted.mean(), 1 - predicted.mean())

    def band(inside: Mask, usual_miss: float) -> Band:
        said, seen = predicted[inside & judged], truth[inside & judged]
        variance = max((seen - said).var(), 0 if is_number else np.mean(said * (1 - said)))
        error = np.sqrt(variance * (1 / len(seen) + 1 / (profile.effective_rows * inside.mean())))
        miss = abs(seen.mean() - said.mean()) - usual_miss
        is_off = len(seen) >= FEWEST_OUTCOMES and miss > max(_BEYOND_CHANCE * error, _SMALLEST_MISS * scale)
        return Band(len(seen), float(said.mean()), float(seen.mean()), bool(is_off))

    places = np.searchsorted(np.quantile(predicted, np.arange(1, BANDS) / BANDS), predicted)
    bands = [band(places == place, profile.usual_misses[1]) for place in np.unique(places[judged])]
    return Calibration(band(np.ones(len(truth), bool), profile.usual_misses[0]), bands, skill)
