import os
import random
import sys

import numpy as np
import pandas as pd

fixed = random.random()


def line(d):
    import statsmodels.formula.api as smf

    return smf.ols("y ~ x", d).fit()


def arrays(d):
    import statsmodels.api as sm

    return sm.OLS(d.y.to_numpy(), sm.add_constant(d.x.to_numpy())).fit()


def clustered(d):
    import statsmodels.formula.api as smf

    return smf.ols("y ~ 1", d).fit(cov_type="cluster", cov_kwds={"groups": [0, 0, 1, 1]}, use_t=True)


def counts(d):
    import statsmodels.formula.api as smf

    return smf.poisson("y ~ 1", d).fit()


def numbers(d):
    return {"a": d.y.mean(), 'b"\\ é': None}


def listed(d):
    return pd.Series({"a": 1, "b": np.True_})


def own_table(d):
    return pd.DataFrame({"estimate": [1, 2], "se": [0.5, np.nan], "df": 3, "p": 0.2}, index=["a", "b"])


def tidy_table(d):
    return [{"term": "a", "estimate": 1, "std.error": 2, "conf.low": 0, "conf.high": np.inf, "p.value": 0.5}]


def columns(d):
    return {"target": ["a", "b"], "estimate": np.array([1, 2]), "se": 0.5}


def several(d):
    return {"one": {"a": 1}, "two": {"error": "singular"}, "three": None}


def leveled(d, level):
    return {"a": level}


def fails(d):
    raise ValueError('no "fit"\nat all')


def unnamed(d):
    return 3


def noisy(d):
    print('{"id":0,"fits":[]}\n{ unfinished', end="", flush=True)
    os.write(1, b"{")
    sys.stdin.read()
    return {"a": 1}


def echo(d):
    return {f"y{row + 1}": value for row, value in enumerate(d.y)}


def draws(d):
    return {"a": random.random(), "b": np.random.normal(), "fixed": fixed}


def process(d):
    return {"a": os.getpid()}


def needs_package(d):
    import mlesimabsent


def quits(d):
    sys.exit(4)


def frame(n, rho):
    rows = np.arange(1, n + 1)
    return pd.DataFrame({"x": rows * rho, "big": rows > 1, "_h": pd.array([None] * n, dtype="Float64")})


def with_truth(**settings):
    return {"data": {"y": [sum(settings.values())]}, "truth": {"ate": 1 / 3}}


def text_column():
    return {"g": ["a"]}
