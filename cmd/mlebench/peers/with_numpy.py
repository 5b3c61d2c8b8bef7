"""Least squares in NumPy: batches that fit in the cache, NumPy's quickest generator, and buffers that are reused."""
import numpy as np

from common import serve


def draw(rng, job, out):
    """Fill out with noise of standard deviation job.sigma."""
    law, *parameters = job.noise.split(":")
    if law == "normal":
        rng.standard_normal(out=out)
        out *= job.sigma
    elif law == "uniform":
        rng.random(out=out)
        out -= 0.5
        out *= job.sigma * 12**0.5
    elif law == "laplace":  # an exponential with a random sign is twice as quick as rng.laplace
        rng.standard_exponential(out=out)
        signs = rng.bit_generator.random_raw(out.size // 8 + 1).view(np.int8)[: out.size]
        np.copysign(out, signs.reshape(out.shape), out=out)
        out *= job.sigma / 2**0.5
    elif law == "t":
        nu = float(parameters[0])
        np.multiply(rng.standard_t(nu, size=out.shape), job.sigma * (1 - 2 / nu) ** 0.5, out=out)
    elif law == "contaminated":
        share, ratio = map(float, parameters)
        rng.standard_normal(out=out)
        out *= job.sigma / (1 - share + share * ratio**2) ** 0.5
        out[rng.random(out.shape) < share] *= ratio
    else:
        raise ValueError(job.noise)


def products(u, v):
    return np.einsum("it,it->t", u, v)


def even(rng, job, batch):
    """Yield estimates, RSS and variance factors for one batch after another."""
    curve, q, back, variance = job.factorise()
    qt, y, fitted = q.T.copy(), np.empty((job.n, batch)), np.empty((job.n, batch))
    curve = np.tile(curve[:, None], batch)  # adding equal shapes is quicker than broadcasting
    while True:
        draw(rng, job, y)
        y += curve
        coordinates = qt @ y
        y -= np.matmul(q, coordinates, out=fitted)
        yield back @ coordinates, products(y, y), variance[:, None]


def uniform(rng, job, batch):
    """As even, by modified Gram-Schmidt across the batch. back[k] is column k in powers of x."""
    p = len(job.w)
    columns, x, spare = np.empty((p + 1, job.n, batch)), np.empty((job.n, batch)), np.empty((job.n, batch))
    y = columns[p]
    while True:
        rng.random(out=x)
        columns[0] = 1
        for j in range(1, p):
            np.multiply(columns[j - 1], x, out=columns[j])
        draw(rng, job, y)
        y += np.tensordot(job.w, columns[:p], 1)
        back, variance = np.zeros((p + 1, p, batch)), np.zeros((p, batch))
        for j, pivot in enumerate(columns[:p]):
            back[j, j], scale = 1, 1 / products(pivot, pivot)
            variance += back[j] ** 2 * scale
            for k in range(j + 1, p + 1):
                share = products(pivot, columns[k]) * scale
                columns[k] -= np.multiply(pivot, share, out=spare)
                back[k] -= back[j] * share
        yield -back[p], products(y, y), variance


def simulate(job, trials, sums):
    rng, p, batch = np.random.Generator(np.random.SFC64(1)), len(job.w), max(64, 24_000 // job.n)
    fits, starts = {"even": even, "uniform": uniform}[job.design](rng, job, batch), range(0, trials, batch)
    for _, (errors, rss, variance) in zip(starts, fits):
        errors -= job.w[:, None]
        sums[0, :p] += errors.sum(axis=1)
        errors *= errors
        sums[1, :p] += errors.sum(axis=1)
        sums[2, :p] += [np.count_nonzero(row) for row in errors <= job.factor * variance * rss]
        sums[3, :2] += rss.sum(), rss @ rss
    return len(starts) * batch


serve(simulate)
