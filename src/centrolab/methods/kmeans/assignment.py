"""Give each row its nearest centre, exactly, while computing as few distances as possible.

Three filters, each cheaper than the next:

1. Hamerly's bounds (2010) pass over rows whose centre cannot have changed.
2. The other rows are grouped by cluster, and each group ignores the centres that are too far from
   its own to compete.
3. The remaining distances are estimated in float32 as |x|² - 2 x·c + |c|², one fused multiply-add
   per term. Where rounding could have changed the winner, float64 differences decide.
"""

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.kmeans.sums import add_row, squared_distance
from centrolab.methods.kmeans.tiles import gather, inner, linear_scores, new_tile, two_smallest
from centrolab.methods.kmeans.vectors import (
    LANES,
    if_less,
    load,
    maximum,
    minimum,
    spread,
    sqrt,
    store,
)

UNASSIGNED = -1
GROUPING_COST = 2500  # per row, in multiply-adds that the same time would buy
_CHUNK_ROWS = 16_384  # their labels and bounds stay in the cache between the filters
_UP, _DOWN = np.float32(1 + 2**-22), np.float32(1 - 2**-22)  # round a float32 bound outwards


@compiled
def describe_centres(
    centres: np.ndarray,
    previous: np.ndarray,
    origin: np.ndarray,
    slopes: np.ndarray,
    terms: np.ndarray,
    between: np.ndarray,
) -> None:
    """Fill in what `reassign` needs to know about centres that have moved from `previous`."""
    largest = runner_up = 0.0
    for k in range(len(centres)):
        norm = 0.0
        for j in range(centres.shape[1]):
            slopes[k, j] = -2 * (centres[k, j] - origin[j])
            norm += (centres[k, j] - origin[j]) ** 2
        terms[0, k] = norm
        terms[1, k] = shift = np.sqrt(squared_distance(centres, k, previous, k)) * _UP
        largest, runner_up = max(largest, terms[1, k]), max(runner_up, min(largest, shift))
    for k in range(len(centres)):
        terms[2, k] = runner_up if terms[1, k] == largest else largest
    for k in range(len(between)):
        for other in range(k + 1):
            distance = np.sqrt(squared_distance(centres, k, centres, other)) * _DOWN
            between[k, other] = between[other, k] = min(distance, 1e38)


@inner
def _doubtful_rows(
    start: int,
    stop: int,
    terms: np.ndarray,
    labels: np.ndarray,
    bounds: np.ndarray,
    rows: np.ndarray,
) -> np.intp:
    """Loosen the bounds by the centres' moves, and list the rows whose bounds now overlap."""
    count = np.uintp(0)  # unsigned indices spare numba a check for negative ones
    for row in range(np.uintp(start), np.uintp(stop)):
        own = np.uintp(max(labels[row], 0))
        bounds[row, 0] = upper = (bounds[row, 0] + terms[1, own]) * _UP
        bounds[row, 1] = lower = (bounds[row, 1] - terms[2, own]) * _DOWN
        rows[count] = row
        count += np.uintp(not upper < lower)
    return np.intp(count)


