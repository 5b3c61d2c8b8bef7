"""Regression on a matrix in plain Python, for each of the wider requests:

  mlesim test --expect unbiased --with weights,predict -- python3 fit_matrix.py
  mlesim test --expect unbiased --se-type hc3 -- python3 fit_matrix.py hc3     (or hc0, hc1, hc2, cluster)
  mlesim test --expect logistic -- python3 fit_matrix.py logistic              (or poisson)
"""
import json
import math
import operator
import sys

kind = sys.argv[1] if len(sys.argv) > 1 else "classical"


def dot(a, b):
    return sum(map(operator.mul, a, b))


def least_squares(X, y, weights):
    """Returns w and the inverse of X'WX, by elimination on [X'WX | X'Wy | I]."""
    columns, p = list(zip(*X)), len(X[0])
    rows = []
    for j, column in enumerate(columns):
        weighted = list(map(operator.mul, column, weights))
        rows.append([dot(weighted, other) for other in columns + [y]] + [float(j == k) for k in range(p)])
    for j in range(p):
        pivot = [v / rows[j][j] for v in rows[j]]
        rows = [pivot if i == j else [v - row[j] * u for v, u in zip(row, pivot)] for i, row in enumerate(rows)]
    return [row[p] for row in rows], [row[p + 1 :] for row in rows]


def linear(X, y, weights, cluster, new):
    n, p = len(X), len(X[0])
    w, inverse = least_squares(X, y, weights)
    residuals = [b - dot(x, w) for x, b in zip(X, y)]
    beta, df = dot(weights, [r * r for r in residuals]) / (n - p), n - p
    scores = {}  # what each cluster, or row, adds to the error of w
    for x, r, weight, name in zip(X, residuals, weights, cluster) if kind != "classical" else []:
        influence = [weight * dot(row, x) for row in inverse]
        rest = 1 - dot(influence, x)
        r *= {"hc1": (n / df) ** 0.5, "hc2": rest**-0.5, "hc3": 1 / rest}.get(kind, 1)
        scores[name] = [s + r * v for s, v in zip(scores.get(name, [0] * p), influence)]
    factor = 1
    if kind == "cluster":
        factor, df = len(scores) / (len(scores) - 1) * (n - 1) / df, len(scores) - 1

    def error(x):
        if scores:
            return math.sqrt(factor * sum(dot(x, s) ** 2 for s in scores.values()))
        return math.sqrt(beta * dot(x, [dot(row, x) for row in inverse]))

    se = [error([float(j == k) for k in range(p)]) for j in range(p)]
    predicted = {"predicted": [dot(x, w) for x in new], "predicted_se": [error(x) for x in new]}
    return {"w": w, "beta": beta, "se": se, "df": df, **predicted}


def generalised(X, y):
    """Reweighted least squares, from a start near the data."""
    eta = [4 * b - 2 if kind == "logistic" else math.log(b + 0.5) for b in y]
    for _ in range(100):
        mean = [1 / (1 + math.exp(-e)) if kind == "logistic" else math.exp(e) for e in eta]
        variance = [m * (1 - m) for m in mean] if kind == "logistic" else mean
        w, inverse = least_squares(X, [e + (b - m) / v for e, b, m, v in zip(eta, y, mean, variance)], variance)
        old, eta = eta, [dot(x, w) for x in X]
        if max(abs(a - b) for a, b in zip(old, eta)) < 1e-6:
            se = [math.sqrt(row[j]) for j, row in enumerate(inverse)]
            return {"w": w, "se": se, "p_values": [math.erfc(abs(a / s) / 2**0.5) for a, s in zip(w, se)]}
    return {"error": "it did not converge"}


for line in sys.stdin:
    request = json.loads(line)
    n, constant = len(request["y"]), [1.0] * request["intercept"]
    X = [constant + row for row in request["matrix"]]
    if kind in ("logistic", "poisson"):
        reply = generalised(X, request["y"])
    else:
        rows = zip(X, request["y"], request.get("weights", [1.0] * n), request.get("cluster", range(n)))
        counted = zip(*(row for row in rows if row[2] > 0))
        reply = linear(*counted, [constant + row for row in request.get("new", [])])
    print(json.dumps({"id": request["id"], **reply}))
