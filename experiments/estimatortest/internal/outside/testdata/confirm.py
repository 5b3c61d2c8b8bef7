"""Confirms the verdicts of corpus.toml without mlesim:  python3 confirm.py FOLDER [NAME] > evidence.txt

Each routine fits a few data sets that are drawn here. Its replies are set beside
answers in rational arithmetic, or for a GLM beside Newton's method run to the end.
The exit status is 1 if a verdict or a cause is not borne out.
"""
import itertools
import json
import math
import random
import subprocess
import sys
import tomllib
from fractions import Fraction
from pathlib import Path

LEVEL = 0.9


def dot(a, b):
    return sum(u * v for u, v in zip(a, b, strict=True))


def times(matrix, vector):
    return [dot(row, vector) for row in matrix]


def inverse(matrix):
    """Gauss-Jordan elimination, which needs no pivots on a positive definite matrix."""
    p = len(matrix)
    rows = [row + [int(i == j) for j in range(p)] for i, row in enumerate(matrix)]
    for j in range(p):
        rows[j] = [v / rows[j][j] for v in rows[j]]
        for i in set(range(p)) - {j}:
            rows[i] = [u - rows[i][j] * v for u, v in zip(rows[i], rows[j])]
    return [row[p:] for row in rows]


def gram(X, weights, ridge=0):
    """X'WX, with the ridge on the diagonal but for the intercept."""
    p = range(len(X[0]))
    penalty = penalties(X, ridge)
    return [[sum(k * x[i] * x[j] for x, k in zip(X, weights)) + (i == j) * penalty[i] for j in p] for i in p]


def penalties(X, ridge):
    return [0 if set(column) == {1} else ridge for column in zip(*X)]


def design(request, key="matrix"):
    if "x" in request:
        return [[Fraction(x) ** j for j in range(request["degree"] + 1)] for x in request["x"]]
    return [[Fraction(v) for v in [1] * request["intercept"] + row] for row in request[key]]


