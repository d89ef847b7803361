import numpy as np
import pytest
import skops.io
from sklearn.datasets import load_breast_cancer, load_iris, load_wine, make_blobs, make_moons
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from centrolab.methods.diagnostics import Training
from centrolab.methods.kmeans import AdaptiveKMeansClassifier

PAPER = {"clusters_per_class": 1, "refine": False}
PLAIN = PAPER | {"alpha": 1, "weighting": "point", "init": "k-means++"}
each_level = pytest.mark.parametrize(
    "level",
    [{}, {"init": "robust", "weighting": "point"}, PAPER, PAPER | {"weighting": "point"}, PLAIN],
    ids=["default", "refined-point", "paper", "point", "plain"],
)


def fitted(X, y, **options):
    return AdaptiveKMeansClassifier(random_state=0, **options).fit(X, y)


def mean_accuracy(make_model, X, y):
    folds = [StratifiedKFold(5, shuffle=True, random_state=seed) for seed in range(10)]
    return np.mean([cross_val_score(make_model(s), X, y, cv=cv) for s, cv in enumerate(folds)])


@parametrize_with_checks([AdaptiveKMeansClassifier(), AdaptiveKMeansClassifier(**PAPER)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("load", "published", "untuned"),
    [(load_iris, 0.9413, 0.95), (load_wine, 0.8055, 0.975), (load_breast_cancer, 0.93, 0.97)],
)
def test_accuracy_on_the_papers_tables(load, published, untuned):
    def paper(seed):
        return AdaptiveKMeansClassifier(random_state=seed, **PAPER)

    def default(seed):
        return make_pipeline(StandardScaler(), AdaptiveKMeansClassifier(random_state=seed))

    assert mean_accuracy(paper, *load(return_X_y=True)) >= published
    assert mean_accuracy(default, *load(return_X_y=True)) >= untuned


def test_shuffled_labels_score_at_chance():
    X, y = load_iris(return_X_y=True)
    shuffled = np.random.default_rng(0).permutation(y)
    assert cross_val_score(AdaptiveKMeansClassifier(random_state=0), X, shuffled).mean() < 0.45


@pytest.mark.parametrize("level", [{}, {"refine": False}, {"refine": False, "weighting": "point"}])
@pytest.mark.parametrize("change", [{"alpha": 0.7}, {"theta_multiplier": 1.2}, {"adjust_every": 1}])
def test_each_parameter_changes_the_fit(level, change):
    X, y = load_breast_cancer(return_X_y=True)
    usual, changed = fitted(X, y, **level), fitted(X, y, **level, **change)
    assert np.abs(usual.predict_proba(X) - changed.predict_proba(X)).max() > 0.01


@each_level
def test_outputs_follow_from_the_fitted_attributes(level):
    X, y = load_wine(return_X_y=True)
    model = fitted(X, y, **level)
    squares = (model.feature_weights_ * (X[:, None] - model.cluster_centers_) ** 2).sum(axis=2)
    np.testing.assert_allclose(model.transform(X), np.sqrt(squares), rtol=1e-4)
    votes = 2 ** (model.cluster_biases_ - np.sqrt(1 + model.sharpness_**2 * squares))
    by_class = np.stack([votes[:, model.cluster_classes_ == c].sum(axis=1) for c in range(3)], 1)
    if level == PLAIN:
        nearest = model.cluster_classes_[squares.argmin(axis=1)]
        np.testing.assert_array_equal(model.predict(X), nearest)
    else:
        expected = by_class / by_class.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-4)


@pytest.mark.parametrize("level", [{}, PAPER])
def test_spoiled_rows_lose_weight_and_do_little_harm(level):
    X, y = make_blobs(900, 6, centers=3, cluster_std=1.5, random_state=1)
    train, labels = X[:600].copy(), y[:600].copy()
    train[:40] += 10 * X.std(axis=0) * np.random.default_rng(0).standard_normal((40, 6))
    labels[40:80] = (labels[40:80] + 1) % 3
    model = fitted(train, labels, **level)
    assert model.score(X[600:], y[600:]) > 0.98
    assert np.mean(model.outlier_weights_[:40] < 0.5) > 0.8
    assert np.mean(model.outlier_weights_[80:] > 0.5) > 0.9
    assert np.all(fitted(train, labels, **level, alpha=1).outlier_weights_ == 1)


@pytest.mark.parametrize("level", [{}, PAPER])
def test_features_that_are_noise_lose_weight(level):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=600)
    X = rng.standard_normal((600, 6)) * [0.3, 3, 3, 3, 3, 3] + np.outer(y, np.eye(6)[0])
    model = fitted(X, y, **level)
    assert np.all(model.feature_weights_.argmax(axis=1) == 0)
    assert model.score(X, y) > 0.9


