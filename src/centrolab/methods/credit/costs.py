"""The decision that costs least on average."""

import numpy as np
from numpy.typing import ArrayLike


def cheapest_class(probabilities: ArrayLike, costs: ArrayLike) -> np.ndarray:
    """Each row's class index of least expected cost; `costs[true, predicted]`, in class order."""
    # einsum, unlike BLAS, rounds a row the same way whatever else is in the batch.
    return np.einsum("rt,tp->rp", np.asarray(probabilities), np.asarray(costs)).argmin(axis=1)
