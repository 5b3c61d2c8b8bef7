"""Least squares in plain Python:  mlesim test --expect mle -- python3 fit_plain.py"""
import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    x, y, p = request["x"], request["y"], request["degree"] + 1
    # The normal equations, as rows of [X'X | X'y], solved by elimination.
    rows = [[sum(a ** (j + k) for a in x) for k in range(p)] + [sum(a**j * b for a, b in zip(x, y))] for j in range(p)]
    for j in range(p):
        pivot = [v / rows[j][j] for v in rows[j]]
        rows = [pivot if i == j else [v - row[j] * u for v, u in zip(row, pivot)] for i, row in enumerate(rows)]
    w = [row[p] for row in rows]
    rss = sum((b - sum(c * a**j for j, c in enumerate(w))) ** 2 for a, b in zip(x, y))
    print(json.dumps({"id": request["id"], "w": w, "beta": rss / len(x)}))
