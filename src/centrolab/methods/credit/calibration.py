"""Turns a balanced forest's votes into probabilities at the true class frequencies.

With two classes this is Platt scaling of the votes' log-odds. scikit-learn's calibrator would need
further fits on held-out folds; a forest's out-of-bag votes are held out already.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

VOTE_FLOOR = 0.01  # a class with no votes is unlikely, not impossible


def fit_calibration(votes: np.ndarray, y: np.ndarray) -> np.ndarray:
    """One slope, then one offset per class, for `calibrate`."""
    logs, targets = np.log(votes + VOTE_FLOOR), np.eye(votes.shape[1])[y]
    identity = np.r_[1.0, np.zeros(votes.shape[1])]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = log_softmax(parameters[0] * logs + parameters[1:], axis=1)
        errors = np.exp(fitted) - targets
        pull = 0.5 * (parameters - identity)  # keeps a tiny or separable table from extremes
        gradient = np.r_[np.sum(errors * logs), errors.sum(axis=0)] + pull
        return float(pull @ pull - np.sum(targets * fitted)), gradient

    # A positive slope never reverses the forest's ranking.
    bounds = [(0.01, None)] + [(None, None)] * votes.shape[1]
    return minimize(loss, identity, jac=True, bounds=bounds, method="L-BFGS-B").x


def calibrate(votes: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    return softmax(parameters[0] * np.log(votes + VOTE_FLOOR) + parameters[1:], axis=1)
