"""What the two Python peers share. See peer.go for the protocol."""
import sys
import time
from dataclasses import dataclass

import numpy as np


@dataclass
class Job:
    design: str
    noise: str
    n: int
    sigma: float
    critical: float
    w: np.ndarray

    @property
    def factor(self):
        """An interval covers when the squared error is at most factor * variance * RSS."""
        return self.critical**2 / (self.n - len(self.w))

    def factorise(self):
        """Return the curve, Q, the inverse of R and the variance factors for evenly spaced x."""
        powers = np.linspace(0, 1, self.n)[:, None] ** np.arange(len(self.w))
        q, r = np.linalg.qr(powers)
        back = np.ascontiguousarray(np.linalg.inv(r))
        return powers @ self.w, np.ascontiguousarray(q), back, (back * back).sum(axis=1)


def serve(simulate):
    """Answer requests. simulate(job, trials, sums) returns the trials that it ran, and adds to the rows of sums:
    errors in w, their squares, intervals that cover, and RSS with its square."""
    print("ready", flush=True)
    for line in sys.stdin:
        _, design, noise, n, trials, sigma, critical, *w = line.split()
        job = Job(design, noise, int(n), float(sigma), float(critical), np.array(w, dtype=float))
        sums = np.zeros((4, max(len(w), 2)))
        simulate(job, 1, sums.copy())  # compile, and warm up
        start = time.process_time()
        done = simulate(job, int(trials), sums)
        seconds = time.process_time() - start
        bias, square, coverage, rss = sums[:, 0] / done
        print(done, seconds, job.w[0] + bias, np.sqrt(square - bias**2), rss / job.n, coverage, flush=True)
