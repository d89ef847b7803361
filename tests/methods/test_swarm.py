import numpy as np
import pytest

from centrolab.methods.swarm import Swarm


@pytest.mark.parametrize("seed", range(5))
def test_finds_the_bottom_of_a_bowl(seed):
    rng = np.random.default_rng(seed)
    bottom = rng.random(4)
    best, curve = Swarm().minimize(lambda x: ((x - bottom) ** 2).sum(), np.zeros((1, 4)), 60, rng)
    np.testing.assert_allclose(best, bottom, atol=0.02)
    assert len(curve) == 61
    assert (np.diff(curve) <= 0).all()
    assert curve[-1] == ((best - bottom) ** 2).sum()


def test_a_start_survives_when_every_other_loss_is_not_a_number():
    start = np.full((1, 3), 0.25)
    best, curve = Swarm().minimize(
        lambda x: 1.0 if (x == 0.25).all() else np.nan, start, 5, np.random.default_rng(0)
    )
    np.testing.assert_array_equal(best, start[0])
    assert (curve == 1).all()


def test_violent_moves_stay_in_the_cube():
    rng = np.random.default_rng(0)
    moved = Swarm(inertia=5, c1=9, c2=9).move(*rng.random((4, 1000)), rng)
    assert ((moved >= 0) & (moved <= 1)).all()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({"inertia": 0.5}, 0.55), ({"c1": 1}, 0.4), ({"c2": 1}, 0.6)],
)
def test_each_coefficient_pulls_its_own_way(settings, expected):
    swarm = Swarm(**{"inertia": 0, "c1": 0, "c2": 0, **settings})
    position, previous, own, best = np.repeat([[0.5], [0.4], [0.3], [0.7]], 10_000, axis=1)
    moved = swarm.move(position, previous, own, best, np.random.default_rng(0))
    assert moved.mean() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("settings", [{"size": 1}, {"size": 2.5}, {"c1": -1}, {"inertia": np.nan}])
def test_bad_settings_are_quoted(settings):
    ((name, value),) = settings.items()
    with pytest.raises(ValueError, match=f"{name} must .* got {value}"):
        Swarm(**settings)
