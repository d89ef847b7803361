"""The path of elastic-net multinomial logistic regression, from no features to nearly all.

scikit-learn's only solver for this penalty (saga) takes seconds per path on a small table, and
MOSS needs one path per fit. This is accelerated proximal gradient descent with warm starts.
"""

from collections.abc import Iterator

import numpy as np

N_PENALTIES = 20
LAST_PENALTY = 0.005  # as a share of the first, at which every coefficient is zero
MAX_STEPS = 200


def elastic_net_path(
    points: np.ndarray, y: np.ndarray, l1_ratio: float, tolerance: float = 0.02
) -> Iterator[tuple[float, np.ndarray]]:
    """Yield each penalty λ with its coefficients (classes x columns), strongest penalty first.

    Minimises mean log loss + λ·(l1_ratio·|W|₁ + (1 − l1_ratio)/2·|W|²), with free intercepts,
    until no optimality condition is off by more than `tolerance`·λ.
    """
    design = np.vstack([(points - points.mean(axis=0)).T, np.ones(len(y))]).astype(np.float64)
    targets = np.eye(y.max() + 1)[y].T.copy()
    is_penalised = np.arange(len(design)) < len(design) - 1
    weights = np.zeros((len(targets), len(design)))
    weights[:, -1] = np.log(targets.mean(axis=1))
    first = np.abs(_gradient(weights, design, targets)).max() / l1_ratio
    if first < 1e-9:
        return
    step = 1.0
    for penalty in np.geomspace(first, first * LAST_PENALTY, N_PENALTIES + 1)[1:]:
        lasso, ridge = penalty * l1_ratio * is_penalised, penalty * (1 - l1_ratio) * is_penalised
        ahead, run = weights, 0
        for _ in range(MAX_STEPS):
            gradient = _gradient(ahead, design, targets)
            step *= 1.25
            while True:  # shorten the step until the curvature along it allows it
                moved = ahead - step * gradient
                moved = np.sign(moved) * np.maximum(np.abs(moved) - step * lasso, 0)
                moved /= 1 + step * ridge
                change = moved - ahead
                bend = np.vdot(_gradient(moved, design, targets) - gradient, change)
                if step * bend <= np.vdot(change, change) + 1e-20:
                    break
                step /= 2
            run = 0 if np.vdot(change, moved - weights) < 0 else run + 1  # restart on overshoot
            ahead, weights = moved + run / (run + 3) * (moved - weights), moved
            if np.abs(change).max() < tolerance * penalty * step:
                break
        yield penalty, weights[:, :-1]


def _gradient(weights: np.ndarray, design: np.ndarray, targets: np.ndarray) -> np.ndarray:
    scores = weights @ design
    odds = np.exp(scores - scores.max(axis=0))
    return (odds / odds.sum(axis=0) - targets) @ design.T / design.shape[1]
