"""Least squares in numba, compiled for each n and p, with the loops over a batch of trials innermost so that they
vectorise. It has a ziggurat of its own, which is several times quicker than calling NumPy's generator."""
import functools
import math

import numba
import numpy as np
import scipy.linalg  # noqa: F401  numba's np.dot needs it
from numba import uint64

from common import serve

BATCH, LAYERS, TAIL = 64, 1024, 4.0388498461095045
jit = numba.njit(fastmath=True, error_model="numpy")


def ziggurat_edges():
    height = math.exp(-TAIL**2 / 2)
    area = TAIL * height + math.sqrt(math.pi / 2) * math.erfc(TAIL / math.sqrt(2))
    edges = [area / height, TAIL]
    while len(edges) < LAYERS:
        height += area / edges[-1]
        edges.append(math.sqrt(-2 * math.log(height)))
    return np.array(edges + [0.0])


EDGES = ziggurat_edges()


@numba.njit(inline="always")
def sfc64(a, b, c, counter):
    word = a + b + counter
    return word, b ^ (b >> uint64(11)), c + (c << uint64(3)), ((c << uint64(24)) | (c >> uint64(40))) + word, counter + uint64(1)


@jit
def slow_normal(x, layer):
    """Finish a draw that fell outside its layer's core."""
    if layer == 0:
        while True:
            excess = np.random.exponential() / TAIL
            if excess * excess < 2 * np.random.exponential():
                return math.copysign(TAIL + excess, x)
    low, high = math.exp(-EDGES[layer] ** 2 / 2), math.exp(-EDGES[layer + uint64(1)] ** 2 / 2)
    # A rejected draw starts afresh, so any exact normal can take its place.
    return x if np.random.uniform(low, high) < math.exp(-x * x / 2) else np.random.standard_normal()


@jit
def normals(state, out):
    a, b, c, counter = state[0], state[1], state[2], state[3]
    for i in range(out.size):
        word, a, b, c, counter = sfc64(a, b, c, counter)
        layer = word & uint64(LAYERS - 1)
        x = (numba.int64(word) >> 11) * 2.0**-52 * EDGES[layer]
        out[i] = x if abs(x) < EDGES[layer + uint64(1)] else slow_normal(x, layer)
    state[0], state[1], state[2], state[3] = a, b, c, counter


@jit
def uniforms(state, out):
    a, b, c, counter = state[0], state[1], state[2], state[3]
    for i in range(out.size):
        word, a, b, c, counter = sfc64(a, b, c, counter)
        out[i] = numba.int64(word >> uint64(11)) * 2.0**-53
    state[0], state[1], state[2], state[3] = a, b, c, counter


@jit
def record(sums, estimates, w, rss, reach):
    for j in range(w.size):
        total = squares = covered = 0.0
        for t in range(BATCH):
            miss = estimates[j, t] - w[j]
            total += miss
            squares += miss * miss
            covered += miss * miss <= reach[j, t] * rss[t]
        sums[0, j] += total
        sums[1, j] += squares
        sums[2, j] += covered
    for t in range(BATCH):
        sums[3, 0] += rss[t]
        sums[3, 1] += rss[t] * rss[t]


@functools.cache
def even(n, p):
    @jit
    def run(state, batches, sums, w, sigma, curve, q, back, reach):
        np.random.seed(1)
        y, coordinates, estimates, rss = np.empty((n, BATCH)), np.empty((p, BATCH)), np.empty((p, BATCH)), np.empty(BATCH)
        qt = q.T.copy()
        for _ in range(batches):
            normals(state, y.reshape(-1))
            for i in range(n):
                for t in range(BATCH):
                    y[i, t] = curve[i] + sigma * y[i, t]
            np.dot(qt, y, coordinates)
            rss[:] = 0
            for i in range(n):
                for t in range(BATCH):
                    residual = y[i, t]
                    for j in range(p):
                        residual -= q[i, j] * coordinates[j, t]
                    rss[t] += residual * residual
            np.dot(back, coordinates, estimates)
            record(sums, estimates, w, rss, reach)

    return run


@functools.cache
def uniform(n, p):
    @numba.njit(inline="always")
    def products(columns, j, k, out):
        out[:] = 0
        for i in range(n):
            for t in range(BATCH):
                out[t] += columns[j, i, t] * columns[k, i, t]

    @jit
    def run(state, batches, sums, w, sigma, factor):
        """Modified Gram-Schmidt across the batch. back[k] is column k in powers of x, negated."""
        np.random.seed(1)
        columns, x, back = np.empty((p + 1, n, BATCH)), np.empty((n, BATCH)), np.empty((p + 1, p, BATCH))
        scale, share, reach = np.empty(BATCH), np.empty(BATCH), np.empty((p, BATCH))
        for _ in range(batches):
            uniforms(state, x.reshape(-1))
            normals(state, columns[p].reshape(-1))
            for i in range(n):
                for t in range(BATCH):
                    power, y = 1.0, sigma * columns[p, i, t]
                    for j in range(p):
                        columns[j, i, t] = power
                        y += w[j] * power
                        power *= x[i, t]
                    columns[p, i, t] = y
            back[:], reach[:] = 0, 0
            for j in range(p):
                products(columns, j, j, scale)
                for t in range(BATCH):
                    scale[t], back[j, j, t] = 1 / scale[t], -1
                for k in range(j + 1, p + 1):
                    products(columns, j, k, share)
                    for t in range(BATCH):
                        share[t] *= scale[t]
                    for i in range(n):
                        for t in range(BATCH):
                            columns[k, i, t] -= share[t] * columns[j, i, t]
                    for m in range(j + 1):
                        for t in range(BATCH):
                            back[k, m, t] -= share[t] * back[j, m, t]
                for m in range(j + 1):
                    for t in range(BATCH):
                        reach[m, t] += factor * scale[t] * back[j, m, t] ** 2
            products(columns, p, p, share)
            record(sums, back[p], w, share, reach)

    return run


def simulate(job, trials, sums):
    state, batches = np.random.SFC64(1).state["state"]["state"], -(-trials // BATCH)
    if job.design == "uniform":
        uniform(job.n, len(job.w))(state, batches, sums, job.w, job.sigma, job.factor)
    else:
        curve, q, back, variance = job.factorise()
        reach = np.tile(job.factor * variance[:, None], BATCH)
        even(job.n, len(job.w))(state, batches, sums, job.w, job.sigma, curve, q, back, reach)
    return batches * BATCH


serve(simulate)
