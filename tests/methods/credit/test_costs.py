import numpy as np

from centrolab.methods.credit.costs import cheapest_class


def test_costs_of_five_to_one_put_the_threshold_at_one_sixth():
    default = np.array([0.0, 0.16, 0.17, 1.0])
    decisions = cheapest_class(np.c_[1 - default, default], [[0, 1], [5, 0]])
    assert decisions.tolist() == [0, 0, 1, 1]


def test_equal_costs_choose_the_likeliest_class():
    probabilities = np.random.default_rng(0).dirichlet(np.ones(4), size=200)
    decisions = cheapest_class(probabilities, 1 - np.eye(4))
    np.testing.assert_array_equal(decisions, probabilities.argmax(axis=1))
