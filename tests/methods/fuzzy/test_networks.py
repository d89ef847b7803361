import numpy as np
import pytest
import skops.io
from sklearn.datasets import load_iris, load_wine, make_moons
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from centrolab.methods.fuzzy import FuzzyCMeans, FuzzyNetwork, SwarmNetworkClassifier, base
from centrolab.methods.fuzzy.classifier import set_aside
from centrolab.methods.fuzzy.training import (
    Architecture,
    Examples,
    Trained,
    fine_tune,
    forward,
    train,
)
from centrolab.methods.swarm import Swarm

SMALL = {"first_layer": 16, "second_layer": 16, "max_epochs": 20, "swarm_iterations": 2}


@parametrize_with_checks([FuzzyNetwork(**SMALL), SwarmNetworkClassifier(**SMALL)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("output", ["softmax", "linear"])
def test_learns_the_memberships_of_new_rows(output):
    X, new = np.random.default_rng(0).normal(size=(2, 1000, 2)) * [1, 2] + 50
    network = FuzzyNetwork(output=output, random_state=0).fit(X)
    shares = network.predict_proba(new)
    error = np.square(shares - FuzzyCMeans(random_state=0).fit(X).predict_proba(new)).mean()
    assert error < 0.0004
    assert network.held_out_loss_["final"] < 0.0004
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert shares.min() >= 0


def test_no_copy_of_a_held_out_row_is_trained_or_validated_on(monkeypatch):
    seen = []

    def recording_train(architecture, training, validation, *args, **options):
        seen.extend([training.X, validation.X])
        return train(architecture, training, validation, *args, **options)

    monkeypatch.setattr(base, "train", recording_train)
    FuzzyNetwork(**SMALL, random_state=0).fit(np.tile(np.arange(100.0), 5)[:, None])
    assert [len(rows) for rows in seen] == [70, 15]
    assert len(np.unique(np.vstack(seen))) == 85


def test_the_swarm_chooses_the_architecture_with_the_least_validation_loss():
    settings = {**SMALL, "first_layer": [1, 16], "second_layer": [1, 16], "swarm_iterations": 5}
    network = FuzzyNetwork(**settings, random_state=0).fit(load_iris().data)
    assert network.searched_[0][:3] == [1, 1, "softmax"]
    assert network.architecture_ == {"first_layer": 16, "second_layer": 16, "output": "softmax"}
    assert network.held_out_loss_["final"] < network.held_out_loss_["first_network"]
    curves, visits, losses = (exhibit.data for exhibit in network.diagnostics(None))
    assert curves.columns[0] == "before: 1-1 softmax"
    assert len(visits) == len(network.searched_)
    assert losses.loc["final"].item() == network.held_out_loss_["final"]


def test_a_softmax_output_is_trained_on_cross_entropy_with_soft_targets():
    examples = Examples(np.zeros((64, 1)), np.tile([0.7, 0.2, 0.1], (64, 1)))
    architecture = Architecture(8, 8, "softmax")
    settings = {"max_epochs": 100, "patience": 8, "learning_rate": 0.01, "alpha": 0}
    trained = train(architecture, examples, examples, np.random.default_rng(0), **settings)
    shares = forward(architecture, trained.weights, examples.X, 3)
    np.testing.assert_allclose(shares, examples.shares, atol=1e-3)


@pytest.mark.parametrize(("validation_share", "is_kept"), [(0.9, True), (0.4, False)])
def test_fine_tuning_is_kept_only_if_the_validation_loss_falls(validation_share, is_kept):
    def examples(share):
        return Examples(np.zeros((1, 1)), np.array([[share, 1 - share]]))

    weights = np.zeros(8)  # predicts one half; the one step raises the first output's bias
    loss = (validation_share - 0.5) ** 2
    trained = Trained(Architecture(1, 1, "softmax"), weights, [loss], 3 * np.eye(8)[[6]])
    tuned, tuned_loss = fine_tune(
        trained, examples(0.9), examples(validation_share), Swarm(), 20, np.random.default_rng(0)
    )
    assert tuned.any() == is_kept
    assert tuned_loss == pytest.approx(0 if is_kept else loss, abs=1e-5)


def test_the_classifier_learns_a_curved_boundary():
    X, y = make_moons(600, noise=0.15, random_state=0)
    names = np.array(["left", "right"])[y]
    model = SwarmNetworkClassifier(random_state=0).fit(X[:400], names[:400])
    assert model.score(X[400:], names[400:]) > 0.95


@pytest.mark.parametrize("seed", range(5))
def test_validation_takes_whole_groups_and_never_a_whole_class(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(20, size=300)
    codes = np.where(groups == 0, 2, rng.integers(2, size=300))
    is_aside = set_aside(codes, groups, rng)
    assert 0.1 < is_aside.mean() < 0.3
    assert not set(groups[is_aside]) & set(groups[~is_aside])
    assert set(codes[~is_aside]) == {0, 1, 2}
    assert not set_aside(np.array([0] * 40 + [1]), None, rng)[-1]


@pytest.mark.filterwarnings("ignore:Training interrupted")
def test_ctrl_c_stops_the_fit(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPRegressor, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        SwarmNetworkClassifier().fit(*load_iris(return_X_y=True))


@pytest.mark.parametrize(
    "settings", [{"output": "relu"}, {"first_layer": [8, 0]}, {"max_epochs": 0}, {"swarm_size": 1}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        SwarmNetworkClassifier(**settings).fit(*load_iris(return_X_y=True))


@pytest.mark.parametrize("kind", [FuzzyNetwork, SwarmNetworkClassifier])
def test_survives_skops(kind):
    X, y = load_wine(return_X_y=True)
    model = kind(**SMALL, random_state=0).fit(scale(X), y)
    loaded = skops.io.loads(skops.io.dumps(model), trusted=[f"{kind.__module__}.{kind.__name__}"])
    np.testing.assert_array_equal(loaded.predict_proba(scale(X)), model.predict_proba(scale(X)))
