"""The rows that each tree of the credit forest is grown on.

Over-sampling comes after the bootstrap and uses only its rows. In the other order a row could be
out of the bag while its copies are in it, and would be scored by a tree that has seen it.
"""

from dataclasses import dataclass

import numpy as np

from centrolab.methods.imbalance.smote import Smote, balancing_seeds


@dataclass(frozen=True)
class Bag:
    points: np.ndarray
    y: np.ndarray
    copies: np.ndarray  # how often each of `points` was drawn
    is_out: np.ndarray  # for each row of the table: no trace of it is in the bag


def draw_bag(
    table: Smote, groups: np.ndarray, oversample: str, max_rows: int, rng: np.random.RandomState
) -> Bag:
    """A bootstrap of whole groups, with its classes balanced by `oversample`."""
    n_groups = groups.max() + 1
    n_draws = int(np.ceil(n_groups * min(1, max_rows / len(groups))))
    copies = np.bincount(rng.randint(n_groups, size=n_draws), minlength=n_groups)[groups]
    rows = np.flatnonzero(copies)
    points, y, is_out = table.points[rows], table.y[rows], copies == 0
    if oversample == "none":
        return Bag(points, y, copies[rows], is_out)

    drawn = np.repeat(rows, copies[rows])
    seeds = drawn[balancing_seeds(table.y[drawn], rng)]
    if oversample == "copy" or not len(seeds):
        return Bag(points, y, (copies + np.bincount(seeds, minlength=len(copies)))[rows], is_out)

    partners = table.partners(seeds, rng)
    new, _ = table.between(seeds, np.where(is_out[partners], seeds, partners), rng)
    return Bag(
        np.vstack([points, table.encoder.transform(new)]),
        np.r_[y, table.y[seeds]],
        np.r_[copies[rows], np.ones_like(seeds)],
        is_out,
    )
