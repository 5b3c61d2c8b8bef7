"""Adapters for Python's routines:  python3 routines.py NAME [ARGUMENT]

Each passes on what its library returns, and mends nothing unless it says so.
"""
import json
import sys
import warnings

import numpy as np


def terms(request, key="matrix"):
    """The design, with its constant column if it has one."""
    if "x" in request:
        return np.vander(request["x"], request["degree"] + 1, increasing=True)
    rows = np.array(request[key])
    return np.column_stack([np.ones(len(rows)), rows]) if request["intercept"] else rows


def polyfit(request):
    w, covariance = np.polyfit(request["x"], request["y"], request["degree"], cov=True)
    return {"w": w[::-1], "se": np.sqrt(np.diag(covariance))[::-1]}


def linregress(request):
    from scipy import stats
    fit = stats.linregress(request["x"], request["y"])
    return {"w": [fit.intercept, fit.slope], "se": [fit.intercept_stderr, fit.stderr], "df": len(request["y"]) - 2}


def curve_fit(request):
    from scipy import optimize
    start = np.ones(request["degree"] + 1)
    w, _ = optimize.curve_fit(lambda x, *w: np.polyval(w[::-1], x), request["x"], request["y"], start)
    return {"w": w}


def pingouin(request):
    from pingouin import linear_regression
    fit = linear_regression(terms(request)[:, 1:], np.array(request["y"]), as_dataframe=False)
    if len(fit["coef"]) <= request["degree"]:
        raise ValueError("a column was dropped")
    return {"w": fit["coef"], "se": fit["se"], "df": fit["df_resid"]}


def sklearn(request, name, settings="{}"):
    from sklearn import linear_model
    intercept = request.get("intercept", True)
    model = getattr(linear_model, name)(fit_intercept=intercept, **json.loads(settings))
    model.fit(terms(request)[:, int(intercept):], request["y"], sample_weight=request.get("weights"))
    return {"w": np.append(model.intercept_, model.coef_)[0 if intercept else 1:]}


def quantreg(request):
    from statsmodels.regression.quantile_regression import QuantReg
    return {"w": QuantReg(np.array(request["y"]), terms(request)).fit().params}


def summary(request, fit):
    """What a fit of statsmodels says of its coefficients."""
    lower, upper = fit.conf_int(1 - request["level"]).T
    reply = {"w": fit.params, "beta": fit.scale, "se": fit.bse, "p_values": fit.pvalues, "lower": lower, "upper": upper}
    return dict(reply, df=fit.df_resid) if fit.use_t else reply


def wls(request, cov_type="nonrobust", zeros="drop"):
    """WLS counts rows of weight 0 in n, so they are dropped first unless zeros is "keep"."""
    from statsmodels.regression.linear_model import WLS
    y = np.array(request["y"])
    weights = np.array(request.get("weights", np.ones(len(y))))
    kept = (weights > 0) | (zeros == "keep")
    groups = {"groups": np.array(request["cluster"])[kept]} if "cluster" in request else None
    fit = WLS(y[kept], terms(request)[kept], weights[kept]).fit(cov_type=cov_type, cov_kwds=groups)
    reply = summary(request, fit)
    if "new" in request:
        new = fit.get_prediction(terms(request, "new"), weights=1.0)
        lower, upper = new.conf_int(obs=True, alpha=1 - request["level"]).T
        reply.update(predicted=new.predicted_mean, predicted_se=new.se_mean)
        reply.update(prediction_lower=lower, prediction_upper=upper)
    return reply


def glm(request, family, weights_as=None):
    from statsmodels.genmod import families, generalized_linear_model
    weights = {weights_as: np.array(request["weights"])} if weights_as else {}
    model = generalized_linear_model.GLM(np.array(request["y"]), terms(request), getattr(families, family)(), **weights)
    return summary(request, model.fit(use_t=family == "Gaussian"))


warnings.simplefilter("ignore")
routine = globals()[sys.argv[1]]
for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = {key: np.asarray(value, float).tolist() for key, value in routine(request, *sys.argv[2:]).items()}
    except (ValueError, ArithmeticError, AssertionError, RuntimeError, np.linalg.LinAlgError) as error:
        reply = {"error": str(error)}
    print(json.dumps(dict(reply, id=request["id"])))
