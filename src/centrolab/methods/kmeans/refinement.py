"""Gradient steps that turn good clusters into a good classifier."""

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.kmeans.prototypes import Prototypes, to_logits
from centrolab.methods.kmeans.tiles import gather, inner, new_tile, weighted_distances
from centrolab.methods.kmeans.vectors import (
    LANES,
    exp2,
    if_less,
    load,
    maximum,
    minimum,
    spread,
    store,
    total,
)

H = dict(
    lr_c=0.03,
    lr_a=0.02,
    lr_s=0.02,
    lr_b=0.03,
    pull_c=1.0,
    pull_a=1.0,
    pull_s=0.3,
    eps=0.0,
    noise=0.0,
    sharp=3.0,
    epochs=60,
    min_steps=300,
    budget=1.5e9,
    batch=64,
    kmul=0.5,
    kpow=0.5,
    joint=1,
    far=1,
    scale=0,
    clip=0,
    b2=0.99,
    cpow=0.0,
    drop=0.0,
)


def refine(start, X, y, weights, rng):
    n, d = X.shape
    K = len(start.centres)
    batch = H["batch"]
    steps = int(max(H["min_steps"], min(H["epochs"] * n, H["budget"] / (K * (d + 4))) / batch))
    size = min(steps * batch, max(2 * n, 65536))
    edges = np.floor(np.cumsum(weights) * (size / weights.sum()) + 0.5).astype(np.intp)
    deck = np.repeat(np.arange(n), np.diff(edges, prepend=0))
    rng.shuffle(deck)
    deck = np.resize(deck, len(deck) + batch + 64)
    c = start.centres.astype(np.float32)
    a = np.sqrt(start.feature_weights).astype(np.float32)
    b = np.zeros(K, np.float32)
    h = np.array(
        [H[k] for k in "lr_c lr_a lr_s lr_b pull_c pull_a pull_s eps noise b2 cpow drop".split()],
        np.float32,
    )
    h[4:7] /= n
    noise = rng.standard_normal((1024 + d, LANES), dtype=np.float32)
    _descend(X, y, deck, steps, batch, c, a, b, start.classes, h, noise)
    return Prototypes(c.astype(float), a.astype(float) ** 2, start.classes, b.astype(float))


@inner
def _gradient(tile, truth, factors, offsets, biases, classes, logits, votes, eps, gc, ga, gb):
    K, d = factors.shape
    weighted_distances(tile, factors, offsets, logits)
    to_logits(logits, biases, logits)
    y = load(truth, 0)
    top = own_top = spread(-1e30)
    for k in range(K):
        z = load(logits, k)
        top = maximum(z, top)
        own_top = maximum(if_less((y - classes[k]) * (y - classes[k]), 0.5, z, -1e30), own_top)
    all_votes = own_votes = spread(0)
    for k in range(K):
        z = load(logits, k)
        vote = exp2(z - top)
        own = if_less((y - classes[k]) * (y - classes[k]), 0.5, exp2(z - own_top), 0)
        store(votes, 2 * k, vote)
        store(votes, 2 * k + 1, own)
        all_votes += vote
        own_votes += own
    p = own_votes * exp2(own_top - top) / all_votes
    trust = p / (p + eps)
    ia, io = trust / all_votes, trust / own_votes
    for k in range(K):
        g = load(votes, 2 * k) * ia - load(votes, 2 * k + 1) * io  # d loss / d logit
        if total(g * g) < 1e-6:
            continue
        gb[k] += total(g)
        g = g / (biases[k] - load(logits, k))
        for j in range(d):
            t = load(tile, j) * factors[k, j] - offsets[k, j]
            u = g * t
            gc[k, j] += total(u) * factors[k, j]
            ga[k, j] -= total(u * t)


@compiled(fastmath=True, no_cpython_wrapper=True)
def _adam(g, state, pull, rate, b2, out):
    # state: displacement, m, v
    for i in range(len(g)):
        x = g[i] + pull * state[0, i]
        state[1, i] = m = np.float32(0.9) * state[1, i] + np.float32(0.1) * x
        state[2, i] = v = b2 * state[2, i] + (np.float32(1) - b2) * x * x
        s = -rate * m / np.sqrt(v + np.float32(1e-8))
        state[0, i] += s
        out[i] = s
        g[i] = 0


@compiled
def _descend(X, y, deck, steps, batch, c, a, b, classes, h, noise):
    K, d = c.shape
    tile, logits, votes, truth = new_tile(d), new_tile(K), new_tile(2 * K), new_tile(0)
    f = np.float32
    gc, ga, gb, gs = np.zeros((K, d), f), np.zeros((K, d), f), np.zeros(K, f), np.zeros(d, f)
    sc, sa, sb, ss = (
        np.zeros((3, K * d), f),
        np.zeros((3, K * d), f),
        np.zeros((3, K), f),
        np.zeros((3, d), f),
    )
    dc, da, db, ds = np.zeros((K, d), f), np.zeros((K, d), f), np.zeros(K, f), np.zeros(d, f)
    offsets = a * c
    origin = np.zeros(d, f)
    at = 0
    for step in range(steps):
        for part in range(0, batch, LANES):
            gather(X, deck, at + part, origin, tile)
            if h[8] > 0:
                o = (step * 7919 + part * 31) % 1021
                for j in range(d):
                    store(tile, j, load(tile, j) + load(noise, o + j) * h[8])
            for lane in range(LANES):
                truth[0, lane] = y[deck[at + part + lane]]
            _gradient(tile, truth, a, offsets, b, classes, logits, votes, h[7], gc, ga, gb)
        at = (at + batch) % (len(deck) - batch - 64)
        for k in range(K):
            for j in range(d):
                gs[j] += ga[k, j]
        rate = f(
            min(1.0, (step + 1) / 10)
            * min(1.0, 1.5 * (1 - step / steps))
            * np.sqrt(1 - h[9] ** (step + 1))
        )
        _adam(gc.ravel(), sc, f(h[4] * batch), rate * h[0], h[9], dc.ravel())
        _adam(ga.ravel(), sa, f(h[5] * batch), rate * h[1], h[9], da.ravel())
        _adam(gs, ss, f(h[6] * batch), rate * h[2], h[9], ds)
        _adam(gb, sb, f(0.01 * h[5] * batch), rate * h[3], h[9], db)
        for k in range(K):
            b[k] += db[k]
            for j in range(d):
                s = da[k, j] + ds[j]
                a[k, j] *= f(1) + s + f(0.5) * s * s
                c[k, j] += dc[k, j]
                offsets[k, j] = a[k, j] * c[k, j]