def two_sided(t, df):
    """P(|T| > t) by Simpson's rule, since the angle atan(T/√df) has the density cos^(df−1)."""
    if df is None:
        return math.erfc(abs(t) / math.sqrt(2))
    steps = 2000
    start = math.atan(abs(t) / math.sqrt(df))
    step = (math.pi / 2 - start) / steps
    rule = [1] + [4, 2] * (steps // 2 - 1) + [4, 1]
    area = step / 3 * sum(k * abs(math.cos(start + i * step)) ** (df - 1) for i, k in enumerate(rule))
    return 2 * area * math.exp(math.lgamma((df + 1) / 2) - math.lgamma(df / 2)) / math.sqrt(math.pi)


def quantile(df):
    low, high = 0, 100
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if two_sided(middle, df) > 1 - LEVEL else (low, middle)
    return low


def inference(w, se, df):
    q = quantile(df)
    return {
        "w": w, "se": se, "p_values": [two_sided(u / s, df) for u, s in zip(w, se)],
        "lower": [u - q * s for u, s in zip(w, se)], "upper": [u + q * s for u, s in zip(w, se)],
    }


def least_squares(request, se_type=None, ridge=0, n_is="rows above 0", df_less=0, noise=1):
    """The right reply or, by the last four arguments, a wrong one."""
    X, y = design(request), [Fraction(v) for v in request["y"]]
    weights = [Fraction(k) for k in request.get("weights", [1] * len(y))]
    bread = inverse(gram(X, weights, Fraction(ridge)))
    w = times(bread, times(zip(*X), [k * v for k, v in zip(weights, y)]))
    residuals = [v - dot(x, w) for x, v in zip(X, y)]
    n = {"rows above 0": sum(k > 0 for k in weights), "rows": len(y), "sum of weights": sum(weights)}[n_is]
    df = n - len(w) - df_less
    beta = dot(weights, [r * r for r in residuals]) / df
    variances = [beta * bread[j][j] for j in range(len(w))]
    if se_type:
        variances = sandwich(X, weights, residuals, bread, se_type, request.get("cluster", range(len(y))))
    # The robust errors in the corpus come with z intervals.
    reply = inference(w, [math.sqrt(v) for v in variances], None if se_type else df)
    reply.update(beta=beta, df=df)
    if "new" in request:
        new = design(request, "new")
        means = times(new, w)
        errors = [math.sqrt(beta * dot(x, times(bread, x))) for x in new]
        reach = [quantile(df) * math.sqrt(se * se + noise * beta) for se in errors]
        reply.update(predicted=means, predicted_se=errors)
        reply["prediction_lower"] = [m - r for m, r in zip(means, reach)]
        reply["prediction_upper"] = [m + r for m, r in zip(means, reach)]
    return reply


def sandwich(X, weights, residuals, bread, se_type, clusters):
    n, p = sum(k > 0 for k in weights), len(bread)
    power = {"hc2": 1, "hc3": 2}.get(se_type, 0)
    sums = {}
    for x, k, r, cluster in zip(X, weights, residuals, clusters):
        if k > 0:
            leverage = k * dot(x, times(bread, x))
            influence = [float(k * r * v) / (1 - leverage) ** (power / 2) for v in times(bread, x)]
            sums[cluster] = [u + v for u, v in zip(sums.get(cluster, [0] * p), influence)]
    G = len(sums)
    factor = {"hc1": n / (n - p), "cluster": G / (G - 1) * (n - 1) / (n - p)}.get(se_type, 1)
    return [factor * dot(column, column) for column in zip(*sums.values())]


def glm(request, family, ridge=0, ridge_per_row=0, dispersion=False):
    X, y = [[float(v) for v in x] for x in design(request)], request["y"]
    ridge += ridge_per_row * len(y)
    w = [0.0] * len(X[0])
    for _ in range(100):
        means = [math.exp(eta) if family == "poisson" else 1 / (1 + math.exp(-eta)) for eta in times(X, w)]
        variances = [m if family == "poisson" else m * (1 - m) for m in means]
        residuals = [v - m for v, m in zip(y, means)]
        score = [g - k * u for g, k, u in zip(times(zip(*X), residuals), penalties(X, ridge), w)]
        covariance = inverse(gram(X, variances, ridge))
        w = [u + step for u, step in zip(w, times(covariance, score))]
    pearson = sum(r * r / v for r, v in zip(residuals, variances)) / (len(y) - len(w))
    scale = pearson if dispersion else 1
    return inference(w, [math.sqrt(scale * covariance[j][j]) for j in range(len(w))], None)


def loss(request, w, power):
    weights = request.get("weights", itertools.repeat(1))
    w = [Fraction(u) for u in w]
    return sum(Fraction(k) * abs(Fraction(v) - dot(x, w)) ** power
               for x, v, k in zip(design(request), request["y"], weights))


def least_deviations(request):
    """Some best curve passes through p of the points, so all of those are tried."""
    X, y = design(request), [Fraction(v) for v in request["y"]]
    curves = []
    for rows in itertools.combinations(range(len(y)), len(X[0])):
        through = [X[i] for i in rows]
        curves.append(times(inverse(gram(through, [1] * len(rows))), times(zip(*through), [y[i] for i in rows])))
    return {"w": min(curves, key=lambda w: loss(request, w, 1))}


def data_sets(routine):
    """Yields a name, whether the data are ill-conditioned, and a request."""
    rng = random.Random(1)
    expect = routine["expect"]
    if expect in ("logistic", "poisson") or {"weights", "predict", "se_type"} & routine.keys():
        yield "three columns", False, matrix_request(routine, rng, 40, True, [1, 1, 1])
        yield "no intercept", False, matrix_request(routine, rng, 25, False, [1, 3])
        if expect == "unbiased":
            yield "columns of 1e-4 and 1e5", True, matrix_request(routine, rng, 30, True, [1e-4, 1e5])
        return
    if "scenario" in routine:
        x, (intercept, slope), beta = (routine["scenario"][key] for key in ("x", "w", "beta"))
        y = [intercept + slope * v + rng.gauss(0, math.sqrt(beta)) for v in x]
        yield "its scenario", max(x) > 1e6, {"degree": 1, "x": x, "y": y}
        return
    for name, ill, degree, x in [
        ("a line", False, 1, [rng.uniform(-2, 2) for _ in range(12)]),
        ("a quadratic", False, 2, [rng.uniform(0, 1) for _ in range(12)]),
        ("a quintic", False, 5, [rng.uniform(-1, 1) for _ in range(12)]),
        ("a quadratic in years", True, 2, [2000.0 + i for i in range(20)]),
        ("a line in timestamps", True, 1, [1.7e9 + 1.5e6 * i for i in range(20)]),
    ]:
        if degree in routine.get("degrees", [degree]) and (expect != "laplace" or degree < 3):
            centre, half = (max(x) + min(x)) / 2, (max(x) - min(x)) / 2
            y = [1 + 5 * ((v - centre) / half) ** degree + rng.gauss(0, 0.3) for v in x]
            yield name, ill, {"degree": degree, "x": x, "y": y}
    if expect == "laplace":
        yield "tiny y", False, {"degree": 1, "x": list(range(12)), "y": [rng.gauss(0, 1e-6) for _ in range(12)]}


def matrix_request(routine, rng, n, intercept, scales):
    def rows(count):
        return [[scale * rng.gauss(0, 1) for scale in scales] for _ in range(count)]

    request = {"intercept": intercept, "matrix": rows(n)}
    means = [0.5 * sum(v / scale for v, scale in zip(row, scales)) for row in request["matrix"]]
    if routine["expect"] == "logistic":
        request["y"] = [float(rng.random() < 1 / (1 + math.exp(-m))) for m in means]
    elif routine["expect"] == "poisson":
        request["y"] = [float(rng.binomialvariate(1000, math.exp(m) / 1000)) for m in means]
    else:
        request["y"] = [4 * m + rng.gauss(0, 1) for m in means]
    if routine.get("weights"):
        request["weights"] = [rng.choice([0.0, 0.5, 1.0, 2.0, 3.0]) for _ in range(n)]
    if routine.get("predict"):
        request["new"] = rows(2)
    if routine.get("se_type") == "cluster":
        request["cluster"] = [rng.choice([0, 0, 0, 2, 3, 3, 7, 8]) for _ in range(n)]
    return request


def errors(routine, request, ill, reply, instead):
    """Yields each error of a reply as a share of what is allowed, and in words."""
    expect = routine["expect"]
    allowed = 10.0 ** -routine.get("min_digits", 8)
    if expect == "laplace":
        got, least = (loss(request, fit["w"], 1) for fit in (reply, least_deviations(request)))
        yield (got / least - 1) / (0.1 if ill else allowed), f"Σ|residual| is {got:.7g} for {least:.7g}"
        return
    if expect == "unbiased":
        want = least_squares(request, **{"se_type": routine.get("se_type"), **instead})
    else:
        want = glm(request, expect, **instead)
        allowed = 0.003  # an iteration stops short
    if ill and not routine.get("strict"):
        got, least = (loss(request, fit["w"], 2) for fit in (reply, want))
        yield (got / least - 1) * want["df"], f"RSS is {got:.7g} for {least:.7g}"
        want, allowed = {"se": want["se"]}, 0.1
    for key in sorted(want.keys() & reply.keys()):
        gots, wants = (v if isinstance(v, list) else [v] for v in (reply[key], want[key]))
        size = 1 if key == "p_values" else max(map(abs, wants))
        for got, right in zip(gots, wants):
            yield abs(got - right) / size / allowed, f"{key} is {float(got):.12g} for {float(right):.12g}"


def confirm(folder, routine):
    """Prints the evidence, and reports whether it bears the routine's entry out."""
    sets = list(data_sets(routine))
    lines = [json.dumps(dict(request, id=i, level=LEVEL)) + "\n" for i, (_, _, request) in enumerate(sets)]
    program, *arguments = routine["command"]
    output = subprocess.run([folder / program, *arguments], input="".join(lines), stdout=subprocess.PIPE,
                            text=True, check=True, cwd=Path(__file__).parent).stdout
    replies = [json.loads(line) for line in output.splitlines()]

    def holds(instead):
        worst = 0
        for (name, ill, request), reply in zip(sets, replies, strict=True):
            if ill and instead:  # rounding would blur the cause
                continue
            if ill and ("error" in reply or "NA" in reply["w"]):
                print(f"  refused  {name}")
                continue
            share, words = max(errors(routine, request, ill, reply, instead))
            print(f"  {'right' if share <= 1 else 'WRONG':7}  {name}: {words}")
            worst = max(worst, share)
        return worst <= 1

    print(routine["name"])
    if holds({}) != ("findings" not in routine):
        return False
    if "instead" in routine:
        print("  and against", json.dumps(routine["instead"]))
        return holds(routine["instead"])
    return True


def main():
    folder, names = Path(sys.argv[1]).resolve(), sys.argv[2:]
    routines = tomllib.loads(Path(__file__).with_name("corpus.toml").read_text())["routine"]
    doubted = [r["name"] for r in routines if (not names or r["name"] in names) and not confirm(folder, r)]
    if doubted:
        sys.exit("not borne out: " + "; ".join(doubted))


main()