def test_the_number_of_clusters_follows_the_data():
    small, large = (fitted(*make_moons(n, noise=0.1, random_state=0)) for n in (60, 3000))
    assert len(small.cluster_centers_) < len(large.cluster_centers_)
    assert large.score(*make_moons(1000, noise=0.1, random_state=1)) > 0.99


def test_probabilities_of_a_rare_class_are_calibrated_and_balancing_finds_it():
    rng = np.random.default_rng(0)
    y = (rng.random(20_000) < 0.03).astype(int)
    X = rng.standard_normal((20_000, 4)) + 0.7 * y[:, None]
    plain, balanced = fitted(X, y), fitted(X, y, class_weight="balanced")
    assert plain.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), rel=0.3)
    assert recall_score(y, plain.predict(X)) < 0.3 < 0.65 < recall_score(y, balanced.predict(X))


@each_level
def test_an_awkward_table(level):
    sizes = [1, 2, 5] + [20] * 25
    y = np.repeat(np.arange(28), sizes)
    rng = np.random.default_rng(0)
    numbers = 5 * rng.standard_normal((28, 200))[y] + rng.standard_normal((len(y), 200))
    X = np.hstack([numbers, np.eye(6)[rng.integers(6, size=len(y))], np.full((len(y), 1), 7.0)])
    model = fitted(np.vstack([X, X[-50:]]), np.append(y, y[-50:]), **level)
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert model.score(X, y) >= (1 if model.init == "per_class" else 0.9)


@each_level
def test_rows_that_are_all_alike_give_the_commoner_class(level):
    model = fitted(np.ones((9, 3)), list("aabbbbbbb"), **level)
    assert list(model.predict([[1, 1, 1], [0, 5, 2]])) == ["b", "b"]


@each_level
@pytest.mark.parametrize(("offset", "scale"), [(1e10, 1), (0, 1e25), (0, 1e-25)])
def test_any_origin_and_unit(level, offset, scale):
    X, y = load_iris(return_X_y=True)
    X = X * scale + offset
    assert fitted(X, y, **level).score(X, y) > (0.85 if level == PLAIN else 0.9)


@each_level
def test_a_class_without_weight_is_never_predicted(level):
    X, y = load_iris(return_X_y=True)
    for absent in range(3):
        model = AdaptiveKMeansClassifier(random_state=0, **level).fit(X, y, y != absent)
        assert np.all(model.predict_proba(X)[:, absent] == 0)


@pytest.mark.parametrize("level", [{}, PAPER])
def test_threads_and_batches_change_nothing(level):
    X, y = make_blobs(90_000, 10, centers=3, cluster_std=6, random_state=0)
    shared = fitted(X, y, max_iter=20, **level).predict_proba(X)
    with threadpool_limits(1):
        alone = fitted(X, y, max_iter=20, **level)
    np.testing.assert_array_equal(shared[777:780], alone.predict_proba(X[777:780]))


def test_a_skops_round_trip():
    X, y = load_iris(return_X_y=True)
    model = fitted(X, y)
    loaded = skops.io.loads(skops.io.dumps(model), trusted=[AdaptiveKMeansClassifier])
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize(
    "option",
    [{"clusters_per_class": 0}, {"weighting": "x"}, {"class_weight": "x"}, {"smoothing": -1}],
)
def test_bad_parameters_are_named(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must be .* got"):
        fitted(*load_iris(return_X_y=True), **option)


def test_diagnostics_name_the_spoiled_row():
    X, y = load_iris(return_X_y=True)
    X[7] = 40
    training = Training(X, y, list("abcd"), ["x", "y", "z"], np.arange(1, 151))
    centres, weights, outliers = fitted(X, y, **PAPER).diagnostics(training)
    assert centres.data.shape == weights.data.shape == (3, 4)
    np.testing.assert_allclose(weights.data.sum(axis=1), 1)
    assert outliers.data.loc[8, "class"] == "x"


@pytest.mark.parametrize("level", [{}, PAPER])
def test_a_sentinel_value_does_no_harm(level):
    X, y = load_iris(return_X_y=True)
    spoiled = X.copy()
    spoiled[60, 2] = 999_999_999
    assert fitted(spoiled, y, **level).score(X, y) > 0.93


def test_harsh_suppression_leaves_probabilities_calibrated():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=5000)
    X = rng.standard_normal((5000, 4)) + 0.6 * y[:, None]
    model = fitted(X, y, alpha=0.01, theta_multiplier=1)
    assert model.softening_ < 1
    assert model.predict_proba(X).max(axis=1).mean() == pytest.approx(model.score(X, y), abs=0.05)
