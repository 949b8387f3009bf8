"""Profile a table, rank its rows, and set the ranking beside a simple check and any known cases."""

from dataclasses import dataclass

import msgspec
import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.learning.roles import Role
from payoff.learning.unlabelled import Unlabelled
from payoff.methods.patterns.anomalies.links import fit_pairs, fit_relations
from payoff.methods.patterns.anomalies.norms import FEWEST_ROWS, fit_context
from payoff.methods.patterns.anomalies.profiles import fit_category, fit_number
from payoff.models.encoder import read_columns
from payoff.models.patterns.anomalies import AnomalyModel, Judged, odd_values, values_of
from payoff.models.patterns.anomaly_context import ERAS
from payoff.models.patterns.anomaly_terms import Category, Profile
from payoff.progress import Progress
from payoff.tables.column import Column
from payoff.tables.deriving import made_from
from payoff.tables.moments import holds_times

FEWEST_TO_PROFILE, MOST_COLUMNS = 20, 500
SIMPLE_LIMIT = 3
# A smaller number with a name such as salary_at_hire is an amount, though a spreadsheet could mean a day by it.
_LEAST_UNIX_TIME = 3e8
_SAMPLE = 50_000
# The score for the 95th percentile of summed surprises. Unscaled, many or related columns would drown the combinations.
_HIGH_SUM = 3.7


@dataclass(frozen=True)
class Screening:
    described: Unlabelled
    model: AnomalyModel
    judged: Judged
    # The rows to review, oddest first.
    top: Ints
    # The baseline: how many standard deviations each row's furthest number is from its column's mean.
    simple: Floats


def without_cases(described: Unlabelled, target: str | None) -> Unlabelled:
    """A column derived from the known cases would let them into the ranking."""
    role, table = Role("ignored", f"it is made from {target}", code="not-known"), described.table
    tainted = [
        made.name
        for made in table.derivations
        if made.name != target
        and any(each.name == target for step in made_from(table, [made.name]) for each in step.columns)
    ]
    sources = [each.name for step in made_from(table, [target] if target else []) for each in step.columns]
    source_role = Role("ignored", f"{target} is made from it", code="not-known")
    roles = {name: source_role for name in sources if described.roles[name].name == "predictor"}
    described = Unlabelled(table, described.roles | roles | dict.fromkeys(tainted, role))
    if not described.fields:
        raise InputError(f"every column of {table.name} gives away {target}. Drop --target, or add other columns.")
    return described


def screen(
    described: Unlabelled, group: str | None, time: str | None, top: int, seed: int, progress: Progress
) -> Screening:
    table = described.table
    model = fit_model(described, group, time, seed, progress)
    progress("Judging each row", 0.6)
    judged = model.judge(table)
    threshold = float(np.partition(judged.scores, -top)[-top])
    above = judged.scores[judged.scores > threshold]
    # Tied rows stay together, so a large tie at the end is left off the list.
    if len(above) and (judged.scores >= threshold).sum() > 2 * top:
        threshold = float(above.min())
    reached = np.flatnonzero(judged.scores >= threshold)
    model = msgspec.structs.replace(model, threshold=threshold, share=len(reached) / len(table))
    simple = np.zeros(len(table))
    for profile, values in zip(model.profiles, judged.cells.values, strict=True):
        if not isinstance(profile, Category):
            away = abs(values - np.nanmean(values))
            simple = np.fmax(simple, away / (np.sqrt(np.nanmean(away**2)) or 1))
    return Screening(described, model, judged, reached[np.argsort(-judged.scores[reached], kind="stable")], simple)


def fit_model(
    described: Unlabelled, group: str | None, time: str | None, seed: int, progress: Progress
) -> AnomalyModel:
    table = described.table
    if len(table) < FEWEST_TO_PROFILE:
        raise InputError(
            f"{table.name} has {words.count(len(table), 'row')}, too few to say what is typical. "
            f"Give at least {FEWEST_TO_PROFILE}, or apply an earlier model with score."
        )
    if len(described.fields) > MOST_COLUMNS:
        raise InputError(f"{table.name} has over {MOST_COLUMNS} columns, the limit. Leave some out with --ignore.")
    for field in described.fields:
        if field.name in (group, time):
            raise InputError(
                f"{field.name} is what rows are compared within, so it cannot be kept too. Drop its --keep."
            )
    context = fit_context(table, group, time)
    setting = context.setting(read_columns(table, context.columns), len(table))
    sample = random_stream(seed, "anomalies").permutation(len(table))[:_SAMPLE]
    profiles: list[Profile] = []
    values = []
    for place, field in enumerate(described.fields):
        progress("Profiling each column", 0.2 + 0.3 * place / len(described.fields))
        is_flag = field.kind == "number" and field.values.head(100).n_unique() <= 3 and field.distinct <= 2
        if field.is_numeric and not is_flag and field.values.count() >= FEWEST_ROWS:
            is_time = field.kind == "date" or (
                (field.values > _LEAST_UNIX_TIME).any() and holds_times(table, field.name)
            )
            profiles.append(fit_number(field, context, setting, sample, is_time=is_time))
        else:
            as_category = Column(field.name, "category", missing=field.column.missing)
            field = field if field.kind == "category" else table.typed_as(as_category)
            profiles.append(fit_category(field, context, setting))
        values.append(values_of(profiles[-1], field)[sample])
    progress("Finding what goes together", 0.5)
    setting = setting.take(sample)
    alone, bins = zip(*(one.judge(each, setting) for one, each in zip(profiles, values, strict=True)), strict=True)
    sizes = [profile.size for profile in profiles]
    if time:
        bins, sizes = (*bins, setting.places("trend")), [*sizes, ERAS + 1]
    numbers = [place for place, profile in enumerate(profiles) if not isinstance(profile, Category)]
    names = [column.name for column in (*(profile.column for profile in profiles), *context.columns)]
    typical, high = map(float, np.quantile(odd_values(alone), [0.5, 0.95]))
    return AnomalyModel(
        context=context,
        profiles=tuple(profiles),
        # A number's norm has already allowed for the time.
        pairs=fit_pairs(bins, sizes, {(place, len(profiles)) for place in numbers}),
        relations=fit_relations(values, numbers),
        typical=typical,
        stretch=_HIGH_SUM / max(high - typical, np.log(10)),
        derivations=made_from(table, names),
        seed=seed,
    )
