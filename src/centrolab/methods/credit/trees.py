"""Fitted trees as flat arrays, and the compiled loops that walk them.

Hundreds of scikit-learn trees are slow to save and to call one by one. These arrays are neither.
"""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from centrolab.methods.compiling import compiled

LANES = 8  # rows that walk a tree together, so that their memory reads overlap
BATCH = 256 * LANES  # rows that stay in the cache while every tree takes its turn
Tree = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def flatten(tree: DecisionTreeClassifier, n_classes: int) -> Tree:
    """Per node: its coordinate, threshold, (left, right) children and class shares.

    A leaf is its own child, so a walk can take a step too many without a test.
    """
    nodes = tree.tree_
    shares = np.zeros((nodes.node_count, n_classes), dtype=np.float32)
    shares[:, tree.classes_] = nodes.value[:, 0]
    children = np.column_stack([nodes.children_left, nodes.children_right])
    children = np.where(children < 0, np.arange(nodes.node_count)[:, None], children)
    coordinate = np.maximum(nodes.feature, 0).astype(np.uint32)
    return coordinate, nodes.threshold.copy(), children.astype(np.uint32), shares


def join(trees: list[Tree]) -> list[np.ndarray]:
    """The arrays of all trees end to end, and last the position at which each tree starts."""
    starts = np.cumsum([0, *(len(tree[0]) for tree in trees)])
    return [*(np.concatenate(parts) for parts in zip(*trees, strict=True)), starts]


@compiled
def mean_shares(
    points: np.ndarray,
    coordinate: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    shares: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    """The class shares of each row's leaf, averaged over joined trees."""
    total = np.zeros((len(points), shares.shape[1]))
    nodes = np.empty(LANES, dtype=np.uint32)
    for batch in range(0, len(points), BATCH):
        for root in starts[:-1]:
            column, cut, child = coordinate[root:], threshold[root:], children[root:]
            for first in range(batch, min(batch + BATCH, len(points)), LANES):
                rows = points[first : first + LANES]
                nodes[:] = 0
                is_moving = True
                while is_moving:
                    is_moving = False
                    for lane in range(len(rows)):
                        node = nodes[lane]
                        nodes[lane] = child[node, int(rows[lane, column[node]] > cut[node])]
                        is_moving |= nodes[lane] != node
                for lane in range(len(rows)):
                    for label in range(shares.shape[1]):
                        total[first + lane, label] += shares[root + nodes[lane], label]
    return total / (len(starts) - 1)


@compiled
def judge_out_of_bag(
    points: np.ndarray,
    y: np.ndarray,
    sources: np.ndarray,
    rows: np.ndarray,
    donors: np.ndarray,
    coordinate: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    shares: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """One tree's leaf for each of `rows`, and the correct answers it loses by each shuffle.

    Shuffling a column gives `rows[i]` the value of `donors[i]`, in all the coordinates that
    `sources` assigns to that column. This changes a row's path only from the first node at which
    the donor turns the other way, so only the rest of the path is walked again.
    """
    n_columns = sources.max() + 1
    lost = np.zeros(n_columns, dtype=np.int64)
    leaves = np.empty(len(rows), dtype=np.intp)
    forked_for = np.full(n_columns, -1)
    forks = np.empty((n_columns, 2), dtype=np.intp)
    for i, row in enumerate(rows):
        donor, node, n_forks = donors[i], 0, 0
        while children[node, 0] != node:
            column = sources[coordinate[node]]
            side = int(points[row, coordinate[node]] > threshold[node])
            donor_side = int(points[donor, coordinate[node]] > threshold[node])
            if side != donor_side and forked_for[column] != i:
                forked_for[column] = i
                forks[n_forks, 0], forks[n_forks, 1] = column, children[node, donor_side]
                n_forks += 1
            node = children[node, side]
        leaves[i] = node
        was_right = int(_vote(shares, node) == y[row])
        for fork in range(n_forks):
            column, node = forks[fork, 0], forks[fork, 1]
            while children[node, 0] != node:
                giver = donor if sources[coordinate[node]] == column else row
                node = children[node, int(points[giver, coordinate[node]] > threshold[node])]
            lost[column] += was_right - int(_vote(shares, node) == y[row])
    return leaves, lost


@compiled(inline="always")
def _vote(shares: np.ndarray, node: int) -> int:
    best = 0
    for label in range(1, shares.shape[1]):
        if shares[node, label] > shares[node, best]:
            best = label
    return best
