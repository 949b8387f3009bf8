"""Each saved form against scikit-learn, on rows with blanks, unseen values and values on a split."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import customers
from sklearn import linear_model, naive_bayes, neighbors, svm
from sklearn.kernel_approximation import Nystroem
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from payoff.learning.encoding import fit_encoder
from payoff.learning.learners import absolute, bayes, contestants, forest, kernel_svm, neighbours, neural, stump, tree
from payoff.learning.learners.shared import growing, penalised
from payoff.learning.learners.shared.scales import standardise
from payoff.learning.learners.svm import MARGIN, TUBE, Hinge
from payoff.learning.lessons import Examples, Lesson
from payoff.learning.tasks import Binary, Multinomial, Regression
from payoff.measures.probabilities import sigmoid, softmax
from payoff.models.bayes import VARIANCE_SHARE
from payoff.models.stored_rows import Neighbours, Scaling
from payoff.tables.read import read_history_and_new

CLASSES = [Binary(), Multinomial(3)]
TASKS = [*CLASSES, Regression()]
EVERY_TASK = ["majority", "stump", "tree", "linear", "lasso", "svm", "kernel-svm", "neural", "neighbours", "bagging"]
BAYES = ["bayes", "gaussian-bayes", "bernoulli-bayes", "multinomial-bayes", "complement-bayes"]


def _features():
    def with_blanks(frame):
        months = pl.col("months")
        return frame.with_columns(
            usage=pl.when(months % 9 > 0).then("usage"), plan=pl.when(months % 7 > 0).then("plan")
        )

    unseen = with_blanks(customers(80, seed=1)).with_columns(pl.col("plan").replace("gold", "platinum"))
    history, new = read_history_and_new(with_blanks(customers(160)), unseen, {})
    encoder = fit_encoder(history, [history.typed(name) for name in ("usage", "plan", "months")])
    return encoder.encode(history), encoder.encode(new)


KNOWN, NEW = _features()


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def lesson(task, **settings):
    random = np.random.default_rng(0)

    def examples(features):
        raw = features[:, 0] + features[:, 2] - features[:, -1] / 30 + random.normal(size=len(features))
        truth = raw if isinstance(task, Regression) else np.digitize(raw, [-1, 0] if task.shape else [0])
        return Examples(features, truth.astype(float), random.uniform(0.5, 2, len(features)))

    return Lesson(task, examples(KNOWN), examples(NEW), None, len(KNOWN), 0, settings=settings)


def answers(peer, features):
    if not hasattr(peer, "predict_proba"):
        return peer.predict(features)
    shares = peer.predict_proba(features)
    return shares[:, 1] if shares.shape[1] == 2 else shares


def predicted(raw, task):
    return raw if isinstance(task, Regression) else softmax(raw) if task.shape else sigmoid(raw)


def agree(ours, theirs, within=1e-6):
    np.testing.assert_allclose(ours, theirs, atol=within, rtol=0)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("settings", [{}, {"extreme": True}, {"features": 1.0}, None])
def test_trees_and_forests_also_on_a_split(task, settings):
    if settings is None:
        trees = growing.as_trees([peer := growing.grow_tree(lesson(task), 40, 2)], task)
    else:
        trees = growing.as_trees((peer := forest.fit_forest(lesson(task, trees=5, **settings))).estimators_, task)
    splits = np.flatnonzero(~trees.leaves())
    on_splits = np.resize(NEW, (len(splits), NEW.shape[1]))
    on_splits[np.arange(len(splits)), trees.split_features[splits]] = trees.thresholds[splits]
    features = np.vstack([NEW, on_splits, np.nextafter(on_splits, np.inf), np.nextafter(on_splits, -np.inf)])
    agree(trees.predict(features), answers(peer, features))
    np.testing.assert_allclose(trees.covers[trees.children[splits]].sum(axis=1), trees.covers[splits], rtol=1e-5)


def test_each_pruned_tree_is_one_of_scikit_learns_cost_complexity_trees():
    taught = lesson(Regression())
    path, train = tree.fit(taught), (KNOWN, taught.train.truth, taught.train.weights)
    peer = DecisionTreeRegressor(min_samples_leaf=5, random_state=0)
    prices = peer.cost_complexity_pruning_path(*train).ccp_alphas
    theirs = [peer.set_params(ccp_alpha=price * 1.000001).fit(*train).predict(KNOWN) for price in prices]
    for step in range(7):
        assert 1 < path.at(step).leaves().sum() <= path.knobs[step]
        assert any(np.allclose(path.at(step).predict(KNOWN), each) for each in theirs)


@pytest.mark.parametrize(("rows", "estimate"), [(2, 0.75), (20, 0.9545)])
def test_the_worked_laplace_estimates(rows, estimate):
    truth = np.append(np.zeros(10), np.ones(rows))
    train = Examples(truth[:, None].astype(np.float32), truth, np.ones(len(truth)))
    model = stump.fit(Lesson(Binary(), train, None, 0, len(truth), 0)).at(0)
    assert sigmoid(model.predict(np.ones((1, 1), np.float32))) == pytest.approx([estimate], abs=5e-5)


@pytest.mark.parametrize(("values", "score"), [([0, 1, 1, 0], 2 / 3), ([50, 35, 40, 200], 41.67)])
def test_the_worked_neighbours(values, score):
    rows = np.array([[1.0], [2], [3], [9]])
    model = Neighbours(Scaling(np.zeros(1), np.ones(1)), rows, np.array(values), np.ones(4), 3, equal_votes=True)
    assert model.predict(np.zeros((1, 1))) == pytest.approx([score], abs=5e-3)


@pytest.mark.parametrize("task", TASKS)
def test_neighbours(task):
    taught = lesson(task)
    model = neighbours.fit(replace(taught, train=replace(taught.train, weights=np.ones(len(KNOWN))))).at(8)
    model = getattr(model, "inner", model)
    kind = neighbors.KNeighborsRegressor if isinstance(task, Regression) else neighbors.KNeighborsClassifier
    peer = kind(7, weights=lambda distances: 1 / (1 + distances**2))
    peer.fit(model.scaling.placed(KNOWN), taught.train.truth)
    distances = peer.kneighbors(points := model.scaling.placed(NEW), 8)[0]
    untied = distances[:, 7] > distances[:, 6]
    assert untied.mean() > 0.8
    agree(model.predict(NEW)[untied], answers(peer, points)[untied])


@pytest.mark.parametrize("task", TASKS)
def test_the_network_takes_the_steps_that_scikit_learn_takes(task):
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    standard = standardise(taught := lesson(task), neural.LIMIT)
    # Few enough rows for one batch, so that the order of the rows does not matter.
    standard = replace(standard, examples=(rows := standard.examples.take(np.arange(32))))
    *_, ours = neural.trained(taught, standard, range(1, 21), np.random.default_rng(0))
    peer = (MLPRegressor if isinstance(task, Regression) else MLPClassifier)(
        hidden_layer_sizes=(64,), alpha=0.01, learning_rate_init=0.003
    )
    stream = np.random.default_rng(0)

    def same_start(fan_in, fan_out, dtype):
        layer = stream.uniform(-1, 1, (fan_in + 1, fan_out)) * np.sqrt(6 / (fan_in + fan_out))
        return layer[:-1].astype(dtype), layer[-1].astype(dtype)

    peer._init_coef = same_start
    classes = {} if isinstance(task, Regression) else {"classes": np.unique(taught.train.truth)}
    for _ in range(20):
        peer.partial_fit(rows.features, rows.truth, sample_weight=rows.weights, **classes)
    theirs = answers(peer, standard.scaling.scaled(NEW)) * standard.unit + standard.centre
    assert predicted(ours.predict(NEW), task) == pytest.approx(theirs, abs=1e-5 * standard.unit)


def machine(task):
    tight = {"C": 1 / 5, "tol": 1e-12, "dual": False, "intercept_scaling": 1e3}
    if isinstance(task, Regression):
        return svm.LinearSVR(epsilon=TUBE, loss="squared_epsilon_insensitive", **tight)
    return svm.LinearSVC(**tight)


def margins(peer, features, standard):
    if hasattr(peer, "decision_function"):
        return MARGIN * peer.decision_function(features)
    return peer.predict(features) * standard.unit + standard.centre


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("kind", ["l2", "l1", "hinge"])
def test_linear_models_reach_scikit_learns_optimum(task, kind):
    standard = standardise(lesson(task), penalised.LIMIT)
    train, points, l1 = standard.examples, standard.scaling.scaled(NEW), kind == "l1"
    (model,) = penalised.penalised_models(standard, Hinge(task) if kind == "hinge" else task, [5], l1=l1, tolerance=0)
    if kind == "hinge":
        peer = machine(task).fit(train.features, train.truth, train.weights)
        return agree(model.predict(NEW), margins(peer, points, standard), 1e-4)
    if isinstance(task, Regression):
        peer = linear_model.Lasso(5 / train.weights.sum(), tol=1e-12) if l1 else linear_model.Ridge(5)
    else:
        peer = linear_model.LogisticRegression(
            C=1 / 5, l1_ratio=int(l1), solver="saga", tol=1e-10, max_iter=10_000, random_state=0
        )
    peer.fit(train.features, train.truth, sample_weight=train.weights)
    agree(predicted(model.predict(NEW), task), answers(peer, points) * standard.unit + standard.centre)
    assert (model.weights == 0).any() == l1


@pytest.mark.parametrize("task", TASKS)
def test_the_kernel_machine_reaches_scikit_learns_optimum(task):
    (model,) = kernel_svm.machines(taught := lesson(task), [5], tolerance=0)
    standard = standardise(taught, kernel_svm.LIMIT, for_distances=True)
    train, mapping = standard.examples, Nystroem(gamma=model.gamma, n_components=len(KNOWN), random_state=0)
    peer = machine(task).fit(mapping.fit_transform(train.features), train.truth, train.weights)
    agree(model.predict(NEW), margins(peer, mapping.transform(model.scaling.placed(NEW)), standard), 1e-3)


def test_absolute_error_finds_the_median_line_among_outliers():
    taught = lesson(Regression())
    train = replace(taught.train, truth=taught.train.truth + 1e4 * (np.arange(len(KNOWN)) % 20 == 0))
    ours = absolute.fit(replace(taught, train=train, held_out=None, last_step=5)).at(5)
    peer = linear_model.QuantileRegressor(alpha=0).fit(KNOWN, train.truth, train.weights)
    agree(ours.predict(KNOWN), peer.predict(KNOWN), 0.1)


@pytest.mark.parametrize("task", CLASSES)
@pytest.mark.parametrize("family", ["mixed", "gaussian", "bernoulli", "multinomial", "complement"])
def test_naive_bayes(task, family):
    train = lesson(task).train
    model = bayes.count(train, family)
    known, new = model.observed(KNOWN), model.observed(NEW)

    def joint(peer, columns, scale=1):
        peer.fit((known / scale)[:, columns], train.truth, train.weights)
        if isinstance(peer, naive_bayes.GaussianNB):
            peer.var_ += VARIANCE_SHARE
        return peer.predict_joint_log_proba((new / scale)[:, columns])

    if model.reads_counts:
        theirs = joint(naive_bayes.MultinomialNB() if family == "multinomial" else naive_bayes.ComplementNB(), ...)
    else:
        numbers = np.setdiff1d(np.arange(KNOWN.shape[1]), model.switches)
        spreads = np.sqrt(np.cov(known.T, aweights=train.weights, ddof=0).diagonal())
        parts = [joint(naive_bayes.GaussianNB(var_smoothing=0), numbers, spreads)] if len(numbers) else []
        parts += [joint(naive_bayes.BernoulliNB(), model.switches)] if len(model.switches) else []
        assert len(parts) == 1 + (family == "mixed")
        theirs = sum(parts) - (len(parts) - 1) * np.log(np.bincount(train.truth.astype(int), train.weights))
    agree(predicted(model.predict(NEW), task), softmax(theirs)[:, slice(None) if task.shape else 1])


@given(st.integers(30, len(KNOWN) - 1), st.sampled_from(["mixed", "gaussian"]))
def test_counting_in_two_parts_is_counting_once(cut, family):
    train = lesson(Multinomial(3)).train
    whole, rest = bayes.count(train, family), train.take(np.arange(cut, len(train)))
    parts = bayes.count(train.take(np.arange(cut)), family).updated(rest.features, rest.truth, rest.weights)
    for name in ("counts", "means", "variances"):
        agree(getattr(parts, name), getattr(whole, name), 1e-9)


@pytest.mark.parametrize(
    ("name", "task"),
    [
        *((name, task) for name in EVERY_TASK for task in TASKS),
        *((name, task) for name in BAYES for task in CLASSES),
        ("absolute", Regression()),
    ],
)
def test_a_path_reports_true_losses_honours_last_step_and_scores_alike_in_any_batch(name, task):
    ((learner,),) = [contestant.learners for contestant in contestants([name], task)]
    path = learner.fit(taught := lesson(task, **{**learner.settings, "trees": 5, "units": 8}))
    assert len(path.knobs) == len(path.losses)
    agree([taught.loss(path.at(step).predict(NEW)) for step in range(len(path.knobs))], path.losses, 1e-4)
    step = min(2, len(path.knobs) - 1)
    short = learner.fit(replace(taught, held_out=None, last_step=step))
    assert list(short.knobs) == list(path.knobs[: step + 1])
    model = short.at(99)
    batches = [model.predict(NEW[start:end]) for start, end in ((0, 0), (0, 1), (1, 8), (8, 80))]
    np.testing.assert_array_equal(np.concatenate(batches), path.at(step).predict(NEW))