@inner
def _pruning_pays(
    rows: np.ndarray,
    count: int,
    labels: np.ndarray,
    bounds: np.ndarray,
    between: np.ndarray,
    n_features: int,
) -> bool:
    """Whether, going by a few rows, enough centres are far away to repay grouping the rows."""
    if count == 0 or len(between) == 0 or labels[rows[0]] == UNASSIGNED:
        return False
    n_far = 0
    for sample in range(16):
        row = rows[sample * count // 16]
        for k in range(len(between)):
            n_far += between[labels[row], k] > 3 * bounds[row, 0]
    return n_far * (n_features + 10) > 16 * GROUPING_COST


@inner
def _sort_by_cluster(
    rows: np.ndarray, count: int, labels: np.ndarray, n_clusters: int, ordered: np.ndarray
) -> None:
    places = np.empty(n_clusters + 1, np.intp)
    for k in range(n_clusters + 1):
        places[k] = 0
    for i in range(count):
        places[np.uintp(labels[np.uintp(rows[i])] + 1)] += 1
    for k in range(n_clusters):
        places[k + 1] += places[k]
    for i in range(count):
        own = np.uintp(labels[np.uintp(rows[i])])
        ordered[np.uintp(places[own])] = rows[i]
        places[own] += 1


@inner
def _competitors(
    rows: np.ndarray,
    at: int,
    labels: np.ndarray,
    bounds: np.ndarray,
    between: np.ndarray,
    clearance: np.ndarray,
    clusters: np.ndarray,
) -> tuple[int, np.float32]:
    """List the centres that could win a row of this tile.

    Returns their number, and how much farther than its winner any other centre is from each row.
    """
    for k in range(len(between)):
        clearance[k] = np.inf
    radius = np.float32(0)
    for i in range(at, at + LANES):
        own = np.uintp(labels[np.uintp(rows[i])])
        radius = max(radius, bounds[np.uintp(rows[i]), 0])
        if i == at + LANES - 1 or labels[np.uintp(rows[i + 1])] != own:
            for k in range(len(between)):
                gap = between[own, k] - (radius + radius)
                clearance[k] = gap if gap < clearance[k] else clearance[k]
            radius = np.float32(0)
    count, lead = 0, np.float32(np.inf)
    for k in range(len(between)):
        clusters[count] = k
        count += clearance[k] <= 0
        gap = clearance[k] if clearance[k] > 0 else np.float32(np.inf)
        lead = gap if gap < lead else lead
    return count, lead


@inner
def _bracket(tile: np.ndarray, n_features: int, lead: float, found: np.ndarray) -> None:
    """Turn the two best scores in `found` into bounds on distances, allowing for rounding.

    Afterwards `found[1]` is above the distance to the winner, `found[2]` is below the distance to
    any other centre, and no centre with a score above `found[3]` can be the true winner.
    """
    norm = spread(0)
    for j in range(n_features):
        norm += load(tile, j) * load(tile, j)
    best, second = load(found, 1), load(found, 2)
    # A score is off by at most `rounding` * (|x| + |c|)², and |c| is at most |x| + the distance.
    rounding = (n_features + 8) * 2.0**-24
    error = rounding * (10 * norm + 2 * best) + 1e-30
    upper = sqrt(norm + best + error)
    lower = sqrt(maximum((norm + second) * (1 - 2 * rounding) - error, 0))
    in_range = norm + norm + best
    store(found, 1, if_less(in_range, 1e36, maximum(upper, 0), np.inf))
    store(found, 2, minimum(minimum(lower, upper + lead), 1e18))
    store(found, 3, if_less(in_range, 1e36, best + 3 * error, np.inf))


@compiled
def reassign(
    start: int,
    stop: int,
    X: np.ndarray,
    origin: np.ndarray,
    centres: np.ndarray,
    slopes: np.ndarray,
    terms: np.ndarray,
    between: np.ndarray,
    labels: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Update `labels` and `bounds`; return the change in the sums.

    Empty `weights` leave out the sums. A row that is not finite stays `UNASSIGNED`.
    """
    n_clusters, n_features = centres.shape
    change = np.zeros((n_clusters if len(weights) else 0, n_features + 1))
    tile, scores, found = new_tile(n_features), new_tile(n_clusters), new_tile(0)
    doubtful = np.empty(min(stop - start, _CHUNK_ROWS) + 2 * LANES, np.intp)
    grouped = np.empty(len(doubtful), np.intp)
    clusters, clearance = np.empty(n_clusters, np.intp), np.empty(n_clusters, np.float32)

    for chunk in range(start, stop, _CHUNK_ROWS):
        n_rows = _doubtful_rows(
            chunk, min(chunk + _CHUNK_ROWS, stop), terms, labels, bounds, doubtful
        )
        is_pruning = _pruning_pays(doubtful, n_rows, labels, bounds, between, n_features)
        rows = grouped if is_pruning else doubtful
        if is_pruning:
            _sort_by_cluster(doubtful, n_rows, labels, n_clusters, grouped)
        count, lead = n_clusters, np.float32(np.inf)
        for k in range(n_clusters):
            clusters[k] = k
        for i in range(n_rows, n_rows + 2 * LANES):
            rows[i] = rows[n_rows - 1] if n_rows else start
        for at in range(0, n_rows, LANES):
            gather(X, rows[: n_rows + LANES], at, origin, tile)
            if is_pruning:
                count, lead = _competitors(rows, at, labels, bounds, between, clearance, clusters)
            linear_scores(tile, slopes, terms[0], clusters, count, scores, X, rows[at + LANES :])
            two_smallest(scores, count, found)
            _bracket(tile, n_features, lead, found)
            for lane in range(min(LANES, n_rows - at)):
                row = np.uintp(rows[at + lane])
                winner = clusters[np.uintp(np.int32(found[0, lane]))]
                bounds[row, 0], bounds[row, 1] = found[1, lane], found[2, lane]
                if not found[1, lane] < found[2, lane]:
                    winner, nearest = UNASSIGNED, np.inf
                    for i in range(count):
                        if not scores[i, lane] > found[3, lane]:
                            square = squared_distance(X, np.intp(row), centres, clusters[i])
                            if square < nearest:
                                winner, nearest = clusters[i], square
                    bounds[row, 1] = 0
                if winner != labels[row]:
                    if len(weights):
                        if labels[row] != UNASSIGNED:
                            add_row(
                                X, np.intp(row), origin, -weights[row], change, np.intp(labels[row])
                            )
                        add_row(X, np.intp(row), origin, weights[row], change, winner)
                    labels[row] = winner
    return change
